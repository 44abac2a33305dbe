"""Drawing word vectors, with labels in any script."""

import warnings
from typing import Any

import numpy as np

from .._extras import import_extra
from .._fonts import FONT_ADVICE, font_manager, font_with, installed_fonts
from .._typing import Array


def plot_words(words: list[str], units: Array, ax: Any) -> Any:
    """Draw the vectors along their first two principal components."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plot")
        ax = pyplot.subplots(figsize=(8, 6), layout="constrained")[1]
    left, spreads, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    points = np.pad(left * spreads, ((0, 0), (0, 1)))[:, :2]
    installed = installed_fonts()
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
    fonts = font_manager()
    default = fonts.findfont(fonts.FontProperties())
    path = font_with(word, [default, *installed])
    if path is None:
        warnings.warn(
            f"No installed font has the characters of {word!r}, so they show as "
            f"boxes. {FONT_ADVICE}",
            stacklevel=4,
        )
    return None if path in (None, default) else fonts.FontProperties(fname=path)
