"""One row on its way through a pipeline, split into what each term or column gives."""

from collections import UserList
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.pipeline import FeatureUnion
from sklearn.utils import _safe_indexing

from .._core.base import Estimator
from .._core.typing import Array, Matrix
from ..compose.hybrid import HybridVectorizer
from ..compose.steps import steps_of
from ..discrete.hashed import HashedVectorizer
from ..discrete.model import TermModel
from ..discrete.vectorizer import Vectorizer
from ..embeddings.lsa import LsaVectorizer
from ..text.analysis import Analysis
from ..text.read import iterate_documents
from .linear import are_close, as_matrix, calling, cannot, flat, parts_after, row_of


class Sources(NamedTuple):
    """Terms of one text, or features that have no place in a text."""

    names: Array
    values: Array
    # The table's column that each comes from, or None.
    columns: list[str | None]
    analysis: Analysis | None = None
    # Each piece of the text that one covers: its number among these, and its span.
    owners: Array = np.empty(0, int)
    spans: Array = np.empty((0, 2), int)


class Split(NamedTuple):
    # As the last step gave it.
    row: Matrix
    # What each source adds to that, in their order.
    parts: Matrix
    sources: list[Sources]


class Branch(NamedTuple):
    name: str
    steps: list[Any]
    weight: float
    # What a ColumnTransformer selects for it, or None.
    selection: Any = None


def branches_of(step: Any) -> list[Branch]:
    """Give the parts of a step that puts blocks side by side. Others have none."""
    if isinstance(step, HybridVectorizer):
        parts = {"terms": step.vectorizer_, "encoder": step.encoder_}
        return [Branch(name, steps_of(part), 1) for name, part in parts.items()]
    members: Any
    if isinstance(step, ColumnTransformer):
        spans = step.output_indices_
        members = [
            # In scikit-learn 1.6, the remainder's own list warns when it is read.
            (name, part, columns.data if isinstance(columns, UserList) else columns)
            for name, part, columns in step.transformers_
            if spans[name].stop > spans[name].start
        ]
    elif isinstance(step, FeatureUnion):
        members = [member for member in step.transformer_list if member[1] != "drop"]
    else:
        return []
    weights = step.transformer_weights or {}
    return [
        Branch(name, steps_of(part), weights.get(name, 1), *selection)
        for name, part, *selection in members
    ]


def term_models(steps: list[Any]) -> Iterator[TermModel]:
    """Give the models of the steps, at any depth, whose rows are sums over terms."""
    for step in steps:
        if isinstance(step, LsaVectorizer):
            yield step._fitted.terms
        elif isinstance(step, Vectorizer) and step._columns_are_terms:
            yield step._usable_model()
        for branch in branches_of(step):
            yield from term_models(branch.steps)


def around_terms(steps: list[Any]) -> tuple[list[Any], Any, list[Any]]:
    """Give the steps that prepare text, the one that finds terms, and the rest."""
    for place, step in enumerate(steps):
        if any(term_models([step])):
            return steps[:place], step, steps[place + 1 :]
    hashed = [s for s in steps if isinstance(s, HashedVectorizer | HashingVectorizer)]
    raise cannot(
        f"the columns of {type([*hashed, *steps][0]).__name__}",
        "Terms share a hashed column, so its weight belongs to none of them. Use a "
        "vectorizer with a vocabulary, such as SmoothedTfidf."
        if hashed
        else "They must be terms of one text: use one of sklearn_textrep's sparse "
        "vectorizers or LsaVectorizer. from_sklearn converts scikit-learn's.",
    )


def split(steps: list[Any], X: Any, column: str | None = None) -> Split:
    """Take `X`, which has one row, through the steps."""
    before, first, after = around_terms(steps)
    for step in before:
        X = step.transform(X)
    row = as_matrix(first.transform(X))
    if isinstance(first, Vectorizer):
        parts, sources = _of_terms(first, X, row, column)
    else:
        expand = _of_lsa if isinstance(first, LsaVectorizer) else _of_branches
        rebuilt, parts, sources = expand(first, X, column)
        if not are_close(flat(rebuilt), flat(row)):
            raise has_own_rows(first)
    for step in after:
        function = calling(step, step.transform, sparse.issparse(row))
        row, parts = function(row), parts_after(function, row, parts)
        if parts is None:
            raise cannot(
                f"a model after {type(step).__name__}",
                "That step mixes the terms in a way that is not linear.",
            )
    return Split(row, parts, sources)


def has_own_rows(step: Any) -> Exception:
    return cannot(f"this {type(step).__name__}", "Its transform makes other columns.")


def _of_terms(
    vectorizer: Vectorizer, X: Any, row: Matrix, column: str | None
) -> tuple[Matrix, list[Sources]]:
    model, [document] = vectorizer._usable_model(), iterate_documents(X, any_type=True)
    if row.shape != (1, model.n_columns):
        raise has_own_rows(vectorizer)
    entries = sparse.csr_array(row, dtype=float)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    values, columns = entries.data, entries.indices
    parts = values, columns, np.arange(len(values) + 1)
    sources = _placed(model, vectorizer._analyze(document), columns, values, column)
    return sparse.csr_array(parts, (len(values), model.n_columns)), [sources]


