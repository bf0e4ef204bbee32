"""What the command line prints: progress and notes to stderr, results to stdout."""

import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from rich import box, progress
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text
from typer import Exit

import riskbench
from riskbench.blocks import Table
from riskbench.workers import Workers, default_workers

if TYPE_CHECKING:  # They import pandas, which waits until the workers have been started.
    from riskbench.runs import Control, Progress, Run


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


@contextmanager
def control(
    workers: int | None = None, scheduler: str | None = None
) -> Iterator[tuple["Control", dict[str, str]]]:
    """Bars on a terminal; elsewhere a line as each piece of work ends. Failures are kept."""
    console = Console(stderr=True)
    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(compact=True, elapsed_when_finished=True),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    tasks: dict[str, progress.TaskID] = {}
    failures: dict[str, str] = {}

    def update(step: "Progress") -> None:
        if step.failure:
            failures[step.name] = step.failure
        if step.name not in tasks:
            tasks[step.name] = bars.add_task(step.label)
        bars.update(tasks[step.name], completed=step.done, total=step.total)
        if bars.disable and step.done == step.total:
            say(f"{step.label}: {'failed' if step.failure else 'done'}")

    with ExitStack() as stack:
        pool = stack.enter_context(Workers(workers)) if workers else default_workers()
        cluster = stack.enter_context(riskbench.Cluster(scheduler)) if scheduler else None
        (cluster or pool).warm()
        if not bars.disable:
            stack.enter_context(bars)
        yield riskbench.Control(pool, update, cluster=cluster), failures


def conclude(failures: Mapping[str, str]) -> None:
    for name, reason in failures.items():
        say(f"Failed: {name}. {reason}")
    if failures:
        raise Exit(1)


def show_run(run: "Run") -> None:
    for note in run.data.notes:
        say(f"Note: {note}")
    for warning in run.warnings:
        say(f"Warning: {warning}")
    print(textwrap.fill(run.verdict(), 100))
    show_table(run.standings())


def show_table(table: Table) -> None:
    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False)
    for name, kind in table.frame.dtypes.items():
        grid.add_column(Text(str(name)), justify="right" if kind.kind in "fiu" else "left")
    specs = [table.formats.get(name, "") for name in table.frame.columns]
    for row in table.frame.itertuples(index=False):
        grid.add_row(*map(Text, map(riskbench.show, row, specs)))
    # A pipe has no width, and a folded number misleads.
    Console(width=None if sys.stdout.isatty() else 400).print(grid)
