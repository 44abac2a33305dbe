"""Why a linear model gave a document its prediction."""

import reprlib
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.utils.validation import check_is_fitted

from .._core.typing import Array
from .._core.validation import InvalidInputError
from ..compose.steps import steps_of
from .linear import Scorer, added_by_each, calling, cannot, flat, not_a_sum
from .one_row import as_one_row
from .prediction_view import PredictionExplanation
from .sources import Sources, split


def explain_prediction(
    pipeline: Any, document: Any, target: Any = None
) -> PredictionExplanation:
    """Show how much each word of a document moves a model toward a label.

    The result prints as a table. A notebook also shows the text, coloured by what each
    part of it contributes.

    Parameters
    ----------
    pipeline : Pipeline or search
        Fitted. It has our vectorizers, alone or in a ``ColumnTransformer`` or a union,
        then any steps that scale, select or project, and last a linear model or naive
        Bayes. A grid search stands for its best pipeline.
    document : str or row
        One document, alone or in a list as ``predict`` takes it, or one row of a table.
        A list is its tokens only if the model was fitted on tokens.
    target : label, default=None
        The class to explain. None is the predicted one. For a model with several
        outputs it is the number of one, and None is that with the highest score.

    Returns
    -------
    explanation : object
        It has ``to_frame()`` and these attributes:

        - ``rows``: ``(term, contribution, value)`` for each term and feature in the
          document's row, from the most for the label to the most against it.
        - ``words``: the same, summed by word as the text writes it. The value is the
          word's count. What has no place in a text is listed as in ``rows``.
        - ``columns``: for a ``ColumnTransformer``, each column's contribution.
        - ``intercept``: what the score has besides.
        - ``score``: the sum of those, which is the label's decision function. For the
          first of two classes that is minus ``decision_function``, for naive Bayes
          ``predict_joint_log_proba``, and for a regression the prediction.
        - ``label``: the class, or None for a regression with one output.

    See Also
    --------
    explain_model : What speaks most for each class, in any document.

    Notes
    -----
    A term's contribution is spread evenly over the characters that it covers. What
    belongs to no word, such as the mean that a step takes off, is in the intercept. In
    a `HybridVectorizer`, an encoder other than `LsaVectorizer` is one line. A pipeline
    is refused if the parts do not add up to its own score.

    The last step may be calibrated, have a tuned threshold, or be one model for each
    label. A calibrated model's score is the mean over its folds, before calibration. In
    naive Bayes, a term contributes what it adds to this class beyond its mean over the
    classes.

    The colours cover a text's first 10,000 characters.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import LinearSVC
    >>> from sklearn_textrep import TextVectorizer, explain_prediction
    >>> model = make_pipeline(TextVectorizer(), LinearSVC())
    >>> model = model.fit(["good soup", "bad soup"], ["like", "dislike"])
    >>> explanation = explain_prediction(model, "Bad soup")
    >>> explanation.label, explanation.words[0].term
    ('dislike', 'Bad')
    """
    pipelines = linear_pipelines(pipeline)
    X = as_one_row(document, pipelines[0])
    results = [_scores_and_parts(steps, X) for steps in pipelines]
    labels = named(results[0][0], pipeline)
    scores = np.mean([scores for _, scores, _, _ in results], axis=0)
    if target is None:
        is_single = (
            is_classifier(pipeline) and np.ndim(label := pipeline.predict(X)) == 1
        )
        target = np.asarray(label)[0] if is_single else labels[scores.argmax()]
    elif labels == [None]:
        raise InvalidInputError("A regression with one output takes no target.")
    if target not in labels:
        raise InvalidInputError(
            f"target={target!r} is not one of the labels, {reprlib.repr(labels)}."
        )
    chosen = labels.index(target)
    shares = [
        (each, contributions[:, chosen] / len(results))
        for _, _, sources, parts in results
        for each, contributions in zip(sources, parts, strict=True)
    ]
    return PredictionExplanation(labels[chosen], float(scores[chosen]), shares)


def linear_pipelines(estimator: Any) -> list[list[Any]]:
    """Give an estimator's steps. A calibration has a list of them for each fold."""
    *before, model = steps_of(estimator)
    check_is_fitted(model)
    if isinstance(model, CalibratedClassifierCV):
        folds = (steps_of(fold.estimator) for fold in model.calibrated_classifiers_)
        pipelines = [[*before, *steps] for steps in folds]
    else:
        pipelines = [[*before, model]]
    if len(pipelines[0]) < 2:
        raise cannot(
            f"{type(model).__name__} alone",
            "Pass a fitted Pipeline that starts with the vectorizer and ends with it.",
        )
    return pipelines


def named(labels: list[Any], estimator: Any) -> list[Any]:
    """Give the user's labels. A calibration may fit its folds on numbers for them."""
    model = steps_of(estimator)[-1]
    is_calibrated = isinstance(model, CalibratedClassifierCV)
    has_all = is_calibrated and len(model.classes_) == len(labels)
    return model.classes_.tolist() if has_all else labels


def _scores_and_parts(
    steps: list[Any], X: Any
) -> tuple[list[Any], Array, list[Sources], list[Array]]:
    """Give the labels, their scores, the sources, and what each adds to each score."""
    (row, parts, sources), model = split(steps[:-1], X), steps[-1]
    scorer = Scorer.of(model)
    scores = calling(model, scorer.scores, sparse.issparse(row))
    with np.errstate(invalid="ignore"):
        added = added_by_each(scores, row, parts)
    if added is None:
        raise not_a_sum(model)
    added = added.toarray()
    if scorer.is_relative:  # What a term adds to every class is left to the intercept.
        added -= added.mean(axis=1, keepdims=True)
    ends = np.cumsum([len(each.names) for each in sources])[:-1]
    # What a step has dropped is not in the row.
    are_kept = np.split(flat(abs(parts).sum(axis=1)) > 0, ends)
    sources = [
        each._replace(values=each.values * is_kept)
        for each, is_kept in zip(sources, are_kept, strict=True)
    ]
    return scorer.labels, flat(scores(row)), sources, np.split(added, ends)
