"""What the encoders of a model from huggingface.co, or from a folder, share."""

import os
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Generic, Self, TypeVar

from .._core.caching import cached_property
from .._core.records import Record
from .._core.references import check_is_a_copy, check_unchanged
from .._core.typing import FilePath
from .._core.validation import NONE, PATH, STRING, Rule
from ..text.read import Reader
from . import hub
from .base import ContextualEncoder

Network = TypeVar("Network", bound=hub.Network)


@dataclass(frozen=True, eq=False)
class HubModel(Generic[Network], Record):
    reader: Reader
    # The absolute folder, and the one given, which may still work if the project moves.
    names: tuple[str, str]
    revision: str | None
    checksum: str
    width: int

    @cached_property
    def network(self) -> Network:
        name = next(filter(os.path.isdir, self.names), self.names[0])
        network, advice = self.load(name), " A revision pins a model on the hub."
        check_unchanged(f"The model {name!r}", network.checksum, self.checksum, advice)
        return network

    def load(self, name: str) -> Network:
        raise NotImplementedError


Model = TypeVar("Model", bound=HubModel[Any])


@dataclass(repr=False, eq=False)
class HubEncoder(ContextualEncoder[Model]):
    model: FilePath
    _: KW_ONLY
    revision: str | None = None
    device: str = "cpu"
    batch_size: int = 32

    _rules = {
        "model": PATH._replace(allowed="a model's name or a folder"),
        "revision": NONE | STRING,
        "device": Rule(
            "a device, such as 'cpu' or 'cuda'",
            lambda value: isinstance(value, str) or type(value).__name__ == "device",
        ),
    }

    def relocate(self, model: FilePath) -> Self:
        """Point a fitted encoder at a copy of its model: a folder or a name."""
        fitted, names = self._model_to_relocate(), hub.names_of(model)
        checksum = fitted.load(names[0]).checksum
        check_is_a_copy(model, checksum, fitted.checksum, fitted.names[0])
        self._model, self.model = replace(fitted, names=names), model
        return self
