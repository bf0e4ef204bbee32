"""The commands that run a study."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import riskbench
from riskbench_app.cli import flags
from riskbench_app.cli.flags import column, columns, given

if TYPE_CHECKING:
    from riskbench.runs import Run


def compare(
    data: flags.Data,
    task: Annotated[flags.Task, Option(help="What the models predict.")],
    target: Annotated[str, column("Claim counts, claim amounts or any number.")],
    exposure: Annotated[str | None, column("Time at risk; in a regression, the weight.")] = None,
    counts: Annotated[str | None, column("The claims that make up an amount.")] = None,
    premium: Annotated[str | None, column("The premium charged today.")] = None,
    features: Annotated[str | None, columns("Use only these columns.")] = None,
    ignore: Annotated[str | None, columns("Use every suitable column but these.")] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Cross-validate. By default 5.")] = None,
    holdout: Annotated[float | None, Option(metavar="SHARE", help="Hold out a share.")] = None,
    split_column: Annotated[str | None, column("Holds train and test, or true and false.")] = None,
    time: Annotated[str | None, column("Test on the latest rows by this.")] = None,
    group: Annotated[str | None, column("Rows that share this are never split up.")] = None,
    models: flags.Models = None,
    set: flags.Set = None,
    seed: flags.Seed = None,
    out: flags.Out = None,
    no_report: flags.NoReport = False,
    workers: flags.WorkerCount = None,
    scheduler: flags.Scheduler = None,
    sheet: flags.Sheet = None,
    range: flags.Range = None,
    decimal: flags.Decimal = None,
    dates: flags.Dates = None,
    encoding: flags.Encoding = None,
    filters: flags.Filters = None,
    exclude_lines: flags.ExcludeLines = None,
    drop_bad_rows: Annotated[
        bool, Option("--drop-bad-rows", help="Leave out every row that fails a check.")
    ] = False,
) -> None:
    """Compare models on a table of policies."""
    source = given(
        sheet=sheet, range=range, decimal=decimal, dates=dates, encoding=encoding,
        filters=filters, exclude_lines=exclude_lines, drop_bad_rows=drop_bad_rows,
    )  # fmt: skip
    verb = partial(
        riskbench.compare, data, task=task, target=target, exposure=exposure, counts=counts,
        premium=premium, features=features, ignore=ignore, group=group, folds=folds,
        holdout=holdout, split_column=split_column, time=time, source=source,
    )  # fmt: skip
    _carry_out(verb, models, set, seed, out, no_report, workers, scheduler)


def reserve(
    data: flags.Data,
    origin: Annotated[str | None, column("Accident or underwriting periods, or dates.")] = None,
    development: Annotated[str | None, column("Lags, ages, or valuation or payment dates.")] = None,
    paid: Annotated[str | None, column("Paid amounts.")] = None,
    incurred: Annotated[str | None, column("Paid amounts plus case reserves.")] = None,
    premium: Annotated[str | None, column("Each origin's premium or exposure.")] = None,
    counts: Annotated[str | None, column("Claim counts.")] = None,
    by: Annotated[str | None, columns("Columns that tell triangles apart.")] = None,
    cumulative: Annotated[
        bool | None, Option("--cumulative/--incremental", help="What the values are.")
    ] = None,
    as_of: Annotated[
        str | None, Option(metavar="PERIOD", help="Later cells are outcomes, never inputs.")
    ] = None,
    grain: Annotated[
        str | None, Option(metavar="PERIOD", help="Group payments by year, quarter or month.")
    ] = None,
    models: flags.Models = None,
    set: flags.Set = None,
    seed: flags.Seed = None,
    out: flags.Out = None,
    no_report: flags.NoReport = False,
    workers: flags.WorkerCount = None,
    scheduler: flags.Scheduler = None,
    sheet: flags.Sheet = None,
    range: flags.Range = None,
    decimal: flags.Decimal = None,
    dates: flags.Dates = None,
    encoding: flags.Encoding = None,
    filters: flags.Filters = None,
    exclude_lines: flags.ExcludeLines = None,
) -> None:
    """Compare reserving methods on claims triangles."""
    source = given(
        sheet=sheet, range=range, decimal=decimal, dates=dates, encoding=encoding,
        filters=filters, exclude_lines=exclude_lines,
    )  # fmt: skip
    verb = partial(
        riskbench.reserve, data, origin=origin, development=development, paid=paid,
        incurred=incurred, premium=premium, counts=counts, by=by, cumulative=cumulative,
        as_of=as_of, source=source, layout=given(grain=grain),
    )  # fmt: skip
    _carry_out(verb, models, set, seed, out, no_report, workers, scheduler)


def run(
    study: Annotated[Path, Argument(help="A study's TOML file.")],
    models: flags.Models = None,
    set: flags.Set = None,
    seed: flags.Seed = None,
    out: flags.Out = None,
    no_report: flags.NoReport = False,
    workers: flags.WorkerCount = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Run a saved study."""
    _carry_out(partial(riskbench.run, study), models, set, seed, out, no_report, workers, scheduler)


def _carry_out(
    verb: Callable[..., "Run"],
    models: str | None,
    pairs: list[str] | None,
    seed: int | None,
    out: Path | None,
    no_report: bool,
    workers: int | None,
    scheduler: str | None,
) -> None:
    from riskbench_app.cli import terminal

    settings = flags.settings(pairs)
    with terminal.control(workers, scheduler) as (control, failures):
        finished = verb(
            models=models,
            settings=settings,
            seed=seed,
            out=out,
            report=not no_report,
            control=control,
        )
    terminal.show_run(finished)
    terminal.say(f"The results are in {out}." if out else "Add --out DIR to keep the results.")
    terminal.conclude(failures)
