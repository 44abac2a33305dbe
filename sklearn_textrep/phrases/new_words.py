"""Finding the Chinese words that a tokenizer's dictionary lacks."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from .._core.caller import warn_of_data
from .._core.typing import Array, Documents
from .._core.validation import BOOLEAN, NONE, InvalidInputError, integer
from .._kernels.text.term_table import TermTable
from ..text.analyzer import Analyzer, Batch
from ..text.dictionary_cutter import DictionaryCutter
from ..text.options import TEXT_RULES, TextOptions
from ..text.read import check_length
from ..text.stream import Stream
from ..text.terms import Terms
from ..text.tokenizer import Tokenizer
from ..words.jieba_data import FIRST_HAN, hidden_markov_model
from ..words.scripts import HAN, TABLES, simplifier
from ..words.stop_words import BUILT_IN

MIN_DOCUMENTS = 5
MAX_TOKENS = 5
MAX_CHARACTERS = 8
# A run with one neighbour more often than this is a piece of something longer.
MAX_NEIGHBOUR_SHARE = 0.7
# The id of all that is not Chinese, and of each end of a document.
BREAK = 0


class TokenRow(NamedTuple):
    """The distinct documents' tokens in one row, with a break around each document."""

    ids: Array
    # The document of each token.
    rows: Array
    # Each id's token, as the text spells it. That of a break is empty.
    spellings: list[str]


class FrequentRuns(NamedTuple):
    """The frequent runs of one number of tokens."""

    n_tokens: int
    # Where they occur in the corpus: all the places of one run, then those of the next.
    places: Array
    counts: Array
    # Where each run's places begin in `places`.
    offsets: Array


def find_new_words(
    texts: Documents,
    k: int | None = 100,
    tokenizer: Tokenizer | str | None = None,
    *,
    only_split: bool = False,
) -> list[tuple[str, float]]:
    """Find the Chinese words that the dictionary and the user words lack.

    A word scores well if its parts seldom occur apart, its neighbours vary, its
    ends seldom stand alone, and it is short. It must be in five distinct documents,
    and have eight characters at most.

    Parameters
    ----------
    texts : iterable of documents
        Read once. A list of tokens is joined and cut again.
    k : int or None, default=100
        The most words to give, or None for all.
    tokenizer : Tokenizer or {"auto", "jieba"}, default=None
        Its dictionary and user words are the known words. None is ``Tokenizer()``.
    only_split : bool, default=False
        Whether to leave out the words that the tokenizer, given the word alone,
        already keeps whole by a guess of its HMM.

    Returns
    -------
    list of (str, float)
        Words and scores, best first. Each word has its commonest spelling in `texts`.

    See Also
    --------
    Tokenizer : Takes the words as `user_words`.

    Notes
    -----
    Duplicate documents are dropped, and the rest are cut with no HMM. Where the
    tokenizer reads both scripts, their spellings count together. A user word of
    frequency 0 counts as lacking.

    A candidate is a run of 2 to 5 Chinese tokens that has no one neighbour over 70% of
    the time on either side. Its score is the product of:

    - (count - 4) / sqrt(count(left) * count(right)), at the split where that is least.
    - 0.1 + the lower entropy of the two sides' neighbours. All that is not Chinese
      counts as a new neighbour.
    - The square root of the lower of two odds in jieba's HMM, each kept within exp(-3)
      to exp(3): that the first character opens a word, and that the last closes one,
      against standing alone.
    - 0.5 for each character.
    - 0.25 if a token is a Chinese stop word.

    Examples
    --------
    >>> from sklearn_textrep import find_new_words
    >>> texts = ["钢化膜不错", "送了钢化膜", "钢化膜碎了", "没有钢化膜", "买钢化膜吧"]
    >>> [word for word, score in find_new_words(texts)]
    ['钢化膜']
    """
    (NONE | integer(1)).check("k", k)
    BOOLEAN.check("only_split", only_split)
    cutter = _cutter_of(tokenizer)
    corpus = _read(texts, cutter)
    _warn_if_too_little(corpus)
    simplify = simplifier(cutter.script_fold)
    fold = simplify if cutter.cuts_as_simplified else str
    cut = Analyzer.of_cutter(cutter).text_cutter.tokens
    found = (
        (word, score)
        for word, score in _ranked(corpus, fold, simplify)
        if not cutter.knows(word) and (not only_split or len(cut(word)) > 1)
    )
    return list(islice(found, k))


