"""The "auto" method: Chinese and everything else in one text.

The text is first divided into units: a Han character, a word of any other script, a
symbol or a space. Phrases, the dictionary's entries that are not wholly Chinese, are
matched over whole units and compete in the route. What is left is cut by its kind.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memchr

from ..words cimport joints
from ..core.algorithm cimport sort_numbers
from ..words.characters cimport DIGIT, View, add_cut, caseless, is_han, traits, view_of
from ..core.support cimport poll
from ..words.trie cimport first_node, next_node
from .units cimport HAN, INSIDE, OTHER_WORD, SYMBOL, make_one_word, mark_units

JOINS = {
    "number": joints.THOUSANDS,
    "percent": joints.PERCENT,
    "contraction": joints.APOSTROPHES,
    "contraction_not_possessive": joints.APOSTROPHES | joints.NO_POSSESSIVES,
    "no_possessive": joints.DROPS_POSSESSIVES,
    "inner_underscore": joints.INNER_UNDERSCORES,
}


cdef inline bint is_inside_run(const uint8_t* kinds, Py_ssize_t at) noexcept nogil:
    return kinds[at - 1] == HAN and kinds[at] == HAN


def matching_form(str phrase):
    """Spell a phrase as it is looked up: in plain width, and caseless."""
    cdef Text text = Text()
    cdef Py_ssize_t i
    text.load(view_of(phrase))
    text.fold_full_width()
    for i in range(text.chars.size):
        text.chars.data[i] = caseless(text.chars.data[i])
    return text.string()


@cython.final
cdef class AutoCutter:
    """Cuts with `segmenter` and with `phrases`, a list of (text, frequency).

    The phrases `after_numbers` may also start where a word's leading number ends.
    `keep_whole` may name JOINS, and `find_whole` gives more spans to keep whole.
    """

    def __cinit__(
        self, Segmenter segmenter not None, phrases, bint keep_symbols,
        after_numbers=(), keep_whole=(), find_whole=None,
    ):
        self.find_whole = find_whole
        for kind in keep_whole:
            self.joins |= JOINS.get(kind, 0)
        self.keeps_whole = bool(keep_whole)
        self.has_ascii_path = find_whole is None
        if after_numbers:
            self.after_numbers = Trie(sum(map(len, after_numbers)))
            for phrase in after_numbers:
                self.after_numbers.add(matching_form(phrase), 1)
        self.segmenter = segmenter
        self.keep_symbols = keep_symbols
        forms = {matching_form(phrase): frequency for phrase, frequency in phrases}
        self.phrases = Trie(sum(map(len, forms)))
        for code in range(128):
            self.separates[code] = chr(code).isspace()
        hinted = []
        for form, frequency in forms.items():
            self.phrases.add(form, frequency)
            self._add_anchor(form)
            if form.isascii():
                hinted += self._add_hint(form.encode())
        for code in set(hinted):
            self.hint_symbols.push(code)

    def _add_anchor(self, str phrase):
        at = next((at for at, c in enumerate(phrase) if not is_han(ord(c))), 0)
        anchor = min(ord(phrase[at]), N_ANCHORS - 1)
        self.reach[anchor] = max(self.reach[anchor], at + 1)

    def _add_hint(self, bytes phrase):
        """Note a phrase's first symbol, and give it in a list."""
        symbols = [at for at, code in enumerate(phrase) if not chr(code).isalnum()]
        for at in symbols:
            self.separates[phrase[at]] = False
        # A phrase with no symbol is one word, and so is kept whole as it is.
        for at in symbols[:1]:
            for code in range(128):
                if at == 0 or caseless(code) == phrase[at - 1]:
                    self.follows[phrase[at]][code] = True
        return [phrase[at] for at in symbols[:1]]

    cdef int cut_ascii(self, Tokens tokens, Text scratch) except -1 nogil:
        """Cut loaded ASCII by the plain rule, and only around hints by the full one."""
        cdef const uint8_t* text = tokens.text.data
        cdef const uint8_t* found
        cdef Buffer[Py_ssize_t] hints
        cdef Py_ssize_t i, k, at, done = 1, end = tokens.text.size
        cdef uint8_t symbol
        cdef Span part, cut
        for i in range(self.hint_symbols.size):
            symbol = self.hint_symbols.data[i]
            found = <const uint8_t*>memchr(text + 1, symbol, end - 1)
            while found:
                at = found - text
                if self.follows[symbol][text[at - 1]]:
                    hints.push(at)
                found = <const uint8_t*>memchr(found + 1, symbol, end - at - 1)
        if self.after_numbers is not None:
            for at in range(2, end):
                if <uint8_t>(text[at - 1] - 0x30) < 10 and text[at] > 0x40:
                    hints.push(at)
        sort_numbers(hints.data, hints.data + hints.size)

        for i in range(hints.size):
            part = Span(hints.data[i], hints.data[i])
            if part.start < done:
                continue
            while part.start > done and not self.separates[text[part.start - 1]]:
                part.start -= 1
            while part.end < end and not self.separates[text[part.end]]:
                part.end += 1
            self.cut_plainly(tokens, Span(done, part.start))
            scratch.load(View(text + part.start, part.end - part.start, 1, True))
            self.cut(scratch)
            for k in range(scratch.cuts.size):
                cut = scratch.cuts.data[k]
                tokens.spans.push(Span(part.start + cut.start, part.start + cut.end))
            done = part.end
        return self.cut_plainly(tokens, Span(done, end))

    cdef inline int cut_plainly(self, Tokens tokens, Span part) except -1 nogil:
        return tokens.cut_ascii_words(part, self.joins, self.keep_symbols)

    cdef int cut(self, Text text) except -1 nogil:
        cdef Buffer[Match] matches
        cdef Span region, span
        cdef Py_ssize_t first = 0, last, i, done = 0
        mark_units(text, self.joins)
        if self.after_numbers is not None:
            self.split_after_numbers(text)
        if self.find_whole is not None:
            with gil:
                for start, end in self.find_whole(text.string()):
                    if 0 <= start < end <= text.chars.size:
                        make_one_word(text, start, end)
        if self.keeps_whole:
            text.fold_full_width()  # Chinese punctuation was left until now.
        self.segmenter.find_pairs(text)
        self.find_phrases(text, matches)
        cdef const uint8_t* kinds = text.kinds.data
        cdef const uint32_t* chars = text.chars.data

        # A region is matches first..last with every Han run that they reach into.
        while first < matches.size:
            region = matches.data[first].span
            while region.start and is_inside_run(kinds, region.start):
                region.start -= 1
            last = first
            while last < matches.size and matches.data[last].span.start < region.end:
                region.end = max(region.end, matches.data[last].span.end)
                while is_inside_run(kinds, region.end):
                    region.end += 1
                last += 1
            self.choose_phrases(text, region, matches.data + first, last - first)
            first = last

        for i in range(matches.size):
            span = matches.data[i].span
            if matches.data[i].chosen:
                self.cut_between(text, done, span.start)
                add_cut(text, span.start, span.end)
                done = span.end
                # Only now is it known that the ++ of C++'s ends a word.
                if self.joins & joints.DROPS_POSSESSIVES and kinds[done] == SYMBOL:
                    if not is_han(chars[done - 1]):
                        done += 2 * joints.is_possessive(chars, done, text.chars.size)
        return self.cut_between(text, done, text.chars.size)

    cdef int split_after_numbers(self, Text text) except -1 nogil:
        """Split a word such as "6.1mmol" in two, if a listed phrase starts there."""
        cdef const uint32_t* chars = text.chars.data
        cdef uint8_t* kinds = text.kinds.data
        cdef Py_ssize_t start, at, end, n = text.chars.size
        cdef uint32_t node
        for start in range(n):
            if kinds[start] != OTHER_WORD or not traits(chars[start]) & DIGIT:
                continue
            at = start + 1
            while kinds[at] == INSIDE and (
                traits(chars[at]) & DIGIT or <Py_UCS4>chars[at] in ".,"
            ):
                at += 1
            if kinds[at] != INSIDE:
                continue
            node, end = first_node(self.after_numbers, caseless(chars[at])), at + 1
            while node:
                if self.after_numbers.nodes.data[node].entry and kinds[end] != INSIDE:
                    kinds[at] = OTHER_WORD
                if end == n:
                    break
                node = next_node(self.after_numbers, node, caseless(chars[end]))
                end += 1
            poll(&text.work_done, end - start)
        return 0

    cdef int find_phrases(self, Text text, Buffer[Match]& matches) except -1 nogil:
        """List the phrases that cover whole units, by start and then by end."""
        cdef const uint32_t* chars = text.chars.data
        cdef Py_ssize_t at, start, reach, done = 0
        for at in range(text.chars.size):
            reach = self.reach[min(caseless(chars[at]), <uint32_t>N_ANCHORS - 1)]
            if reach:
                for start in range(max(done, at + 1 - reach), at + 1):
                    if text.kinds.data[start] != INSIDE:
                        self.match_phrases(text, start, matches)
                done = at + 1
        return 0

    cdef inline int match_phrases(
        self, Text text, Py_ssize_t start, Buffer[Match]& matches
    ) except -1 nogil:
        cdef const uint32_t* chars = text.chars.data
        cdef Py_ssize_t end = start + 1
        cdef double log_frequency
        cdef uint32_t entry, node = first_node(self.phrases, caseless(chars[start]))
        while node:
            entry = self.phrases.nodes.data[node].entry
            if entry and text.kinds.data[end] != INSIDE:
                log_frequency = self.phrases.log_frequencies.data[entry]
                matches.push(Match(Span(start, end), log_frequency, False))
            if end == text.chars.size:
                break
            node = next_node(self.phrases, node, caseless(chars[end]))
            end += 1
        return poll(&text.work_done, end - start)

    cdef int choose_phrases(
        self, Text text, Span region, Match* matches, Py_ssize_t n_matches
    ) except -1 nogil:
        """Mark the matches on the region's best route. The longer word wins a tie."""
        cdef const uint8_t* kinds = text.kinds.data
        cdef double score, log_total = self.segmenter.log_total
        cdef Py_ssize_t at, i = n_matches - 1
        cdef Py_ssize_t unit_end = region.end, run_end = region.end
        cdef Match* best
        cdef double* scores = text.scores.data
        cdef uint32_t* word_ends = text.word_ends.data

        scores[region.end] = 0
        for at in range(region.end - 1, region.start - 1, -1):
            if kinds[at] == INSIDE:
                continue
            if kinds[at] == HAN:
                self.segmenter.choose_word(text, at, run_end)
            else:
                scores[at] = scores[unit_end] - log_total
                word_ends[at] = unit_end
                run_end = at
            unit_end = at
            best = NULL
            while i >= 0 and matches[i].span.start == at:
                score = matches[i].log_frequency - log_total
                score += scores[matches[i].span.end]
                if score > scores[at] or (score == scores[at] and best == NULL):
                    best = matches + i
                    scores[at] = score
                i -= 1
            if best != NULL:
                best.chosen = True
                word_ends[at] = best.span.end
            poll(&text.work_done, 1)

        # So far each is only the best from its own start. Keep those on the route.
        at = region.start
        for i in range(n_matches):
            while at < matches[i].span.start:
                at = word_ends[at]
            matches[i].chosen &= at == matches[i].span.start
        return 0

    cdef int cut_between(
        self, Text text, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil:
        cdef const uint8_t* kinds = text.kinds.data
        cdef uint8_t kind, continuation
        cdef Py_ssize_t at
        while start < end:
            kind = kinds[start]
            continuation = HAN if kind == HAN else INSIDE
            at = start + 1
            while at < end and kinds[at] == continuation:
                at += 1
            if kind == HAN:
                self.segmenter.cut_block(text, start, at)
            elif kind == OTHER_WORD or (kind == SYMBOL and self.keep_symbols):
                add_cut(text, start, at)
            poll(&text.work_done, at - start)
            start = at
        return 0
