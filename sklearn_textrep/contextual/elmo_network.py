"""ELMo's forward pass: a character CNN, and two stacks of LSTMs."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from .._core.typing import Array
from .elmo_weights import ElmoWeights, Lstm

# As in AllenNLP, a token spelt like this is the boundary itself.
OPENING, CLOSING = "<S>", "</S>"
_BOUNDARIES = {OPENING: [256], CLOSING: [257]}
_WORD_START, _WORD_END, _FILLER = 258, 259, 260
_TOKENS_AT_ONCE = 512
_STEPS_AT_ONCE = 64

# For each direction and layer, the memory and the output of each row of a batch.
State: TypeAlias = dict[tuple[int, int], tuple[Array, Array]]


def token_vectors(weights: ElmoWeights, tokens: Sequence[str]) -> Array:
    """Give the vector of each token, which depends on its spelling alone."""
    spellings = [
        _BOUNDARIES.get(token) or token.encode(errors="ignore")[: weights.n_slots - 2]
        for token in tokens
    ]
    order = np.argsort([len(spelling) for spelling in spellings], kind="stable")
    widest = max(width for width, _ in weights.filters)
    vectors = np.empty((len(tokens), weights.width), np.float32)
    for start in range(0, len(order), _TOKENS_AT_ONCE):
        block = order[start : start + _TOKENS_AT_ONCE]
        # More fillers than the widest filter sees at once would change nothing.
        n_slots = min(weights.n_slots, len(spellings[block[-1]]) + 2 + widest)
        slots = np.full((len(block), n_slots), _FILLER)
        for row, index in zip(slots, block, strict=True):
            row[: len(spellings[index]) + 2] = [
                _WORD_START,
                *spellings[index],
                _WORD_END,
            ]
        vectors[block] = _encode_characters(weights, weights.characters[slots])
    return vectors


def _encode_characters(weights: ElmoWeights, characters: Array) -> Array:
    n_tokens, _, depth = characters.shape
    flat, maxima = characters.reshape(n_tokens, -1), []
    for width, kernel in weights.filters:
        windows = sliding_window_view(flat, width * depth, axis=1)[:, ::depth]
        responses = kernel(windows.reshape(-1, width * depth))
        maxima.append(responses.reshape(n_tokens, -1, len(kernel.bias)).max(axis=1))
    features = np.hstack(maxima)
    is_relu = weights.activation == "relu"
    features = np.maximum(features, 0) if is_relu else np.tanh(features)
    for gate, candidate in weights.highways:
        share = expit(gate(features))
        features = share * np.maximum(candidate(features), 0) + (1 - share) * features
    return features if weights.projection is None else weights.projection(features)


def contextualize(
    weights: ElmoWeights, sentences: list[Array], state: State | None = None
) -> list[Array]:
    """Give each sentence's layers, as an array of layers by tokens by 2 * width.

    A sentence is its token vectors, with the boundaries, which the result leaves out.
    The longest comes first. Each starts from zeros, or from `state`, which is updated.
    """
    state = {} if state is None else state
    lengths = np.array([len(sentence) for sentence in sentences])
    n_layers, width = len(weights.stacks[0]), weights.width
    results = [np.empty((n_layers + 1, n - 2, 2, width), np.float32) for n in lengths]
    for direction, stack in enumerate(weights.stacks):
        reading = slice(None, None, -1 if direction else 1)
        steps = np.zeros((lengths[0], len(sentences), width), np.float32)
        for row, sentence in enumerate(sentences):
            steps[: len(sentence), row] = sentence[reading]
        layers = [steps]
        for number, lstm in enumerate(stack):
            sizes = len(lstm.from_input.bias) // 4, width
            memory, output = state.setdefault(
                (direction, number),
                (
                    np.zeros((len(sentences), sizes[0]), np.float32),
                    np.zeros((len(sentences), sizes[1]), np.float32),
                ),
            )
            outputs = _run_lstm(weights, lstm, layers[-1], lengths, memory, output)
            layers.append(
                outputs + layers[-1] if weights.has_skips and number else outputs
            )
        for row, result in enumerate(results):
            for number, layer in enumerate(layers):
                result[number, :, direction] = layer[1 : lengths[row] - 1, row][reading]
    return [result.reshape(n_layers + 1, -1, 2 * width) for result in results]


def _run_lstm(
    weights: ElmoWeights,
    lstm: Lstm,
    inputs: Array,
    lengths: Array,
    memory: Array,
    output: Array,
) -> Array:
    """Read `inputs`, steps by rows by width, and update `memory` and `output`."""
    outputs = np.zeros_like(inputs)
    for start in range(0, len(inputs), _STEPS_AT_ONCE):
        # The inputs' share of the gates waits for no step, so it is one product.
        block = inputs[start : start + _STEPS_AT_ONCE, : (lengths > start).sum()]
        shares = lstm.from_input(block.reshape(-1, weights.width))
        for step, share in enumerate(shares.reshape(*block.shape[:2], -1), start):
            n = (lengths > step).sum()  # The sentences that have not ended.
            gates = share[:n] + output[:n] @ lstm.from_output
            write, candidate, keep, show = np.split(gates, 4, axis=1)
            cells = expit(keep) * memory[:n] + expit(write) * np.tanh(candidate)
            memory[:n] = _clip(cells, weights.cell_clip)
            shown = expit(show) * np.tanh(memory[:n])
            if lstm.projection is not None:
                shown = _clip(shown @ lstm.projection, weights.output_clip)
            outputs[step, :n] = output[:n] = shown
    return outputs


def _clip(values: Array, bound: float | None) -> Array:
    return values if bound is None else values.clip(-bound, bound, out=values)
