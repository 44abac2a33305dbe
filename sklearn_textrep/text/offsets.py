"""From spans of a changed text back to spans of the text as it was given.

Spans are arrays of (start, end). One that has no place is (-1, -1), and stays so.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from sklearn.feature_extraction.text import strip_accents_unicode

from .._core.typing import Array
from .._core.unicode import SIMPLIFIED
from ..words.scripts import UNSPACED

Span: TypeAlias = tuple[int, int]

NOWHERE = -1
_LONGEST_CLUSTER = 500
_SHORTEST_STEM = 3
_LONGEST_GAP = 10_000
# A word of a script with spaces, a number, or any other character but white space.
_UNIT = rf"((?:[^\W\d_{UNSPACED}][\u0300-\u036f]*+)++|\d+|\S)"


def before_fold(
    spans: Array, text: str, folded: str, fold: Callable[[str], str]
) -> Array:
    """Undo a fold that looks at no more than a character and its marks."""
    edits = [(0, 0, 0), *_edits(text, fold)]
    starts, ends, sizes = np.array(edits).T
    new_ends = ends + np.cumsum(sizes - (ends - starts))
    if new_ends[-1] + len(text) - ends[-1] != len(folded):
        return before_rewrite(spans, text, folded)
    characters = spans - [0, 1]  # The first and the last.
    edit = np.searchsorted(new_ends - sizes, characters, "right") - 1
    past = characters - new_ends[edit]
    within = np.c_[starts[edit[:, 0]], ends[edit[:, 1]]]
    moved = np.where(past < 0, within, ends[edit] + past + [0, 1])
    return _where(spans[:, 0] < spans[:, 1], moved)


def _edits(text: str, fold: Callable[[str], str]) -> Iterator[tuple[int, int, int]]:
    """Give (start, end, new length) of each part whose length the fold changes."""
    letters = sorted(set(text))
    marks = re.escape("".join(filter(_is_attached, letters)))
    resized = re.escape("".join(c for c in letters if len(fold(c)) != 1))
    patterns = [
        *([f"(?s:.)?[{marks}]{{1,{_LONGEST_CLUSTER}}}"] if marks else []),
        *([f"[{resized}]"] if resized else []),
    ]
    known: dict[str, tuple[int, int, int] | None] = {}
    for found in re.finditer("|".join(patterns), text) if patterns else ():
        if (old := found[0]) not in known:
            known[old] = _edit(old, fold(old))
        if edit := known[old]:
            yield found.start() + edit[0], found.start() + edit[1], edit[2]


def _edit(old: str, new: str) -> tuple[int, int, int] | None:
    """Leave out what is unchanged at both ends, unless characters were only added."""
    if len(old) == len(new):
        return None
    n_first = _n_shared(old, new)
    n_last = _n_shared(old[n_first:][::-1], new[n_first:][::-1])
    if n_first + n_last == len(old):
        n_first = n_last = 0
    return n_first, len(old) - n_last, len(new) - n_first - n_last


def _n_shared(one: str, other: str) -> int:
    """Count the characters that both start with."""
    shortest = min(len(one), len(other))
    return next((i for i in range(shortest) if one[i] != other[i]), shortest)


def before_rewrite(spans: Array, text: str, rewritten: str) -> Array:
    """Undo what a user's function did, by matching the units of the two texts.

    A span is placed only if all its units are found side by side in `text`.
    """
    old_spans, new_spans, match = _aligned(text, rewritten)
    if not (len(old_spans) and len(new_spans)):
        return np.full_like(spans, NOWHERE)
    run = np.cumsum((np.diff(match, prepend=NOWHERE) != 1) | (match <= 0))
    first = np.searchsorted(new_spans[:, 1], spans[:, 0], "right")
    last = np.searchsorted(new_spans[:, 0], spans[:, 1]) - 1
    units = np.c_[first, last].clip(0, len(match) - 1)
    is_placed = (first <= last) & (run[units[:, 0]] == run[units[:, 1]])
    is_placed &= (spans[:, 0] < spans[:, 1]) & (match[units[:, 0]] >= 0)
    # A place within a unit is known only if the unit has kept its length.
    is_exact = (np.diff(old_spans[match]) == np.diff(new_spans))[:, 0]
    sides = [0, 1]
    inset = (spans - new_spans[units, sides]).clip([0, -len(text)], [len(text), 0])
    return _where(is_placed, old_spans[match[units], sides] + inset * is_exact[units])


def _aligned(text: str, rewritten: str) -> tuple[Array, Array, Array]:
    """Give the spans of each text's units, and each new one's place among the old."""
    # Most functions only change case, spaces or punctuation, or cut a text short.
    for ignored in r"\s", r"[\W_]":
        old_text, new_text = (re.sub(ignored, " ", t) for t in (text, rewritten))
        old, new = (code_points(t.lower()) for t in (old_text, new_text))
        is_aligned = len(old) + len(new) == len(text) + len(rewritten)
        kept = [np.flatnonzero(letters != ord(" ")) for letters in (old, new)]
        n_kept = len(kept[1])
        if is_aligned and np.array_equal(old[kept[0][:n_kept]], new[kept[1]]):
            old_spans, new_spans = (places[:, None] + [0, 1] for places in kept)
            return old_spans, new_spans, np.arange(n_kept)
    ids: dict[str, int] = {}
    (old, old_spans), (new, new_spans) = (
        _comparable_pieces(text, ids),
        _comparable_pieces(rewritten, ids),
    )
    return old_spans, new_spans, _match(old, new, len(ids))


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _comparable_pieces(text: str, ids: dict[str, int]) -> tuple[Array, Array]:
    """Give each unit's id, whatever its case, accents and script, and its span."""
    parts = re.split(_UNIT, text)
    id_of = {
        unit: ids.setdefault(_plain_form(unit), len(ids)) for unit in set(parts[1::2])
    }
    bounds = np.fromiter(map(len, parts), int, len(parts)).cumsum()
    return np.fromiter(map(id_of.get, parts[1::2]), int), bounds[:-1].reshape(-1, 2)


