"""Work on many rows a piece at a time."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

# Enough subjects to spread the cost of a query, and few enough to hold all their templates.
_USUAL_SIZE = 256


def batches(items: Sequence[T], size: int = _USUAL_SIZE) -> Iterator[Sequence[T]]:
    """Cut a sequence into pieces."""
    return (items[start : start + size] for start in range(0, len(items), size))
