"""Drawing word vectors, with labels in any script."""

import warnings
from functools import lru_cache
from typing import Any

import numpy as np

from .._extras import import_extra
from .._typing import Array


def plot_words(words: list[str], units: Array, ax: Any) -> Any:
    """Draw the vectors along their first two principal components."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plot")
        ax = pyplot.subplots(figsize=(8, 6), layout="constrained")[1]
    left, spreads, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    points = np.pad(left * spreads, ((0, 0), (0, 1)))[:, :2]
    font = _font_for(frozenset("".join(words)))
    ax.scatter(*points.T, s=14)
    for word, point in zip(words, points, strict=True):
        ax.annotate(
            word,
            point,
            xytext=(4, 3),
            textcoords="offset points",
            fontproperties=font,
            parse_math=False,
            usetex=False,
        )
    ax.margins(0.12)
    ax.set(xticks=[], yticks=[])
    return ax


@lru_cache(maxsize=16)
def _font_for(characters: frozenset[str]) -> Any:
    fonts = import_extra("matplotlib.font_manager", "plot")
    codes = [ord(character) for character in characters if character.isalnum()]
    default = fonts.findfont(fonts.FontProperties())
    # The disk, and not matplotlib's list, which misses fonts installed since.
    for path in [default, *sorted(fonts.findSystemFonts(), key=_is_unusual)]:
        try:
            has_all = all(map(fonts.get_font(path).get_char_index, codes))
        except (OSError, RuntimeError):
            continue  # Not a font that FreeType can open.
        if has_all:
            return None if path == default else fonts.FontProperties(fname=path)
    warnings.warn(
        "No installed font has all the characters of these words, so some will show as "
        "boxes. For Chinese, install Noto Sans CJK (on Debian: fonts-noto-cjk).",
        stacklevel=4,
    )
    return None


def _is_unusual(path: str) -> tuple[bool, str]:
    styles = ("bold", "italic", "light", "thin", "black", "serif", "lastresort")
    return any(style in path.lower() for style in styles), path
