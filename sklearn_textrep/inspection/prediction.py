"""Why a linear model gave a document its prediction."""

import reprlib
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.validation import check_is_fitted

from .._typing import Array, Matrix
from .._validation import InvalidInputError
from ..discrete.hashed import HashedVectorizer
from ..discrete.vectorizer import Vectorizer
from ..text.positions import ranges
from ..text.tokenizer import Tokenizer
from .prediction_view import Contribution, PredictionExplanation


class Row(NamedTuple):
    """A document's entries, with where their terms stand in the text."""

    columns: Array
    terms: Array
    values: Array
    width: int
    text: str
    # Each piece of the text that a term covers: the term's column, and its span.
    piece_columns: Array
    piece_spans: Array


def explain_prediction(
    pipeline: Any, document: Any, target: Any = None
) -> PredictionExplanation:
    """Show how much each term of a document moves a model toward a label.

    The result prints as a table. A notebook also shows the text, coloured by what each
    part of it contributes.

    Parameters
    ----------
    pipeline : Pipeline or search
        Fitted. It is one of our sparse vectorizers or a ``FeatureUnion`` of them, then
        any feature selectors, and last a linear model, a ``OneVsRestClassifier`` of
        them or ``MultinomialNB``. A grid search stands for its best pipeline.
    document : str or list of str
        One document. A list is its tokens.
    target : label, default=None
        The class to explain. None is the predicted one. For a model with several
        outputs it is the number of one.

    Returns
    -------
    explanation : object
        It has ``to_frame()`` and these attributes:

        - ``rows``: ``(term, contribution, value)`` for each term in the document's row,
          from the most for the label to the most against it.
        - ``intercept``: what the score has besides.
        - ``score``: the sum of those, which is the label's decision function. For the
          first of two classes that is minus ``decision_function``, for naive Bayes
          ``predict_joint_log_proba``, and for a regression the prediction.
        - ``label``: the class, or None for a regression with one output.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import LinearSVC
    >>> from sklearn_textrep import SmoothedTfidf, explain_prediction
    >>> model = make_pipeline(SmoothedTfidf(), LinearSVC())
    >>> model = model.fit(["good soup", "bad soup"], ["like", "dislike"])
    >>> explanation = explain_prediction(model, "bad, bad soup")
    >>> explanation.label, explanation.rows[0].term
    ('dislike', 'bad')
    """
    *transformers, model = steps_of(pipeline)
    if not transformers:
        raise _cannot(
            f"{type(model).__name__} alone",
            "Pass the fitted Pipeline that has the vectorizer and the model.",
        )
    check_is_fitted(model)
    row = _row(transformers, document)
    columns, values = row.columns, row.values
    matrix = sparse.csr_matrix((values, columns, [0, len(values)]), (1, row.width))
    labels, weights, scores = _linear_form(model, matrix)
    chosen = _choose(labels, scores, target)
    contributions = weights[chosen] * values
    order = np.argsort(-contributions, kind="stable")
    fields = (field[order].tolist() for field in (row.terms, contributions, values))
    return PredictionExplanation(
        rows=list(map(Contribution, *fields)),
        intercept=float(scores[chosen] - contributions.sum()),
        score=float(scores[chosen]),
        label=labels[chosen],
        _text=row.text,
        _shares=_by_character(row, contributions),
    )


def steps_of(estimator: Any) -> list[Any]:
    """Give the steps within any Pipeline, search or FrozenEstimator, in order."""
    if isinstance(estimator, FrozenEstimator):
        return steps_of(estimator.estimator)
    if all(hasattr(estimator, name) for name in ("estimator", "refit", "cv")):
        if not hasattr(estimator, "best_estimator_"):
            raise _cannot("this search", "Fit it first, with refit=True.")
        return steps_of(estimator.best_estimator_)
    if not isinstance(estimator, Pipeline):
        return [estimator]
    steps = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    return [inner for step in steps for inner in steps_of(step)]


def _row(steps: list[Any], document: Any) -> Row:
    first, *rest = steps
    if isinstance(first, Tokenizer) and rest:
        return _row(rest, first(document))
    if isinstance(first, FeatureUnion):
        row = _row_of_union(first, document)
    elif isinstance(first, Vectorizer) and first._columns_are_terms:
        row = _row_of_vectorizer(first, document)
    elif isinstance(first, HashedVectorizer | HashingVectorizer):
        raise _cannot(
            f"the columns of {type(first).__name__}",
            "Terms share a hashed column, so its weight belongs to none of them. Use a "
            "vectorizer with a vocabulary, such as SmoothedTfidf.",
        )
    else:
        raise _cannot(
            f"the columns of {type(first).__name__}",
            "They must be terms: start with one of sklearn_textrep's sparse "
            "vectorizers, or a FeatureUnion of them. from_sklearn converts "
            "scikit-learn's.",
        )
    for step in rest:
        if not isinstance(step, SelectorMixin):
            raise _cannot(
                f"a model after {type(step).__name__}",
                "Only a feature selector may stand between the vectorizer and the "
                "model, as other steps change or mix the terms' columns.",
            )
        is_kept = step.get_support()
        places = np.cumsum(is_kept) - 1
        entries, pieces = is_kept[row.columns], is_kept[row.piece_columns]
        row = Row(
            places[row.columns[entries]],
            row.terms[entries],
            row.values[entries],
            int(is_kept.sum()),
            row.text,
            places[row.piece_columns[pieces]],
            row.piece_spans[pieces],
        )
    return row


