"""Characters as the running interpreter classes them, and one text being cut."""

cimport cython
from cpython.unicode cimport PyUnicode_FromKindAndData, PyUnicode_FromOrdinal
from libc.stdint cimport uint16_t
from libc.string cimport memcpy

from .joints cimport is_apostrophe

from unicodedata import category, is_normalized

from ..._core.unicode import DOUBTFUL, MORE_SIMPLIFIED, RADICALS, SIMPLIFIED

TRADITIONAL_CODES = frozenset([*SIMPLIFIED, *MORE_SIMPLIFIED, *DOUBTFUL])


cdef bint is_ideograph(uint32_t character) noexcept:
    return (
        character in (0x3005, 0x3007)  # 々 and 〇
        or 0x3021 <= character <= 0x3029  # Suzhou numerals
        or 0x3038 <= character <= 0x303B
        or 0x3400 <= character <= 0x4DBF
        or 0x4E00 <= character <= 0x9FFF
        or 0xF900 <= character <= 0xFAFF
        or 0x20000 <= character <= 0x3FFFF
    )


cdef bint is_unspaced(uint32_t character, str string):
    return category(string)[0] in "LM" and (
        0x0E00 <= character <= 0x0FFF  # Thai, Lao and Tibetan
        or 0x1000 <= character <= 0x109F  # Burmese
        or 0x1100 <= character <= 0x11FF  # Hangul letters
        or 0x1780 <= character <= 0x17FF  # Khmer
        or 0x1950 <= character <= 0x19DF  # Tai Le and New Tai Lue
        or 0x1A20 <= character <= 0x1AAF  # Tai Tham
        or 0x1B00 <= character <= 0x1B7F  # Balinese
        or 0x3040 <= character <= 0x31FF  # Kana, Bopomofo and more Hangul letters
        or 0xA000 <= character <= 0xA4CF  # Yi
        or 0xA980 <= character <= 0xAADF  # Javanese, Cham, more Burmese, and Tai Viet
        or 0xAC00 <= character <= 0xD7FF  # Hangul syllables
        or 0xFF66 <= character <= 0xFFDC  # Half-width kana and Hangul
    )


cdef bint is_unusual(uint32_t character, str string):
    return (
        category(string) in ("Mn", "Mc", "Me", "Cf")
        or 0x1160 <= character <= 0x11FF  # The Hangul letters that end a syllable.
        or 0xFB00 <= character <= 0xFB06  # Latin ligatures.
        or character in RADICALS
        or not is_normalized("NFC", string)
    )


cdef uint32_t ask_interpreter(uint32_t character):
    cdef Py_UCS4 letter = character
    cdef object string = PyUnicode_FromOrdinal(character)
    cdef str lower = string.lower()
    return (
        KNOWN
        | WORD * (letter.isalnum() or letter == "_")
        | SPACE * letter.isspace()
        | DIGIT * letter.isdecimal()
        | MARK * <bint>category(string).startswith("M")
        | IDEOGRAPH * is_ideograph(character)
        | IRREGULAR_CASE * (len(lower) > 1 or character == 0x3A3)  # İ and Σ
        | CAPITAL * (lower != string)
        | TRADITIONAL * <bint>(character in TRADITIONAL_CODES)
        | UNUSUAL * is_unusual(character, string)
        | UNSPACED * (is_ideograph(character) or is_unspaced(character, string))
        | <uint32_t>ord(lower[0]) << LOWER_SHIFT
    )


cdef uint32_t learn_traits(uint32_t character) noexcept nogil:
    # The table fills as text needs it, a page at a time, so importing costs nothing.
    cdef uint32_t neighbour, first = character & ~<uint32_t>63
    with gil:
        for neighbour in range(first, first + 64):
            TRAITS[neighbour] = ask_interpreter(neighbour)
    return TRAITS[character]


cdef inline uint32_t narrow(uint32_t character) noexcept nogil:
    character -= 0xFEE0 if 0xFF01 <= character <= 0xFF5E else 0
    return 0x20 if character == 0x3000 else character


cdef inline bint ends_clause(uint32_t c, uint32_t before) noexcept nogil:
    """Tell one of ！（）；？, or a ， that follows no wide digit."""
    return (
        (c == 0xFF01) | (c - 0xFF08u < 2) | (c == 0xFF1B) | (c == 0xFF1F)
        | (c == 0xFF0C) & (before - 0xFF10u >= 10)
    )


cdef inline bint is_stand_in(uint32_t c) noexcept nogil:
    """Tell what people type for an apostrophe, though it has other uses."""
    return (c == 0x60) | (c == 0xB4) | (c == 0x2BC) | (c == 0x2018)


