from .trie import Trie

MAX_FREQUENCY: int

def read_dictionary(
    content: bytes, n_spare: int
) -> tuple[Trie, int, list[tuple[str, int]]]: ...
