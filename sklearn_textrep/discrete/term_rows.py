"""A vocabulary's terms, each as a document of its own. None is cut or folded again."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple
from unicodedata import category

import numpy as np

from .._core.typing import Matrix
from ..counting.rows import RowStack
from ..text.analyzer import Analyzer, Batch
from ..text.grams import Grams
from ..text.positions import TokenStream
from ..text.terms import Terms
from .model import TermModel
from .text_vectorizer import CHARACTER_PREFIX
from .vectorizer import Vectorizer

# Where pieces of words count, a rare word scores as high as the common one within it.
# So only the words that are in this share of the documents are tried.
_COMMON = 0.002
# Characters are a word if they stand alone this often. 股 is mostly a piece of 股票.
_ALONE = 0.3


class Term(NamedTuple):
    name: str
    # As the model looks it up. A given vocabulary may name it otherwise.
    spelling: str
    # A piece of a word has none.
    tokens: tuple[str, ...]


def _word_grams(model: TermModel) -> Grams | None:
    """Give the family of a model's words and phrases, if it has any."""
    return next((g for g in model.analyzer.grams if g.family == "words"), None)


def readable_terms(models: Sequence[TermModel]) -> list[Term]:
    """Give the models' words and phrases, or if they have none, their pieces."""
    terms = [term for model in models for term in _words(model)]
    if not any(map(_word_grams, models)):
        terms = [term for model in models for term in _pieces(model)]
    return list({t.spelling: t for t in terms if _says_something(t)}.values())


def _says_something(term: Term) -> bool:
    """Whether no word of it is punctuation. An emoji is none."""
    words = term.tokens or (term.name,)
    return all(any(category(c)[0] not in "PZC" for c in word) for word in words)


def _pieces(model: TermModel) -> list[Term]:
    names = model.terms.strings()
    for grams in model.analyzer.grams:
        names = [name.removeprefix(grams.prefix) for name in names]
    spellings = Terms.from_table(model.terms.table).strings()
    return [Term(*both, ()) for both in zip(names, spellings, strict=True)]


def _words(model: TermModel) -> list[Term]:
    if (grams := _word_grams(model)) is None:
        return []
    terms, frequency = model.terms, model.statistics.document_frequency
    ids = np.arange(len(terms))
    if prefixes := [each.prefix for each in model.analyzer.grams if each.prefix]:
        is_piece = np.any([terms.start_with(prefix) for prefix in prefixes], axis=0)
        ids = ids[(frequency >= _COMMON * model.statistics.n_documents) & ~is_piece]
        as_piece = terms.find(CHARACTER_PREFIX + w for w in terms.take(ids).strings())
        ids = ids[(as_piece < 0) | (frequency[ids] >= _ALONE * frequency[as_piece])]
    spellings = Terms.from_table(terms.table).strings()
    tokens_of = _splitter(model, grams, spellings)
    return [
        Term(name, spellings[id_], tokens_of(spellings[id_]))
        for id_, name in zip(ids.tolist(), terms.take(ids).strings(), strict=True)
    ]


def _splitter(
    model: TermModel, grams: Grams, spellings: list[str]
) -> Callable[[str], tuple[str, ...]]:
    """Tell the spaces that join tokens from those within one, as in "green tea"."""
    if grams.longest == 1:
        return lambda term: (term,)
    cutter = model.analyzer.cutter
    fold = replace(model.analyzer.normalizer, preprocessor=None)
    given = {fold(word) for word, _ in getattr(cutter, "user_words", ()) if " " in word}
    user_words = set(map(cutter.stems.of_term, given)) if cutter.stems else given
    any_may_hold_spaces = grams.shortest == 1 and _may_hold_spaces(model)
    if not (any_may_hold_spaces or user_words):
        return lambda term: tuple(term.split(" "))
    frequency = dict(
        zip(spellings, model.statistics.document_frequency.tolist(), strict=True)
    )

    def tokens_of(term: str) -> tuple[str, ...]:
        words = term.split(" ")
        for n in range(1, len(words)):
            head, tail = " ".join(words[:n]), " ".join(words[n:])
            # Both halves of a phrase are in every document that it is in.
            least = min(frequency.get(head, -1), frequency.get(tail, -1))
            if least >= frequency[term] and term not in user_words:
                tokens = tokens_of(head) + tokens_of(tail)
                if len(tokens) <= grams.longest:
                    return tokens
        return (term,) if any_may_hold_spaces or term in user_words else tuple(words)

    return tokens_of


def _may_hold_spaces(model: TermModel) -> bool:
    """Whether the user chose the tokens: as lists, by a function or by a pattern."""
    pattern = getattr(model.analyzer.cutter, "pattern", "")
    is_given = model.saw_token_lists or model.analyzer.calls_users_code
    return bool(is_given or re.fullmatch(pattern, "two words"))


def rows_of_terms(vectorizer: Vectorizer, terms: Sequence[Term]) -> Matrix:
    """Give the row of an empty document, and then that of each term."""
    model = vectorizer._usable_model()
    rows = model.rows(stream_of(model, terms))
    return vectorizer._assemble(model, RowStack.of([rows]))


def stream_of(model: TermModel, terms: Sequence[Term]) -> TokenStream:
    """Give the ids of an empty document, and then of each term with what it holds.

    The model's own terms pass only through the stage of grams. A word that comes from
    another model is new to this one, and so passes through its whole analyzer.
    """
    analyzer, table = model.analyzer.for_text, model.terms.table
    own = model.terms.find(term.spelling for term in terms)
    has_tokens = np.array([bool(term.tokens) for term in terms])
    is_own = (own >= 0) & (~has_tokens | (_word_grams(model) is not None))
    rows, ids = [np.flatnonzero(is_own)], [own[is_own]]
    for is_chosen, stages in (
        (is_own, Analyzer(grams=analyzer.grams)),
        (~is_own, analyzer),
    ):
        if len(chosen := np.flatnonzero(is_chosen & has_tokens)):
            documents = [_prepared(stages, terms[i].tokens) for i in chosen.tolist()]
            stream = stages.scan(Batch(0, documents), table, False)
            owners = chosen.repeat(stream.lengths)
            is_new = ~is_own[owners] | (stream.ids != own[owners])
            rows.append(owners[is_new])
            ids.append(stream.ids[is_new])
    owners = np.concatenate(rows)
    lengths = np.bincount(owners, minlength=len(terms))
    in_order = np.concatenate(ids)[owners.argsort(kind="stable")]
    return TokenStream(in_order, np.cumsum([0, 0, *lengths], dtype=np.int64))


def _prepared(analyzer: Analyzer, tokens: Sequence[str]) -> Sequence[str]:
    # A function of the user's may take only text.
    return analyzer.prepare(
        " ".join(tokens) if analyzer.takes_any_type else list(tokens), 0
    )
