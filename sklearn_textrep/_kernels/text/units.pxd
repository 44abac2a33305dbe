from libc.stdint cimport uint32_t

from ..words.characters cimport Text


cdef enum:
    # The kind of unit that starts at a character, or INSIDE if none does.
    INSIDE, HAN, OTHER_WORD, SYMBOL, BLANK


cdef int mark_units(Text text, uint32_t joins) except -1 nogil
cdef void make_one_word(Text text, Py_ssize_t start, Py_ssize_t end) noexcept nogil
