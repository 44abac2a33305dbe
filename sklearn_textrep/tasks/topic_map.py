"""A map on which each topic is an island that bears its name."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.manifold import TSNE

from .._core.extras import import_extra
from .._core.fonts import families_for
from .._core.tables import as_label, display_width
from .._core.typing import Array
from .._core.validation import InvalidInputError
from ..phrases.group_table import percent
from .clusters import evenly_spaced
from .topic_names import SEPARATOR
from .topic_summary import clipped

# All lengths are inches on a slide, from its centre.
_SLIDE = np.array([12.8, 7.2])
_MARGIN, _GAP, _GRID_STEP = 0.3, 0.05, 0.06
# The islands cover this share of the slide.
_LAND = 0.36
_MOST_DOTS, _MOST_TOPICS, _CELLS_OF_A_LINE = 5000, 50, 16


def draw_map(rows: Array, labels: Array, centres: Array, names: Sequence[str]) -> Any:
    pyplot = import_extra("matplotlib.pyplot", "plot")
    topics, sizes = np.unique(labels[labels >= 0], return_counts=True)
    if not len(topics):
        raise InvalidInputError("There is nothing to draw: no text in X has a topic.")
    largest = np.argsort(-sizes, kind="stable")[:_MOST_TOPICS]
    note = _note(len(labels), len(topics), sizes[largest])
    topics, sizes = topics[largest], sizes[largest]

    shares = sizes / len(labels)
    captions = list(map(_caption, topics, [names[topic] for topic in topics], shares))
    points = float(np.clip(56 / math.sqrt(len(topics)), 8, 15))
    radii = np.sqrt(sizes / sizes.sum() * _LAND * _SLIDE.prod() / math.pi)
    rooms = np.maximum(radii, [_radius_of(caption, points) for caption in captions])
    places = _apart(_layout(centres[topics]), rooms + _GAP)

    figure = pyplot.figure(figsize=tuple(_SLIDE))
    ax = figure.add_axes((0, 0.03, 1, 0.97), aspect="equal")
    ax.set_axis_off()
    halo = import_extra("matplotlib.patheffects", "plot").withStroke
    style = {
        "fontfamily": families_for("".join(captions)),
        "path_effects": [halo(linewidth=points / 4, foreground="white")],
        # Users' text is no formula.
        "parse_math": False,
        "usetex": False,
    }
    kept = min(_MOST_DOTS / sizes.sum(), 1)
    for number, topic in enumerate(topics):
        place, radius, colour = places[number], radii[number], f"C{number % 10}"
        members = np.flatnonzero(labels == topic)
        members = evenly_spaced(members, max(int(kept * len(members)), 1))
        dots = place + radius * _within_disc(rows[members])
        ax.add_patch(pyplot.Circle(place, radius, color=colour, alpha=0.13, lw=0))
        ax.scatter(*dots.T, s=9, color=colour, alpha=0.4, linewidths=0)
        centred = {"ha": "center", "va": "center", "color": "0.1", "fontsize": points}
        ax.text(*place, captions[number], **centred, **style)
    width, height = np.maximum((abs(places) + rooms[:, None]).max(axis=0), _SLIDE / 2)
    ax.set(xlim=(-width, width), ylim=(-height, height))
    figure.text(0.99, 0.015, note, ha="right", color="0.45", fontsize=9)
    return figure


def _note(n_texts: int, n_topics: int, sizes_drawn: Array) -> str:
    topics = f"{n_topics:,} topics" if n_topics > 1 else "one topic"
    if len(sizes_drawn) < n_topics:
        topics += f", of which these are the largest {len(sizes_drawn)}"
    dots = "a text" if sizes_drawn.sum() <= _MOST_DOTS else "a text from a sample"
    return f"{n_texts:,} texts in {topics}. Area shows share, and a dot is {dots}."


def _caption(topic: int, name: str, share: float) -> str:
    """Give each phrase its own lines, and end with the topic's number and share."""
    lines = [
        clipped(line, _CELLS_OF_A_LINE)
        for phrase in as_label(name).split(SEPARATOR)
        for line in textwrap.wrap(phrase, _CELLS_OF_A_LINE, break_long_words=False)
    ]
    return "\n".join([*lines, f"#{topic} · {percent(share)}"])


def _radius_of(caption: str, points: float) -> float:
    """Estimate the room for a caption. A cell is a little over half an em wide."""
    lines = caption.split("\n")
    ems = math.hypot(0.58 * max(map(display_width, lines)), 1.2 * len(lines))
    return ems / 2 * points / 72


def _layout(centres: Array) -> Array:
    """Give places from -1 to 1, at which topics that are alike are close."""
    n_topics = len(centres)
    if n_topics <= 3:
        return np.column_stack([_spread(np.arange(n_topics)), np.zeros(n_topics)])
    perplexity = min(n_topics / 3, 6)
    tsne = TSNE(perplexity=perplexity, method="exact", init="random", random_state=0)
    flat = _main_axes(tsne.fit_transform(centres))
    return np.column_stack([_spread(flat[:, 0]), _spread(flat[:, 1])])


def _spread(values: Array) -> Array:
    return np.asarray((2 * rankdata(values) - 1) / len(values) - 1)


def _apart(layout: Array, radii: Array) -> Array:
    """Put each disc in turn at the free spot that is nearest to its wanted place."""
    half = _SLIDE / 2 - _MARGIN
    # The grid goes beyond the slide, so that there is always a free spot.
    axes = (np.arange(-2 * side, 2 * side, _GRID_STEP) for side in half)
    spots = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    clearance, places = np.full(len(spots), np.inf), []
    for wanted, radius in zip(layout * half, radii, strict=True):
        overhang = np.maximum(abs(spots) + radius - half, 0).sum(axis=1)
        cost = np.hypot(*(spots - wanted).T) + 100 * overhang
        place = spots[np.where(clearance >= radius, cost, np.inf).argmin()]
        clearance = np.minimum(clearance, np.hypot(*(spots - place).T) - radius)
        places.append(place)
    return np.array(places)


def _within_disc(rows: Array) -> Array:
    """Lay out a topic's texts by their two main directions, evenly over a unit disc."""
    flat = _main_axes(rows)
    angles = np.arctan2(flat[:, 1], flat[:, 0])
    distances = 0.96 * np.sqrt((rankdata(np.hypot(*flat.T)) - 0.5) / len(rows))
    return np.column_stack([distances * np.cos(angles), distances * np.sin(angles)])


def _main_axes(rows: Array) -> Array:
    """Give the first two principal components, each scaled to the same spread."""
    components = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)[0]
    return np.pad(components, ((0, 0), (0, 1)))[:, :2]
