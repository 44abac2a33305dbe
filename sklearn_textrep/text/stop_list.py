"""The filter stage: stop words, compiled for the kernel."""

from collections.abc import Callable, Iterable
from itertools import product

from .._kernels.text.stop_list import StopList
from .terms import Terms


def compile_stop_list(
    words: set[str], cuts: Iterable[Callable[[str], list[str]]], drops_possessives: bool
) -> StopList:
    """A word that one of the `cuts` makes several tokens is removed as a whole.

    So is one whose 's the cut leaves out: "let's" goes, and "let" stays.
    """
    reaches = dict.fromkeys(words, 0)
    for cut, word in product(cuts, words):
        tokens = cut(word)
        if len(tokens) > 1 or (drops_possessives and tokens == [word[:-2]]):
            reaches[tokens[0]] = max(reaches.get(tokens[0], 0), len(tokens))
    stops = [(term in words, reach) for term, reach in reaches.items()]
    return StopList(Terms.from_strings(reaches).table, stops)
