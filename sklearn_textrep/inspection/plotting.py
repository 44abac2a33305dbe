"""Bars for the terms of each class or group."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._core.extras import import_extra
from .._core.fonts import families_for
from .._core.tables import as_label
from .._core.validation import InvalidInputError
from ..phrases.group_table import GroupPhrase, GroupPhrases, percent

_LONGEST_LABEL = 30
# Inches.
_PANEL_WIDTH, _BAR_HEIGHT, _TITLE_HEIGHT = 3.6, 0.32, 0.8


def plot_terms(terms: Mapping[Any, Sequence[tuple[str, float]]]) -> Any:
    """Draw a panel of bars for each label. Needs the ``plot`` extra.

    It uses a font for Chinese where the terms need one.

    Parameters
    ----------
    terms : dict
        For each label, a list of ``(term, weight)``, as `explain_model` gives. The
        result of `KeywordExtractor.extract_groups` is drawn with its counts.

    Returns
    -------
    figure : matplotlib.figure.Figure
        Save it with its ``savefig``.
    """
    if not (isinstance(terms, Mapping) and terms):
        raise InvalidInputError(
            "terms must be a dict from each label to its (term, weight) pairs, such as "
            "{'good': [('tasty', 1.2)]}."
        )
    n_columns = len(terms) if len(terms) <= 4 else min(math.ceil(len(terms) / 2), 5)
    n_rows, n_bars = math.ceil(len(terms) / n_columns), max(map(len, terms.values()))
    size = _PANEL_WIDTH * n_columns, (_BAR_HEIGHT * n_bars + _TITLE_HEIGHT) * n_rows
    figure, grid = import_extra("matplotlib.pyplot", "plot").subplots(
        n_rows,
        n_columns,
        figsize=size,
        sharex=True,
        squeeze=False,
        layout="constrained",
    )
    text = "".join(f"{label}{[term for term, _ in terms[label]]}" for label in terms)
    # Users' text is no formula.
    font = {"fontfamily": families_for(text), "parse_math": False, "usetex": False}
    for number, (ax, (label, pairs)) in enumerate(
        zip(grid.flat, terms.items(), strict=False)
    ):
        places = range(len(pairs))
        rows = terms.counts_of(label) if isinstance(terms, GroupPhrases) else None
        if rows:
            _draw_shares(ax, rows, f"C{number % 10}")
        else:
            ax.barh(places, [weight for _, weight in pairs], color=f"C{number % 10}")
        ax.set_yticks(places, [_short(term) for term, _ in pairs], fontsize=12, **font)
        ax.set_title(_short(label), fontsize=14, loc="left", **font)
        ax.set_ylim(max(n_bars, 1) - 0.5, -0.5)
        ax.tick_params(axis="y", length=0)
        ax.spines[["top", "right"]].set_visible(False)
    for ax in grid.flat[len(terms) :]:
        ax.set_visible(False)
    return figure


def _draw_shares(ax: Any, rows: list[GroupPhrase], color: str) -> None:
    """Draw each phrase's share of its group, with its share of the rest below."""
    places = np.arange(len(rows))
    bars = ax.barh(places - 0.12, [row.share for row in rows], 0.52, color=color)
    ax.barh(places + 0.26, [row.other_share for row in rows], 0.24, color="0.7")
    notes = [
        f"{row.documents:,} ({percent(row.share)} vs {percent(row.other_share)})"
        for row in rows
    ]
    ax.bar_label(bars, notes, padding=3, fontsize=9)
    ax.set_xmargin(0.75)  # Room for the longest bar's note.
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
    ax.figure.supxlabel(
        "Documents (share of the group vs the rest, in grey)", fontsize=9
    )


def _short(label: object) -> str:
    text = as_label(label)
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
