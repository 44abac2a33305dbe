"""The phrases of each topic, and the name that they give it."""

import re
from typing import Any

import numpy as np
from Stemmer import Stemmer

from .._core.base import shallow_copy
from .._core.typing import Array
from ..phrases.group_table import GroupPhrase
from ..phrases.keywords import KeywordExtractor

NO_NAME = "(no common phrase)"
SEPARATOR = ", "
_PHRASES_IN_A_NAME, _CANDIDATES = 3, 20
# A name's phrase is in this share of the topic, and this much commoner than elsewhere.
_LEAST_SHARE, _LEAST_RATIO = 0.05, 1.5


def phrases_of_topics(
    keywords: KeywordExtractor, documents: list[Any], labels: Array, n_topics: int
) -> list[list[GroupPhrase]]:
    """Give each topic's phrases, best first. Documents with no topic do not count."""
    placed = np.flatnonzero(labels >= 0).tolist()
    if not placed:
        return [[] for _ in range(n_topics)]
    documents, groups = [documents[row] for row in placed], labels[placed].tolist()
    if len(set(groups)) == 1:
        # Beside an empty document, a lone topic's commonest phrases set it apart.
        documents, groups = [*documents, None], [*groups, -1]
    keywords = shallow_copy(keywords)
    keywords.top_k = keywords.top_k and max(keywords.top_k, _CANDIDATES)
    counts = keywords.extract_groups(documents, groups).counts
    return [counts.get(topic, []) for topic in range(n_topics)]


def name_first(phrases: list[GroupPhrase], name: str) -> list[GroupPhrase]:
    """Put the phrases of the name first, so that a short list has their counts."""
    return sorted(phrases, key=lambda found: found.phrase not in name.split(SEPARATOR))


def name_of(phrases: list[GroupPhrase]) -> str:
    """Join the best of the phrases that many texts have, with no word twice."""
    chosen: list[GroupPhrase] = []
    said: set[str] = set()
    stemmer = Stemmer("english")
    for found in phrases[:_CANDIDATES]:
        least = max(_LEAST_SHARE, _LEAST_RATIO * found.other_share)
        if chosen:  # A rare phrase would mislead beside a very common first one.
            least = max(least, min(chosen[0].share / 4, 2 * _LEAST_SHARE))
        # By stems, as "declined" adds nothing to "decline".
        stems = set(stemmer.stemWords(re.findall(r"\w\w+", found.phrase.lower())))
        if found.documents > 1 and found.share >= least and said.isdisjoint(stems):
            chosen.append(found)
            said |= stems
    return SEPARATOR.join(p.phrase for p in chosen[:_PHRASES_IN_A_NAME]) or NO_NAME
