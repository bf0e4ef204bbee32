"""Runs the same jobs on a dask.distributed cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from riskbench.errors import UserError, listed
from riskbench.workers.pool import Limits, Workers
from riskbench.workers.sharing import Shared

T = TypeVar("T")
CONNECT_SECONDS = 10


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        try:
            import distributed

            from riskbench.workers import relay
        except ImportError:
            raise UserError('A cluster needs Dask: install the "cluster" extra.') from None
        self._relay = relay
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError):
            raise UserError(
                f"No Dask scheduler answers at {address}. Check that it is running, and that the "
                "address is like tcp://host:8786."
            ) from None
        super().__init__(1)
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
                self._relay.Loan(shared.name, (self.folder / shared.name).read_bytes())
            )
            try:
                yield shared
            finally:
                with suppress(OSError):
                    self._client.unregister_worker_plugin(shared.name)

    def _room(self, bytes_each: float) -> None:
        """This machine's memory says nothing of theirs."""

    def _start(
        self, job: Callable[[], object], limits: Limits, beacon: Path | None
    ) -> "Future[Any]":
        token = uuid4().hex
        future: Future[Any] = self._executor.submit(
            self._relay.relay, token, self._relay.Sealed(job), limits
        )

        def stop(ended: "Future[Any]") -> None:
            if ended.cancelled() and self._client.status == "running":
                self._client.run(self._relay.stop, token, on_error="ignore", asynchronous=False)

        future.add_done_callback(stop)
        return future

    def _check_workers(self, address: str) -> None:
        found = self._client.run(version, "riskbench", on_error="return")
        if not found:
            raise UserError(f"The Dask scheduler at {address} has no workers.")
        if odd := [worker for worker, theirs in found.items() if theirs != version("riskbench")]:
            raise UserError(f"Riskbench {version('riskbench')} must be installed on {listed(odd)}.")
