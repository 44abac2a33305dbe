"""Fitting and transforming on a Dask cluster. Needs the ``dask`` extra.

The work runs on the active ``distributed.Client``, or else on Dask's own scheduler.
"""

import pickle
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.base import clone

from ._core.base import Estimator
from ._core.extras import import_extra
from ._core.validation import InvalidInputError
from .compose.columns import rows_of_table
from .counting.statistics import Statistics
from .discrete.hashed import HashedVectorizer
from .discrete.model import Recipe
from .discrete.vectorizer import Vectorizer
from .text.read import check_not_numbers, iterate_documents, stand_in
from .text.stream import Stream

__all__ = ["fit", "transform"]

Counting = TypeVar("Counting", bound=Vectorizer)

_MERGED_AT_ONCE = 4
# What str() makes of a list or an array of strings, of a tuple of them, of either with
# NumPy's strings in it, and of bytes.
_PRINTED = re.compile(
    r"""\[['"].*['"]\]|\(['"].*['"],( ['"].*['"])?\)|[\[(]np\.str_\(.*|b'.*'|b".*\"""",
    re.DOTALL,
)


class _Counted(NamedTuple):
    statistics: Statistics
    # Shows whether the documents were all numbers, which no one partition can tell.
    stand_in: list[Any]
    saw_token_lists: bool


def fit(estimator: Counting, collection: Any, y: Any = None) -> Counting:
    """Count on the workers, and give an ordinary fitted estimator.

    Parameters
    ----------
    estimator : estimator
        A `TextVectorizer`, `OneHot`, `BagOfWords`, `NGramVectorizer`, `SmoothedTfidf`,
        `HashedVectorizer`, `BM25` or `SequenceIndexer`. It is not changed. Its word
        lists are read here.
    collection : dask.bag.Bag or dask.dataframe.Series
        The documents. They never leave the workers.
    y : ignored
        As in the estimator's own `fit`, labels are not used.

    Returns
    -------
    estimator
        A clone, equal to one fitted on all the documents in one process.
    """
    delayed = import_extra("dask", "dask").delayed
    if isinstance(estimator, HashedVectorizer):
        return clone(estimator).fit()  # It learns nothing from the documents.
    if not isinstance(estimator, Vectorizer):
        raise InvalidInputError(
            f"{type(estimator).__name__} cannot be fitted on a cluster: only the "
            "transformers that have partial_fit can. Fit it in one process, for "
            "example on a sample, and pass it to transform."
        )
    partitions = _partitions(collection)
    fitted: Counting = clone(estimator)
    recipe = fitted._recipe()
    analyzer = fitted._with_overrides(recipe.analyzer)
    shared = _sent_once(replace(recipe, analyzer=analyzer))
    parts = [delayed(_count)(shared, partition) for partition in partitions]
    # Neighbours are merged, which keeps the order in which terms were first seen.
    while len(parts) > 1:
        starts = range(0, len(parts), _MERGED_AT_ONCE)
        parts = [
            delayed(_merge)(shared, *parts[i : i + _MERGED_AT_ONCE]) for i in starts
        ]
    total = parts[0].compute()
    if not analyzer.takes_any_type:
        check_not_numbers(total.stand_in)
    model = recipe.learn(total.statistics)[0]
    fitted._model = replace(model, saw_token_lists=total.saw_token_lists)
    return fitted


