"""A TextVectorizer that learned from labels, and was saved during `partial_fit`.

It had no weights yet, only its counts by class. It keeps the rows that those give until
its next batch.
"""

import numpy as np
from scipy.special import entr

from .._core.records import from_plain
from .._core.typing import Array
from .plain import Plain


def concentration_of(by_class: Plain, n_terms: int) -> Array:
    """Give 1 - H / ln K, where H is the entropy of a term's counts in the K classes.

    The counts are scaled as if the classes were equally large, and one more is spread
    evenly over the classes.
    """
    sizes, terms = by_class["sizes"], by_class["terms"]
    n_classes = np.count_nonzero(sizes)
    scales = sizes.sum() / n_classes / np.maximum(sizes, 1)
    counts = by_class["counts"] * np.repeat(scales, np.diff(by_class["offsets"]))
    totals = np.bincount(terms, counts, n_terms) + 1
    n_absent = n_classes - np.bincount(terms, minlength=n_terms)
    present = entr((counts + 1 / n_classes) / totals[terms])
    absent = n_absent * entr(1 / n_classes / totals)
    entropy = np.bincount(terms, present, n_terms) + absent
    return np.asarray(np.maximum(1 - entropy / np.log(n_classes), 1e-4))


def accumulator_3(old: Plain, owner: object) -> Plain:
    by_class = old["start"].pop("by_class", None)
    if by_class and not by_class["is_continuous"] and (by_class["sizes"] > 0).sum() > 1:
        terms = old["start"]["terms"]
        old["recipe"]["weighting"] |= {
            "record": "labelled_weights",
            "terms": terms,
            "concentration": concentration_of(by_class, len(from_plain(terms))),
        }
    return old
