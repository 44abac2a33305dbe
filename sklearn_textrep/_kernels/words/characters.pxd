cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t

from ..core.support cimport Buffer, Span


cdef enum:
    # A character's traits: these flags, and above them its lower case.
    KNOWN = 1
    WORD = 2  # \w
    SPACE = 4  # \s
    DIGIT = 8  # \d
    MARK = 16  # A combining mark.
    IDEOGRAPH = 32  # Han, whether or not jieba segments it.
    IRREGULAR_CASE = 64  # Its lower case is longer, or depends on its neighbours.
    CAPITAL = 128  # It has a lower case.
    TRADITIONAL = 256  # It may have another form in Simplified Chinese.
    UNUSUAL = 512  # The folds "lookalikes", "invisible" or "compose" may change it.
    UNSPACED = 1024  # Of a script that is written without spaces, or of Hangul.
    LOWER_SHIFT = 11

cdef enum:
    MAX_CHARACTERS = 100_000_000  # In one document.

# A byte of ASCII text, or a code point of any other.
ctypedef fused Character:
    uint8_t
    uint32_t


cdef struct View:
    # A str's own buffer. Whoever makes a View keeps the str alive.
    const void* data
    Py_ssize_t length
    int width
    bint is_ascii


cdef extern from "Python.h":
    void* PyUnicode_DATA(object text)
    int PyUnicode_KIND(object text)
    Py_ssize_t PyUnicode_GetLength(object text) except -1
    bint PyUnicode_IS_ASCII(object text)


cdef uint32_t TRAITS[0x110000]
cdef uint32_t learn_traits(uint32_t character) noexcept nogil


cdef inline uint32_t traits(uint32_t character) noexcept nogil:
    cdef uint32_t known = TRAITS[character]
    return known if known else learn_traits(character)


cdef inline uint32_t caseless(uint32_t character) noexcept nogil:
    character = traits(character) >> LOWER_SHIFT
    return 0x3C3 if character == 0x3C2 else character  # ς is σ.


cdef inline bint is_han(uint32_t character) noexcept nogil:
    """Tell whether jieba segments this character as Chinese."""
    return 0x4E00 <= character <= 0x9FD5


cdef inline View view_of(text) except *:
    cdef View view
    view.length = PyUnicode_GetLength(text)
    view.data = PyUnicode_DATA(text)
    view.width = PyUnicode_KIND(text)
    view.is_ascii = PyUnicode_IS_ASCII(text)
    return view


@cython.final
cdef class Text:
    cdef Buffer[uint32_t] chars
    cdef Buffer[Span] cuts
    cdef Buffer[int32_t] tags
    # The flags that any character had at the last `survey`.
    cdef uint32_t seen
    # Whether Python has folded it, so that characters may have moved.
    cdef bint is_respelt
    cdef Buffer[uint32_t] original
    cdef Py_ssize_t work_done
    # Working space for the cutters, one item a character.
    cdef Buffer[uint32_t] pairs
    cdef Buffer[double] scores
    cdef Buffer[uint32_t] word_ends
    cdef Buffer[uint8_t] states
    cdef Buffer[uint8_t] kinds

    cdef int load(self, View view) except -1 nogil
    cdef int lower(self) except -1 nogil
    cdef int apply(self, fold) except -1
    cdef void survey(self) noexcept nogil
    cdef int keep_original(self) except -1 nogil
    cdef void fold_punctuation(self) noexcept nogil
    cdef str string(self)
    cdef void fold_full_width(self) noexcept nogil
    cdef void fold_full_width_but_punctuation(self) noexcept nogil
    cdef int cut_characters(self, bint removes_spaces) except -1 nogil
    cdef int cut_runs(
        self, uint32_t flag, bint wanted, Py_ssize_t shortest
    ) except -1 nogil


cdef inline int add_cut(Text text, Py_ssize_t start, Py_ssize_t end) except -1 nogil:
    text.cuts.push(Span(start, end))
    return 0
