"""The window's worker processes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from riskbench.blocks import Table
from riskbench.comparing.results import Results
from riskbench.errors import UserError
from riskbench.runs import Control, Progress, Run
from riskbench.workers import Failure, Workers, default_workers
from riskbench_app.window.background import Job
from riskbench_app.window.state.errands import on_shared, outcome

T = TypeVar("T")
AnyRun = TypeVar("AnyRun", bound=Run)


@cache
def side_workers() -> Workers:
    """For what the user is looking at while a run fills the main pool."""
    return Workers(1)


def control_of(
    job: Job, heard: Callable[[Progress], object] | None = None, *, side: bool = False
) -> Control:
    def progress(step: Progress) -> None:
        if heard:
            job.tell(heard, step)

    return Control(
        workers=side_workers() if side else default_workers(), progress=progress, cancel=job.cancel
    )


def on_worker(job: Job, work: Callable[[AnyRun], T], run: AnyRun) -> T:
    """`work(run)` in another process, where it is free to load a model."""
    workers = side_workers()
    with workers.share(run) as shared:
        found = dict(workers.run({0: partial(on_shared, work, shared)}, job.cancel))[0]
    if isinstance(found, Failure):
        raise UserError(found.reason)
    return found


def outcome_of(job: Job, run: Run) -> tuple[str, Table]:
    """The verdict and leaderboard. Scoring needs no features or models, so they are not sent."""
    if isinstance(run, Results):
        book = replace(
            run.book, frame=run.book.frame[list(dict.fromkeys(run.book.roles.columns()))]
        )
        entries = {name: replace(entry, models={}) for name, entry in run.entries.items()}
        run = replace(run, book=book, entries=entries)
    return on_worker(job, outcome, run)
