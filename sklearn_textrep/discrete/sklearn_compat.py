"""What exists only to behave as scikit-learn's vectorizers do.

That is their public steps of analysis, which a subclass may override, frames as output,
and setting their fitted attributes by hand.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin

from .._core.base import Estimator, Model, output_container, shallow_copy
from .._core.typing import Array, Documents, Matrix
from .._core.validation import NONE, InvalidInputError, one_of
from ..text.analyzer import Analyzer
from ..text.cut import CallableCutter
from ..text.in_force import KeptAnalyzer, analyzer_in_force
from ..text.normalize import Normalizer
from ..text.options import TextOptions
from ..text.read import Reader
from ..words.stop_words import read_stop_words
from .model import TermModel

_STEPS = (
    "decode",
    "build_preprocessor",
    "build_tokenizer",
    "get_stop_words",
    "build_analyzer",
)


class MaybeSparse(TransformerMixin, Estimator[Model], auto_wrap_output_keys=None):
    """A transformer whose rows may be sparse. It makes frames only of dense ones."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # scikit-learn's wrapper of `transform` would refuse sparse output.
        super().__init_subclass__(**{"auto_wrap_output_keys": None} | kwargs)  # type: ignore[no-untyped-call]

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose what holds dense output: "default", "pandas" or "polars".

        A frame cannot hold a sparse matrix, so it needs ``sparse_output=False``.
        """
        (NONE | one_of("default", "pandas", "polars")).check("transform", transform)
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # A clone copies it.
        return self

    def _as_output(self, rows: Matrix, X: Documents) -> Matrix:
        """Put dense rows in any frame that is asked for. Sparse rows stay sparse."""
        library = output_container(self) if isinstance(rows, np.ndarray) else "default"
        if library == "default":
            return rows
        names: Array = cast(Any, self).get_feature_names_out()
        frame = import_module(library).DataFrame
        if library == "polars":
            return frame(rows, schema=names.tolist(), orient="row")
        index = cast(Any, X).index if hasattr(X, "iloc") else None
        return frame(rows, index, names, copy=False)


class SklearnVectorizer(MaybeSparse[Model]):
    """Gives its steps as functions, and honours a subclass's own."""

    def decode(self, doc: Any) -> Any:
        """Give a document's content, as ``input`` and ``encoding`` say.

        It reads files and bytes. For ids or rows, see ``inverse_transform``.
        """
        analyzer = analyzer_in_force(self)
        return (Reader.of(self) if analyzer is None else analyzer.reader).decode(doc)

    def build_preprocessor(self) -> Callable[[Any], Any]:
        """Give the function that prepares a text before it is cut."""
        analyzer = self._plain_analyzer()
        normalizer = _sklearn_folds(
            self._word_analyzer() if analyzer.is_users_own else analyzer
        )
        return normalizer.preprocessor or Analyzer(normalizer=normalizer).preprocess

    def build_tokenizer(self) -> Callable[[str], list[str]]:
        """Give the function that cuts a text into tokens."""
        cutter = self._word_analyzer().cutter
        if isinstance(cutter, CallableCutter):
            return cutter.function
        return Analyzer.of_cutter(cutter)

    def get_stop_words(self) -> frozenset[str] | None:
        """Give the stop words in force."""
        words = self._word_analyzer().stop_words
        return None if words is None else frozenset(words)

    def build_analyzer(self) -> Callable[[Any], list[str]]:
        """Give the function that turns one document into its terms."""
        return self._with_own_steps(self._plain_analyzer())

    def _text_options(self) -> TextOptions:
        return TextOptions.of(self)

    def _plain_analyzer(self) -> Analyzer:
        if (analyzer := analyzer_in_force(self)) is not None:
            return analyzer
        self._check_parameters()
        return self._text_options().resolve()

    def _keep_analyzer(self) -> None:
        self._check_parameters()
        self._start_over(KeptAnalyzer(self._text_options().resolve_for_fit()))

    def _word_analyzer(self) -> Analyzer:
        """As in scikit-learn, any analyzer has the tokenizer that words would have."""
        analyzer = self._plain_analyzer()
        if analyzer.cuts_words:
            return analyzer
        return TextOptions.of(self, analyzer="word", resolved=None).resolve()

    @classmethod
    @cache
    def _overridden_steps(cls) -> frozenset[str]:
        ours = vars(SklearnVectorizer)
        return frozenset(name for name in _STEPS if getattr(cls, name) != ours[name])

    def _with_overrides(self, analyzer: Analyzer) -> Analyzer:
        """Put in a subclass's steps. They are often closures, so are never saved."""
        if not (overridden := self._overridden_steps()):
            return analyzer
        steps = self
        if analyzer is not analyzer_in_force(self):
            # During a fit, `super()` must give the new steps and not the model's.
            steps = shallow_copy(self)
            steps._start_over(KeptAnalyzer(analyzer))
        if "build_analyzer" in overridden:
            built = steps.build_analyzer()
            return built if isinstance(built, Analyzer) else _analyzer_of(built)
        return steps._with_own_steps(analyzer)

    def _with_own_steps(self, analyzer: Analyzer) -> Analyzer:
        overridden = self._overridden_steps()
        if "build_preprocessor" in overridden and not analyzer.is_users_own:
            analyzer = _with_preprocessor(analyzer, self.build_preprocessor())
        if "build_tokenizer" in overridden and analyzer.cuts_words:
            cutter = CallableCutter(self.build_tokenizer())
            analyzer = replace(
                analyzer, normalizer=_sklearn_folds(analyzer), cutter=cutter
            )
        if "get_stop_words" in overridden and analyzer.cuts_words:
            stop_words = read_stop_words(self.get_stop_words())
            analyzer = replace(analyzer, stop_words=stop_words)
        if "decode" in overridden:
            steps = replace(analyzer, reader=Reader())
            return _analyzer_of(lambda document: steps(self.decode(document)))
        return analyzer