def _cutter_of(tokenizer: Tokenizer | str | None) -> DictionaryCutter:
    TEXT_RULES["tokenizer"].check("tokenizer", tokenizer)
    cutter = TextOptions(tokenizer=tokenizer).resolve().cutter
    if not isinstance(cutter, DictionaryCutter):
        raise InvalidInputError(
            f"tokenizer={tokenizer!r} has no dictionary to tell new words by. Pass a "
            "Tokenizer whose method is 'auto' or 'jieba'."
        )
    # The tokens keep the text's script, as the words are shown in it.
    folds = tuple(fold for fold in cutter.own_folds if fold not in TABLES)
    return replace(cutter.plain, own_folds=folds)


def _read(texts: Documents, cutter: DictionaryCutter) -> TokenRow:
    analyzer = Analyzer.of_cutter(replace(cutter.without_guesses, keep_symbols=True))
    table, seen = TermTable(), set()
    parts, lengths = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    for batch in Stream.of(analyzer, texts, fits=True).batches:
        distinct = []
        for row, document in enumerate(batch.documents, batch.first_row):
            text = document if isinstance(document, str) else "".join(document)
            check_length(text, row)
            if text not in seen:
                seen.add(text)
                # The cut drops spaces, so commas mark the breaks.
                distinct.append(f",{','.join(text.split())},")
        ids, offsets = analyzer.scan(Batch(batch.first_row, distinct), table, True)
        parts.append(ids)
        lengths.append(np.diff(offsets))
    is_chinese = re.compile(f"[{HAN}]+").fullmatch
    tokens = [t if is_chinese(t) else "" for t in Terms.from_table(table).strings()]
    spellings, new_ids = _numbered(tokens)
    rows = np.arange(len(seen), dtype=np.int32).repeat(np.concatenate(lengths))
    return TokenRow(new_ids[np.concatenate(parts)], rows, spellings)


def _numbered(tokens: list[str]) -> tuple[list[str], Array]:
    """Number tokens in sorted order, so that the order of documents cannot matter."""
    ids = {token: id_ for id_, token in enumerate(sorted({"", *tokens}))}
    return list(ids), np.array([ids[token] for token in tokens], np.int32)


def _warn_if_too_little(corpus: TokenRow) -> None:
    n_documents = np.count_nonzero(np.bincount(corpus.rows[corpus.ids != BREAK]))
    if not n_documents:
        warn_of_data(
            "The texts hold no Chinese, and find_new_words finds only Chinese words. "
            "For phrases in other languages, use KeywordExtractor."
        )
    elif n_documents < MIN_DOCUMENTS:
        warn_of_data(
            f"A new word must be in {MIN_DOCUMENTS} distinct documents, and the texts "
            f"have {n_documents} with Chinese. Pass more, or split a long text into "
            "paragraphs, as with text.splitlines()."
        )


def _ranked(
    corpus: TokenRow, fold: Callable[[str], str], simplify: Callable[[str], str]
) -> Iterator[tuple[str, float]]:
    """Give each run's text and score, best first. Only those asked for are spelt."""
    words, word_ids = _numbered(list(map(fold, corpus.spellings)))
    tokens = word_ids[corpus.ids]
    sizes = np.array([len(word) for word in words])
    plain = words if fold is simplify else list(map(simplify, words))
    is_stop = np.array([word in BUILT_IN["chinese"] for word in plain])
    opens, closes = _odds_at_ends(plain)
    levels, scores = [], []
    # For each number of tokens, the count of the run that starts at each place.
    counts_at = {1: np.bincount(tokens).astype(np.int32)[tokens]}
    for runs in _frequent_runs(tokens, corpus.rows):
        n, firsts = runs.n_tokens, runs.places[runs.offsets]
        counts_at[n] = np.zeros_like(tokens)
        counts_at[n][runs.places] = runs.counts.repeat(runs.counts)
        products = [
            counts_at[i][firsts].astype(float) * counts_at[n - i][firsts + i]
            for i in range(1, n)
        ]
        cohesion = runs.counts / np.sqrt(np.max(products, axis=0))
        left, left_share = _neighbours(tokens[runs.places - 1], runs.counts)
        right, right_share = _neighbours(tokens[runs.places + n], runs.counts)
        members = tokens[firsts[:, None] + np.arange(n)]
        size = sizes[members].sum(axis=1)
        ends = np.minimum(opens[members[:, 0]], closes[members[:, -1]])
        score = cohesion * (0.1 + np.minimum(left, right)) * np.sqrt(ends) * 0.5**size
        # A run that is barely frequent enough is often chance.
        score *= 1 - (MIN_DOCUMENTS - 1) / runs.counts
        score[is_stop[members].any(axis=1)] *= 0.25
        score[np.maximum(left_share, right_share) > MAX_NEIGHBOUR_SHARE] = 0
        score[size > MAX_CHARACTERS] = 0
        levels.append(runs)
        scores.append(score)
    bounds = np.cumsum([0, *map(len, scores)])
    score = np.concatenate(scores)
    for run in np.argsort(-score, kind="stable")[: np.count_nonzero(score)]:
        level = bounds.searchsorted(run, "right") - 1
        yield _spelling(corpus, levels[level], run - bounds[level]), float(score[run])


