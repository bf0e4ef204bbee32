"""Shares columns, or pieces of a file, among the processor's cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import pyarrow as pa

T = TypeVar("T")


def each(
    work: Callable[[Any], T], items: Iterable[Any], size: Callable[[Any], int] = lambda _: 0
) -> list[T]:
    """Do the same to several at once, the largest first. Arrow and NumPy let other threads run."""
    queue = sorted(enumerate(items), key=lambda entry: -size(entry[1]))
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        jobs = {place: pool.submit(work, item) for place, item in queue}
    return [jobs[place].result() for place in range(len(jobs))]