def _sklearn_folds(analyzer: Analyzer) -> Normalizer:
    """Give the folds that scikit-learn's parameters ask for, in its order."""
    return analyzer.normalizer.without(analyzer.cutter.own_folds).with_case_first()


def _analyzer_of(function: Callable[[Any], Any]) -> Analyzer:
    return TextOptions(analyzer=function).resolve()


def _with_preprocessor(analyzer: Analyzer, function: Callable[[Any], Any]) -> Analyzer:
    # WordPiece's lowercasing is a part of BERT's tokenizer, so it stays.
    is_bert = analyzer.cutter.kind == "wordpiece_cutter"
    folds = ("case",) if is_bert and analyzer.normalizer.lowercases else ()
    normalizer = analyzer.cutter.place_folds(Normalizer(folds, function))
    return replace(analyzer, normalizer=normalizer)


def with_vocabulary(old: TermModel | None, new: TermModel, is_fixed: bool) -> TermModel:
    """Give the model once `vocabulary_` is set. At the same size, the IDF stays."""
    if old is not None and len(old.terms) == len(new.terms):
        new = replace(new, weighting=old.weighting)
    return replace(new, is_fixed=is_fixed)


def with_idf(model: TermModel, values: ArrayLike) -> TermModel:
    """Give a TF-IDF model once `idf_` is set."""
    weighting: Any = model.weighting
    if not weighting.use_idf:
        raise InvalidInputError("idf_ cannot be set with use_idf=False.")
    idf = np.array(values, weighting.dtype)
    if idf.shape != (len(model.terms),) or not np.isfinite(idf).all():
        raise InvalidInputError(
            f"idf_ must be {len(model.terms):,} finite numbers, one for each term "
            f"of the vocabulary. Got an array of shape {idf.shape}."
        )
    return replace(model, weighting=replace(weighting, idf=idf), is_complete=False)
