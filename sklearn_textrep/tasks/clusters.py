"""k-means that chooses its number of clusters, and gives the same ones every time."""

import math
from statistics import median_high
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score
from threadpoolctl import threadpool_limits

from .._core.progress import with_progress
from .._core.typing import Array

_NUMBERS_TO_TRY = 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50
# The search takes samples, so only the last run of k-means grows with the corpus.
_ROWS_TO_SEARCH, _ROWS_FOR_SILHOUETTE, _ROWS_PER_CLUSTER = 4000, 1500, 50
_N_RUNS, _STEPS_OF_A_RUN, _STEPS_OF_THE_LAST_RUN = 8, 10, 50
# Two runs with the same number of clusters have silhouettes about this far apart.
_NOISE = 0.1


def find_centres(rows: Array, n_clusters: int | None, verbose: bool) -> Array:
    """Give the clusters' centres. There are never more than there are distinct rows."""
    n_wanted = max(_ROWS_TO_SEARCH, _ROWS_PER_CLUSTER * (n_clusters or 0))
    # k-means++ would convert float32 again for each centre that it picks.
    sample = evenly_spaced(rows, n_wanted).astype(np.float64)
    n_distinct = len(np.unique(sample.round(3), axis=0))
    # Threads add up their sums in any order, and the rounding would move some texts.
    with threadpool_limits(1):
        n_clusters = n_clusters or _best_number(sample, n_distinct, verbose)
        start = _agreed_centres(sample, min(n_clusters, n_distinct), verbose)
        last = KMeans(len(start), init=start, max_iter=_STEPS_OF_THE_LAST_RUN)
        return np.asarray(last.fit(rows).cluster_centers_)


def nearest_centres(rows: Array, centres: Array) -> Array:
    """Give each row's cluster, or -1 for a row of zeros."""
    closeness = rows @ centres.T - (centres**2).sum(axis=1) / 2
    return np.where(rows.any(axis=1), closeness.argmax(axis=1), -1)


def evenly_spaced(items: Array, most: int) -> Array:
    n_taken = min(len(items), most)
    return items[np.arange(n_taken) * len(items) // n_taken]


def _best_number(rows: Array, n_distinct: int, verbose: bool) -> int:
    """Give the middle one of the numbers whose silhouette is as good as the best.

    The silhouette favours a few broad clusters, which tell a reader little, and tiny
    ones, which are chance. So both bounds grow with the root of the corpus's size.
    """
    root = math.sqrt(n_distinct)
    numbers = [n for n in _NUMBERS_TO_TRY if max(2, min(root / 4, 8)) <= n <= root]
    if not numbers:
        return 1
    judged = evenly_spaced(np.arange(len(rows)), _ROWS_FOR_SILHOUETTE)
    distances = pairwise_distances(rows[judged])

    def silhouette(n_clusters: int) -> float:
        labels = _short_run(rows, n_clusters, seed=0).labels_[judged]
        if len(set(labels)) < 2:
            return -1.0
        return float(silhouette_score(distances, labels, metric="precomputed"))

    trials = with_progress(numbers, verbose, len(numbers), "trials")
    scores = {number: silhouette(number) for number in trials}
    best = max(scores.values())
    return median_high(n for n in numbers if scores[n] >= best - _NOISE * abs(best))


def _agreed_centres(rows: Array, n_clusters: int, verbose: bool) -> Array:
    """Cluster the centres of several runs, which depends less on luck than the best."""
    seeds = with_progress(range(_N_RUNS), verbose, _N_RUNS, "runs")
    runs = [_short_run(rows, n_clusters, seed) for seed in seeds]
    centres = np.concatenate([run.cluster_centers_ for run in runs])
    sizes = np.concatenate([np.bincount(r.labels_, minlength=n_clusters) for r in runs])
    agreed = KMeans(n_clusters, n_init=3, random_state=0)
    return np.asarray(agreed.fit(centres, sample_weight=sizes).cluster_centers_)


def _short_run(rows: Array, n_clusters: int, seed: int) -> Any:
    return KMeans(n_clusters, max_iter=_STEPS_OF_A_RUN, random_state=seed).fit(rows)
