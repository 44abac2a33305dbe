"""A document's terms and their places, in the form that eli5 highlights."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeAlias

from ..text.analyzer import Analyzer
from ..text.offsets import Span
from ..text.term_spans import term_spans, text_of

# How eli5 identifies a weight: "pos" or "neg", and its place in that list.
Key: TypeAlias = tuple[str, int]
# Takes the prefix of a FeatureUnion's branch off a name. None is another branch's.
Rename: TypeAlias = Callable[[Any], str | None]


def weighted_spans(
    analyzer: Analyzer, content: Any, feature_weights: Any, rename: Rename | None
) -> tuple[dict[Key, float], Any]:
    """Give the weights whose terms were found in the text, and the text with spans."""
    weight_of = {
        (rename(item.feature) if rename else item.feature): ((sign, i), item.weight)
        for sign in ("pos", "neg")
        for i, item in enumerate(getattr(feature_weights, sign))
    }
    found, occurrences = {}, []
    for term, spans in term_spans(analyzer, content):
        if spans and term in weight_of:
            key, weight = weight_of[term]
            found[key] = weight
            occurrences.append((term, _joined(spans), weight))
    return found, import_module("eli5.base").DocWeightedSpans(
        document=text_of(analyzer, content),
        spans=occurrences,
        preserve_density=not analyzer.cuts_words,
    )


def _joined(spans: list[Span]) -> list[Span]:
    """Join the spans that touch, as eli5 gives each span the term's whole weight."""
    joined = spans[:1]
    for start, end in spans[1:]:
        if joined[-1][0] <= start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
