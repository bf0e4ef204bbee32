"""A pool of worker processes, in which a job's failure is a value like any other."""

import atexit
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.context import SpawnContext, SpawnProcess
from pathlib import Path
from types import ModuleType
from typing import Any, Self, TypeVar

import pebble

from riskbench.errors import reason
from riskbench.sharing import Shared

Key = TypeVar("Key")
T = TypeVar("T")
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass(frozen=True)
class Failure:
    reason: str


class Cancelled(Exception):
    """The user stopped the work."""


class Workers:
    """Processes start when first needed, and stay warm until closed."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or CORES
        self._folder = Path(tempfile.mkdtemp(prefix="riskbench-"))
        self._pool = pebble.ProcessPool(
            self.count, initializer=_settle_in, initargs=[self._folder], context=_Context()
        )
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._pool.stop()
        self._pool.join()
        shutil.rmtree(self._folder, ignore_errors=True)

    def warm(self) -> None:
        """Start the processes now, so that their imports overlap with reading the data."""
        for _ in range(self.count):
            self._pool.submit(__import__, None, "riskbench.fitting")

    def threads(self, jobs: int) -> int:
        """How many threads each of `jobs` simultaneous jobs may use."""
        return max(1, CORES // max(1, min(self.count, jobs)))

    @contextmanager
    def share(self, value: T) -> Iterator[Shared[T]]:
        """Lend jobs a large value: its arrays are mapped into each worker, not copied."""
        shared = Shared.write(value, self._folder)
        try:
            yield shared
        finally:
            shared.discard()

    def run(
        self,
        jobs: Mapping[Key, Callable[[], T]],
        cancel: threading.Event | None = None,
        time_limit: float | None = None,
        needless: Callable[[Key], bool] = lambda key: False,
    ) -> Iterator[tuple[Key, T | Failure]]:
        """Give each job's outcome as it ends. `cancel` stops all; `needless` picks some to drop."""
        pending: dict[Future[Any], Key] = {
            self._pool.submit(_attempt, time_limit, job): key for key, job in jobs.items()
        }
        try:
            while pending:
                if cancel and cancel.is_set():
                    raise Cancelled
                for ended in wait(pending, timeout=0.05, return_when=FIRST_COMPLETED).done:
                    if ended in pending:
                        yield pending.pop(ended), _outcome(ended)
                        for future in [f for f in reversed(pending) if needless(pending[f])]:
                            future.cancel()
                            del pending[future]
        finally:
            for future in reversed(pending):
                future.cancel()


_default: Workers | None = None


def default_workers() -> Workers:
    """One pool for the whole program, so that only the first call waits for it to start."""
    global _default
    _default = _default or Workers()
    return _default


def _outcome(future: "Future[T]") -> T | Failure:
    try:
        return future.result()
    except CancelledError:
        raise Cancelled from None
    except TimeoutError as error:
        return Failure(f"It was stopped at the time limit of {error.args[1]:g} seconds.")
    except pebble.ProcessExpired as crash:
        how = signal.strsignal(-crash.exitcode) if crash.exitcode < 0 else f"code {crash.exitcode}"
        return Failure(f"Its worker process crashed ({how}).")
    except Exception as error:
        return Failure(reason(error))


def _attempt(job: Callable[[], T]) -> T | Failure:
    # As text, because an exception that cannot be unpickled breaks the pool.
    try:
        return job()
    except (Exception, SystemExit) as error:
        return Failure(reason(error))


def _settle_in(folder: Path) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Cancel must not wait for native code.
    if sys.stderr:
        os.dup2(2, 1)  # Standard output is the leaderboard's.
    threading.Thread(target=_follow_parent, args=[folder], daemon=True).start()


def _follow_parent(folder: Path) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)


class _Process(SpawnProcess):
    # One thread each keeps sums in one order, whatever the number of workers.
    ENVIRONMENT = dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONSAFEPATH"), "1"
    )

    def start(self) -> None:
        """Start without re-running the user's script, which may have no `__main__` guard."""
        main, before = sys.modules["__main__"], {k: os.getenv(k) for k in self.ENVIRONMENT}
        sys.modules["__main__"] = ModuleType("__main__")
        os.environ.update(self.ENVIRONMENT)
        try:
            super().start()
        finally:
            sys.modules["__main__"] = main
            for name, value in before.items():
                del os.environ[name]
                if value is not None:
                    os.environ[name] = value


class _Context(SpawnContext):
    Process = _Process  # type: ignore[assignment]