def _odds_at_ends(words: list[str]) -> tuple[Array, Array]:
    """Tell how well each token's first character opens a word, and its last closes one.

    The odds are against its standing alone, as 很 does and 者 does not, by jieba's HMM.
    """
    # The floor and the bounds keep a rare character from deciding.
    begin, _, end, single = np.maximum(hidden_markov_model()[2], -16).T
    opens, closes = np.exp(np.clip([begin - single, end - single], -3, 3))
    firsts = [ord(word[0]) - FIRST_HAN if word else 0 for word in words]
    lasts = [ord(word[-1]) - FIRST_HAN if word else 0 for word in words]
    return opens[firsts], closes[lasts]


def _frequent_runs(tokens: Array, rows: Array) -> Iterator[FrequentRuns]:
    """Give the runs of 2 tokens that are in enough documents, then of 3, and so on."""
    # The number of the frequent run that starts at each place, or 0.
    run_at = tokens
    places = _sorted_by(np.flatnonzero(tokens), tokens)
    for n in range(2, MAX_TOKENS + 1):
        # A run can be frequent only if both of the shorter runs in it are.
        places = places[run_at[1:][places] > 0]
        # They are in order of the shorter run, so this brings each run's together.
        last = tokens[n - 1 :]
        places = _sorted_by(places, last)
        starts_run = _changes(last[places]) | _changes(run_at[places])
        offsets = np.flatnonzero(starts_run)
        counts = np.diff(offsets, append=len(places))
        n_documents = np.add.reduceat(starts_run | _changes(rows[places]), offsets)
        is_frequent = n_documents >= MIN_DOCUMENTS
        places, counts = places[is_frequent.repeat(counts)], counts[is_frequent]
        run_at = np.zeros_like(tokens)
        run_at[places] = np.arange(1, len(counts) + 1).repeat(counts)
        yield FrequentRuns(n, places, counts, counts.cumsum() - counts)


def _sorted_by(places: Array, tokens: Array) -> Array:
    """Sort places by their tokens, stably. Packed keys sort faster than `argsort`."""
    keys = tokens[places].astype(np.int64) << 32 | np.arange(len(places))
    keys.sort()
    ordered: Array = places[keys & 0xFFFFFFFF]
    return ordered


def _changes(values: Array) -> Array:
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return changes


def _neighbours(neighbours: Array, counts: Array) -> tuple[Array, Array]:
    """Give the entropy of each run's neighbours, and the share of the commonest.

    Each break counts as a neighbour that was never seen before.
    """
    keys = (np.arange(len(counts), dtype=np.int64) << 32).repeat(counts) | neighbours
    pairs, times = np.unique(keys[neighbours != BREAK], return_counts=True)
    runs, most = pairs >> 32, np.zeros_like(counts)
    np.maximum.at(most, runs, times)
    repeats = np.bincount(runs, times * np.log(times), len(counts))
    return np.log(counts) - repeats / counts, most / counts


def _spelling(corpus: TokenRow, runs: FrequentRuns, run: int) -> str:
    places = runs.places[runs.offsets[run] :][: runs.counts[run]]
    ids = corpus.ids[places[:, None] + np.arange(runs.n_tokens)]
    times = Counter(map(tuple, ids.tolist()))
    commonest = max(sorted(times), key=times.__getitem__)
    return "".join(corpus.spellings[id_] for id_ in commonest)
