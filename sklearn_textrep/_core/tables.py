"""Tables of users' terms, for terminals and notebooks. The terms stay text."""

import html
import re
import unicodedata
from collections.abc import Iterable

_MAX_TERM_LENGTH = 40
# Unicode calls them letters, but they are drawn blank.
_FILLERS = "\u115f\u1160\u3164\uffa0"

# Controls other than tabs and line ends, and what else XML or UTF-8 cannot hold.
_UNWRITABLE = re.compile("[\0-\b\v\f\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    """Spell out, as Python does, each character that would break a page or an SVG."""
    return _UNWRITABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def escaped(text: str) -> str:
    return html.escape(writable(text))


def as_label(text: object) -> str:
    """Give one line for a plot."""
    return " ".join(writable(str(text)).split())


def as_text(table: list[list[str]], notes: Iterable[str]) -> str:
    widths = [max(map(display_width, column)) for column in zip(*table, strict=True)]
    lines = []
    for term, *numbers in table:
        padding = " " * (widths[0] - display_width(term))
        cells = map(str.rjust, numbers, widths[1:])
        lines.append("  ".join([term + padding, *cells]))
    return "\n".join([*lines, *notes])


def as_html(table: list[list[str]], notes: Iterable[str], above: str = "") -> str:
    """The table's first row is its header. `above` is HTML already."""
    rows = [_html_row(cells, "td" if n else "th") for n, cells in enumerate(table)]
    below = "".join(f"<p>{escaped(note)}</p>" for note in notes)
    # The classes keep MathJax from reading dollar signs in the text as formulas.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">'
        f"{above}<table>{''.join(rows)}</table>{below}</div>"
    )


def _html_row(cells: list[str], tag: str) -> str:
    sides = ["left"] + ["right"] * (len(cells) - 1)
    tagged = (
        f'<{tag} style="text-align:{side}">{escaped(cell)}</{tag}>'
        for cell, side in zip(cells, sides, strict=True)
    )
    return f"<tr>{''.join(tagged)}</tr>"


def number(value: float) -> str:
    if not isinstance(value, float):
        return str(int(value))
    return f"{value:.1e}" if 0 < abs(value) < 1e-4 else f"{value:.4f}"


def legible(term: str) -> str:
    """Quote a term that would be invisible, break the layout or steer the terminal."""
    if len(term) > _MAX_TERM_LENGTH:
        return legible(term[:_MAX_TERM_LENGTH]) + "..."
    if not display_width(term.strip(_FILLERS)):
        return ascii(term)
    is_plain = term.isprintable() and term == term.strip(" '") and "," not in term
    return term if is_plain else repr(term)


def display_width(text: str) -> int:
    """Count a terminal's cells: two for a Chinese character, none for a mark."""
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me")
    )
