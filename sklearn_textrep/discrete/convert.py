"""Moving a vectorizer over from scikit-learn."""

from typing import Any

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from .._validation import InvalidInputError
from ..text.tokenizer import Tokenizer
from .ngrams import NGramVectorizer
from .tfidf import SmoothedTfidf, without_infinities


def from_sklearn(vectorizer: CountVectorizer) -> NGramVectorizer | SmoothedTfidf:
    """Convert a scikit-learn vectorizer into ours, with the same output.

    Parameters
    ----------
    vectorizer : CountVectorizer or TfidfVectorizer
        Fitted or not. It is not changed.

    Returns
    -------
    NGramVectorizer or SmoothedTfidf
        With the same parameters, and fitted if `vectorizer` is.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import TfidfVectorizer
    >>> from sklearn_textrep import from_sklearn
    >>> from_sklearn(TfidfVectorizer().fit(["a good soup"])).vocabulary_
    {'good': 0, 'soup': 1}
    """
    if type(vectorizer) not in (CountVectorizer, TfidfVectorizer):
        raise InvalidInputError(
            "from_sklearn takes a CountVectorizer or a TfidfVectorizer, but got "
            f"{type(vectorizer).__name__}. For a subclass, derive yours from "
            "NGramVectorizer or SmoothedTfidf. For a Pipeline, convert its step."
        )
    parameters: dict[str, Any] = vectorizer.get_params(deep=False)
    tokenizer = parameters["tokenizer"]
    if tokenizer is not None:
        parameters["token_pattern"] = None
    if isinstance(tokenizer, Tokenizer) and tokenizer.method == "auto":
        # As a mere callable it keeps scikit-learn's order of steps.
        parameters["tokenizer"] = tokenizer.__call__
    is_tfidf = isinstance(vectorizer, TfidfVectorizer)
    ours = (SmoothedTfidf if is_tfidf else NGramVectorizer)(**parameters)
    if hasattr(vectorizer, "vocabulary_"):
        ours.vocabulary_ = vectorizer.vocabulary_
    if isinstance(ours, SmoothedTfidf) and hasattr(vectorizer, "idf_"):
        ours.idf_ = without_infinities(vectorizer.idf_)
    return ours
