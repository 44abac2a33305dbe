"""What the contextual encoders share: a pretrained network, and nothing to learn."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.exceptions import NotFittedError

from .._core.base import Estimator, Model, numbered_names
from .._core.typing import Array, Documents
from .._core.validation import integer
from ..text.options import TEXT_RULES, ReadingParameters
from .row_cache import CACHE, CacheOption, Item, cached_rows


@dataclass(repr=False, eq=False, kw_only=True)
class ContextualEncoder(ReadingParameters, TransformerMixin, Estimator[Model]):
    cache: CacheOption = False

    _rules = {
        **TEXT_RULES,
        "batch_size": integer(1),
        "cache": CACHE,
    }

    def fit(self, X: Documents | None = None, y: object = None) -> Self:
        """Check the parameters and load the network. `X` is not read."""
        self._check_parameters()
        self._model = self._load()
        return self

    def fit_transform(self, X: Documents, y: object = None) -> Array:  # type: ignore[override]
        """Load the network, and give a float32 row for each document."""
        self._check_parameters()
        model = self._load()
        rows = self._encode(model, X)
        self._model = model
        return rows

    def transform(self, X: Documents) -> Array:
        """Give a float32 row for each document. An empty document's is zero."""
        return self._encode(self._checked_model(), X)

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Name the columns after the class, as in ``"bertencoder0"``."""
        return numbered_names(self, self._width(self._fitted))

    def _checked_model(self) -> Model:
        self._check_parameters()  # A new device or batch_size applies with no refit.
        return self._fitted

    def _model_to_relocate(self) -> Model:
        if self._model is None:
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted, so it has no checksum to "
                "know its weights by. Give their new place to set_params."
            )
        return self._model

    def _rows(
        self,
        model: Model,
        items: list[Item],
        encode: Callable[[list[Item]], Array],
        settings: Callable[[], object],
    ) -> Array:
        """Encode distinct items, through any cache. `settings` gives its key."""
        # A subclass whose constructor does not call ours may lack the parameter.
        cache = getattr(self, "cache", False)
        if not cache:
            return encode(items)
        key = type(model).kind, settings()
        return cached_rows(cache, key, items, self._width(model), encode)

    def _needs_fit(self) -> bool:
        return False

    def _load(self) -> Model:
        raise NotImplementedError

    def _encode(self, model: Model, X: Documents) -> Array:
        raise NotImplementedError

    def _width(self, model: Model) -> int:
        raise NotImplementedError


def distinct(items: Iterable[Item]) -> tuple[list[Item], Array]:
    """Give the distinct items, and each item's place among them."""
    places: dict[Item, int] = {}
    inverse = np.fromiter((places.setdefault(item, len(places)) for item in items), int)
    return list(places), inverse


def batches_by_length(
    lengths: Sequence[int], fits: Callable[[int, int, int], bool]
) -> Iterator[list[int]]:
    """Group the indices of the lengths above 0, longest first.

    `fits(size, longest, length)` says whether a batch may have that size with one more.
    """
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if not lengths[index]:
            break
        if batch and not fits(len(batch) + 1, lengths[batch[0]], lengths[index]):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
