"""Moving a vectorizer back to scikit-learn."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import (
    ENGLISH_STOP_WORDS,
    CountVectorizer,
    HashingVectorizer,
    TfidfVectorizer,
)

from .._core.validation import InvalidInputError
from ..counting.vocabulary import Selection
from ..text.analyzer import Analyzer
from ..text.cut import CallableCutter, Cutter, PatternCutter, RuleCutter
from ..text.grams import SINGLE_WORDS
from ..text.normalize import Normalizer
from ..text.options import SKLEARN_PATTERN
from ..text.read import Reader
from ..text.terms import Terms
from .bag_of_words import BagOfWords
from .counts import TermFrequency
from .hashed import HashedModel, HashedVectorizer
from .model import Recipe, TermModel, Weighting
from .ngrams import NGramVectorizer
from .one_hot import OneHot
from .tfidf import SmoothedTfidf, TfidfWeights
from .vectorizer import Vectorizer

_CONVERTIBLE = (BagOfWords, NGramVectorizer, OneHot, SmoothedTfidf, HashedVectorizer)
# A pattern and not str.split, as ONNX and JSON cannot hold a function.
_PATTERN_OF = {"sklearn": SKLEARN_PATTERN, "whitespace": r"\S+"}
_ACCENTS_OF = {"ascii_accents": "ascii", "unicode_accents": "unicode"}


def to_sklearn(
    vectorizer: Vectorizer | HashedVectorizer,
) -> CountVectorizer | HashingVectorizer:
    """Convert one of our vectorizers into scikit-learn's, with the same output.

    Where scikit-learn cannot cut text as `vectorizer` does, as with ``"auto"`` and
    ``"jieba"``, the result calls a function of ours for that. Otherwise it holds
    nothing of ours.

    Parameters
    ----------
    vectorizer : BagOfWords, NGramVectorizer, OneHot, SmoothedTfidf or HashedVectorizer
        Fitted or not. It is not changed.

    Returns
    -------
    CountVectorizer, TfidfVectorizer or HashingVectorizer
        Fitted if `vectorizer` is, and then with the settings of that fit.

    Raises
    ------
    ValueError
        If a setting has no equal in scikit-learn. The message names it.

    Notes
    -----
    ``mode="frequency"`` without a norm, ``layout="position"`` and
    ``sparse_output=False`` have no equal.

    These convert only after a fit: ``idf_formula="textbook"``, another
    `vocabulary_order`, ``tie_break="term"`` with `max_features`, and
    ``smooth_idf=False`` with a `vocabulary`. The columns and the IDF are kept, but a
    refit follows scikit-learn's rules.

    The result takes neither missing documents nor token lists.

    Examples
    --------
    >>> from sklearn_textrep import SmoothedTfidf, to_sklearn
    >>> to_sklearn(SmoothedTfidf(tokenizer="sklearn", min_df=2))
    TfidfVectorizer(min_df=2)
    """
    if type(vectorizer) not in _CONVERTIBLE:
        names = ", ".join(cls.__name__ for cls in _CONVERTIBLE)
        raise InvalidInputError(
            f"{type(vectorizer).__name__} has no equal in scikit-learn. to_sklearn "
            f"takes {names}, and no subclass. For a Pipeline, convert its step."
        )
    vectorizer._check_parameters()
    if not vectorizer.sparse_output:
        raise _no_equal("sparse_output=False", "Set sparse_output=True.")
    if isinstance(vectorizer, HashedVectorizer):
        return _from_hashed(vectorizer._fitted)
    if vectorizer._model is None:
        return _from_recipe(vectorizer._recipe())
    return _from_model(vectorizer._fitted, Selection.of(vectorizer))


def _from_recipe(recipe: Recipe) -> CountVectorizer:
    selection, weighting, given = recipe.selection, recipe.weighting, recipe.given
    theirs = _with_weighting(weighting)
    fit_first = "Fit it first: what it learns can be converted."
    if isinstance(weighting, TfidfWeights) and weighting.use_idf:
        if weighting.idf_formula != "sklearn":
            raise _no_equal(f"idf_formula={weighting.idf_formula!r}", fit_first)
        if given.is_fixed and not weighting.smooth_idf:
            # scikit-learn's IDF is infinite for a term that is in no document.
            raise _no_equal("smooth_idf=False with a vocabulary", fit_first)
    if not given.is_fixed:
        if selection.vocabulary_order != "sorted":
            order = selection.vocabulary_order
            raise _no_equal(f"vocabulary_order={order!r}", fit_first)
        if selection.tie_break != "sklearn" and selection.max_features is not None:
            raise _no_equal(f"tie_break={selection.tie_break!r}", fit_first)
    theirs.set_params(
        **_text_parameters(recipe.analyzer),
        **_limits(selection),
        vocabulary=_vocabulary(given.terms) if given.is_fixed else None,
        dtype=np.dtype(selection.dtype).type,
    )
    return theirs


def _from_model(model: TermModel, selection: Selection) -> CountVectorizer:
    weighting, vocabulary = model.weighting, _vocabulary(model.terms)
    theirs = _with_weighting(weighting)
    if isinstance(weighting, TfidfWeights) and not weighting.use_idf:
        # With no idf_ to set, only a fit makes a TfidfVectorizer ready.
        theirs.set_params(vocabulary=vocabulary, lowercase=False).fit([""])
    theirs.set_params(
        **_text_parameters(model.analyzer),
        **_limits(selection),
        vocabulary=dict(vocabulary) if model.is_fixed else None,
    )
    if isinstance(theirs, TfidfVectorizer) and theirs.use_idf:
        if weighting.term_idf is None:  # A given vocabulary, and no fit yet.
            return theirs
        theirs.idf_ = weighting.term_idf.copy()
    theirs.vocabulary_, theirs.fixed_vocabulary_ = vocabulary, model.is_fixed
    return theirs


def _from_hashed(model: HashedModel) -> HashingVectorizer:
    return HashingVectorizer(
        **_text_parameters(model.analyzer),
        n_features=model.n_columns,
        alternate_sign=model.alternate_sign,
        binary=model.weighting.binary,
        norm=model.weighting.norm,
        dtype=np.dtype(model.weighting.dtype).type,
    )


def _with_weighting(weighting: Weighting) -> CountVectorizer:
    """Give the unfitted vectorizer that turns counts into the same values."""
    if not isinstance(weighting, TermFrequency):
        raise _no_equal("layout='position'", "Use layout='document'.")
    # A norm cancels the division by the document's length.
    is_scaled = isinstance(weighting, TfidfWeights) and weighting.norm is not None
    if weighting.mode == "frequency" and not is_scaled:
        raise _no_equal("mode='frequency'", "Use mode='count'.")
    binary, dtype = weighting.mode == "binary", np.dtype(weighting.dtype).type
    if not isinstance(weighting, TfidfWeights):
        return CountVectorizer(binary=binary, dtype=dtype)
    return TfidfVectorizer(
        binary=binary,
        dtype=dtype,
        norm=weighting.norm,
        use_idf=weighting.use_idf,
        smooth_idf=weighting.smooth_idf,
        sublinear_tf=weighting.sublinear_tf,
    )


def _vocabulary(terms: Terms) -> dict[str, int]:
    """scikit-learn compares exactly, so it gets the terms as text spells them."""
    return dict(getattr(terms, "spellings", terms).mapping)


def _limits(selection: Selection) -> dict[str, Any]:
    names = ("min_df", "max_df", "max_features")
    return {name: getattr(selection, name) for name in names}


def _text_parameters(analyzer: Analyzer) -> dict[str, Any]:
    """Give scikit-learn's parameters for the stages from a document to its terms."""
    reading = analyzer.reader.arguments()
    ngram_range = analyzer.grams[0].range
    cut, folds = _cut_parameters(analyzer.cutter), _fold_parameters(analyzer.normalizer)
    if cut is not None and folds is not None and not analyzer.folds_stop_words:
        words = analyzer.stop_words or ()
        stop_words = "english" if set(words) == ENGLISH_STOP_WORDS else list(words)
        rest = {"stop_words": stop_words or None, "ngram_range": ngram_range}
        return reading | folds | cut | rest

    # Our function also folds and removes stop words, as it does those in its own order.
    ours = replace(analyzer, reader=Reader())
    if not analyzer.cuts_words:
        return reading | {"lowercase": False, "analyzer": ours}
    return reading | {
        "lowercase": False,
        "tokenizer": replace(ours, grams=SINGLE_WORDS),
        "token_pattern": None,
        "ngram_range": ngram_range,
    }


