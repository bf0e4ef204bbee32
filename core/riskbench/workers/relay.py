"""What runs on a Dask worker: it hands each job to a local pool.

That keeps the numbers, the limits and the isolation of a local run, and lets Cancel stop work,
which Dask itself cannot do.
"""

import multiprocessing
import threading
from collections.abc import Callable
from dataclasses import replace

import distributed

from riskbench.workers.inside import Failure
from riskbench.workers.pool import Cancelled, Limits, Workers


class Sealed:
    """Keeps Dask from looking inside a job for tasks of its own."""

    def __init__(self, job: Callable[[], object]) -> None:
        self.job = job


class Loan(distributed.WorkerPlugin):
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


def relay(token: str, sealed: Sealed, limits: Limits) -> object:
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


def stop(token: str) -> None:
    if cancel := _running.get(token):
        cancel.set()
