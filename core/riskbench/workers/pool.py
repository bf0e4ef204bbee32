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
from functools import cache, partial
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self, TypeVar
from uuid import uuid4

import pebble
import psutil
from pydantic import Field

from riskbench import janitor
from riskbench.errors import death, reason
from riskbench.options import Options
from riskbench.workers.inside import OUT_OF_MEMORY, Failure, attempt, reported_progress
from riskbench.workers.sharing import Shared, release_pages
from riskbench.workers.worker import Errand, Worker, stop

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
        self._lodged: dict[int, Shared[Any]] = {}  # By the id of each value.
        self._errands, self._closed = SimpleQueue[Errand | None](), False
        self._workers = [Worker(self.folder, self._errands) for _ in range(self.count)]
        janitor.watch(self.folder)
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed = True
        for worker in self._workers:
            worker.closed = True
            self._errands.put(None)
        self.restart()
        shutil.rmtree(self.folder, ignore_errors=True)

    def restart(self) -> None:
        """Stop the processes. The next job starts new ones, which find the plugins afresh."""
        stop(self._workers)

    def warm(self) -> None:
        """Start the processes now, so that their imports overlap with reading the data."""
        for worker in self._workers:
            worker.start()

    def threads(self, jobs: int) -> int:
        """How many threads each of `jobs` simultaneous jobs may use."""
        return max(1, CORES // max(1, min(self.count, jobs)))

    @contextmanager
    def share(self, value: T) -> Iterator[Shared[T]]:
        """Lend jobs a large value: its arrays are mapped into each worker, not copied."""
        shared = Shared.write(value, self.folder, self._lodged)
        try:
            yield shared
        finally:
            _remove(self.folder / shared.name)

    def lend(self, value: T) -> Shared[T]:
        """As `share`, for a value that is asked about again: the latest two are not rewritten."""
        for held, shared in list(self._loans):
            if held() is value:
                return shared
        shared = Shared.write(value, self.folder, self._lodged)
        for owner in (value, shared):
            weakref.finalize(owner, _remove, self.folder / shared.name)
        self._loans.append((weakref.ref(value), shared))
        return shared

    def lodge(self, value: T) -> T:
        """A read-only twin of a huge value, whose arrays the workers share with this process."""
        shared = Shared.write(value, self.folder, {})
        twin: T = shared.read(self.folder)
        self._lodged[id(twin)] = shared
        weakref.finalize(twin, self._lodged.pop, id(twin))
        weakref.finalize(twin, _remove, self.folder / shared.name)
        return twin

    def run(
        self,
        jobs: Mapping[Key, Callable[[], T]],
        cancel: threading.Event | None = None,
        limits: Limits | None = None,
        needless: Callable[[Key], bool] = lambda key: False,
        watch: Callable[[Key, int, int], None] | None = None,
        bytes_each: float = 0,
    ) -> Iterator[tuple[Key, T | Failure]]:
        """Give each job's outcome as it ends.

        `cancel` stops them all, `needless` picks some to drop, and `watch` hears what each passes
        to `report_progress`. No more run together than free memory has `bytes_each` for.
        """
        release_pages()  # This process only waits from here.
        limits, room = limits or Limits(), self._room(bytes_each) or len(jobs)
        beacons = {key: self.folder / uuid4().hex for key in jobs if watch}
        waiting = (key for key in jobs if not needless(key))
        pending: dict[Future[T], Key] = {}
        try:
            while True:
                for key in islice(waiting, room - len(pending)):
                    pending[self._start(jobs[key], limits, beacons.get(key))] = key
                if not pending:
                    return
                for key in pending.values():
                    if watch and (steps := reported_progress(beacons[key])):
                        watch(key, *steps)
                done = wait(pending, timeout=0.05, return_when=FIRST_COMPLETED).done
                if self._closed or (cancel and cancel.is_set()):
                    raise Cancelled
                for ended in done:
                    if ended in pending:
                        yield pending.pop(ended), _outcome(ended, limits)
                        _drop(pending, needless)
        finally:
            _drop(pending, lambda key: True)

    def _room(self, bytes_each: float) -> int | None:
        """How many jobs fit in memory together, if that is fewer than the workers."""
        free = psutil.virtual_memory().available
        return max(1, int(free // bytes_each)) if bytes_each * self.count > free else None

    def _start(
        self, job: Callable[[], object], limits: Limits, beacon: Path | None
    ) -> "Future[Any]":
        errand = Errand(partial(attempt, job, beacon, limits.bytes), limits.seconds)
        self._errands.put(errand)
        return errand.promise


@cache
def default_workers() -> Workers:
    """One pool for the whole program, so that only the first call waits for it to start."""
    return Workers()


def _drop(pending: dict["Future[T]", Key], chosen: Callable[[Key], bool]) -> None:
    """The latest first, or each cancelled job would only make way for the next."""
    for future in [future for future in reversed(pending) if chosen(pending[future])]:
        future.cancel()
        del pending[future]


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
