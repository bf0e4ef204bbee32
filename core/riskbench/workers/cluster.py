"""Runs the same jobs on a dask.distributed cluster.

Each Dask worker hands its jobs to a local pool. That keeps the numbers, the limits and the
isolation of a local run, and lets Cancel stop work, which Dask itself cannot do.
"""

import multiprocessing
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from riskbench.errors import UserError, listed
from riskbench.sharing import Shared
from riskbench.workers.inside import Failure
from riskbench.workers.pool import Cancelled, Limits, Workers

try:
    import distributed
except ImportError:
    raise UserError('A cluster needs Dask. Install Riskbench with its "cluster" extra.') from None

T = TypeVar("T")
CONNECT_SECONDS = 10


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError):
            raise UserError(
                f"No Dask scheduler answers at {address}. Check that it is running, and that the "
                "address is like tcp://host:8786."
            ) from None
        super().__init__(sum(self._client.nthreads().values()))
        try:
            self._check_workers(address)
        except UserError:
            self.close()
            raise
        self._executor = self._client.get_executor(pure=False)

    def close(self) -> None:
        super().close()
        self._client.close()

    def warm(self) -> None:
        pass

    def threads(self, jobs: int) -> int:
        return 1

    @contextmanager
    def share(self, value: T) -> Iterator[Shared[T]]:
        with super().share(value) as shared:
            self._client.register_plugin(
                _Loan(shared.name, (self.folder / shared.name).read_bytes())
            )
            try:
                yield shared
            finally:
                with suppress(OSError):
                    self._client.unregister_worker_plugin(shared.name)

    def _start(
        self, job: Callable[[], object], limits: Limits, beacon: Path | None
    ) -> "Future[Any]":
        token = uuid4().hex
        future: Future[Any] = self._executor.submit(_relay, token, _Sealed(job), limits)

        def stop(ended: "Future[Any]") -> None:
            if ended.cancelled() and self._client.status == "running":
                self._client.run(_stop, token, on_error="ignore", asynchronous=False)

        future.add_done_callback(stop)
        return future

    def _check_workers(self, address: str) -> None:
        found = self._client.run(version, "riskbench", on_error="return")
        if not found:
            raise UserError(f"The Dask scheduler at {address} has no workers.")
        if odd := [worker for worker, theirs in found.items() if theirs != version("riskbench")]:
            raise UserError(f"Riskbench {version('riskbench')} must be installed on {listed(odd)}.")


class _Sealed:
    """Keeps Dask from looking inside a job for tasks of its own."""

    def __init__(self, job: Callable[[], object]) -> None:
        self.job = job


class _Loan(distributed.WorkerPlugin):
    """Dask sends a plugin once to each worker, including any that joins or restarts later."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data

    def setup(self, worker: distributed.Worker) -> None:
        (_pool(worker).folder / self.name).write_bytes(self.data)
        self.data = b""

    def teardown(self, worker: distributed.Worker) -> None:
        (_pool(worker).folder / self.name).unlink(missing_ok=True)


_pools: dict[str, Workers] = {}
_running: dict[str, threading.Event] = {}


def _pool(worker: distributed.Worker) -> Workers:
    if worker.id not in _pools:
        multiprocessing.current_process().daemon = False  # Or it could not start processes.
        _pools[worker.id] = Workers(worker.state.nthreads)
    return _pools[worker.id]


def _relay(token: str, sealed: _Sealed, limits: Limits) -> object:
    worker, _running[token] = distributed.get_worker(), threading.Event()
    try:
        outcome = dict(_pool(worker).run({token: sealed.job}, _running[token], limits))[token]
    except Cancelled:
        outcome = Failure("It was stopped.")
    finally:
        del _running[token]
    if isinstance(outcome, Failure):
        return replace(outcome, reason=f"On the cluster worker {worker.name}: {outcome.reason}")
    return outcome


def _stop(token: str) -> None:
    if cancel := _running.get(token):
        cancel.set()
