"""What the window asks of workers. They import this module, so it must import no Qt."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from riskbench.blocks import Table
from riskbench.comparing.predicting import predict
from riskbench.comparing.results import Results
from riskbench.runs import Run
from riskbench.saving.files import write_frame
from riskbench.workers.sharing import Shared

S = TypeVar("S")
T = TypeVar("T")


def on_shared(work: Callable[[S], T], shared: Shared[S]) -> T:
    return work(shared.get())


def write_output(run: Run, name: str, path: Path) -> None:
    write_frame(run.files()[name], path)


def write_prices(results: Results, risks: Path, name: str, path: Path) -> list[str]:
    """Gives the notes on what lay outside the model's experience."""
    return list(predict(results, risks, name, out=path).attrs["notes"])


def outcome(run: Run) -> tuple[str, Table]:
    return run.verdict(), run.standings()