def _cut_parameters(cutter: Cutter) -> dict[str, Any] | None:
    """Give None if scikit-learn has no such source of tokens."""
    if cutter.stems:
        return None
    if isinstance(cutter, CallableCutter):
        if cutter.takes_any_type:
            return {"analyzer": cutter.function}
        return {"tokenizer": cutter.function, "token_pattern": None}
    if isinstance(cutter, PatternCutter):
        return {"token_pattern": cutter.pattern}
    if isinstance(cutter, RuleCutter) and cutter.method in _PATTERN_OF:
        return {"token_pattern": _PATTERN_OF[cutter.method]}
    if isinstance(cutter, RuleCutter) and cutter.method in ("char", "char_wb"):
        return {"analyzer": cutter.method}
    return None


def _fold_parameters(normalizer: Normalizer) -> dict[str, Any] | None:
    """Give None unless the folds are scikit-learn's: case, and then accents."""
    if normalizer.preprocessor is not None:
        return None if normalizer.folds else {"preprocessor": normalizer.preprocessor}
    lowercase = normalizer.folds[:1] == ("case",)
    match normalizer.folds[lowercase:]:
        case ():
            return {"lowercase": lowercase}
        case (str(name),) if name in _ACCENTS_OF:
            return {"lowercase": lowercase, "strip_accents": _ACCENTS_OF[name]}
        case (function,) if callable(function):
            return {"lowercase": lowercase, "strip_accents": function}
    return None


def _no_equal(setting: str, fix: str) -> InvalidInputError:
    return InvalidInputError(f"{setting} has no equal in scikit-learn. {fix}")
