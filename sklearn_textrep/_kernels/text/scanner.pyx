"""Documents in, token stream out: the id of every term, and where each row starts."""

cimport cython
from libc.stdint cimport int64_t

from ..words.characters cimport MAX_CHARACTERS, Text, View, view_of
from .grams cimport SPACED_SUBWORDS, SUBWORDS, Grams, GramWriter, WordCache, read_grams
from ..core.memory cimport owning
from .stop_list cimport StopList
from ..core.support cimport Buffer, filled, poll, poll
from .term_table cimport TermTable
from .text_cutter cimport TextCutter
from .tokens cimport Tokens

import numpy as np

from ..._core.validation import not_a_token, too_long

MAX_DOCUMENT_LENGTH = MAX_CHARACTERS


class FoldedTokens(list):
    """Tokens that are not to be folded again."""


class TokensAndGaps(list):
    """A text in pieces: what comes before the first token, that token, and so on."""


cdef inline Form form_of(document):
    if isinstance(document, str):
        return TEXT
    if type(document) is FoldedTokens:
        return FOLDED_TOKENS
    return TOKENS_AND_GAPS if type(document) is TokensAndGaps else TOKENS


@cython.final
cdef class Scanner:
    """Turns documents into terms. It has no state, so threads share it.

    `grams` are (family, shortest, longest, prefix), with subwords once at most.
    """

    def __cinit__(self, TextCutter cutter not None, StopList stop_list, grams):
        cdef Grams family
        self.cutter, self.stop_list = cutter, stop_list
        for description in grams:
            family = read_grams(description)
            self.has_subwords |= family.family in (SUBWORDS, SPACED_SUBWORDS)
            self.grams.push(family)

    def scan(
        self, documents, TermTable table not None, bint grow, first_row=0,
        WordCache cache=None,
    ):
        """Give (ids, offsets) for documents that are each a str or a list of tokens.

        A term that is not in `table` is added if `grow`, and otherwise has the id -1.
        `first_row` numbers the documents in error messages. A `cache` speeds up the
        calls of one thread with one table, and is of no use after one that failed.
        """
        cdef Buffer[View] views
        cdef Buffer[Document] parts
        cdef Buffer[int64_t] offsets
        cdef Py_ssize_t i, k
        if cache is None and self.has_subwords:
            cache = WordCache()
        cdef GramWriter writer = GramWriter(table, grow, cache)
        cdef Text text = Text()
        writer.row = first_row

        _kept_alive = self.take_views(documents, first_row, views, parts)
        with nogil:
            offsets.push(0)
            for i in range(parts.size):
                self.read(parts.data[i], views.data, text, writer.tokens)
                if self.stop_list is not None:
                    self.stop_list.drop_from(writer.tokens)
                for k in range(self.grams.size):
                    writer.write(self.grams.data + k)
                offsets.push(writer.ids.size)
                writer.row += 1
            writer.fill_gaps()
        n_ids = writer.ids.size
        return (
            owning(writer.ids.release(), n_ids, np.int32),
            filled(np.empty(offsets.size, np.int64), offsets.data),
        )

    cdef list take_views(
        self, documents, Py_ssize_t row, Buffer[View]& views, Buffer[Document]& parts
    ):
        # Another thread may empty the caller's lists while the GIL is released.
        cdef list owners = []
        cdef Document part
        cdef Py_ssize_t i, size, first_token
        for document in documents:
            part.first = views.size
            part.form = form_of(document)
            if part.form == TEXT:
                views.push(view_of(document))
                owners.append(document)
            else:
                first_token = len(owners)
                owners.extend(document)
                for i in range(first_token, len(owners)):
                    token = owners[i]
                    if not isinstance(token, str):
                        raise not_a_token(token, row)
                    views.push(view_of(token))
            part.last = views.size
            size = 0
            for i in range(part.first, part.last):
                size += views.data[i].length
            if size > MAX_CHARACTERS:
                raise too_long(size, row)
            parts.push(part)
            row += 1
        return owners

    cdef int read(
        self, Document document, const View* views, Text text, Tokens tokens
    ) except -1 nogil:
        """Fill `tokens` with one document's words or characters."""
        cdef Py_ssize_t i
        tokens.text.size = tokens.spans.size = 0
        if document.form == TEXT:
            return self.cutter.read(views[document.first], text, tokens)
        for i in range(document.first, document.last):
            if document.form == TOKENS:
                self.cutter.read_token(views[i], text, tokens)
            elif document.form == FOLDED_TOKENS:
                tokens.add(views[i], False)
            elif (i - document.first) % 2:
                self.cutter.read_token(views[i], text, tokens)
                tokens.text.size -= 1  # The gap takes the place of the space.
            else:
                tokens.append(views[i], False)
            poll(&text.work_done, 1)
        return 0
