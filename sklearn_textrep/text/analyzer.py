"""The stages from a document to its terms, put together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self, cast

import numpy as np

from .._core.caching import cached_property
from .._core.records import Record
from .._kernels.text.grams import WordCache
from .._kernels.text.scanner import FoldedTokens, Scanner, TokensAndGaps
from .._kernels.text.stop_list import StopList
from .._kernels.text.term_table import TermTable
from .._kernels.text.text_cutter import TextCutter
from .._kernels.text.tracer import trace
from .._saved import load_model, model_state
from .analysis import Analysis
from .cut import Content, Cutter, RuleCutter, Scans
from .grams import SINGLE_WORDS, Grams
from .normalize import CASE_FOLDS, Normalizer
from .offsets import NOWHERE, spans_of_joined
from .positions import TokenStream
from .read import (
    Reader,
    as_tokens,
    check_length,
    check_tokens,
    is_missing,
    text_or_tokens,
)
from .respell import Respelling, respelt, search_forms, stemming
from .stop_list import compile_stop_list
from .terms import Terms


class Batch(NamedTuple):
    first_row: int
    documents: Sequence[Content]


@dataclass(frozen=True, eq=False)
class Analyzer(Record, kind="analyzer"):
    """Everything that decides which terms a document yields, in the order applied.

    `prepare` runs the stages that need Python, on one document. `scan` runs the rest
    on a batch, fused in one kernel. `analyze` runs the same, and says where each token
    and term stands. `TextOptions.resolve` makes one. Users get it from
    ``build_analyzer``, so pickles name this class and `preprocess`.
    """

    reader: Reader = field(default_factory=Reader)
    normalizer: Normalizer = field(default_factory=Normalizer)
    cutter: Cutter = field(default_factory=lambda: RuleCutter("whitespace"))
    stop_words: tuple[str, ...] | None = None
    # Whether they are folded as the text is, and may each be several tokens.
    folds_stop_words: bool = False
    # Whether a token that is one space, as jieba gives them, is dropped.
    drops_spaces: bool = False
    grams: tuple[Grams, ...] = SINGLE_WORDS
    # Such as [MASK]. In a list of tokens they stay as they are spelt.
    special_tokens: tuple[str, ...] = ()
    # Whether a word also gives its parts, and loses its accents, as a search needs.
    splits_words: bool = False

    @classmethod
    def of_cutter(cls, cutter: Cutter) -> Self:
        """Give the analyzer that only cuts."""
        return cls(normalizer=cutter.place_folds(Normalizer()), cutter=cutter)

    def __call__(self, document: Any) -> list[str]:
        return self.term_lists(self.batch_of(document))[0]

    def preprocess(self, text: str) -> str:
        return self.normalizer(text)

    def batch_of(self, document: Any) -> Batch:
        return Batch(0, [self.prepare(document, 0)])

    def prepare(self, document: Any, row: int) -> Content:
        """Read a document, and apply the folds and the cut that no kernel does."""
        if self.takes_any_type:
            return self._prepare_any_type(self.reader.decode(document, row), row)
        content, fold = self.reader.read(document, row), self._folds_in_python
        if isinstance(content, str):
            check_length(content, row)
            cut = self.cutter.cuts_in_python
            return fold(content) if cut is None else self._cut(cut, fold(content), row)
        special = self.special_tokens
        if special and any(token in content for token in special):
            check_tokens(content, row)
            return FoldedTokens(
                t if t in special else self.normalizer(t) for t in content
            )
        if not fold.folds and self.cutter.keeps_token_lists:
            return content
        check_tokens(content, row)
        return self._from_tokens(list(map(fold, content)))

    def scan(
        self, batch: Batch, table: TermTable, grow: bool, cache: WordCache | None = None
    ) -> TokenStream:
        """Give a batch's terms as ids in `table`. The work runs without the GIL."""
        documents, first_row = batch.documents, batch.first_row
        with self.holding_terms():
            if self._respelling is None:
                return TokenStream(
                    *self._kernel.scan(documents, table, grow, first_row, cache)
                )
            own = TermTable()
            raw = TokenStream(*self._kernel.scan(documents, own, True, first_row, None))
            forms, stream = respelt(Terms.from_table(own), raw, self._respelling)
            return stream._replace(ids=forms.ids_in(table, grow).take(stream.ids))

    def analyze(self, document: Any, tags: bool = False, row: int = 0) -> Analysis:
        """Give one document's tokens and terms, with their places in its text."""
        content = self.reader.decode(document, row)
        content = content.tolist() if isinstance(content, np.ndarray) else content
        prepared, text = self.for_text.prepare(content, row), self.text_of(content)
        folds, spans = self._folds_in_python.folds, None
        if self.normalizer.preprocessor is not None:
            folds = (self._preprocess_as_text,)
        if text and isinstance(content, str) and not isinstance(prepared, str):
            cut = prepared[1::2] if type(prepared) is TokensAndGaps else prepared
            check_tokens(cut, row)
            spans = self.cutter.locate(cut, Normalizer(folds)(text))
        elif text and not isinstance(prepared, str):
            folds, spans = (), spans_of_joined(content)
        kernel, words, table = cast(Scanner, self._kernel), TermTable(), TermTable()
        tagger = self.cutter.tagger if tags else None
        tokens, terms, is_respelt = trace(kernel, prepared, spans, words, table, tagger)
        if self._respelling is not None:
            vocabulary, table = Terms.from_table(table), TermTable()
            one_a_row = TokenStream(terms["id"], np.arange(len(terms) + 1))
            forms, stream = respelt(vocabulary, one_a_row, self._respelling)
            terms = terms.repeat(stream.lengths)
            terms["id"] = forms.ids_in(table, grow=True).take(stream.ids)
        if is_respelt:  # The folds of tokens come after the spans are taken.
            folds += tuple(f for f in self._fused_folds if not f.startswith("token_"))
        if not text:
            tokens["span"] = terms["span"] = NOWHERE
        elif folds:
            both = np.concatenate([tokens["span"], terms["span"]])
            both = Normalizer(folds).spans_before(text, both)
            tokens["span"], terms["span"] = both[: len(tokens)], both[len(tokens) :]
        return Analysis(
            text, tokens, Terms.from_table(words), terms, Terms.from_table(table)
        )

    def text_of(self, content: Any) -> str:
        """Give the text that spans point into. Tokens are joined by spaces."""
        if isinstance(content, str):
            return content
        is_list = isinstance(content, list | tuple) and not self.takes_any_type
        return " ".join(content) if is_list else ""

    def with_grams(self, *grams: Grams) -> Self:
        """Give the analyzer that makes other terms of the same tokens."""
        return replace(self, grams=grams)

    def is_several_words(self, text: str) -> bool:
        """Tell whether this is cut apart, in whatever context it stands."""
        is_cut = len(self._of_single_words(text)) > 1
        return is_cut and not self.cutter.can_give(self.normalizer(text))

    @cached_property
    def _of_single_words(self) -> Self:
        return self.for_text.with_grams(*SINGLE_WORDS)

    def term_lists(self, batch: Batch) -> list[list[str]]:
        table = TermTable()
        ids, offsets = self.scan(batch, table, grow=True)
        strings = Terms.from_table(table).strings()
        terms = [strings[id_] for id_ in ids.tolist()]
        return [terms[start:end] for start, end in pairwise(offsets.tolist())]

    @contextmanager
    def holding_terms(self) -> Iterator[None]:
        """Name the cause if work on this analyzer's terms runs out of memory."""
        try:
            yield
        except MemoryError as error:
            longest = max(self.grams, key=lambda grams: grams.longest)
            cause, fix = "The documents hold", "Pass"
            if longest.longest > 1:
                cause = f"{longest.parameter}={longest.range} gives"
                fix = f"Narrow {longest.parameter}, pass"
            raise MemoryError(
                f"{cause} more distinct terms than fit in memory. All are held until "
                f"they are pruned. {fix} less text, or give a fixed vocabulary."
            ) from error

    @cached_property
    def n_orders(self) -> int:
        """How many lengths of n-gram it yields, over all families."""
        return sum(grams.longest - grams.shortest + 1 for grams in self.grams)

    @cached_property
    def for_text(self) -> Self:
        """The same for a query, which is text even if the documents were files."""
        if self.reader.input == "content":
            return self
        return replace(self, reader=replace(self.reader, input="content"))

    @cached_property
    def takes_any_type(self) -> bool:
        """Whether a user's callable gets the documents, whatever they are."""
        return self.is_users_own or self.normalizer.preprocessor is not None

    @cached_property
    def is_users_own(self) -> bool:
        """Whether one callable does all the work, as a callable `analyzer` does."""
        return self.cutter.is_whole_analyzer

    @cached_property
    def calls_users_code(self) -> bool:
        """Whether a callable gets the text. It may expect nothing but documents."""
        return self.takes_any_type or self.cutter.is_callable

    @cached_property
    def cuts_words(self) -> bool:
        """Whether this is ``analyzer="word"``, which has a tokenizer and stop words."""
        return self.cutter.keeps_token_lists and not self.is_users_own

    @cached_property
    def takes_plain_text(self) -> bool:
        """Whether `prepare` would give a str back as it is."""
        return not (
            self.reader.input != "content"
            or self.takes_any_type
            or self._folds_in_python.folds
            or self.cutter.cuts_in_python
        )

    def _prepare_any_type(self, document: Any, row: int) -> Content:
        # As in scikit-learn, None goes to the callable. If that can make nothing of
        # it, it is an empty document, as NaN always is.
        if document is not None and is_missing(document):
            return []
        preprocess, cut = self.normalizer.preprocessor, self.cutter.cuts_in_python
        try:
            content = document if preprocess is None else preprocess(document)
            check_length(content, row)
            if cut is not None:
                return self._cut(cut, content, row)
        except (TypeError, AttributeError):
            if document is None:
                return []
            raise
        content = text_or_tokens(content, row)
        return content if isinstance(content, str) else self._from_tokens(content)

    def _cut(self, cut: Callable[[Any], Any], content: Any, row: int) -> list[str]:
        # The gaps say where a phrase ends, and that "won" and "t" were "won't".
        needs_gaps = any(grams.family == "phrases" for grams in self.grams) or (
            self.folds_stop_words and not self.cutter.is_callable
        )
        if needs_gaps and isinstance(content, str):
            return self.cutter.with_gaps(content, row)
        return as_tokens(cut(content), row)

    def _preprocess_as_text(self, text: str) -> str:
        content = cast(Any, self.normalizer.preprocessor)(text)
        return content if isinstance(content, str) else text

    def _from_tokens(self, tokens: Sequence[str]) -> Content:
        return tokens if self.cutter.keeps_token_lists else " ".join(tokens)

    @cached_property
    def _folds_in_python(self) -> Normalizer:
        return self.normalizer.split(self.cutter.fused_folds)[0]

    @cached_property
    def _kernel(self) -> Scans:
        # The parts of getOrderTotal show only in its case, so that is folded later.
        folds = [
            f for f in self._fused_folds if not (self.splits_words and f in CASE_FOLDS)
        ]
        return self.cutter.compile(tuple(folds), self._stop_list(), self.grams)

    @cached_property
    def _respelling(self) -> Respelling | None:
        stems = self.cutter.stems
        if all(grams.family == "unspaced" for grams in self.grams) and self.grams:
            return None  # Those scripts have no case and no stems.
        if self.splits_words:
            return search_forms(stems, self.normalizer.lowercases)
        prefixes = tuple(grams.prefix for grams in self.grams if grams.prefix)
        return None if stems is None else stemming(stems, prefixes)

    @cached_property
    def text_cutter(self) -> TextCutter:
        """The kernel for one text's tokens, before any stop words and n-grams."""
        return self.cutter.kernel(self._fused_folds)

    @property
    def _fused_folds(self) -> tuple[str, ...]:
        return self.normalizer.split(self.cutter.fused_folds)[1]

    def _stop_list(self) -> StopList | None:
        words = set(self.stop_words or ())
        cuts: list[Callable[[str], list[str]]] = []
        if words and self.folds_stop_words:
            folded = {self.normalizer(word).strip() for word in words}
            words |= self.cutter.stop_tokens(folded)
            cutter = self.cutter.plain
            in_python = None if cutter.is_callable else cutter.cuts_in_python
            cuts = [str.split, in_python or cutter.kernel(()).tokens]
        if self.splits_words and self.normalizer.lowercases:
            cases = str.capitalize, str.title, str.upper
            words |= {case(word) for word in words for case in cases}
        if self.drops_spaces:
            words.add(" ")
        if not words:
            return None
        return compile_stop_list(words, cuts, self.cutter.drops_possessives)

    def __getstate__(self) -> dict[str, Any]:
        return model_state(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(load_model(state, self).arguments())
