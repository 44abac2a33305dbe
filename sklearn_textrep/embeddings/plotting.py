"""Drawing word vectors, with labels in any script."""

import warnings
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
    # The disk, and not matplotlib's list, which misses fonts installed since.
    installed = sorted(_fonts().findSystemFonts(), key=_is_unusual)
    ax.scatter(*points.T, s=14)
    for word, point in zip(words, points, strict=True):
        ax.annotate(
            word,
            point,
            xytext=(4, 3),
            textcoords="offset points",
            fontproperties=_font_for(word, installed),
            parse_math=False,
            usetex=False,
        )
    ax.margins(0.12)
    ax.set(xticks=[], yticks=[])
    return ax


def _font_for(word: str, installed: list[str]) -> Any:
    fonts = _fonts()
    codes = [ord(character) for character in word if character.isalnum()]
    default = fonts.findfont(fonts.FontProperties())
    for path in [default, *installed]:
        try:
            has_all = all(map(fonts.get_font(path).get_char_index, codes))
        except (OSError, RuntimeError):
            continue  # Not a font that FreeType can open.
        if has_all:
            return None if path == default else fonts.FontProperties(fname=path)
    warnings.warn(
        f"No installed font has the characters of {word!r}, so they show as boxes. "
        "For Chinese, install Noto Sans CJK (on Debian: fonts-noto-cjk).",
        stacklevel=4,
    )
    return None


def _fonts() -> Any:
    return import_extra("matplotlib.font_manager", "plot")


def _is_unusual(path: str) -> tuple[bool, str]:
    styles = ("bold", "italic", "light", "thin", "black", "serif", "lastresort")
    return any(style in path.lower() for style in styles), path
