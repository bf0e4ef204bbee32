"""What the window asks of workers. They import this module, so it must import no Qt."""

from collections.abc import Callable
from typing import TypeVar

from riskbench.blocks import Table
from riskbench.runs import Run
from riskbench.sharing import Shared

S = TypeVar("S")
T = TypeVar("T")


def on_shared(work: Callable[[S], T], shared: Shared[S]) -> T:
    return work(shared.get())


def outcome(run: Run) -> tuple[str, Table]:
    return run.verdict(), run.standings()
