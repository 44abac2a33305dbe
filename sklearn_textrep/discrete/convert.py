"""Moving a vectorizer over from scikit-learn."""

from typing import Any

from sklearn.feature_extraction.text import (
    CountVectorizer,
    HashingVectorizer,
    TfidfVectorizer,
)

from .._core.validation import InvalidInputError
from ..text.tokenizer import Tokenizer
from .hashed import HashedVectorizer
from .ngrams import NGramVectorizer
from .tfidf import SmoothedTfidf, without_infinities

_OURS_FOR: dict[type, type[NGramVectorizer | SmoothedTfidf | HashedVectorizer]] = {
    CountVectorizer: NGramVectorizer,
    TfidfVectorizer: SmoothedTfidf,
    HashingVectorizer: HashedVectorizer,
}


def from_sklearn(
    vectorizer: CountVectorizer | HashingVectorizer,
) -> NGramVectorizer | SmoothedTfidf | HashedVectorizer:
    """Convert a scikit-learn vectorizer into ours, with the same output.

    Parameters
    ----------
    vectorizer : CountVectorizer, TfidfVectorizer or HashingVectorizer
        Fitted or not. It is not changed.

    Returns
    -------
    NGramVectorizer, SmoothedTfidf or HashedVectorizer
        With the same parameters, and fitted if `vectorizer` is.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import TfidfVectorizer
    >>> from sklearn_textrep import from_sklearn
    >>> from_sklearn(TfidfVectorizer().fit(["a good soup"])).vocabulary_
    {'good': 0, 'soup': 1}
    """
    if type(vectorizer) not in _OURS_FOR:
        raise InvalidInputError(
            "from_sklearn takes a CountVectorizer, a TfidfVectorizer or a "
            f"HashingVectorizer, but got {type(vectorizer).__name__}. For a subclass, "
            "derive yours from NGramVectorizer, SmoothedTfidf or HashedVectorizer. For "
            "a Pipeline, convert its step."
        )
    parameters: dict[str, Any] = vectorizer.get_params(deep=False)  # type: ignore[no-untyped-call]
    tokenizer = parameters["tokenizer"]
    if tokenizer is not None:
        parameters["token_pattern"] = None
    if isinstance(tokenizer, Tokenizer) and tokenizer.method == "auto":
        # As a mere callable it keeps scikit-learn's order of steps.
        parameters["tokenizer"] = tokenizer.__call__
    ours = _OURS_FOR[type(vectorizer)](**parameters)
    if isinstance(ours, HashedVectorizer):
        return ours
    if hasattr(vectorizer, "vocabulary_"):
        ours.vocabulary_ = vectorizer.vocabulary_
    if isinstance(ours, SmoothedTfidf) and hasattr(vectorizer, "idf_"):
        ours.idf_ = without_infinities(vectorizer.idf_)
    return ours
