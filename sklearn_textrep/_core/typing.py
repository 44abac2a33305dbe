"""Names for the types that recur."""

from collections.abc import Iterable
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = NDArray[np.uint8]
Ids: TypeAlias = NDArray[np.int32]
Offsets: TypeAlias = NDArray[np.int64]
Counts: TypeAlias = NDArray[np.int64]

FilePath: TypeAlias = str | PathLike[str]
# Any column of text: see text/read.py.
Documents: TypeAlias = Iterable[Any]
# CSR, an array or a frame, as `sparse_output` and scikit-learn's settings decide.
Matrix: TypeAlias = Any
# Pairs of a document's slot and its score, best first.
Hits: TypeAlias = list[tuple[int, float]]
