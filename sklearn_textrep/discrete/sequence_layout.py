"""Token ids in rows: framing, truncation and padding."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.exceptions import NotFittedError

from .._core.base import numbered_names
from .._core.resources import check_memory
from .._core.typing import Array, Ids
from .._core.validation import InvalidInputError
from ..counting.rows import Rows
from ..counting.statistics import Statistics
from ..text.positions import TokenStream, join_rows, ranges, truncate
from ..text.terms import Terms
from .matrix import cast_exactly
from .model import Weighting


@dataclass(frozen=True, eq=False)
class SequenceLayout(Weighting, kind="sequence_layout"):
    # Each term's id. A given vocabulary may skip some. Learned terms follow the given.
    ids: Ids
    pad_id: int
    unk_id: int
    # The ids of [CLS] and [SEP], if they frame each row.
    frame: tuple[int, int] | None
    max_length: int | None
    # Of the rows of `transform`. With no `max_length`, only a fit can tell it.
    width: int | None
    padding: str
    truncation: str

    def learn(self, statistics: Statistics) -> Self:
        ids = np.arange(len(statistics.terms), dtype=np.int32)
        ids[: len(self.ids)] = self.ids
        cast_exactly(ids[-1:], self.dtype, "An id")
        width = self.max_length
        if width is None and statistics.n_documents:
            width = max(statistics.longest_document + len(self.frame or ()), 1)
        return replace(self, ids=ids, width=width)

    @property
    def reads(self) -> type[TokenStream]:
        return TokenStream

    def column_names(self, terms: Terms) -> Array:
        return numbered_names("position_", self.n_columns(len(terms)))

    def n_columns(self, n_terms: int) -> int:
        if self.width is None:
            raise NotFittedError(
                "This SequenceIndexer does not know how wide its rows are. Call fit "
                "first, or set max_length."
            )
        return self.width

    def arrange(self, stream: TokenStream, n_terms: int) -> Rows:
        width = self.n_columns(n_terms)
        row, _ = self._compose([stream], width)
        positions = self._positions(row, width).astype(np.int32)
        return Rows(positions, row.ids, row.offsets, row.lengths)

    def weigh(self, rows: Rows) -> Array:
        return rows.counts.astype(self.dtype)

    @property
    def may_give_zeros(self) -> bool:
        return True  # The text may spell the padding token.

    @property
    def fill(self) -> int:
        return self.pad_id

    def model_inputs(self, segments: list[TokenStream]) -> dict[str, Array]:
        """Give a model's inputs for single texts or pairs, as wide as the longest."""
        row, first_lengths = self._compose(segments, self.max_length)
        lengths = row.lengths
        shape = (len(lengths), int(lengths.max(initial=0)))
        check_memory(
            (3, *shape), self.dtype, "Set max_length, or encode fewer at once."
        )
        ids = np.full(shape, self.pad_id, self.dtype)
        mask, types = np.zeros(shape, self.dtype), np.zeros(shape, self.dtype)
        where = np.repeat(np.arange(shape[0]), lengths), self._positions(row, shape[1])
        ids[where] = row.ids
        mask[where] = 1
        types[where] = ranges(-first_lengths, lengths) >= 0
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}

    def _compose(
        self, segments: list[TokenStream], limit: int | None
    ) -> tuple[TokenStream, Array]:
        """Give the whole rows, and how much of each belongs to the first segment."""
        if limit is not None:
            room = limit - (len(segments) + 1 if self.frame else 0)
            if room < 0:
                raise InvalidInputError(
                    f"max_length={limit} leaves no room for a pair's three special "
                    "tokens."
                )
            kept = _share_room([segment.lengths for segment in segments], room)
            segments = [
                truncate(segment, lengths, self.truncation)
                for segment, lengths in zip(segments, kept, strict=True)
            ]
        parts = [
            TokenStream(
                np.where(ids < 0, np.int32(self.unk_id), self.ids[ids]), offsets
            )
            for ids, offsets in segments
        ]
        first_lengths = parts[0].lengths
        if self.frame:
            offsets = np.arange(len(first_lengths) + 1)
            cls, sep = (
                TokenStream(np.full(len(first_lengths), id_, np.int32), offsets)
                for id_ in self.frame
            )
            parts = [cls, *(piece for part in parts for piece in (part, sep))]
            first_lengths = first_lengths + 2
        return (join_rows(*parts) if len(parts) > 1 else parts[0]), first_lengths

    def _positions(self, row: TokenStream, width: int) -> Array:
        lengths = row.lengths
        starts = width - lengths if self.padding == "pre" else np.zeros_like(lengths)
        return ranges(starts, lengths)


def _share_room(lengths: list[Array], room: int) -> list[Array]:
    """Shorten the longer of a pair first. It gets an odd token, as in transformers."""
    if len(lengths) == 1:
        return [np.minimum(lengths[0], room)]
    first, second = lengths
    shorter = np.minimum(np.minimum(first, second), room // 2)
    longer = np.minimum(np.maximum(first, second), room - shorter)
    first_is_longer = first > second
    return [
        np.where(first_is_longer, longer, shorter),
        np.where(first_is_longer, shorter, longer),
    ]
