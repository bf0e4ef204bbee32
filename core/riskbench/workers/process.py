"""How a worker process starts and stops. It is spawned, the one way that every system has."""

import os
import sys
import threading
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import TypeVar

import psutil

from riskbench import janitor
from riskbench.plugins import discovery

T = TypeVar("T")
ENVIRONMENT = {
    # One thread keeps sums in one order, whatever the number of workers.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "PYTHONSAFEPATH": "1",  # No module is imported from the current folder.
}
_starting, _giving_way = threading.Lock(), threading.Event()


def give_way() -> None:
    """Start workers at low priority from now on, so that they cannot make a window stutter."""
    _giving_way.set()


class _Process(SpawnProcess):
    def start(self) -> None:
        # Hiding the user's script keeps it from running again: it may have no `__main__` guard.
        with (
            _starting,
            _swapped(os.environ, ENVIRONMENT | discovery.inheritance()),
            _swapped(sys.modules, {"__main__": ModuleType("__main__")}),
        ):
            super().start()
        janitor.watch(self.pid or 0)
        if _giving_way.is_set():
            with suppress(psutil.Error):
                psutil.Process(self.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15))

    def terminate(self) -> None:
        self.kill()  # Native code would keep a polite request waiting.


class WorkerContext(SpawnContext):
    Process = _Process


@contextmanager
def _swapped(mapping: MutableMapping[str, T], values: Mapping[str, T]) -> Iterator[None]:
    before = {key: mapping[key] for key in values if key in mapping}
    mapping.update(values)
    try:
        yield
    finally:
        mapping.update(before)
        for key in values.keys() - before.keys():
            del mapping[key]
