"""Progress bars."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(
    items: Iterable[Item],
    verbose: bool,
    total: int | None,
    unit: str,
    size: Callable[[Item], int] = lambda item: 1,
) -> Iterator[Item]:
    """Give the items, and if `verbose` show how many units of `total` they make up."""
    if not verbose:
        yield from items
        return
    from tqdm import tqdm  # Here, as few calls need it and it is slow to import.

    with tqdm(total=total, unit=f" {unit}") as progress:
        for item in items:
            yield item
            progress.update(size(item))
