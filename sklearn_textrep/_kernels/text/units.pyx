"""The units of a text: Han characters, other scripts' words, symbols and spaces."""

from libc.stdint cimport uint8_t

from ..words.characters cimport DIGIT, IDEOGRAPH, MARK, SPACE, WORD, is_han, traits
from ..words.joints cimport (
    DROPS_POSSESSIVES, INNER_UNDERSCORES, is_joint, is_possessive
)
from ..core.support cimport poll


cdef enum:
    JOINER = 0x200D


cdef int mark_units(Text text, uint32_t joins) except -1 nogil:
    """Fill text.kinds, which has one more item than there are characters."""
    cdef const uint32_t* chars = text.chars.data
    cdef Py_ssize_t start = 0, end, at, word_end = -1, n = text.chars.size
    cdef uint32_t flags
    text.kinds.resize(n + 1)
    cdef uint8_t* kinds = text.kinds.data
    while start < n:
        end = start + 1
        if is_han(chars[start]):
            kinds[start] = HAN
        else:
            flags = traits(chars[start])
            if flags & IDEOGRAPH:
                kinds[start] = OTHER_WORD  # jieba leaves rare characters single.
            elif flags & WORD and not is_loose(chars[start], joins):
                kinds[start] = OTHER_WORD
                end = word_end = end_of_word(chars, end, n, joins)
            elif joins & DROPS_POSSESSIVES and is_possessive(chars, start, n) and (
                start == word_end or follows_han(chars, start, n)
            ):
                kinds[start], end = BLANK, start + 2
            elif flags & SPACE:
                kinds[start] = BLANK
            else:
                kinds[start] = SYMBOL
                end = end_of_symbol(chars, end, n)
            for at in range(start + 1, end):
                kinds[at] = INSIDE
            poll(&text.work_done, end - start)
        start = end
    kinds[n] = BLANK
    return 0


cdef void make_one_word(Text text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Join the units that a stretch of the text reaches into."""
    cdef uint8_t* kinds = text.kinds.data
    cdef Py_ssize_t at
    if kinds[start] != INSIDE:
        kinds[start] = OTHER_WORD
    for at in range(start + 1, end):
        kinds[at] = INSIDE


cdef inline Py_ssize_t end_of_word(
    const uint32_t* chars, Py_ssize_t at, Py_ssize_t n, uint32_t joins
) noexcept nogil:
    cdef uint32_t flags
    while at < n:
        flags = traits(chars[at])
        if flags & IDEOGRAPH:
            break
        if chars[at] == ord("."):
            if at + 1 == n or not traits(chars[at - 1]) & traits(chars[at + 1]) & DIGIT:
                break
        elif not flags & (WORD | MARK) or is_loose(chars[at], joins):
            if not is_joint(chars, at, n, joins):
                break
        at += 1
    return at


cdef inline bint follows_han(
    const uint32_t* chars, Py_ssize_t at, Py_ssize_t n
) noexcept nogil:
    """Tell it of an 's. Chinese has no space before a quote, so 按's'键 has none."""
    if at + 2 < n and chars[at + 2] == ord("'"):
        return False
    return at > 0 and traits(chars[at - 1]) & IDEOGRAPH


cdef inline bint is_loose(uint32_t character, uint32_t joins) noexcept nogil:
    """Tell an underscore that is in a word only where it is a joint."""
    return character == ord("_") and joins & INNER_UNDERSCORES


cdef inline bint is_flag_letter(uint32_t character) noexcept nogil:
    return 0x1F1E6 <= character <= 0x1F1FF


cdef inline Py_ssize_t end_of_symbol(
    const uint32_t* chars, Py_ssize_t at, Py_ssize_t n
) noexcept nogil:
    """Keep an emoji whole: a flag's two letters, marks, a skin tone, joined parts."""
    if at < n and is_flag_letter(chars[at - 1]) and is_flag_letter(chars[at]):
        at += 1
    while at < n:
        if traits(chars[at]) & MARK or 0x1F3FB <= chars[at] <= 0x1F3FF:
            at += 1
        elif (
            chars[at] == JOINER
            and at + 1 < n
            and not traits(chars[at + 1]) & (WORD | SPACE | IDEOGRAPH)
        ):
            at += 2
        else:
            break
    return at
