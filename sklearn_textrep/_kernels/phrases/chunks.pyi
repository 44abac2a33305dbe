from ..._core.typing import Array

class Word:
    def __init__(
        self,
        keys: tuple[str, str],
        role: str,
        rarity: float,
        is_han: bool,
        is_content: bool,
        is_inflected: bool,
        is_barred: bool,
    ) -> None: ...

class Unit: ...

def units_of(
    text: str, words: list[Word], spans: Array, spaces_part_han: bool
) -> list[Unit]: ...
