from ..._core.typing import Array, Ids, Offsets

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
        pieces: tuple[Ids, Offsets] | None = None,
    ) -> None: ...
    def train(
        self, text: Ids, first_rate: float, last_rate: float, seed: int
    ) -> None: ...