def _row_of_union(union: FeatureUnion, document: Any) -> Row:
    fields, width, text = [], 0, None
    for name, part in union.transformer_list:
        if part == "drop":
            continue
        row = _row(steps_of(part), document)
        text = row.text if text is None else text
        # Spans point into one text, which a Tokenizer in one branch would respell.
        pieces = slice(None if row.text == text else 0)
        fields.append(
            (
                width + row.columns,
                f"{name}__" + row.terms,
                row.values * (union.transformer_weights or {}).get(name, 1),
                width + row.piece_columns[pieces],
                row.piece_spans[pieces],
            )
        )
        width += row.width
    columns, terms, values, *placed = map(np.concatenate, zip(*fields, strict=True))
    return Row(columns, terms, values, width, text or "", *placed)


def _row_of_vectorizer(vectorizer: Vectorizer, document: Any) -> Row:
    model, analysis = vectorizer._usable_model(), vectorizer._analyze(document)
    weighting, ids = model.weighting, analysis.ids_in(model.terms)
    entries = model.row_of(ids)
    columns = weighting.columns_of_terms(ids, len(model.terms))
    terms, spans = analysis.pieces(columns >= 0)
    return Row(
        entries.columns.astype(int),
        np.array(weighting.name_columns(entries.columns, model.terms), object),
        weighting.weigh(entries).astype(float),
        model.n_columns,
        analysis.text,
        columns[terms].astype(int),
        spans,
    )


def _linear_form(model: Any, row: Matrix) -> tuple[list[Any], Array, Array]:
    """Give the labels, their weights for the row's entries, and their scores."""
    if isinstance(model, MultinomialNB):
        # What a term adds to every class alike is left to the intercept.
        logs = model.feature_log_prob_[:, row.indices]
        scores = model.predict_joint_log_proba(row)[0]
        return model.classes_.tolist(), logs - logs.mean(axis=0), scores
    parts = model.estimators_ if isinstance(model, OneVsRestClassifier) else [model]
    # One against the rest has a constant for a label that all or none of its rows had.
    constants = [part for part in parts if part is not model and hasattr(part, "y_")]
    if not all(hasattr(part, "coef_") or part in constants for part in parts):
        raise _cannot(
            type(model).__name__,
            "It has no weights in coef_. Use a linear model, such as LinearSVC, "
            "LogisticRegression or Ridge, or MultinomialNB.",
        )
    zeros = np.zeros(row.shape[1])
    weights = np.vstack(
        [_columns(getattr(p, "coef_", zeros), row.indices) for p in parts]
    )
    intercepts = np.hstack(
        [p.y_ if p in constants else getattr(p, "intercept_", 0) for p in parts]
    )
    score = getattr(model, "decision_function", model.predict)
    # A support vector machine that was fitted on dense rows takes no others.
    scores = np.ravel(score(row.toarray()))
    has_pairs = len(getattr(model, "n_support_", ())) > 2
    if (
        has_pairs
        or len(scores) != len(weights)
        or not np.allclose(
            scores, weights @ row.data + intercepts, rtol=1e-3, atol=1e-4
        )
    ):
        raise _cannot(
            f"this {type(model).__name__}",
            "Its scores are not sums of weights, as it votes among pairs of classes or "
            "has a link function. Use a model such as LinearSVC or Ridge.",
        )
    if not is_classifier(model):
        return list(range(len(scores))) if len(scores) > 1 else [None], weights, scores
    labels = np.asarray(model.classes_).tolist()
    if len(scores) == 1 and len(labels) == 2:
        return labels, np.vstack([-weights, weights]), np.append(-scores, scores)
    return labels, weights, scores


def _columns(coefficients: Any, columns: Array) -> Array:
    if sparse.issparse(coefficients):
        return np.asarray(coefficients.tocsr()[:, columns].toarray())
    return np.atleast_2d(coefficients)[:, columns]


def _choose(labels: list[Any], scores: Array, target: Any) -> int:
    if target is None:
        return int(np.argmax(scores))
    if labels == [None]:
        raise InvalidInputError("A regression with one output takes no target.")
    if target not in labels:
        raise InvalidInputError(
            f"target={target!r} is not one of the labels, {reprlib.repr(labels)}."
        )
    return labels.index(target)


def _by_character(row: Row, contributions: Array) -> Array:
    """Spread each contribution evenly over the characters of its term's occurrences."""
    starts, ends = row.piece_spans.T
    entries = np.repeat(np.searchsorted(row.columns, row.piece_columns), ends - starts)
    shares = contributions[entries] / np.bincount(entries)[entries]
    return np.bincount(ranges(starts, ends - starts), shares, len(row.text))


def _cannot(what: str, why: str) -> InvalidInputError:
    return InvalidInputError(f"explain_prediction cannot explain {what}. {why}")