@cython.final
cdef class Text:
    """One text as code points, and the spans that it has been cut into."""

    cdef int load(self, View view) except -1 nogil:
        cdef Py_ssize_t i
        self.chars.resize(view.length)
        self.cuts.size = self.seen = self.is_respelt = 0
        cdef uint32_t* chars = self.chars.data
        if view.width == 1:
            for i in range(view.length):
                chars[i] = (<const uint8_t*>view.data)[i]
        elif view.width == 2:
            for i in range(view.length):
                chars[i] = (<const uint16_t*>view.data)[i]
        else:
            for i in range(view.length):
                chars[i] = (<const uint32_t*>view.data)[i]
        return 0

    cdef int lower(self) except -1 nogil:
        """Do as str.lower does, after a `survey`."""
        cdef Py_ssize_t i
        cdef uint32_t* chars = self.chars.data
        if self.seen & IRREGULAR_CASE:
            with gil:
                return self.apply(str.lower)
        if self.seen & CAPITAL:
            for i in range(self.chars.size):
                chars[i] = traits(chars[i]) >> LOWER_SHIFT
        return 0

    cdef str string(self):
        return PyUnicode_FromKindAndData(4, self.chars.data, self.chars.size)

    cdef int apply(self, fold) except -1:
        """Fold the text in Python."""
        folded = fold(self.string())
        self.load(view_of(folded))
        self.survey()
        self.is_respelt = True
        return 0

    cdef void survey(self) noexcept nogil:
        """Note what kinds of characters there are, so that most folds are skipped."""
        cdef Py_ssize_t i
        cdef uint32_t seen = 0
        cdef const uint32_t* chars = self.chars.data
        for i in range(self.chars.size):
            seen |= traits(chars[i])
        self.seen = seen

    cdef int keep_original(self) except -1 nogil:
        self.original.resize(self.chars.size)
        memcpy(self.original.data, self.chars.data, self.chars.size * sizeof(uint32_t))
        return 0

    cdef void fold_punctuation(self) noexcept nogil:
        """Give the apostrophe and the dot within names one form each."""
        cdef Py_ssize_t i
        cdef uint32_t c, has_stand_ins = 0
        cdef uint32_t* chars = self.chars.data
        for i in range(self.chars.size):
            c = 0x27 if chars[i] == 0x2019 else chars[i]
            chars[i] = 0xB7 if (c == 0x2022) | (c == 0x2027) | (c == 0x30FB) else c
            has_stand_ins |= is_stand_in(c)
        for i in range(1, self.chars.size - 1 if has_stand_ins else 0):
            if is_stand_in(chars[i]) and is_apostrophe(chars, i, self.chars.size):
                chars[i] = 0x27

    cdef void fold_full_width(self) noexcept nogil:
        cdef Py_ssize_t i
        cdef uint32_t* chars = self.chars.data
        for i in range(self.chars.size):
            chars[i] = narrow(chars[i])

    cdef void fold_full_width_but_punctuation(self) noexcept nogil:
        """Leave what ends a Chinese clause. A comma after a wide digit does not."""
        cdef Py_ssize_t i
        cdef uint32_t c
        cdef uint32_t* chars = self.chars.data
        # From the end and with no branch, so that compilers do several at a time.
        for i in range(self.chars.size - 1, 0, -1):
            c = chars[i]
            chars[i] = c if ends_clause(c, chars[i - 1]) else narrow(c)
        if self.chars.size and not ends_clause(chars[0], 0):
            chars[0] = narrow(chars[0])

    cdef int cut_characters(self, bint removes_spaces) except -1 nogil:
        """Remove whitespace, or else turn each run of two or more into one space.

        `cuts` then says where each character that is left stood before.
        """
        cdef Py_ssize_t i, kept = 0
        self.cuts.reserve(self.chars.size)
        cdef uint32_t* chars = self.chars.data
        cdef Span* cuts = self.cuts.data
        cdef bint space, after_space = False
        for i in range(self.chars.size):
            space = traits(chars[i]) & SPACE
            if not (space and (removes_spaces or after_space)):
                chars[kept], cuts[kept] = chars[i], Span(i, i + 1)
                kept += 1
            elif not removes_spaces:
                chars[kept - 1], cuts[kept - 1].end = 0x20, i + 1
            after_space = space
        self.chars.size = self.cuts.size = kept
        return 0

    cdef int cut_runs(
        self, uint32_t flag, bint wanted, Py_ssize_t shortest
    ) except -1 nogil:
        """Cut out the runs of characters that have `flag`, or those that lack it."""
        cdef Py_ssize_t i, start = 0, n = self.chars.size
        for i in range(n + 1):
            if i == n or (traits(self.chars.data[i]) & flag != 0) != wanted:
                if i - start >= shortest:
                    add_cut(self, start, i)
                start = i + 1
        return 0
