cimport cython
from libc.stdint cimport uint8_t

from .auto_cutter cimport AutoCutter
from ..words.characters cimport Text, View
from .run_cutter cimport RunCutter
from ..words.scripts cimport Simplifier
from ..words.segmenter cimport Segmenter
from ..core.support cimport Buffer
from ..words.tagger cimport Tagger
from .tokens cimport Tokens


cdef enum Method:
    AUTO, JIEBA, SKLEARN, WHITESPACE, CHAR, CHAR_NOSPACE, RUNS


@cython.final
cdef class TextCutter:
    cdef Method method
    cdef AutoCutter auto_cutter
    cdef Segmenter segmenter
    cdef RunCutter run_cutter
    cdef Simplifier simplifier
    cdef bint lowercases_text, lowercases_tokens, folds_width, folds_punctuation
    cdef bint simplifies_tokens
    cdef bint cuts_as_simplified, for_search, keeps_whole, has_ascii_path
    cdef object mend
    cdef Tagger tagger
    cdef Buffer[uint8_t] is_kept
    # Working space for the next call, as allocating it is much of a title's time.
    # A call takes it away while it holds the GIL, so no two calls share it.
    cdef Text spare

    cdef int read(self, View view, Text text, Tokens tokens) except -1 nogil
    cdef int spell(self, Text text, Tokens tokens) except -1 nogil
    cdef int read_token(self, View view, Text text, Tokens tokens) except -1 nogil
    cdef int fold(self, Text text) except -1 nogil
    cdef int cut(self, Text text, Tagger tagger) except -1 nogil
    cdef int add_inner_words(self, Text text) except -1 nogil
    cdef int keep_by_tag(self, Text text) except -1 nogil
    cdef Text cut_string(self, string, Tagger tagger)
    cdef void keep_as_spare(self, Text text) noexcept
