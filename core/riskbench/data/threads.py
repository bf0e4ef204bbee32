"""Shares columns, or pieces of a file, among the processor's cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import pyarrow as pa

T = TypeVar("T")
LARGE = 20_000  # On smaller items, threads spend their time waiting for one another.


def each(
    work: Callable[[Any], T], items: Iterable[Any], size: Callable[[Any], int] = len
) -> list[T]:
    """Do the same to several at once, the largest first. Arrow and NumPy let other threads run."""
    queue = list(items)
    sizes = list(map(size, queue))
    if len(queue) < 2 or max(sizes) < LARGE:
        return list(map(work, queue))
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        order = sorted(range(len(queue)), key=lambda place: -sizes[place])
        jobs = {place: pool.submit(work, queue[place]) for place in order}
    return [jobs[place].result() for place in range(len(queue))]
