import numpy as np

from ..._core.typing import Array

CELL: np.dtype[np.void]

def shuffle(cells: Array, seed: int) -> None: ...
def train(cells: Array, words: Array, contexts: Array, rate: float) -> float: ...
