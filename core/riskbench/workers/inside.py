"""What runs inside a worker process, around each job."""

import gc
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import psutil

from riskbench.errors import reason
from riskbench.workers.sharing import release_pages

T = TypeVar("T")
OUT_OF_MEMORY = 86  # The exit code of a worker that passed its limit.

_beacon: Path | None = None  # Where the current job leaves word of its progress.


@dataclass(frozen=True)
class Failure:
    reason: str


def settle_in(folder: Path) -> None:
    tempfile.tempdir = str(folder)  # Whatever a stopped job leaves there is cleared with it.
    gc.set_threshold(20_000)  # At the usual 700, collecting takes a fifth of the time to import.
    with suppress(OSError):
        os.dup2(2, 1)  # Standard output is the leaderboard's.


def warm_up() -> None:
    import_module("riskbench.comparing.fitting")
    import_module("riskbench.plugins.registry").registry()


def attempt(job: Callable[[], T], beacon: Path | None, memory: float) -> T | Failure:
    global _beacon
    _beacon, ended = beacon, threading.Event()
    guard = threading.Thread(target=_guard_memory, args=[memory, ended], daemon=True)
    guard.start()
    try:
        return job()
    except BaseException as error:  # As text: one that cannot be unpickled breaks the pool.
        return Failure(reason(error))
    finally:
        ended.set()
        guard.join()
        gc.collect(1)
        release_pages()


def _guard_memory(limit: float, ended: threading.Event) -> None:
    process = psutil.Process()
    while not ended.wait(0.1):
        if process.memory_info().rss > limit:
            os._exit(OUT_OF_MEMORY)


def report_progress(done: int, total: int) -> None:
    """Tell whoever waits for a slow analysis how far it has come."""
    if _beacon:
        with suppress(OSError):
            _beacon.write_text(f"{done} {total}")


def reported_progress(beacon: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):  # Nothing new, or caught half written.
        done, total = map(int, beacon.read_text().split())
        beacon.unlink()
        return done, total
    return None
