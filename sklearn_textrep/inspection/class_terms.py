"""What speaks most for each class of a linear model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer

from .._core.typing import Array, Matrix
from .._core.validation import integer
from ..compose.hybrid import HybridVectorizer
from ..discrete.term_rows import Term, readable_terms, rows_of_terms, stream_of
from ..embeddings.lsa import LsaVectorizer
from ..embeddings.lsa_training import unit
from ..words.scripts import HAN
from .linear import Scorer, as_matrix, calling, cannot, not_a_sum
from .prediction import linear_pipelines, named
from .sources import around_terms, branches_of, column_names, has_own_rows, term_models

_AT_ONCE = 4096
# What names a table's column, or "", and a term of that column.
Entry = tuple[str, Term]


def explain_model(pipeline: Any, k: int = 10) -> dict[Any, list[tuple[str, float]]]:
    """Give the words and phrases that speak most for each class.

    A word's weight is how far it moves the class's score, as a text of its own. So its
    characters and subwords count toward it, and are not listed themselves. A phrase's
    weight is what it adds to those of its words that speak for the class.

    Punctuation is left out. Where pieces of words count, so are words in fewer than one
    text in 500, and characters that are mostly a part of longer words. Of two terms,
    one within the other, only the heavier is listed. A stem is listed as it is, with
    the subwords that it has itself.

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
    weights: dict[tuple[str, str], Any] = defaultdict(float)
    entries: dict[tuple[str, str], Entry] = {}
    for *steps, model in pipelines:
        scorer = Scorer.of(model)
        for column, terms, rows in _batches(steps):
            with np.errstate(invalid="ignore"):
                scores = calling(model, scorer.scores, sparse.issparse(rows))(rows)
                added = scores[1:] - scores[0]
            if not np.isfinite(added).all():
                raise not_a_sum(model)
            added -= added.mean(axis=1, keepdims=True) if scorer.is_relative else 0
            for term, values in zip(terms, added / len(pipelines), strict=True):
                weights[column, term.spelling] += values
                entries[column, term.spelling] = column, term
    labels, listed = named(scorer.labels, pipeline), list(entries.values())
    table = np.reshape(list(weights.values()), (-1, len(labels)))
    if labels == [None]:
        labels, table = ["higher", "lower"], table * [1, -1]
    # Without this, any two words of a class would rank above each of them.
    credit = dict(zip(entries, table.clip(min=0), strict=True))
    for row, (column, term) in zip(table, listed, strict=True):
        if len(term.tokens) > 1:
            row -= sum(credit.get((column, token), 0) for token in term.tokens)
    return {label: _best(listed, table[:, i], k) for i, label in enumerate(labels)}


def _batches(steps: list[Any]) -> Iterator[tuple[str, list[Term], Matrix]]:
    """Give a column's terms, with the rows of an empty text and then of each alone."""
    _, first, after = around_terms(steps)
    if not isinstance(first, ColumnTransformer):
        terms = readable_terms(list(term_models([first])))
        for start in range(0, len(terms), _AT_ONCE):
            batch = terms[start : start + _AT_ONCE]
            yield "", batch, _rows(steps, batch)
        return
    texts = [branch for branch in branches_of(first) if any(term_models(branch.steps))]
    width = max(columns.stop for columns in first.output_indices_.values())
    for name, inner, weight, selection in texts:
        prefix = f"{', '.join(column_names(first, selection))}: " if texts[1:] else ""
        # It moves a block to its columns among the table's.
        placing = (first.output_indices_[name].start, float, "csr")
        for column, batch, block in _batches(inner):
            rows = sparse.csr_array(block) @ sparse.eye(block.shape[1], width, *placing)
            rows = rows if first.sparse_output_ else rows.toarray()
            yield prefix + column, batch, _through(after, rows * weight)


def _through(steps: list[Any], rows: Matrix) -> Matrix:
    for step in steps:
        rows = calling(step, step.transform, sparse.issparse(rows))(rows)
    return rows


def _rows(steps: list[Any], terms: list[Term]) -> Matrix:
    _, first, after = around_terms(steps)
    if not type(first).transform.__module__.startswith("sklearn"):
        raise has_own_rows(first)
    if isinstance(first, LsaVectorizer):
        lsa = first._fitted
        return _through(after, lsa.rows(stream_of(lsa.terms, terms)))
    if isinstance(first, ColumnTransformer):
        raise cannot("a table within a union", "Put its parts in one transformer.")
    if not (branches := branches_of(first)):
        return _through(after, as_matrix(rows_of_terms(first, terms)))
    blocks = []
    for name, inner, weight, _ in branches:
        has_terms = any(term_models(inner))
        block = _rows(inner, terms) if has_terms else _encoded(inner, terms, first)
        if isinstance(first, HybridVectorizer) and name == "encoder":
            block = first._fitted.dense_block(unit(np.array(block, np.float32)))
        blocks.append(block * weight)
    rows = sparse.hstack(list(map(sparse.csr_array, blocks)), "csr")
    is_sparse = getattr(first, "sparse_output", any(map(sparse.issparse, blocks)))
    return _through(after, as_matrix(rows if is_sparse else rows.toarray()))


def _encoded(steps: list[Any], terms: list[Term], owner: Any) -> Matrix:
    """An encoder such as BERT has no terms, so it has to read each one."""
    model = next(term_models([owner]))
    if model.analyzer.reader.input != "content":
        raise cannot(f"{type(steps[0]).__name__} by terms", "It takes only files.")
    X: Any = [[], *(list(term.tokens or [term.name]) for term in terms)]
    X = X if model.saw_token_lists else list(map(" ".join, X))
    for step in steps:
        X = step.transform(X)
    return as_matrix(X)


def _best(entries: list[Entry], weights: Array, k: int) -> list[tuple[str, float]]:
    """Take the heaviest, but none that holds one already taken, or is held by it."""
    best: list[tuple[str, float]] = []
    taken, held = set[tuple[str, str]](), set[tuple[str, str]]()
    for place in np.argsort(-weights, kind="stable").tolist():
        if len(best) == k or weights[place] <= 0:
            break
        column, term = entries[place]
        whole = column, _closed_up(term.spelling)
        parts = {(column, part) for part in _parts(term)}
        if whole not in held and taken.isdisjoint(parts):
            best.append((column + _closed_up(term.name), float(weights[place])))
            taken.add(whole)
            held |= parts
    return best


def _closed_up(term: str) -> str:
    return re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "", term)


def _parts(term: Term) -> Iterator[str]:
    """Give each run of its tokens, and of up to 16 of its Chinese characters."""
    tokens = term.tokens or (term.spelling,)
    for start, end in combinations(range(len(tokens) + 1), 2):
        yield _closed_up(" ".join(tokens[start:end]))
    for run in re.findall(f"(?=([{HAN}]{{1,16}}))", _closed_up(term.spelling)):
        yield from (run[:end] for end in range(1, len(run) + 1))
