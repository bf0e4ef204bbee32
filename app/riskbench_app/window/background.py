"""Work off the window's thread, with its outcome delivered back on it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

T = TypeVar("T")
Failed = Callable[[Exception], object]


class _Post(QObject):
    """Carries calls to the window's thread."""

    sent = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.sent.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], object]) -> None:
        call()


_post = cache(_Post)


class Job:
    """`work(job)` on a thread. Its callbacks stop once it is dropped or its owner is gone."""

    def __init__(
        self,
        owner: QObject,
        work: Callable[["Job"], T],
        done: Callable[[T], object],
        failed: Failed,
    ) -> None:
        self.cancel = threading.Event()
        self._owner, self._post = owner, _post()
        self._thread = threading.Thread(target=self._run, args=[work, done, failed], daemon=True)
        self._thread.start()

    def drop(self) -> None:
        self.cancel.set()

    def wait(self) -> None:
        self._thread.join()

    def tell(self, callback: Callable[[T], object], value: T) -> None:
        """Call back on the window's thread."""
        with suppress(RuntimeError):  # The application has ended.
            self._post.sent.emit(partial(self._deliver, callback, value))

    def _deliver(self, callback: Callable[[T], object], value: T) -> None:
        if not self.cancel.is_set() and isValid(self._owner):
            callback(value)

    def _run(self, work: Callable[["Job"], T], done: Callable[[T], object], failed: Failed) -> None:
        try:
            outcome = work(self)
        except Exception as error:
            self.tell(failed, error)
        else:
            self.tell(done, outcome)


class Latest:
    """One job at a time. Of those asked for meanwhile, only the last is done."""

    def __init__(self, owner: QObject, failed: Failed, *, drop_stale: bool = True) -> None:
        self._owner, self._failed, self._drop_stale = owner, failed, drop_stale
        self._job: Job | None = None
        self._next: tuple[Callable[[Job], Any], Callable[[Any], object]] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, work: Callable[[Job], T], done: Callable[[T], object]) -> None:
        if self._job:
            self._next = (work, done)
        else:
            self._job = Job(
                self._owner, work, partial(self._ended, done), partial(self._ended, self._failed)
            )

    def drop(self) -> Job | None:
        job, self._job, self._next = self._job, None, None
        if job:
            job.drop()
        return job

    def _ended(self, callback: Callable[[Any], object], outcome: object) -> None:
        waiting, self._job, self._next = self._next, None, None
        if waiting:
            self.start(*waiting)
        if not (waiting and self._drop_stale):
            callback(outcome)
