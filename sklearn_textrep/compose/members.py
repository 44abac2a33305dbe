"""Using another transformer as a part."""

from collections.abc import Callable
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from .._core.base import Estimator, Model, has_lost_its_fit, shallow_copy
from .._core.typing import Documents, Matrix
from .._core.validation import InvalidInputError, Rule
from ..discrete.matrix import csr, to_dense
from ..discrete.text_vectorizer import TextVectorizer
from ..discrete.vectorizer import Vectorizer
from ..text.in_force import ours_in
from ..text.read import iterate_documents
from ..text.tokenizer import Tokenizer

TRANSFORMER = Rule(
    "a transformer of text, such as TextVectorizer() or LsaVectorizer()",
    lambda value: (
        hasattr(value, "transform")
        and hasattr(value, "get_params")
        and not isinstance(value, type | Tokenizer)
    ),
)


def listed(X: Documents) -> list[Any]:
    """Give the documents in a form that several parts can read."""
    documents = list(iterate_documents(X))
    if any(hasattr(document, "read") for document in documents[:1]):
        raise InvalidInputError(
            "An open file can be read only once. Pass the texts, or the files' names."
        )
    return documents


def rows_of(
    part: Any, documents: list[Any], fits: bool = False, y: Any = None
) -> Matrix:
    """Give a part's rows as CSR or an array, whatever output it is set to."""
    with config_context(transform_output="default"):
        rows = part.fit_transform(documents, y) if fits else part.transform(documents)
    return sparse.csr_array(rows) if sparse.issparse(rows) else np.asarray(rows)


def side_by_side(blocks: list[Matrix], is_sparse: bool) -> Matrix:
    if not is_sparse:
        return np.hstack([to_dense(b) if sparse.issparse(b) else b for b in blocks])
    rows = sparse.hstack(list(map(sparse.csr_array, blocks)), "csr")
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return csr(rows.data, rows.indices, rows.indptr, rows.shape[1])


def is_fitted(part: Any) -> bool:
    """Tell whether it has learned something, and has nothing left to learn."""
    leaves = _leaves_of(part)
    return any(map(_has_learned, leaves)) and all(
        _has_learned(leaf) or not get_tags(leaf).requires_fit for leaf in leaves
    )


def has_fitted_step(part: Any) -> bool:
    return any(map(_has_learned, _leaves_of(part)))


def _leaves_of(part: Any) -> list[Any]:
    """Give the transformers within any Pipeline or FeatureUnion."""
    if not isinstance(part, Pipeline | FeatureUnion):
        return [] if part is None or isinstance(part, str) else [part]
    steps = getattr(part, _steps_parameter(part))
    return [leaf for _, step in steps for leaf in _leaves_of(step)]


def _steps_parameter(part: Pipeline | FeatureUnion) -> str:
    return "steps" if isinstance(part, Pipeline) else "transformer_list"


def _has_learned(leaf: Any) -> bool:
    if isinstance(leaf, Estimator):
        # A Tokenizer has a model once it is called, but only from its parameters.
        return leaf._model is not None and not isinstance(leaf, Tokenizer)
    try:
        check_is_fitted(leaf)
    except (NotFittedError, TypeError):
        return False
    return isinstance(leaf, FrozenEstimator) or get_tags(leaf).requires_fit


def _clone_except_fitted(part: Any, keep: Callable[[Any], Any]) -> Any:
    """Give a clone, with what `keep` gives in place of each step that is fitted."""
    if is_fitted(part):
        return keep(part)
    twin = clone(part, safe=False)
    if has_fitted_step(part):
        name = _steps_parameter(part)
        steps = [(n, _clone_except_fitted(s, keep)) for n, s in getattr(part, name)]
        setattr(twin, name, steps)
    return twin


def fitted_part(part: Any, documents: list[Any]) -> Any:
    """Give a fitted twin of `part`. What came fitted is not refitted."""
    return snapshot(part) if is_fitted(part) else _ready_to_fit(part).fit(documents)


def _ready_to_fit(part: Any) -> Any:
    return _clone_except_fitted(part, lambda step: FrozenEstimator(snapshot(step)))


def fit_part(part: Any, documents: list[Any], y: Any = None) -> tuple[Any, Matrix]:
    """Do the same, and give its rows too."""
    if is_fitted(part):
        twin = snapshot(part)
        return twin, rows_of(twin, documents)
    twin = _ready_to_fit(part)
    return twin, rows_of(twin, documents, True, y)


def snapshot(part: Any) -> Any:
    """Give a twin that a later fit of `part`, or of anything in it, leaves as it is."""
    if isinstance(part, FrozenEstimator):
        return snapshot(part.estimator)
    if isinstance(part, Estimator):
        twin = shallow_copy(part)  # Our models never change, so they are shared.
        if isinstance(twin, Vectorizer) and twin._model is not None:
            twin._model = twin._fitted  # The counts of partial_fit do change.
        return twin
    if type(part) in (list, tuple):
        return type(part)(map(snapshot, part))
    if isinstance(part, np.ndarray):
        return part.copy(order="K")
    if not hasattr(part, "get_params") or isinstance(part, type):
        return part
    other = copy(part)
    vars(other).update({name: snapshot(value) for name, value in vars(other).items()})
    return other


class WithParts(Estimator[Model]):
    """Has a `vectorizer`, where None is a default, and a part that may come fitted."""

    vectorizer: Any
    _may_be_fitted: ClassVar[str]

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Those of a part that is fitted cannot be set."""
        self._check_fits_are_kept(params)
        is_tuned = any(key.startswith("vectorizer__") for key in params)
        if is_tuned and params.get("vectorizer", self.vectorizer) is None:
            params["vectorizer"] = self._default_vectorizer()
        super().set_params(**params)  # type: ignore[no-untyped-call]
        return self

    def _check_fits_are_kept(self, params: dict[str, Any]) -> None:
        name, current = self._may_be_fitted, self.get_params()  # type: ignore[no-untyped-call]
        for key, value in params.items():
            if key.partition("__")[0] != name:
                continue
            for owner, part in (current | params).items():
                if key.startswith(f"{owner}__") and is_fitted(part):
                    raise InvalidInputError(
                        f"{key} cannot be set, as the {owner} is fitted. Fit one for "
                        f"each setting, and search over {owner}=[FrozenEstimator(one), "
                        "...]."
                    )
            # A search clones each candidate before it gets here, which drops its fit.
            is_new_part = value is not current.get(key) and TRANSFORMER.accepts(value)
            if is_new_part and any(map(has_lost_its_fit, ours_in(value))):
                raise InvalidInputError(
                    f"This {key} is a clone of a fitted one, as a search makes of each "
                    "candidate, and has lost what it learned. To keep that, pass "
                    "FrozenEstimator(fitted), from sklearn.frozen. To learn from the "
                    "training texts alone, pass one that was never fitted."
                )

    def __sklearn_clone__(self) -> Self:
        without = shallow_copy(self)
        setattr(without, self._may_be_fitted, None)
        twin = super(WithParts, without).__sklearn_clone__()
        part = getattr(self, self._may_be_fitted)
        setattr(twin, self._may_be_fitted, _clone_except_fitted(part, lambda p: p))
        return twin

    def _default_vectorizer(self) -> Any:
        return TextVectorizer()

    def _new_vectorizer(self) -> Any:
        given = self.vectorizer
        return self._default_vectorizer() if given is None else clone(given)
