"""Writing Traditional Chinese in Simplified characters, one for one."""

cimport cython

from .characters cimport TRADITIONAL, traits, view_of

cdef enum:
    LONGEST_WORD = 4


@cython.final
cdef class Simplifier:
    """Writes each character as `forms` says.

    One that is `doubtful` is also a Simplified character, as 著 is in 著名. It changes
    only where that makes it a part of a commoner one of the `words`.
    """

    def __cinit__(self, forms, doubtful=None, Trie words=None):
        self.words = words
        for code, form in forms.items():
            self.forms[<uint16_t>code] = form
        for code, form in doubtful.items() if words is not None else ():
            self.forms[<uint16_t>code], self.is_doubtful[<uint16_t>code] = form, True

    def __call__(self, string):
        cdef Text text = Text()
        text.load(view_of(string))
        self.simplify(text)
        return text.string()

    cdef void simplify(self, Text text) noexcept nogil:
        cdef uint32_t* chars = text.chars.data
        cdef uint32_t written
        cdef Py_ssize_t i
        cdef int64_t as_written
        cdef bint has_doubts = False
        for i in range(text.chars.size):
            if traits(chars[i]) & TRADITIONAL and self.forms[chars[i]]:
                if self.is_doubtful[chars[i]]:
                    has_doubts = True
                else:
                    chars[i] = self.forms[chars[i]]
        for i in range(text.chars.size if has_doubts else 0):
            written = chars[i]
            if written <= 0xFFFF and self.is_doubtful[written]:
                as_written = self.commonest_word_at(text, i)
                chars[i] = self.forms[written]
                if self.commonest_word_at(text, i) <= as_written:
                    chars[i] = written

    cdef int64_t commonest_word_at(self, Text text, Py_ssize_t at) noexcept nogil:
        """Give the highest frequency of a word of several characters over this one."""
        cdef Py_ssize_t start, size
        cdef uint32_t node
        cdef int64_t highest = 0
        for size in range(2, LONGEST_WORD + 1):
            for start in range(max(at - size + 1, 0), at + 1):
                if start + size <= text.chars.size:
                    node = self.words.find(text.chars.data + start, size)
                    node = self.words.nodes.data[node].entry
                    highest = max(highest, self.words.frequencies.data[node])
        return highest
