"""The data files that the jieba package installs, read without importing it."""

import pickle
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from .._core.caching import load_once
from .._core.typing import Array

DICTIONARY = "dict.txt"
IDF_TABLE = "analyse/idf.txt"
HMM_TABLES = tuple(f"finalseg/prob_{name}.p" for name in ("start", "trans", "emit"))
TAG_TABLES = tuple(
    f"posseg/{name}.p"
    for name in ("prob_start", "prob_trans", "prob_emit", "char_state_tab")
)

STATES = "BMES"
FIRST_HAN, LAST_HAN = 0x4E00, 0x9FD5
# jieba's log-probability for what it never saw. Finite, so it decides ties.
_UNSEEN = -3.14e100


@load_once(1)
def _folder() -> Path:
    spec = find_spec("jieba")
    if spec is None or spec.origin is None:
        raise ImportError("Cutting Chinese needs jieba's data: pip install jieba")
    folder = Path(spec.origin).parent
    # jieba3k installs itself over jieba, and its tables are marshalled dicts.
    if (folder / HMM_TABLES[0]).read_bytes()[:1] in (b"{", b"\xfb"):
        raise ImportError(
            f"The jieba in {folder} is the old jieba3k, whose data cannot be used. Run "
            "pip uninstall jieba3k, and then pip install --force-reinstall jieba"
        )
    return folder


def read_bytes(name: str) -> bytes:
    return (_folder() / name).read_bytes()


def read_table(name: str) -> Any:
    return pickle.loads(read_bytes(name))


def by_character(emitted: dict[str, float]) -> tuple[Array, Array]:
    """Give the Han characters of a state's emissions, from U+4E00, and their values."""
    codes = np.fromiter(map(ord, emitted), int)
    is_han = (codes >= FIRST_HAN) & (codes <= LAST_HAN)
    return codes[is_han] - FIRST_HAN, np.fromiter(emitted.values(), float)[is_han]


@load_once(8)
def checksum(*names: str) -> str:
    return "".join(f"{zlib.crc32(read_bytes(name)):08x}" for name in names)


def check_unchanged(expected: str, *names: str) -> None:
    if checksum(*names) != expected:
        raise ValueError(
            "The installed jieba has another dictionary or table than the one this "
            "estimator was fitted with, so its results would change. Install the "
            "version of jieba used then, or fit again."
        )


@load_once(1)
def hidden_markov_model() -> tuple[Array, Array, Array]:
    """Give the start, transition and emission tables that the segmenter takes."""
    start, transition, emitted = map(read_table, HMM_TABLES)
    emission = np.full((LAST_HAN - FIRST_HAN + 1, len(STATES)), _UNSEEN)
    for column, state in enumerate(STATES):
        rows, values = by_character(emitted[state])
        emission[rows, column] = values
    return (
        np.array([start[state] for state in STATES]),
        np.array([[transition[a].get(b, _UNSEEN) for b in STATES] for a in STATES]),
        emission,
    )
