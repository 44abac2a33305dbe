# What a word of "auto" does at an apostrophe, comma, percent sign or underscore.
# The ASCII path and the general one both ask here.

from libc.stdint cimport uint32_t

from .characters cimport DIGIT, IDEOGRAPH, MARK, WORD, Character, traits


cdef enum:
    # The rules, as flags.
    THOUSANDS = 1  # 1,299 is one word.
    PERCENT = 2  # So is 12.5%.
    APOSTROPHES = 4  # So are don't and John's...
    NO_POSSESSIVES = 8  # ...or the former alone...
    DROPS_POSSESSIVES = 16  # ...and then 's may be left out.
    INNER_UNDERSCORES = 32  # An underscore is a symbol, unless it is within a word.


cdef inline uint32_t kind_at(
    const Character* chars, Py_ssize_t at, Py_ssize_t n
) noexcept nogil:
    """Give WORD for a letter, with DIGIT for a digit. Anything else has neither."""
    if not 0 <= at < n or chars[at] == ord("_") or traits(chars[at]) & IDEOGRAPH:
        return 0
    return traits(chars[at]) & (WORD | DIGIT)


cdef inline bint is_joint(
    const Character* chars, Py_ssize_t at, Py_ssize_t n, uint32_t rules
) noexcept nogil:
    """Tell whether the word that has come this far takes this character in."""
    cdef uint32_t character = chars[at]
    if character == ord(","):
        return rules & THOUSANDS and separates_thousands(chars, at, n)
    if character == ord("%"):
        return (
            rules & PERCENT
            and kind_at(chars, at - 1, n) & DIGIT
            and not is_in_word(chars, at + 1, n)
        )
    if character == ord("_"):  # One or two of them.
        at += at + 1 < n and chars[at + 1] == ord("_")
        return kind_at(chars, at + 1, n) != 0
    return (
        rules & APOSTROPHES
        and character in (0x27, 0x2019)
        and kind_at(chars, at + 1, n) == WORD
        and not (rules & NO_POSSESSIVES and is_possessive(chars, at, n))
    )


cdef inline bint is_in_word(
    const Character* chars, Py_ssize_t at, Py_ssize_t n
) noexcept nogil:
    if at >= n:
        return False
    return kind_at(chars, at, n) or chars[at] == ord("_") or traits(chars[at]) & MARK


cdef inline bint is_possessive(
    const Character* chars, Py_ssize_t at, Py_ssize_t n
) noexcept nogil:
    return (
        at + 1 < n
        and chars[at] in (0x27, 0x2019)
        and chars[at + 1] | 0x20 == ord("s")
        and not is_in_word(chars, at + 2, n)
    )


cdef inline bint separates_thousands(
    const Character* chars, Py_ssize_t at, Py_ssize_t n
) noexcept nogil:
    """Ask for three digits after a comma, and one to three, not decimals, before it."""
    cdef Py_ssize_t start = at, end = at + 1
    while start > 0 and traits(chars[start - 1]) & DIGIT:
        start -= 1
    while end < n and traits(chars[end]) & DIGIT:
        end += 1
    if start > 1 and chars[start - 1] == ord(".") and traits(chars[start - 2]) & DIGIT:
        return False
    return 1 <= at - start <= 3 and end - at == 4


cdef inline bint is_letter(uint32_t c) noexcept nogil:
    """Tell a Latin, Greek or Cyrillic one."""
    if c == ord("_") or not (c < 0x2B0 or 0x370 <= c < 0x530):
        return False
    return traits(c) & (WORD | DIGIT) == WORD


cdef inline bint is_apostrophe(
    const Character* chars, Py_ssize_t at, Py_ssize_t n
) noexcept nogil:
    """Ask for a letter on each side. A backtick also quotes code, so it needs more.

    The caller sees to it that there is a character on each side to read.
    """
    if not (is_letter(chars[at - 1]) and is_letter(chars[at + 1])):
        return False
    if chars[at] != 0x60:
        return True
    cdef Py_ssize_t end = at + 2
    cdef uint32_t ending = chars[at + 1] | 0x20
    if end < n and is_letter(chars[end]):
        ending, end = ending << 16 | chars[end] | 0x20, end + 1
    if end < n and (chars[end] == 0x60 or traits(chars[end]) & WORD and (
        chars[end] < 0x530
    )):
        return False
    # s, t, d, m, ll, re and ve
    return ending in (0x73, 0x74, 0x64, 0x6D, 0x6C006C, 0x720065, 0x760065)
