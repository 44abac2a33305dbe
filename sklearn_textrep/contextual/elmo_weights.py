"""Reading ELMo's official files: options in JSON, and weights in HDF5."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._core.extras import import_extra
from .._core.typing import Array
from .._core.validation import (
    BOOLEAN,
    NONE,
    POSITIVE,
    InvalidInputError,
    Rule,
    integer,
    one_of,
)

N_CHARACTERS = 261


class Affine(NamedTuple):
    weights: Array
    bias: Array

    def __call__(self, rows: Array) -> Array:
        result: Array = rows @ self.weights + self.bias
        return result


class Lstm(NamedTuple):
    # Their columns are the input gate, the candidate, the forget and the output gate.
    from_input: Affine
    from_output: Array
    projection: Array | None


@dataclass(frozen=True)
class ElmoWeights:
    characters: Array
    # For each group of filters, its width and its kernel with the window flattened.
    filters: list[tuple[int, Affine]]
    activation: str
    n_slots: int
    # The gate and the candidate of each layer.
    highways: list[tuple[Affine, Affine]]
    projection: Affine | None
    # The forward stack, then the backward one.
    stacks: list[list[Lstm]]
    width: int
    cell_clip: float | None
    output_clip: float | None
    has_skips: bool


_FILTERS = Rule(
    "a list of [width, count]",
    lambda value: (
        isinstance(value, list)
        and value
        and all(isinstance(pair, list) and len(pair) == 2 for pair in value)
        and all(integer(1).accepts(number) for pair in value for number in pair)
    ),
)
# Each option's rule and default. With no default in its rule, it is required.
_OPTIONS: dict[str, tuple[Rule, Any]] = {
    "char_cnn.embedding.dim": (integer(1), None),
    "char_cnn.filters": (_FILTERS, None),
    "char_cnn.activation": (one_of("relu", "tanh"), None),
    "char_cnn.n_highway": (integer(0), 0),
    "char_cnn.max_characters_per_token": (integer(3, 1000), None),
    "lstm.projection_dim": (integer(1), None),
    "lstm.dim": (integer(1), None),
    "lstm.n_layers": (integer(1), 1),
    "lstm.cell_clip": (NONE | POSITIVE, None),
    "lstm.proj_clip": (NONE | POSITIVE, None),
    "lstm.use_skip_connections": (BOOLEAN, False),
}


def read_weights(options_file: str, weight_file: str) -> ElmoWeights:
    h5py = import_extra("h5py", "elmo")
    options = _read_options(options_file)
    try:
        with h5py.File(weight_file, "r") as file:
            return _read_arrays(_Arrays(file), options)
    except _MisfitError as error:
        raise InvalidInputError(
            f"The weights in {weight_file} do not fit the options in {options_file}: "
            f"{error}."
        ) from None
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise ValueError(
            f"{weight_file} is damaged, or is not the HDF5 file of an official ELMo "
            f"model (ELMoForManyLangs has another format): {error}"
        ) from error


def _read_options(path: str) -> dict[str, Any]:
    options = {}
    try:
        tree = json.loads(Path(path).read_text(encoding="utf-8-sig"))
        for name, (rule, default) in _OPTIONS.items():
            value = tree
            for key in name.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            options[name] = default if value is None else value
            rule.check(name, options[name])
        slots = integer(max(width for width, _ in options["char_cnn.filters"]))
        name = "char_cnn.max_characters_per_token"
        slots.check(name, options[name])
    except ValueError as error:
        raise InvalidInputError(
            f"{path} is not the options file of an official ELMo model: {error}"
        ) from error
    return options


class _MisfitError(Exception):
    pass


class _Arrays:
    def __init__(self, file: Any) -> None:
        self.file = file

    def read(self, name: str, *shape: int) -> Array:
        found = getattr(self.file.get(name), "shape", None)
        if found != shape:
            what = "missing" if found is None else f"of shape {found}, not {shape}"
            raise _MisfitError(f"{name} is {what}")
        array = np.asarray(self.file[name], np.float32)
        if not np.isfinite(array).all():
            raise InvalidInputError(f"{name} holds NaN or infinity")
        return array

    def affine(self, group: str, name: str, *shape: int) -> Affine:
        weights = self.read(f"{group}/W_{name}", *shape).reshape(-1, shape[-1])
        return Affine(weights, self.read(f"{group}/b_{name}", shape[-1]))

    def expect_none(self, *names: str) -> None:
        for name in names:
            if name in self.file:
                raise _MisfitError(f"the options have no place for {name}")


def _read_arrays(arrays: _Arrays, options: dict[str, Any]) -> ElmoWeights:
    depth, groups = options["char_cnn.embedding.dim"], options["char_cnn.filters"]
    n_filters, n_highways = sum(n for _, n in groups), options["char_cnn.n_highway"]
    width, n_cells = options["lstm.projection_dim"], options["lstm.dim"]
    n_layers = options["lstm.n_layers"]

    def lstm(direction: int, layer: int) -> Lstm:
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
        weights = arrays.read(f"{cell}/W_0", 2 * width, 4 * n_cells)
        bias = arrays.read(f"{cell}/B", 4 * n_cells)
        bias[2 * n_cells : 3 * n_cells] += 1  # The forget gate's is not in the file.
        projection = None
        if width != n_cells:
            projection = arrays.read(f"{cell}/W_P_0", n_cells, width)
        return Lstm(Affine(weights[:width], bias), weights[width:], projection)

    def highway(k: int) -> tuple[Affine, Affine]:
        shape = n_filters, n_filters
        gate = arrays.affine(f"CNN_high_{k}", "carry", *shape)
        return gate, arrays.affine(f"CNN_high_{k}", "transform", *shape)

    arrays.expect_none(
        f"CNN/W_cnn_{len(groups)}",
        f"CNN_high_{n_highways}",
        f"RNN_0/RNN/MultiRNNCell/Cell{n_layers}",
    )
    projection = None
    if n_filters != width or "CNN_proj" in arrays.file:
        projection = arrays.affine("CNN_proj", "proj", n_filters, width)
    return ElmoWeights(
        arrays.read("char_embed", N_CHARACTERS, depth),
        [
            (span, arrays.affine("CNN", f"cnn_{k}", 1, span, depth, count))
            for k, (span, count) in enumerate(groups)
        ],
        options["char_cnn.activation"],
        options["char_cnn.max_characters_per_token"],
        [highway(k) for k in range(n_highways)],
        projection,
        [[lstm(direction, layer) for layer in range(n_layers)] for direction in (0, 1)],
        width,
        options["lstm.cell_clip"],
        options["lstm.proj_clip"],
        options["lstm.use_skip_connections"],
    )