def _of_lsa(lsa: LsaVectorizer, X: Any, column: str | None) -> Split:
    model, [document] = lsa._fitted, iterate_documents(X, any_type=True)
    analysis = model.analyzer.analyze(document)
    counts = model.terms.row_of(analysis.ids_in(model.terms.terms))
    values = model.terms.weighting.weigh(counts).astype(float)
    parts = values[:, None] * model.vectors[counts.columns]
    row, parts = _away_from(model.mean, parts.sum(axis=0), parts)
    sources = _placed(model.terms, analysis, counts.columns, values, column)
    return Split(row_of(row), sparse.csr_array(parts), [sources])


def _away_from(mean: Array, row: Array, parts: Matrix) -> tuple[Array, Matrix]:
    """Scale a row to length 1, take the mean from it, and scale it so again."""
    for shift in (0, mean):
        length = np.linalg.norm(row - shift) if row.any() else 0
        factor = 1 / length if length > 1e-5 else 0
        row, parts = (row - shift) * factor, parts * factor
    return row, parts


def _placed(
    model: TermModel,
    analysis: Analysis,
    columns: Array,
    values: Array,
    column: str | None,
) -> Sources:
    weighting, terms = model.weighting, model.terms
    found = weighting.columns_of_terms(analysis.ids_in(terms), len(terms))
    pieces, spans = analysis.pieces(np.isin(found, columns))
    names = np.array(weighting.name_columns(columns, terms), object)
    owners = np.searchsorted(columns, found[pieces])
    return Sources(names, values, [column] * len(names), analysis, owners, spans)


def _of_branches(step: Any, X: Any, column: str | None) -> Split:
    rows, blocks, sources = [], [], []
    for name, steps, weight, selection in branches_of(step):
        given, names = X, [column] if column else []
        if selection is not None:
            given = _safe_indexing(X, selection, axis=1)
            names = column_names(step, selection)
        if any(term_models(steps)):
            row, parts, found = split(steps, given, ", ".join(names) or None)
        else:
            row, parts, found = _of_features(steps, given, names)
        row = flat(row)
        if isinstance(step, HybridVectorizer) and name == "encoder":
            row, parts = _away_from(step._fitted.mean, row, parts)
            weight = step.weight_
        rows.append(row * weight)
        blocks.append(parts * weight)
        sources += [each._replace(names=f"{name}__" + each.names) for each in found]
    return Split(
        row_of(np.concatenate(rows)), sparse.block_diag(blocks, "csr"), sources
    )


def column_names(table: Any, selection: Any) -> list[str]:
    """Name the columns that a ColumnTransformer selects, in any of its ways."""
    names = np.asarray(getattr(table, "feature_names_in_", range(table.n_features_in_)))
    if not isinstance(selection, slice):
        keys = np.atleast_1d(selection)
        return list(map(str, keys if keys.dtype.kind in "UO" else names[keys]))
    start, stop, known = selection.start, selection.stop, names.tolist()
    start = known.index(start) if isinstance(start, str) else start
    stop = known.index(stop) + 1 if isinstance(stop, str) else stop
    return list(map(str, names[start : stop : selection.step]))


def _of_features(steps: list[Any], X: Any, columns: list[str]) -> Split:
    """Numbers and categories are each a source. An encoder's whole row is one."""
    for step in steps:
        X = step.transform(X)
    row = as_matrix(X)
    whole = ", ".join(columns) or None
    values = flat(row)
    if encoders := [type(s).__name__ for s in steps if isinstance(s, Estimator)]:
        length = np.array([np.linalg.norm(values)])
        encoder = Sources(np.array(encoders[-1:], object), length, [whole])
        return Split(row, sparse.csr_array(row), [encoder])
    places = np.flatnonzero(values)
    found = _feature_names(steps, columns, len(values))[places]
    # An encoder of categories starts each name with that of its column.
    longest_first = sorted(columns, key=len, reverse=True)
    owners = [
        next((c for c in longest_first if f"{name}_".startswith(f"{c}_")), whole)
        for name in found
    ]
    parts = values[places], places, np.arange(len(places) + 1)
    sources = Sources(found, values[places], owners)
    return Split(row, sparse.csr_array(parts, (len(places), len(values))), [sources])


def _feature_names(steps: list[Any], columns: list[str], width: int) -> Array:
    names: Any = columns
    for step in steps:
        if hasattr(step, "get_feature_names_out"):
            fits = len(names) == getattr(step, "n_features_in_", 0)
            names = step.get_feature_names_out(names if fits else None)
    return np.array(
        list(map(str, names if len(names) == width else range(width))), object
    )
