"""One worker process, and the thread that hands it jobs from the common queue."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import pebble

from riskbench.workers.inside import settle_in, warm_up
from riskbench.workers.process import WorkerContext

pebble.CONSTS.sleep_unit = 0.025  # How long a pool takes to notice that it must stop.


@dataclass(frozen=True)
class Errand:
    work: Callable[[], object]
    seconds: float
    promise: "Future[Any]" = field(default_factory=Future)  # Cancel it to stop the work.


class Worker:
    """It has a pebble pool to itself, and cancels a job by ending that pool.

    In a common pool, a job cancelled just as it ends takes its process's next job down with it,
    and that one is never heard of again.
    """

    def __init__(self, folder: Path, errands: "SimpleQueue[Errand | None]") -> None:
        self._folder, self._errands = folder, errands
        self._pool: pebble.ProcessPool | None = None
        self._lock, self.closed = threading.RLock(), False
        threading.Thread(target=self._serve, daemon=True).start()

    def start(self) -> pebble.ProcessPool:
        with self._lock:
            if self.closed:
                raise CancelledError
            if not (self._pool and self._pool.active):  # It may have been killed while idle.
                stop([self])
                self._pool = pebble.ProcessPool(
                    1, initializer=settle_in, initargs=[self._folder], context=WorkerContext()
                )
                self._pool.submit(warm_up, None)
            return self._pool

    def detach(self) -> pebble.ProcessPool | None:
        with self._lock:
            pool, self._pool = self._pool, None
            return pool

    def _serve(self) -> None:
        for errand in iter(self._errands.get, None):
            with suppress(InvalidStateError):  # It was cancelled meanwhile.
                try:
                    errand.promise.set_result(self._do(errand))
                except Exception as error:
                    errand.promise.set_exception(error)
            del errand  # It may hold a whole book.

    def _do(self, errand: Errand) -> object:
        if errand.promise.cancelled():
            raise CancelledError
        future = (pool := self.start()).submit(errand.work, errand.seconds)
        while not wait([future], timeout=0.02).done:
            if errand.promise.cancelled():
                stop([self])
                self.start()  # So that the next job finds it warm.
            if pool is not self._pool or not (pool.active or future.done()):
                raise CancelledError
        return future.result()


def stop(workers: Iterable[Worker]) -> None:
    """End their processes, all at once."""
    pools = [pool for worker in workers if (pool := worker.detach())]
    for pool in pools:
        pool.stop()
    for pool in pools:
        pool.join()
