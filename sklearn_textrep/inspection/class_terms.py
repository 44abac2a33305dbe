"""What speaks most for each class of a linear model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from unicodedata import category

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer

from .._core.typing import Array, Matrix
from .._core.validation import integer
from ..discrete.model import TermModel
from ..discrete.text_vectorizer import CHARACTER_PREFIX
from ..words.scripts import HAN
from .linear import Scorer, as_matrix, calling, not_a_sum
from .prediction import linear_pipelines
from .sources import around_terms, branches_of, column_names, term_models

_AT_ONCE = 4096
# Where pieces of words count, a rare word scores as high as the common one within it.
# So only the words that are in this share of the documents are tried.
_COMMON = 0.002
# Characters are a word if they stand alone this often. 股 is mostly a piece of 股票.
_ALONE = 0.3


def explain_model(pipeline: Any, k: int = 10) -> dict[Any, list[tuple[str, float]]]:
    """Give the words and phrases that speak most for each class.

    A word's weight is how far it moves the class's score, as a text of its own. So its
    characters and subwords count toward it, and are not listed themselves. A phrase's
    weight is what it adds to those of its words that speak for the class.

    Punctuation is left out. Where pieces of words count, so are words in fewer than one
    text in 500, and characters that are mostly a part of longer words.

    Parameters
    ----------
    pipeline : Pipeline or search
        Fitted, and of any kind that `explain_prediction` takes.
    k : int, default=10
        The most terms for each class.

    Returns
    -------
    terms : dict
        For each label, a list of ``(term, weight)``, heaviest first. A regression with
        one output has the labels ``"higher"`` and ``"lower"``.

    See Also
    --------
    plot_terms : Draws the result.
    explain_prediction : Why one document got its label.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import LinearSVC
    >>> from sklearn_textrep import TextVectorizer, explain_model
    >>> model = make_pipeline(TextVectorizer(), LinearSVC())
    >>> model = model.fit(["面条好吃", "面条难吃"], ["like", "dislike"])
    >>> {label: terms[0][0] for label, terms in explain_model(model).items()}
    {'dislike': '难吃', 'like': '好吃'}
    """
    integer(1).check("k", k)
    pipelines = linear_pipelines(pipeline)
    weights: dict[str, Any] = defaultdict(float)
    for *steps, model in pipelines:
        scorer = Scorer.of(model)
        for names, rows in _rows_of_terms(steps):
            with np.errstate(invalid="ignore"):
                scores = calling(model, scorer.scores, sparse.issparse(rows))(rows)
                added = scores[1:] - scores[0]
            if not np.isfinite(added).all():
                raise not_a_sum(model)
            added -= added.mean(axis=1, keepdims=True) if scorer.is_relative else 0
            for name, values in zip(names, added / len(pipelines), strict=True):
                weights[name] += values
    labels = scorer.labels
    table = np.reshape(list(weights.values()), (-1, len(labels)))
    if labels == [None]:
        labels, table = ["higher", "lower"], table * [1, -1]
    names = list(weights)
    table = _beyond_words(names, table)
    return {label: _best(names, table[:, i], k) for i, label in enumerate(labels)}


def _rows_of_terms(steps: list[Any]) -> Iterator[tuple[list[str], Matrix]]:
    """Give batches of terms, with the rows of an empty text and then of each alone."""
    _, first, after = around_terms(steps)
    batches = (
        _of_table(first) if isinstance(first, ColumnTransformer) else _of_text(first)
    )
    for names, rows in batches:
        for step in after:
            rows = calling(step, step.transform, sparse.issparse(rows))(rows)
        yield names, rows


def _of_text(step: Any) -> Iterator[tuple[list[str], Matrix]]:
    models = list(term_models([step]))
    terms = list(dict.fromkeys(term for m in models for term in _readable_terms(m)))
    # A list is not cut again, but a function of the user's may take only text.
    as_lists = all(
        m.saw_token_lists or (m.analyzer.cuts_words and not m.analyzer.takes_any_type)
        for m in models
    ) and all(any(term_models(branch.steps)) for branch in branches_of(step))
    for start in range(0, len(terms), _AT_ONCE):
        batch = terms[start : start + _AT_ONCE]
        documents = [t.split() if as_lists else t for t in ["", *batch]]
        yield batch, as_matrix(step.transform(documents))


def _of_table(table: ColumnTransformer) -> Iterator[tuple[list[str], Matrix]]:
    texts = [branch for branch in branches_of(table) if any(term_models(branch.steps))]
    width = max(columns.stop for columns in table.output_indices_.values())
    for name, steps, weight, selection in texts:
        prefix = f"{', '.join(column_names(table, selection))}: " if texts[1:] else ""
        for terms, rows in _rows_of_terms(steps):
            block = sparse.csr_array(rows) * weight
            columns = block.indices + table.output_indices_[name].start
            rows = sparse.csr_array(
                (block.data, columns, block.indptr), (len(terms) + 1, width)
            )
            yield (
                [prefix + t for t in terms],
                rows if table.sparse_output_ else rows.toarray(),
            )


def _readable_terms(model: TermModel) -> list[str]:
    terms, frequency = model.terms, model.statistics.document_frequency
    prefixes = [grams.prefix for grams in model.analyzer.grams if grams.prefix]
    if len(prefixes) == len(model.analyzer.grams):  # It has no words at all.
        marks = f"^({'|'.join(prefixes)})<?|>$"
        names = [re.sub(marks, "", name) for name in terms.strings()]
    elif prefixes:
        is_piece = np.any([terms.start_with(prefix) for prefix in prefixes], axis=0)
        is_common = frequency >= _COMMON * model.statistics.n_documents
        ids = np.flatnonzero(is_common & ~is_piece)
        words = np.array(terms.take(ids).strings(), object)
        as_piece = terms.find(CHARACTER_PREFIX + words)
        is_word = (as_piece < 0) | (frequency[ids] >= _ALONE * frequency[as_piece])
        names = words[is_word].tolist()
    else:
        names = terms.strings()
    return [name for name in names if _says_something(name)]


def _says_something(term: str) -> bool:
    """Whether no word of it is punctuation. An emoji is none."""
    kinds = [{category(c)[0] for c in word} for word in term.split()]
    return bool(kinds) and not any(each <= {"P", "Z", "C"} for each in kinds)


def _beyond_words(names: list[str], table: Array) -> Array:
    """Else any two words of a class would rank above each of them."""
    places = {name: place for place, name in enumerate(names)}
    credit, table = table.clip(min=0), table.copy()
    for name, place in places.items():
        column, colon, phrase = name.rpartition(": ")
        words = (column + colon + word for word in phrase.split())
        table[place] -= credit[
            [places[w] for w in words if w != name and w in places]
        ].sum(axis=0)
    return table


def _best(names: list[str], weights: Array, k: int) -> list[tuple[str, float]]:
    """Take the heaviest, but none that holds one already taken, or is held by it."""
    best: dict[str, float] = {}
    for place in np.argsort(-weights, kind="stable").tolist():
        if len(best) == k or weights[place] <= 0:
            break
        name = re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "", names[place])
        if not any(_holds(name, other) or _holds(other, name) for other in best):
            best[name] = float(weights[place])
    return list(best.items())


def _holds(phrase: str, part: str) -> bool:
    return (
        part in phrase if re.search(f"[{HAN}]", part) else f" {part} " in f" {phrase} "
    )
