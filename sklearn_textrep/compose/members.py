"""Using another transformer as a part."""

from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from .._core.base import Estimator, Model, shallow_copy
from .._core.typing import Documents, Matrix
from .._core.validation import InvalidInputError, Rule
from ..discrete.matrix import csr, to_dense
from ..discrete.sklearn_compat import MaybeSparse
from ..discrete.text_vectorizer import TextVectorizer
from ..text.read import iterate_documents
from ..text.tokenizer import Tokenizer
from .steps import steps_of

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
    """Tell whether it has learned something. What needs no fit has nothing to keep."""
    if isinstance(part, Estimator):
        return part._model is not None
    if isinstance(part, Pipeline):
        return any(map(is_fitted, steps_of(part)))
    try:
        check_is_fitted(part)
    except (NotFittedError, TypeError):
        return False
    return isinstance(part, FrozenEstimator) or get_tags(part).requires_fit


def snapshot(part: Any) -> Any:
    """Give a twin that a later fit of `part` leaves as it is. It copies no array."""
    if isinstance(part, Estimator):
        return shallow_copy(part)
    if isinstance(part, FrozenEstimator):
        return snapshot(part.estimator)
    if isinstance(part, Pipeline):
        return make_pipeline(*map(snapshot, steps_of(part)))
    return copy(part)


class WithParts(MaybeSparse[Model]):
    """Has a `vectorizer`, where None is a default, and a part that may come fitted."""

    vectorizer: Any
    _may_be_fitted: ClassVar[str]

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Those of a part that is fitted cannot be set."""
        name = self._may_be_fitted
        inner = [key for key in params if key.startswith(f"{name}__")]
        if inner and is_fitted(params.get(name, getattr(self, name))):
            raise InvalidInputError(
                f"{inner[0]} cannot be set, as the {name} is fitted. Fit one for each "
                f"setting, and search over {name}=[FrozenEstimator(one), ...]."
            )
        is_tuned = any(key.startswith("vectorizer__") for key in params)
        if is_tuned and params.get("vectorizer", self.vectorizer) is None:
            params["vectorizer"] = self._default_vectorizer()
        super().set_params(**params)  # type: ignore[no-untyped-call]
        return self

    def __sklearn_clone__(self) -> Self:
        part = getattr(self, self._may_be_fitted)
        if not is_fitted(part):
            return super().__sklearn_clone__()
        without = shallow_copy(self)
        setattr(without, self._may_be_fitted, None)
        twin = without.__sklearn_clone__()
        setattr(twin, self._may_be_fitted, part)
        return twin

    def _default_vectorizer(self) -> Any:
        return TextVectorizer()

    def _new_vectorizer(self) -> Any:
        given = self.vectorizer
        return self._default_vectorizer() if given is None else clone(given)
