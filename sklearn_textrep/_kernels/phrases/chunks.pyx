# cython: boundscheck=True
"""From a document's tokens to its units, of which key phrases are made.

A unit is a word, or words that must stay together, as "Wi-Fi" and "not very clean" do.
A chunk is a row of units with no punctuation or function word between them.
"""

cimport cython
from libc.stdint cimport int32_t

cdef enum:
    # The most tokens that are joined, so that an endless row of them takes linear time.
    MOST_JOINED = 12


@cython.final
cdef class Word:
    """What phrases/words.py knows of a word, whatever stands round it."""

    # Folded as the analyzer folds, singular and Simplified. A phrase's key is its
    # words' keys joined, so spaces round a word keep "art" from being in "start".
    cdef str key, key_as_spelt
    # One of `ROLES`, "short verb", "barred" or "".
    cdef str role
    # About 1 for a rare word.
    cdef double rarity
    # An inflected word ends as "handcuffed", "heavily", "top up" and 凉了 do.
    cdef bint is_han, is_content, is_inflected
    # A stop word, or a piece of a link or of HTML.
    cdef bint is_barred

    def __init__(self, keys, role, rarity, is_han, is_content, is_inflected, is_barred):
        self.key, self.key_as_spelt = keys
        self.role, self.rarity = role, rarity
        self.is_han, self.is_barred = is_han, is_barred
        self.is_content, self.is_inflected = is_content, is_inflected


@cython.final
cdef class Unit:
    # What its spellings have in common: see `Word.key`.
    cdef readonly str key
    # Its span in the text, and the number of tokens before it.
    cdef readonly Py_ssize_t start, end, position
    cdef readonly Py_ssize_t n_words
    cdef readonly double rarity
    cdef readonly bint is_han, is_content, is_inflected, starts_chunk
    cdef bint is_barred, is_capitalised, ends_in_capital
    # Whether at most a space parts it from the word before.
    cdef bint follows
    cdef str role

    cdef extend(self, Unit other):
        self.key += other.key
        self.is_barred |= other.is_barred
        self.end, self.is_inflected = other.end, other.is_inflected


def units_of(str text, list words, const int32_t[:, :] spans, bint spaces_part_han):
    """Give the units of one document, which has a `Word` and a span for each token."""
    cdef list found = _compounds(text, words, spans, spaces_part_han), units = []
    cdef Unit unit, other, last = None
    cdef Py_ssize_t i = 0, end
    while i < len(found):
        unit, end = found[i], _end_of_unit(found, i)
        for other in found[i + 1:end]:
            unit.extend(other)
            unit.rarity, unit.n_words = max(unit.rarity, other.rarity), end - i
        if end > i + 1 or _is_part_of_name(found, i):
            unit.is_content = not unit.is_barred
        if unit.is_content or _links_names(found, i):
            unit.starts_chunk = (
                last is None or not unit.follows or unit.role == "negation"
            )
            units.append(unit)
            last = unit
        else:
            last = None
        i = end
    return units


cdef list _compounds(
    str text, list words, const int32_t[:, :] spans, bint spaces_part_han
):
    """Make a unit of each token, but one of the tokens of Wi-Fi, R&D or U.S."""
    cdef list found = []
    cdef Unit unit, last = None
    cdef Py_ssize_t i
    cdef str gap
    cdef bint is_denied = False
    for i in range(len(words)):
        unit = _unit(text, words[i], spans[i, 0], spans[i, 1], i)
        gap = text[spans[i - 1, 1]:unit.start] if i else ""
        if last is None or unit.start < last.end:  # Tokens for a search may overlap.
            found.append(unit)
        elif i - last.position < MOST_JOINED and _joins(last, gap, unit):
            last.extend(unit)
            last.role, last.ends_in_capital = "compound", unit.ends_in_capital
            last.rarity = min(last.rarity + unit.rarity, 1)
            # AT&T has only function words.
            last.is_content |= unit.is_content or unit.ends_in_capital
            last.is_content &= not last.is_barred
            are_letters = unit.end - spans[i - 1, 0] == 3
            if are_letters and gap == "." and text[unit.end:unit.end + 1] == ".":
                last.end += 1  # The last stop of "U.S."
        else:
            gap = text[last.end:unit.start]
            is_denied = _awaits_word(last, is_denied)
            if is_denied and not gap.strip(" \t\xa0\u3000"):
                unit.follows = True
            elif last.is_han and unit.is_han and spaces_part_han:
                unit.follows = not gap
            else:
                unit.follows = gap in ("", " ", "\xa0", "'s ", "’s ")
            found.append(unit)
        last = found[len(found) - 1]
    return found


