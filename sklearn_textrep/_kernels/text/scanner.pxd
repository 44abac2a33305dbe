cimport cython

from ..words.characters cimport Text, View
from .grams cimport Grams
from .stop_list cimport StopList
from ..core.support cimport Buffer
from .text_cutter cimport TextCutter
from .tokens cimport Tokens


cdef enum Form:
    TEXT, TOKENS, FOLDED_TOKENS, TOKENS_AND_GAPS

cdef struct Document:
    # Views first..last: one of the text, or else one of each item of its list.
    Py_ssize_t first
    Py_ssize_t last
    Form form


@cython.final
cdef class Scanner:
    cdef TextCutter cutter
    cdef StopList stop_list
    cdef Buffer[Grams] grams
    cdef bint has_subwords

    cdef list take_views(
        self, documents, Py_ssize_t row, Buffer[View]& views, Buffer[Document]& parts
    )
    cdef int read(
        self, Document document, const View* views, Text text, Tokens tokens
    ) except -1 nogil
