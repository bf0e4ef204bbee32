"""The pool, as the program that owns it sees it."""

import atexit
import os
import shutil
import sys
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar
from uuid import uuid4

import pebble
import psutil
from pydantic import Field

from riskbench import janitor
from riskbench.errors import death, reason
from riskbench.options import Options
from riskbench.workers.inside import (
    OUT_OF_MEMORY,
    Failure,
    attempt,
    reported_progress,
    settle_in,
    warm_up,
)
from riskbench.workers.process import WorkerContext
from riskbench.workers.sharing import Shared

Key = TypeVar("Key")
T = TypeVar("T")
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Limits(Options):
    seconds: float = Field(
        3600,
        gt=0,
        title="Time limit",
        description="Seconds after which one fit or analysis is stopped.",
    )
    memory: float | None = Field(
        None,
        gt=0,
        title="Memory limit",
        description="Gigabytes at which one is stopped. By default, 80% of the machine's.",
    )

    @property
    def bytes(self) -> float:
        return self.memory * 1e9 if self.memory else 0.8 * psutil.virtual_memory().total


class Cancelled(Exception):
    """The user stopped the work."""


class Workers:
    """Processes start when first needed, and stay warm until closed."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or CORES
        self.folder = Path(tempfile.mkdtemp(prefix="riskbench-"))
        self._loans: deque[tuple[weakref.ref[Any], Shared[Any]]] = deque(maxlen=2)
        self._pool: pebble.ProcessPool | None = None
        self._lock, self._closed = threading.Lock(), False
        janitor.watch(self.folder)
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed = True
        self.restart()
        shutil.rmtree(self.folder, ignore_errors=True)

    def restart(self) -> None:
        """Stop the processes. The next job starts new ones, which find the plugins afresh."""
        with self._lock:
            if self._pool:
                self._pool.stop()
                self._pool.join()
            self._pool = None

    def warm(self) -> None:
        """Start the processes now, so that their imports overlap with reading the data."""
        if not self._pool:
            for _ in range(self.count):
                self._submit(warm_up, None)

    def threads(self, jobs: int) -> int:
        """How many threads each of `jobs` simultaneous jobs may use."""
        return max(1, CORES // max(1, min(self.count, jobs)))

    @contextmanager
    def share(self, value: T) -> Iterator[Shared[T]]:
        """Lend jobs a large value: its arrays are mapped into each worker, not copied."""
        shared = Shared.write(value, self.folder)
        try:
            yield shared
        finally:
            _remove(self.folder / shared.name)

    def lend(self, value: T) -> Shared[T]:
        """As `share`, for a value that is asked about again: the latest two are not rewritten."""
        for held, shared in list(self._loans):
            if held() is value:
                return shared
        shared = Shared.write(value, self.folder)
        for owner in (value, shared):
            weakref.finalize(owner, _remove, self.folder / shared.name)
        self._loans.append((weakref.ref(value), shared))
        return shared

    def run(
        self,
        jobs: Mapping[Key, Callable[[], T]],
        cancel: threading.Event | None = None,
        limits: Limits | None = None,
        needless: Callable[[Key], bool] = lambda key: False,
        watch: Callable[[Key, int, int], None] | None = None,
    ) -> Iterator[tuple[Key, T | Failure]]:
        """Give each job's outcome as it ends.

        `cancel` stops them all, `needless` picks some to drop, and `watch` hears what each passes
        to `report_progress`.
        """
        limits = limits or Limits()
        beacons = {key: self.folder / uuid4().hex for key in jobs if watch}
        pending = {self._start(job, limits, beacons.get(key)): key for key, job in jobs.items()}
        try:
            while pending:
                if self._closed or (cancel and cancel.is_set()):
                    raise Cancelled
                for key in pending.values():
                    if watch and (steps := reported_progress(beacons[key])):
                        watch(key, *steps)
                for ended in wait(pending, timeout=0.05, return_when=FIRST_COMPLETED).done:
                    if ended in pending:
                        yield pending.pop(ended), _outcome(ended, limits)
                        for future in [f for f in reversed(pending) if needless(pending[f])]:
                            future.cancel()
                            del pending[future]
        finally:
            for future in reversed(pending):
                future.cancel()

    def _start(
        self, job: Callable[[], object], limits: Limits, beacon: Path | None
    ) -> "Future[Any]":
        return self._submit(attempt, limits.seconds, job, beacon, limits.bytes)

    def _submit(
        self, work: Callable[..., object], seconds: float | None, *given: object
    ) -> "Future[Any]":
        if self._pool and not self._pool.active:  # As when an idle worker is killed from outside.
            self.restart()
        with self._lock:
            if self._closed:
                raise Cancelled
            self._pool = self._pool or pebble.ProcessPool(
                self.count, initializer=settle_in, initargs=[self.folder], context=WorkerContext()
            )
            return self._pool.submit(work, seconds, *given)


@cache
def default_workers() -> Workers:
    """One pool for the whole program, so that only the first call waits for it to start."""
    return Workers()


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows keeps a mapped file until its workers end.
        path.unlink()


def _outcome(future: "Future[T]", limits: Limits) -> T | Failure:
    try:
        return future.result()
    except CancelledError:
        return Failure("The connection to its worker was lost.")
    except TimeoutError:
        return Failure(f"It was stopped at the time limit of {limits.seconds:g} seconds.")
    except pebble.ProcessExpired as crash:
        if crash.exitcode == OUT_OF_MEMORY:
            return Failure(f"It was stopped at the memory limit of {limits.bytes / 1e9:.3g} GB.")
        return Failure(f"It {death(crash.exitcode)}.")
    except Exception as error:
        return Failure(reason(error))