def _plain_form(unit: str) -> str:
    return str(strip_accents_unicode(unit)).casefold().translate(SIMPLIFIED)


def _match(old: Array, new: Array, n_ids: int) -> Array:
    """Give each new unit's place among the old ones, or NOWHERE.

    If both texts have a unit equally often, its occurrences are paired in order. The
    same is then done within each gap between pairs. Any other unit gets no place.
    """
    match, is_taken = np.full(len(new), NOWHERE), np.zeros(len(old), bool)
    for _ in range(8):
        gaps = _last_true(is_taken), np.append(match, NOWHERE)[_last_true(match >= 0)]
        left = np.flatnonzero(~is_taken), np.flatnonzero(match < 0)
        bases = [gap.astype(np.int64) * n_ids for gap in gaps]
        keys = (bases[0] + old)[left[0]], (bases[1] + new)[left[1]]
        distinct, groups = np.unique(np.concatenate(keys), return_inverse=True)
        sides = np.split(groups, [len(left[0])])
        is_even = np.equal(*(np.bincount(g, minlength=len(distinct)) for g in sides))
        if not is_even.any():
            break
        taken, matched = (
            places[is_even[group]][np.argsort(group[is_even[group]], kind="stable")]
            for places, group in zip(left, sides, strict=True)
        )
        match[matched], is_taken[taken] = taken, True
    return match


def _last_true(flags: Array) -> Array:
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), NOWHERE))


def spans_of_joined(tokens: Sequence[str]) -> Array:
    """Give the tokens' spans in `" ".join(tokens)`."""
    lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
    ends = np.cumsum(lengths + 1) - 1
    return np.column_stack([ends - lengths, ends])


def find_tokens(tokens: Sequence[str], text: str) -> Array:
    """Give the spans of the tokens of a tokenizer that does not tell them."""
    spans = before_rewrite(spans_of_joined(tokens), text, " ".join(tokens))
    # A stem, or a word within a word, is sought between its placed neighbours.
    places = np.flatnonzero(spans[:, 0] >= 0)
    starts, ends = [0, *spans[places, 1]], [*spans[places, 0], len(text)]
    unplaced = np.flatnonzero(spans[:, 0] < 0)
    sought = defaultdict(list)
    for i, gap in zip(
        unplaced.tolist(), np.searchsorted(places, unplaced), strict=True
    ):
        sought[starts[gap], ends[gap], tokens[i]].append(i)
    for (start, end, token), numbers in sought.items():
        is_unspaced = re.match(f"[{UNSPACED}]", token)
        if end - start <= _LONGEST_GAP and (
            is_unspaced or len(token) >= _SHORTEST_STEM
        ):
            pattern = re.compile(("" if is_unspaced else r"\b") + re.escape(token))
            found = [match.span() for match in pattern.finditer(text, start, end)]
            if len(found) == len(numbers):
                spans[numbers] = found
    return spans


def _where(is_placed: Array, spans: Array) -> Array:
    return np.where(is_placed[:, None], spans, NOWHERE)


def joined(spans: Array) -> list[Span]:
    """Sort spans, and join those that touch."""
    starts, ends = spans[np.argsort(spans[:, 0], kind="stable")].T
    ends = np.maximum.accumulate(ends)
    is_apart = starts[1:] > ends[:-1]
    firsts = [*starts[:1].tolist(), *starts[1:][is_apart].tolist()]
    lasts = [*ends[:-1][is_apart].tolist(), *ends[-1:].tolist()]
    return list(zip(firsts, lasts, strict=True))


def stretches(text: str, size: int) -> Iterator[Span]:
    """Split a text about every `size` characters, but never before a mark or control.

    Only a run of hundreds of those, which no language has, is split.
    """
    start = 0
    while start < len(text):
        end = min(start + size, len(text))
        limit = min(end + _LONGEST_CLUSTER, len(text))
        while end < limit and _is_attached(text[end]):
            end += 1
        yield start, end
        start = end


def _is_attached(character: str) -> bool:
    is_mark = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
    return is_mark or "\u1160" <= character <= "\u11ff"  # Or it ends a Hangul syllable.
