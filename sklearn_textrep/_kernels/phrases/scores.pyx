# cython: boundscheck=True
"""The candidates for a document's key phrases, their scores, and the best of them."""

cimport cython
from libc.math cimport exp, log, pow, sqrt
from libc.stdint cimport uint64_t

from operator import attrgetter

cdef enum:
    # Only so many words or characters of a key are taken apart, to bound the work.
    MOST_PIECES = 24


@cython.final
@cython.no_gc
cdef class Phrase:
    cdef readonly str key
    # The span of its first occurrence.
    cdef readonly Py_ssize_t start, end
    cdef readonly double score
    # For each occurrence, its first unit and the one after its last.
    cdef list places


def phrases_of(list units, Py_ssize_t fewest, Py_ssize_t most, Py_ssize_t min_length):
    """Give each distinct run of units within a chunk, in the order of the text."""
    cdef dict phrases = {}
    cdef Phrase phrase
    cdef Py_ssize_t i, j, n_words, start, end
    cdef str key
    for i in range(len(units)):
        if not units[i].is_content:
            continue
        start, key, n_words = units[i].start, "", 0
        for j in range(i, min(i + most, len(units))):
            last = units[j]
            if j > i and last.starts_chunk:
                break
            key, end = key + <str>last.key, last.end
            n_words += <Py_ssize_t>last.n_words
            if last.is_content and n_words >= fewest and end - start >= min_length:
                phrase = phrases.get(key)
                if phrase is None:
                    phrase = phrases[key] = Phrase.__new__(Phrase)
                    phrase.key, phrase.places = key, []
                    phrase.start, phrase.end = start, end
                phrase.places.append((i, j + 1))
    return list(phrases.values())


def score(list phrases, list units, corpus):
    """Set each phrase's score. The manual gives the reason for each factor."""
    cdef dict counts = {}
    cdef Phrase phrase
    cdef list run
    cdef Py_ssize_t first, end
    for unit in units:
        counts[unit.key] = counts.get(unit.key, 0) + 1
    for phrase in phrases:
        first, end = phrase.places[0]
        run = units[first:end]
        phrase.score = (
            _variety(phrase, units)
            * _wholeness(phrase, units)
            * _weight_of_words(run, counts)
            * _shape(run)
            / sqrt(1 + <double>run[0].position / 10)
        )
        if corpus is not None:
            phrase.score *= _weight_in_corpus(phrase, run, corpus)


def best(list phrases, str text, top_k):
    """Give (spelling, score) pairs, without what would only repeat a higher phrase."""
    cdef list found = []
    cdef set covered = set(), names = set(), parts
    cdef Phrase phrase
    cdef str spelling
    for phrase in sorted(phrases, key=attrgetter("score"), reverse=True):
        if phrase.key in covered:
            continue
        parts, spelling = parts_of(phrase.key), text[phrase.start:phrase.end]
        # A name that the text repeats is not listed again with a chance neighbour.
        if len(phrase.places) == 1 and not parts.isdisjoint(names):
            continue
        found.append((spelling, phrase.score))
        if len(found) == top_k:
            break
        covered |= parts
        if len(phrase.places) > 1 and spelling.istitle():
            names |= parts
        elif len(phrase.places) > 1 and " " not in phrase.key:
            names.add(phrase.key)  # In Chinese, no capitals tell which are names.
    return found


cpdef set parts_of(str key):
    """Give the keys of all that a phrase holds, itself included."""
    cdef set parts = {key}
    cdef list starts = []
    cdef Py_ssize_t start, end = 0
    while end < len(key) and len(starts) < MOST_PIECES:
        starts.append(end)
        # A piece is a word with the spaces round it, or else a Chinese character.
        end = max(end, key.find(" ", end + 1)) + 1 if key[end] == " " else end + 1
        for start in starts:
            parts.add(key[start:end])
    return parts


cdef double _variety(Phrase phrase, list units):
    """Count the different neighbours on the side with fewer, up to 3."""
    if len(phrase.places) == 1:
        return 1
    before, after = set(), set()
    for first, end in phrase.places:
        # An edge goes by its place, so each is a new neighbour.
        before.add(first if _is_edge(units, first) else units[first - 1].key)
        after.add(end if _is_edge(units, end) else units[end].key)
    return min(len(before), len(after), 3)


cdef double _wholeness(Phrase phrase, list units):
    """A phrase that reaches the edges of its chunks is more likely complete."""
    cdef Py_ssize_t first, end
    cdef double at_edge = 0
    for first, end in phrase.places:
        at_edge += _is_edge(units, first) + _is_edge(units, end)
    return exp(at_edge / (2 * len(phrase.places)))


cdef bint _is_edge(list units, Py_ssize_t i):
    return i == len(units) or units[i].starts_chunk


cdef double _weight_of_words(list run, dict counts):
    """Words weigh more if they are frequent in the document and rare elsewhere."""
    cdef double log_count = 0, rarity = 0
    for unit in run:
        log_count += log(counts[unit.key]) / len(run)
        rarity += <double>unit.rarity / len(run)
    return exp(0.75 * log_count) * pow(max(rarity, 1e-3), 1.5)


cdef double _shape(list run):
    """Lower what does not look like a name for a thing."""
    cdef Py_ssize_t n_han = 0
    for unit in run:
        if unit.is_han:
            n_han += len(unit.key)
    cdef double factor = pow(0.7, max(n_han - 4, 0))
    if len(run) == 1 and not n_han:
        factor *= 0.2
    if run[len(run) - 1].is_inflected:
        factor *= 0.5
    return factor


cdef double _weight_in_corpus(Phrase phrase, list run, corpus):
    """A word that the corpus does not list counts as in one of its documents."""
    cdef dict frequency_of = corpus.frequency_of
    cdef double idf = 0, n_documents = corpus.n_documents + 1
    for unit in run:
        idf += 1 + log(n_documents / frequency_of.get(code_of(unit.key), 1))
    is_shared = len(run) > 1 and code_of(phrase.key) in frequency_of
    return sqrt(idf / len(run)) * (1.5 if is_shared else 1)


cpdef uint64_t code_of(str key):
    """Hash a key. Saved models hold these codes, so they must never change."""
    cdef uint64_t code = 0, power = 1
    cdef Py_UCS4 character
    for character in key:
        code += <uint64_t>character * power
        power *= 0x9E3779B97F4A7C15ULL
    return code
