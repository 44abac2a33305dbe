"""What a cosine that ignored a query's unknown terms becomes, now that they count."""

import math
from collections import Counter

from sklearn_textrep import OneHot, SearchIndex, SmoothedTfidf


def counting_unknown_terms(model, queries, found):
    """Scale the hits that were recorded. Other models' outputs stay as they are."""
    is_index = isinstance(model, SearchIndex)
    if not (is_index and isinstance(model.vectorizer, OneHot | SmoothedTfidf)):
        return found
    return [
        [[id_, score * known_share(model, query)] for id_, score in hits]
        for query, hits in zip(queries, found, strict=True)
    ]


def known_share(index, query):
    """Give the share of a query's length that lies in the index's terms."""
    vectorizer, n = index.vectorizer_, index.n_documents_
    counts, known = Counter(vectorizer.build_analyzer()(query)), vectorizer.vocabulary_
    weights = dict.fromkeys(counts, 1)
    if isinstance(vectorizer, SmoothedTfidf):
        # An unknown term weighs as one that is in a single document.
        idf = {term: vectorizer.idf_[column] for term, column in known.items()}
        rare = math.log((1 + n) / 2) + 1
        weights = {term: count * idf.get(term, rare) for term, count in counts.items()}
    length = math.hypot(*(weights[term] for term in weights if term in known))
    return length / math.hypot(*weights.values())
