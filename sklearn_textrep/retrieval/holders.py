"""The phrases of a query, and the documents that hold them."""

import re
import unicodedata
from collections.abc import Callable
from itertools import compress, groupby, islice, pairwise
from typing import Any, cast

import numpy as np

from .._core.typing import Array, Hits, Ids
from .._kernels.text.term_table import TermTable
from ..text.analyzer import Analyzer, Batch
from ..text.normalize import Normalizer
from ..text.positions import concatenate
from ..text.respell import without_accents
from ..text.stream import Stream
from .parts import Search
from .synonyms import UNSPACED_RUN
from .term_index import Queries, TermIndex

_QUOTED = re.compile(r'["＂“”「『]([^"＂“”「」『』]+)["＂“”」』]')
# What holding a quoted phrase adds in a hybrid. No other part scores near it.
_FUSED_LIFT = 500.0


def may_be_held(index: TermIndex, batch: Batch) -> list[bool]:
    """Tell which queries have quotes, or only characters that one document has."""
    if index.for_pieces is None:
        return [False] * len(batch.documents)
    texts = [query if isinstance(query, str) else "" for query in batch.documents]
    is_wanted = np.array(list(map(_QUOTED.search, texts)), bool)
    if not "".join(texts).isascii():
        pieces = index.for_pieces.scan(Batch(0, texts), index.table, False)
        is_wanted |= np.diff(index.postings.with_all(*pieces, 1)[1]) > 0
    return list(is_wanted)


def with_holders_first(
    index: TermIndex, query: str, terms: Queries, hits: Hits, search: Search
) -> Hits:
    """Lift the documents that hold a query's phrases.

    Having all of a phrase's terms is not quite holding it, so the text is read.
    """
    analyzer = index.recipe.analyzer
    phrases = _phrases_of(analyzer.normalizer(query))
    if not phrases or not len(slots := _slots_with(index, phrases, search.allowed)):
        return hits
    holds = _holds_all(phrases, analyzer.normalizer)
    # The best k are nearly always enough. If not, all of them are ranked.
    for k in (search.k, len(slots)):
        ranked = _rank_among(index, slots, terms, hits, search._replace(k=k))
        texts = (analyzer.text_of(search.documents[slot]) for slot, _ in ranked)
        holders = list(islice(compress(ranked, map(holds, texts)), search.k))
        if len(holders) == search.k or len(ranked) == len(slots):
            break
    # The lift is more than any document can score without the phrases.
    lift = float(terms.weights.sum() + sum(term[0] for term in terms.merged))
    if not lift and index.postings.frequencies(terms.ids).any():
        return hits  # Its terms are pruned.
    least = _FUSED_LIFT if search.is_fused and _QUOTED.search(query) else 0
    lift = max(lift or 1, least)
    lifted = {slot: score + lift for slot, score in holders}
    rest = (hit for hit in hits if hit[0] not in lifted)
    return [*lifted.items(), *rest][: search.k]


def _rank_among(
    index: TermIndex, slots: Ids, terms: Queries, hits: Hits, search: Search
) -> Hits:
    """Rank these slots alone. Often they are all among the query's `hits`."""
    if len(slots) <= len(hits):
        wanted = set(slots.tolist())
        if len(ranked := [hit for hit in hits if hit[0] in wanted]) == len(slots):
            return ranked
    among = np.zeros(index.postings.n_slots, np.uint8)
    among[slots] = True
    [ranked] = index.rank(terms, search._replace(allowed=among))
    if len(ranked) < search.k:  # The rest hold a word like T恤 in a longer one.
        rest = np.setdiff1d(slots, [slot for slot, _ in ranked])
        ranked += [(slot, 0.0) for slot in rest.tolist()]
    return ranked


