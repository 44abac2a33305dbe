"""Drawing word vectors, with labels in any script."""

import warnings
from typing import Any

import numpy as np

from .._core.extras import import_extra
from .._core.fonts import families_for
from .._core.tables import as_label
from .._core.typing import Array

_SIDES = [
    {"position": (x, y), "ha": horizontal, "va": vertical}
    for y, vertical in ((2, "bottom"), (-2, "top"))
    for x, horizontal in ((3, "left"), (-3, "right"))
]


def plot_words(words: list[str], units: Array, ax: Any) -> Any:
    """Draw the vectors along their first two principal components."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plot")
        ax = pyplot.subplots(figsize=(8, 6), layout="constrained")[1]
    left, spreads, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    points = np.pad(left * spreads, ((0, 0), (0, 1)))[:, :2]
    words = list(map(as_label, words))
    families = families_for("".join(words))
    ax.scatter(*points.T, s=14)
    labels = []
    for word, point in zip(words, points, strict=True):
        label = ax.annotate(
            word,
            point,
            xytext=(0, 0),
            textcoords="offset points",
            fontfamily=families,
            parse_math=False,
            usetex=False,
        )
        labels.append(label)
    ax.margins(0.12)
    ax.set(xticks=[], yticks=[])
    with warnings.catch_warnings():
        # Measuring a label would repeat the warning about its font.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not")
        _move_apart(labels, points, ax)
    return ax


def _move_apart(labels: list[Any], points: Array, ax: Any) -> None:
    """Put each label on the side of its point where it is least in the way."""
    ax.figure.canvas.figure.draw_without_rendering()
    dots = ax.transData.transform(points)
    taken: list[Any] = []
    for label in labels:
        clashes = []
        for side in _SIDES:
            label.set(**side)
            box = label.get_window_extent()
            sticks_out = ax.bbox.count_contains(box.corners()) < 4
            clashes.append(
                (box.count_overlaps(taken), box.count_contains(dots) + sticks_out)
            )
        label.set(**_SIDES[clashes.index(min(clashes))])
        taken.append(label.get_window_extent())