cdef Unit _unit(str text, Word word, int32_t start, int32_t end, Py_ssize_t position):
    cdef Unit unit = Unit.__new__(Unit)
    unit.start, unit.end, unit.position, unit.n_words = start, end, position, 1
    unit.key, unit.role, unit.rarity = word.key, word.role, word.rarity
    unit.is_han, unit.is_inflected = word.is_han, word.is_inflected
    unit.is_content, unit.is_barred = word.is_content, word.is_barred
    unit.is_capitalised = text[start].isupper()
    unit.ends_in_capital = text[end - 1].isupper()
    if unit.ends_in_capital and end - start < 5:  # AIDS is no plural, IT no pronoun.
        unit.key = word.key_as_spelt
        unit.is_content |= unit.role == "acronym"
    return unit


cdef bint _awaits_word(Unit unit, bint is_denied):
    """Tell whether a negation goes on past spaces. 没有 and 不够 may end a clause."""
    if unit.is_content:
        return False
    if unit.role == "negation":
        return not unit.is_han or unit.key.startswith("不")
    return is_denied and unit.follows and unit.role == "degree"


cdef bint _joins(Unit last, str gap, Unit unit):
    if last.is_han or unit.is_han or gap == "&" and unit.is_barred:  # As &nbsp; is.
        return False
    if gap == ".":  # Node.js and ASP.NET are words, but "late.The" is two.
        return not unit.is_capitalised or last.ends_in_capital and unit.ends_in_capital
    return gap in ("-", "‐", "‑", "－", "&", "/")


cdef Py_ssize_t _end_of_unit(list found, Py_ssize_t i):
    """Give the place after the words that must stay with word `i`."""
    cdef Unit unit = found[i], after = _after(found, i)
    cdef Py_ssize_t end = i + 1, last = i + MOST_JOINED
    cdef str before = unit.role
    if after is not None and after.role == "particle":  # As in 凉了 and "top up".
        if unit.role == "short verb" or unit.is_content and not after.is_han:
            return i + 2
    # A negation takes any words of degree, and then the word that it denies. A
    # common verb passes that on to the next, as in "didn't look clean" and 不觉得好吃.
    while unit.role == "negation" and after is not None and i < last:
        i += 1
        if after.is_content or after.role == "verb":
            end = i + 1
        is_link = before == "degree" and after.role == "of degree"  # As in 特别的.
        if before == "verb" or not (is_link or after.role in ("degree", "verb")):
            break
        before, after = after.role, _after(found, i)
    return end


cdef bint _is_part_of_name(list found, Py_ssize_t i):
    """Tell whether a function word is in a name, as in New York and Black Friday."""
    cdef Unit unit = found[i]
    if not unit.is_capitalised or unit.ends_in_capital:
        return False
    if unit.role == "name start" and _is_name(_after(found, i)):
        return True
    # Any word has a capital at the start of a sentence.
    if not unit.follows or unit.role not in ("", "name start"):
        return False
    return _is_name(found[i - 1]) or _is_name(_after(found, i))


cdef bint _links_names(list found, Py_ssize_t i):
    """Tell whether a word is the "of" in a name such as Bank of England."""
    cdef Unit unit = found[i]
    if unit.role != "of" or not unit.follows:
        return False
    return _is_name(found[i - 1]) and _is_name(_after(found, i))


cdef bint _is_name(Unit unit):
    if unit is None or not unit.is_capitalised:
        return False
    return unit.is_content or unit.role == "name start"


cdef Unit _after(list found, Py_ssize_t i):
    """Give the next word, or None if punctuation comes first."""
    cdef Unit after = found[i + 1] if i + 1 < len(found) else None
    return after if after is not None and after.follows else None