def _slots_with(index: TermIndex, phrases: list[str], allowed: Array | None) -> Ids:
    """Give the documents that have all the phrases' terms."""
    pieces = cast(Analyzer, index.for_pieces)
    ids, _ = pieces.scan(Batch(0, phrases), index.table, False)
    if not len(ids):  # They are in a script with spaces.
        ids, _ = index.for_words.scan(Batch(0, phrases), index.table, False)
    whole = np.array([0, len(ids)], np.int64)
    slots, _ = index.postings.with_all(ids, whole, index.postings.n_slots)
    return slots if allowed is None else slots[allowed[slots] > 0]


def _phrases_of(query: str) -> list[str]:
    """Give what a folded query has in quotes, or else itself if it is one phrase."""
    if quoted := [phrase for phrase in _QUOTED.findall(query) if _runs(phrase)]:
        return quoted
    phrase = "".join(_runs(query))
    is_unbroken = len(phrase) > 1 and phrase in query
    return [phrase] if is_unbroken and UNSPACED_RUN.search(phrase) else []


def _holds_all(phrases: list[str], fold: Normalizer) -> Callable[[str], bool]:
    """Give the test of a text. Any spaces and punctuation may part the words."""
    lower = str.casefold if fold.lowercases else str
    searches = [_search_for(without_accents(lower(phrase))) for phrase in phrases]

    def has_all(text: str) -> bool:
        return all(search(text) for search in searches)

    def holds(text: str) -> bool:
        # The other folds are slow, and few texts need them.
        return has_all(lower(text)) or (
            not text.isascii() and has_all(without_accents(lower(fold(text))))
        )

    return holds


def count_phrase(phrase: Any, documents: list[Any], analyzer: Analyzer) -> Array:
    """Tell how often each document has the phrase's terms in a row."""
    table = TermTable()
    wanted = analyzer.scan(analyzer.batch_of(phrase), table, True).ids
    batches = Stream.of(analyzer, documents).batches if documents else ()
    ids, offsets = concatenate([analyzer.scan(b, table, False) for b in batches])
    rows = np.repeat(np.arange(len(documents)), np.diff(offsets))
    starts = np.arange(len(ids) - len(wanted) + 1 if len(wanted) else 0)
    for step, id_ in enumerate(wanted):
        at = starts + step
        starts = starts[(ids[at] == id_) & (rows[at] == rows[starts])]
    return np.bincount(rows[starts], minlength=len(documents))


def _search_for(phrase: str) -> Callable[[str], bool]:
    pattern = ""
    for before, run in pairwise([" ", *_runs(phrase)]):
        if pattern:
            is_needed = _kind(before[-1]) == _kind(run[0]) == "digit"
            pattern += r"[\W_]+" if is_needed else r"[\W_]*"
        # A hyphen may part any letters, as the index takes e-mail for email.
        pattern += ("-?" if _kind(run[0]) == "letter" else "").join(map(re.escape, run))
    find = re.compile(pattern).search
    # 8元 is not in 848元, nor "new" in "renew". But T恤 is in XT恤.
    kept_whole = {"digit"} if UNSPACED_RUN.search(phrase) else {"digit", "letter"}

    def goes_on(last: str, beyond: str) -> bool:
        return bool(beyond) and _kind(last) == _kind(beyond) in kept_whole

    def search(text: str) -> bool:
        start = -1
        while match := find(text, start + 1):
            start, end = match.span()
            before, after = text[start - 1 : start], text[end : end + 1]
            if not (goes_on(text[start], before) or goes_on(text[end - 1], after)):
                return True
        return False

    return search


def _runs(phrase: str) -> list[str]:
    """Give the runs of digits, of letters and of unspaced scripts. C++ is one."""
    runs, last = [], ""
    for kind, characters in groupby(phrase, _kind):
        run = "".join(characters)
        if kind != "gap":
            runs.append(run)
        elif last == "letter":
            runs[-1] += run.removesuffix(run.lstrip("+#"))
        last = kind
    return runs


def _kind(character: str) -> str:
    if unicodedata.category(character)[0] not in "LNM":
        return "gap"
    if character.isdecimal():
        return "digit"
    return "unspaced" if UNSPACED_RUN.match(character) else "letter"
