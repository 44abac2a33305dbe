"""Recognising a token pattern that is a run of one class of characters."""

import re
import sys
from functools import lru_cache

import numpy as np

from .._kernels.text.run_cutter import RunCutter

# What is not matched here is left to `re`, so it may be too strict but never too lax.
_RUN = re.compile(
    r"""
    (?P<flags> \(\?[iu]+\) )?
    (?P<before> \\b )?
    (?P<group> \( )?
    (?P<members> \\[dDsSwW] | \[ \^?+ \]?+ (?: \\. | [^\\\]] )*+ \] )
    (?P<repeats> (?P=members)* )
    (?: (?P<sign> [*+] ) | \{ (?P<least> [0-9]{1,9} ) ,\} )
    (?(group) \) )
    (?P<after> \\b )?
    """,
    re.VERBOSE,
)


@lru_cache(maxsize=16)
def compile_run(pattern: str) -> RunCutter | None:
    """Give a kernel that finds what a valid pattern finds, if the pattern is a run."""
    parts = _RUN.fullmatch(pattern)
    if parts is None:
        return None
    members = parts["members"]
    shortest = len(parts["repeats"]) // len(members)
    shortest += int(parts["least"] or parts["sign"] == "+")
    if not shortest:
        return None  # It gives empty tokens as well.
    # A run of word characters has a boundary at each end, so none need be sought.
    needs_boundaries = members != r"\w"
    return RunCutter(
        _table_of(f"{parts['flags'] or ''}{members}+"),
        shortest,
        needs_boundaries and bool(parts["before"]),
        needs_boundaries and bool(parts["after"]),
    )


def _table_of(run: str) -> bytes:
    """Ask `re` itself which characters are in the class, so that the two agree."""
    codes = np.arange(sys.maxunicode + 1, dtype="<u4")
    table = np.zeros(len(codes), np.uint8)
    for match in re.finditer(run, str(codes.data, "utf-32-le", "surrogatepass")):
        table[match.start() : match.end()] = 1
    return table.tobytes()