def transform(estimator: Any, collection: Any) -> Any:
    """Give a lazy Dask array with a block of rows for each partition.

    Parameters
    ----------
    estimator : estimator
        Any fitted transformer of this package. Each worker gets it once.
    collection : dask.bag.Bag or dask.dataframe.Series
        The documents. `JoinColumns` and `PairVectorizer` take a DataFrame too.

    Returns
    -------
    dask.array.Array
        Its blocks are sparse or dense as the estimator's output is. Their numbers of
        rows are unknown until ``compute_chunk_sizes()``.
    """
    delayed, array = (
        import_extra("dask", "dask").delayed,
        import_extra("dask.array", "dask"),
    )
    if not (isinstance(estimator, Estimator) and hasattr(estimator, "transform")):
        raise InvalidInputError(
            f"{type(estimator).__name__} is not one of our estimators with transform."
        )
    partitions = _partitions(collection)
    # scikit-learn's settings belong to a thread, so the tasks need this one passed on.
    config = {key: v for key, v in get_config().items() if key == "sparse_interface"}
    no_rows = _transform(estimator, [], config)
    if isinstance(no_rows, sparse.csr_array):
        _let_dask_join_sparse_arrays()
    shared = _sent_once(estimator)
    blocks = [
        array.from_delayed(
            delayed(_transform)(shared, partition, config),
            shape=(np.nan, *no_rows.shape[1:]),
            meta=no_rows,
        )
        for partition in partitions
    ]
    return array.concatenate(blocks, allow_unknown_chunksizes=True)


def _partitions(collection: Any) -> list[Any]:
    if not (
        hasattr(collection, "to_delayed") and hasattr(collection, "map_partitions")
    ):
        raise InvalidInputError(
            f"Expected a Dask Bag or Series, not {type(collection).__name__}. For "
            "documents in memory, call the estimator's own methods."
        )
    return list(collection.to_delayed())


def _sent_once(value: object) -> Any:
    """Make a value the result of one task.

    A worker fetches that once, and unlike scattered data it outlives a worker's death.
    """
    content = import_extra("cloudpickle", "dask").dumps(value)
    return import_extra("dask", "dask").delayed(pickle.loads)(content)


def _let_dask_join_sparse_arrays() -> None:
    """Older releases of Dask know how to join only SciPy's sparse matrices."""
    joins = import_extra("dask.array.dispatch", "dask").concatenate_lookup
    if joins.dispatch(sparse.csr_array) is joins.dispatch(object):
        joins.register(sparse.csr_array, joins.dispatch(sparse.csr_matrix))


def _count(recipe: Recipe, partition: Any) -> _Counted:
    documents = list(iterate_documents(partition, recipe.analyzer.takes_any_type))
    _refuse_printed_rows(documents)
    stream = Stream.of(recipe.analyzer, documents, fits=True, is_part=True)
    statistics = recipe.count(stream).statistics
    return _Counted(statistics, stand_in(documents), list in stream.forms)


def _merge(recipe: Recipe, *parts: _Counted) -> _Counted:
    total = recipe.counter(*(part.statistics for part in parts)).statistics()
    documents = stand_in(d for part in parts for d in part.stand_in)
    return _Counted(total, documents, any(part.saw_token_lists for part in parts))


def _transform(estimator: Any, partition: Any, config: dict[str, Any]) -> Any:
    _refuse_printed_rows(partition)
    with config_context(**config):
        rows = estimator.transform(partition)
    if isinstance(rows, list):  # A Tokenizer's token lists.
        return np.fromiter(rows, object, len(rows))
    return rows if sparse.issparse(rows) else np.asarray(rows)


def _refuse_printed_rows(partition: Any) -> None:
    """Refuse lists or bytes that Dask has turned into text."""
    if isinstance(partition, Iterator):  # It can be read once.
        return
    if len(getattr(partition, "shape", ())) == 2:
        for column in zip(*islice(rows_of_table(partition), 100), strict=True):
            _refuse_printed_rows(column)
        return
    head = islice(iterate_documents(partition, any_type=True), 100)
    texts = [row for row in head if isinstance(row, str) and row not in ("", "[]")]
    printed = list(filter(_PRINTED.fullmatch, texts))
    if printed and 2 * len(printed) >= len(texts):
        raise InvalidInputError(
            f"The rows are printed lists or bytes, such as {printed[0][:40]}. "
            "Dask converts a column of objects in this way, unless you call "
            "dask.config.set({'dataframe.convert-string': False}) before you make the "
            "frame."
        )
