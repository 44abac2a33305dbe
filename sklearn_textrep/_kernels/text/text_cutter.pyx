"""One text in, its tokens out: the folds and the cut, fused."""

cimport cython
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from cpython.unicode cimport PyUnicode_FromKindAndData, PyUnicode_New
from libc.stdint cimport int32_t, uint16_t, uint32_t

from ..words.characters cimport (
    IRREGULAR_CASE,
    MAX_CHARACTERS,
    SPACE,
    TRADITIONAL,
    UNUSUAL,
    WORD,
    PyUnicode_DATA,
    add_cut,
    is_han,
    view_of,
)
from ..core.support cimport Span, poll
from .tokens cimport NOT_SPACES, TWO_WORD_CHARACTERS

from ..._core.validation import too_long

METHODS = ("auto", "jieba", "sklearn", "whitespace", "char", "char_nospace", "runs")

cdef enum:
    WORTH_THE_GIL = 1000  # A shorter text is cut sooner than the GIL is handed over.


@cython.final
cdef class TextCutter:
    """Cuts by one of METHODS. Threads may share it.

    `cutter` is the AutoCutter for "auto", the Segmenter for "jieba" and the RunCutter
    for "runs". `folds` are named as in text/normalize.py. `mend` applies those that few
    texts need, and is called only for a text with an UNUSUAL character.
    """

    def __cinit__(
        self, method, cutter=None, folds=(), mend=None, Simplifier simplifier=None,
        bint cuts_as_simplified=False, bint for_search=False, Tagger tagger=None,
        kept_tags=(),
    ):
        self.method = <Method><int>METHODS.index(method)
        if self.method == AUTO:
            self.auto_cutter = <AutoCutter?>cutter
            self.segmenter = self.auto_cutter.segmenter
            self.keeps_whole = self.auto_cutter.keeps_whole
        elif self.method == JIEBA:
            self.segmenter = <Segmenter?>cutter
        elif self.method == RUNS:
            self.run_cutter = <RunCutter?>cutter
        self.lowercases_text = "case" in folds
        self.lowercases_tokens = "token_case" in folds
        self.folds_width = "width" in folds
        self.folds_punctuation = "punctuation" in folds
        self.simplifier = simplifier
        self.simplifies_tokens = simplifier is not None and (
            "token_script" in folds or "token_simplified" in folds
        )
        self.mend = mend
        self.cuts_as_simplified = simplifier is not None and cuts_as_simplified
        self.for_search = for_search and self.segmenter is not None
        self.tagger = tagger
        for name in tagger.names if tagger is not None else ():
            self.is_kept.push(name in kept_tags)
        self.has_ascii_path = tagger is None and (
            self.method in (SKLEARN, WHITESPACE, RUNS)
            or (self.method == AUTO and self.auto_cutter.has_ascii_path)
        )

    def tokens(self, string):
        """Give a text's tokens, without "token_case". So does `tagged`."""
        cdef Text text = self.cut_string(string, self.tagger)
        cdef list tokens = PyList_New(text.cuts.size)
        cdef Py_ssize_t i
        for i in range(text.cuts.size):
            token = token_at(text, i)
            Py_INCREF(token)  # The list takes this reference over.
            PyList_SET_ITEM(tokens, i, token)
        self.keep_as_spare(text)
        return tokens

    def tagged(self, string, Tagger tagger not None):
        if self.tagger is not None:
            tagger = self.tagger  # `is_kept` goes by its numbers.
        cdef Text text = self.cut_string(string, tagger)
        pairs = [
            (token_at(text, i), tagger.names[text.tags.data[i]])
            for i in range(text.cuts.size)
        ]
        self.keep_as_spare(text)
        return pairs

    cdef Text cut_string(self, string, Tagger tagger):
        cdef Text text = Text.__new__(Text) if self.spare is None else self.spare
        self.spare = None
        cdef View view = view_of(string)
        if view.length > MAX_CHARACTERS:
            raise too_long(view.length, 0)
        text.load(view)
        if view.length < WORTH_THE_GIL:
            self.fold(text)
            self.cut(text, tagger)
        else:
            with nogil:
                self.fold(text)
                self.cut(text, tagger)
        return text

    cdef void keep_as_spare(self, Text text) noexcept:
        if text.chars.size < WORTH_THE_GIL:  # That of a long text is much memory.
            self.spare = text

    cdef int read(self, View view, Text text, Tokens tokens) except -1 nogil:
        """Fill `tokens` with those of a text. `text` is working space."""
        if view.is_ascii and self.has_ascii_path:
            tokens.load_ascii(view, self.lowercases_text or self.lowercases_tokens)
            if self.folds_punctuation:
                tokens.fold_backticks()
            if self.method == AUTO:
                return self.auto_cutter.cut_ascii(tokens, text)
            if self.method == RUNS:
                return self.run_cutter.cut_ascii(tokens)
            return tokens.cut_ascii(
                Span(1, tokens.text.size),
                TWO_WORD_CHARACTERS if self.method == SKLEARN else NOT_SPACES,
            )
        text.load(view)
        self.fold(text)
        self.cut(text, self.tagger)
        return self.spell(text, tokens)

    cdef inline int spell(self, Text text, Tokens tokens) except -1 nogil:
        """Fill `tokens` with those that `text` has been cut into."""
        if self.method in (CHAR, CHAR_NOSPACE):
            return tokens.read_characters(text)
        if self.lowercases_tokens:
            if text.seen & IRREGULAR_CASE:
                return tokens.read_cuts_lowercased(text)
            text.lower()
        return tokens.read_cuts(text)

    cdef int read_token(self, View view, Text text, Tokens tokens) except -1 nogil:
        """Add a token that was cut elsewhere. Only case and script are folded."""
        if self.simplifies_tokens and not view.is_ascii:
            text.load(view)
            self.simplifier.simplify(text)
            view = View(text.chars.data, text.chars.size, 4, False)
        return tokens.add(view, self.lowercases_text or self.lowercases_tokens)

    cdef int fold(self, Text text) except -1 nogil:
        if self.folds_width and self.keeps_whole:
            # A number or a URL goes on past an ASCII comma, but not a Chinese one.
            text.fold_full_width_but_punctuation()
        elif self.folds_width:
            text.fold_full_width()
        if self.folds_punctuation:
            text.fold_punctuation()
        if self.lowercases_text or self.method == AUTO or self.simplifies_tokens:
            text.survey()
        if self.mend is not None and text.seen & UNUSUAL:
            with gil:
                text.apply(self.mend)
        if self.lowercases_text:
            text.lower()
        return 0

    cdef int cut(self, Text text, Tagger tagger) except -1 nogil:
        """Fill text.cuts, and with a tagger text.tags."""
        cdef bint is_traditional = text.seen & TRADITIONAL
        if is_traditional and self.cuts_as_simplified:
            text.keep_original()
            self.simplifier.simplify(text)
        if self.method == AUTO:
            self.auto_cutter.cut(text)
        elif self.method == JIEBA:
            self.segmenter.cut(text)
        elif self.method == RUNS:
            self.run_cutter.cut(text)
        elif self.method == SKLEARN:
            text.cut_runs(WORD, True, 2)
        elif self.method in (CHAR, CHAR_NOSPACE):
            text.cut_characters(self.method == CHAR_NOSPACE)
        else:
            text.cut_runs(SPACE, False, 1)
        if self.for_search:
            self.add_inner_words(text)
        if tagger is not None:
            tagger.tag(text)
        if self.tagger is not None:
            self.keep_by_tag(text)
        if is_traditional and self.simplifies_tokens:
            if not self.cuts_as_simplified:
                self.simplifier.simplify(text)
        elif is_traditional and self.cuts_as_simplified:
            text.chars.swap(text.original)
            if self.keeps_whole:
                text.fold_full_width()
        return 0

    cdef int add_inner_words(self, Text text) except -1 nogil:
        """Put before each word the shorter ones of two, then three, characters."""
        cdef const uint32_t* chars = text.chars.data
        cdef Buffer[Span] words
        cdef Span word
        cdef Py_ssize_t i, size, at
        words.swap(text.cuts)
        for i in range(words.size):
            word = words.data[i]
            for size in range(2, min(word.end - word.start, 4)):
                for at in range(word.start, word.end - size + 1):
                    if self.segmenter.words.has(chars + at, size) and (
                        self.method == JIEBA or is_all_han(chars + at, size)
                    ):
                        add_cut(text, at, at + size)
            add_cut(text, word.start, word.end)
            poll(&text.work_done, word.end - word.start)
        return 0

    cdef int keep_by_tag(self, Text text) except -1 nogil:
        cdef Py_ssize_t i, n_kept = 0
        cdef int32_t tag
        for i in range(text.cuts.size):
            tag = text.tags.data[i]
            text.cuts.data[n_kept], text.tags.data[n_kept] = text.cuts.data[i], tag
            n_kept += self.is_kept.data[tag]
        text.cuts.size = n_kept
        return 0


cdef inline bint is_all_han(const uint32_t* chars, Py_ssize_t n) noexcept nogil:
    return is_han(chars[0]) and is_han(chars[1]) and is_han(chars[n - 1])


cdef inline object token_at(Text text, Py_ssize_t i):
    cdef Span cut = text.cuts.data[i]
    cdef const uint32_t* token = text.chars.data + cut.start
    cdef Py_ssize_t at, length = cut.end - cut.start
    cdef uint32_t bits = 0
    for at in range(length):
        bits |= token[at]
    if not 0xFF < bits <= 0xFFFF:
        return PyUnicode_FromKindAndData(4, token, length)
    # Chinese takes two bytes a character, and is made sooner by hand.
    string = PyUnicode_New(length, 0xFFFF)
    cdef uint16_t* out = <uint16_t*>PyUnicode_DATA(string)
    for at in range(length):
        out[at] = token[at]
    return string
