"""Parts of speech, from the dictionary's tags and jieba's model. Loaded when asked."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from .._core.caching import load_once
from .._core.typing import Array
from .._kernels.words.tagger import Tagger
from .._kernels.words.trie import Trie
from . import jieba_data
from .jieba_data import FIRST_HAN, LAST_HAN, STATES

# For what the model never saw. Far below any real score, yet float32 can still add.
_UNSEEN = -1000.0


@load_once(2)
def load_tagger(
    words: Trie,
    dictionary: str | None,
    user_tags: tuple[tuple[str, str], ...],
    uses_context: bool,
) -> Tagger:
    """Give the tagger for the trie of a `dictionary` and the user's words."""
    if dictionary is None:
        dictionary = jieba_data.read_bytes(jieba_data.DICTIONARY).decode()
    guessed, *model = _model()
    number_of = {tag: number for number, tag in enumerate([*guessed, "eng"])}

    def numbered(entries: Iterable[Sequence[str]]) -> list[tuple[str, int]]:
        return [(e[0], number_of.setdefault(e[-1], len(number_of))) for e in entries]

    lines = map(str.split, dictionary.split("\n"))
    listed = numbered(fields[:3] for fields in lines if len(fields) > 2)
    by_user = numbered(user_tags)
    return Tagger(words, list(number_of), listed, by_user, uses_context, *model)


def _model() -> tuple[list[str], Array, Array, Array]:
    """Give the tags, and the tables that Tagger takes. A state is (place, tag)."""
    tables = map(jieba_data.read_table, jieba_data.TAG_TABLES)
    starts, transitions, emissions, states_of = tables
    tags = sorted({tag for _, tag in starts})
    states = list(product(STATES, tags))
    shape = len(STATES), len(tags)
    start = _as_table([starts[state] for state in states]).reshape(shape)
    steps = [transitions[a].get(b, _UNSEEN) for a, b in product(states, states)]
    emission = np.full(
        (LAST_HAN - FIRST_HAN + 1, len(STATES), len(tags)), _UNSEEN, "f4"
    )
    for (place, tag), emitted in emissions.items():
        # jieba lets a character take only the states that it lists for it.
        allowed = {
            character: value
            for character, value in emitted.items()
            if character not in states_of or (place, tag) in states_of[character]
        }
        rows, values = jieba_data.by_character(allowed)
        emission[rows, STATES.index(place), tags.index(tag)] = values
    return tags, start, _as_table(steps).reshape(shape * 2), emission


def _as_table(values: list[float]) -> Array:
    return np.array(np.maximum(values, _UNSEEN), np.float32)
