from .._typing import Array, Ids

class Trainer:
    def __init__(
        self,
        inputs: Array,
        outputs: Array,
        keep: Array,
        noise: Array,
        window: int,
        n_negative: int,
        cbow: bool,
    ) -> None: ...
    def train(
        self, text: Ids, first_rate: float, last_rate: float, seed: int
    ) -> None: ...
