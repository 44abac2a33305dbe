"""A document's terms and their places, in the form that eli5 highlights."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np

from ..text.analysis import Analysis
from ..text.offsets import joined

# How eli5 identifies a weight: "pos" or "neg", and its place in that list.
Key: TypeAlias = tuple[str, int]
# Takes the prefix of a FeatureUnion's branch off a name. None is another branch's.
Rename: TypeAlias = Callable[[Any], str | None]


def weighted_spans(
    analysis: Analysis, cuts_words: bool, feature_weights: Any, rename: Rename | None
) -> tuple[dict[Key, float], Any]:
    """Give the weights whose terms were found in the text, and the text with spans."""
    weight_of = {
        (rename(item.feature) if rename else item.feature): ((sign, i), item.weight)
        for sign in ("pos", "neg")
        for i, item in enumerate(getattr(feature_weights, sign))
    }
    names = analysis.term_strings()
    terms, spans = analysis.pieces(np.array([n in weight_of for n in names], bool))
    placed, firsts = np.unique(terms, return_index=True)
    found, occurrences = {}, []
    for term, pieces in zip(placed, np.split(spans, firsts)[1:], strict=True):
        key, weight = weight_of[names[term]]
        found[key] = weight
        # eli5 gives each span the term's whole weight, so those that touch are one.
        occurrences.append((names[term], joined(pieces), weight))
    return found, import_module("eli5.base").DocWeightedSpans(
        document=analysis.text, spans=occurrences, preserve_density=not cuts_words
    )
