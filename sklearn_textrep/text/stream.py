"""The stream stage: documents go through an analyzer in batches, on threads."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import length_hint
from threading import get_ident
from typing import Any, NamedTuple, Self

from .._core.progress import with_progress
from .._core.resources import Result, count_threads, map_in_threads
from .._core.typing import Documents
from .._kernels.text.grams import WordCache
from .analyzer import Analyzer, Batch
from .cut import Content
from .positions import TokenStream
from .read import (
    TOKEN_LISTS,
    check_cells_are_tokens,
    check_not_wrapped,
    iterate_documents,
)
from .terms import Terms

# A hundredth of a second's work or so: long enough to hide Python's share and the
# handing over of the GIL, short enough for threads to finish together.
BATCH_CHARACTERS = 1 << 18


class Stream(NamedTuple):
    """Documents on their way through an analyzer. They can be read once."""

    analyzer: Analyzer
    batches: Iterable[Batch]
    n_threads: int
    # Gets `list` once the first batch turns out to hold lists of tokens.
    forms: set[type]

    @classmethod
    def of(
        cls,
        analyzer: Analyzer,
        X: Documents,
        estimator: object = None,
        fits: bool = False,
        prepares: bool = True,
        *,
        is_part: bool = False,
        expects_texts: bool = False,
    ) -> Self:
        """Read `X`, with the `n_jobs` and `verbose` of any `estimator` given.

        What `fits` on the documents is stricter about their form, though they may all
        be numbers if `X` `is_part` of a corpus. A model that was fitted on texts
        `expects_texts`, and refuses them wrapped in lists. Unless it `prepares` the
        documents, they are only read, as `Analyzer.analyze` needs their text.
        """
        forms: set[type] = set()

        def check(head: list[Any], n_documents: int) -> None:
            if any(isinstance(document, TOKEN_LISTS) for document in head):
                forms.add(list)
                if (
                    len(head) == n_documents
                    and analyzer.cuts_words
                    and not analyzer.takes_any_type
                ):
                    if expects_texts:
                        check_cells_are_tokens(head, analyzer.is_several_words)
                    check_not_wrapped(head, fits)

        documents = iterate_documents(X, analyzer.takes_any_type, fits and not is_part)
        read = (
            analyzer.reader.decode if analyzer.takes_any_type else analyzer.reader.read
        )
        stays_here = analyzer.calls_users_code and not prepares
        n_threads = count_threads(getattr(estimator, "n_jobs", None))
        n_threads = 1 if stays_here else n_threads
        prepare = analyzer.prepare if prepares else read
        batches = _batches(analyzer, documents, check, prepare, n_threads)
        if getattr(estimator, "verbose", False):
            total = length_hint(X) or None
            batches = with_progress(
                batches, True, total, "documents", lambda batch: len(batch.documents)
            )
        return cls(analyzer, batches, n_threads, forms)

    def map(self, work: Callable[[Batch], Result]) -> Iterator[Result]:
        """Give the result of each batch, in order. Only `work` runs on the threads."""
        return map_in_threads(work, self.batches, self.n_threads)

    def scan(
        self, vocabulary: Terms, use: Callable[[TokenStream], Result]
    ) -> Iterator[Result]:
        """Give what `use` makes of each batch's ids in a fixed vocabulary."""
        analyzer, table = self.analyzer, vocabulary.table
        caches: dict[int, WordCache] = defaultdict(WordCache)

        def scan(batch: Batch) -> Result:
            # One batch gains nothing from a cache that outlives it.
            cache = caches[get_ident()] if batch.first_row else None
            return use(analyzer.scan(batch, table, False, cache))

        return self.map(scan)

    def term_lists(self) -> Iterator[list[str]]:
        for lists in self.map(self.analyzer.term_lists):
            yield from lists


def _batches(
    analyzer: Analyzer,
    documents: Iterator[Any],
    check: Callable[[list[Any], int], None],
    prepare: Callable[[Any, int], Any],
    n_threads: int,
) -> Iterator[Batch]:
    """Prepare the documents. Users' callables run here, on the calling thread."""
    takes_plain_text = analyzer.takes_plain_text
    # Each order of n-gram yields about as many terms again.
    limit = BATCH_CHARACTERS // max(g.longest - g.shortest + 1 for g in analyzer.grams)
    # Threads wait for the GIL between batches, so theirs grow. Few texts still spread.
    most = limit * (1 if n_threads == 1 else 4)
    first_row = size = 0
    batch: list[Content] = []
    # The first batch as it was given, but for its plain texts.
    head = []
    for document in documents:
        if takes_plain_text and type(document) is str:
            size += len(document) + 8
        else:
            if not first_row:
                head.append(document)
            document = prepare(document, first_row + len(batch))
            size += length_hint(document) + 8
        batch.append(document)
        if size >= limit:
            check(head, len(batch))
            yield Batch(first_row, batch)
            first_row += len(batch)
            batch, head, size = [], [], 0
            limit = min(limit + limit // n_threads, most)
    if batch:
        check(head, len(batch))
        yield Batch(first_row, batch)
