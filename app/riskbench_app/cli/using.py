"""The commands that use a saved project, and the one that writes a sample."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import riskbench
from riskbench.errors import UserError
from riskbench.samples import SAMPLES
from riskbench_app.cli import flags

ModelName = Annotated[
    str | None, Option(metavar="ID", help="The contender. By default, the leader.")
]
Replace = Annotated[bool, Option("--replace", help="Replace the output file if it exists.")]


def predict(
    project: flags.ProjectFile,
    data: flags.Data,
    out: Annotated[Path, Option(metavar="FILE", help="A .csv, .parquet or .xlsx file to write.")],
    model: ModelName = None,
    replace: Replace = False,
    sheet: flags.Sheet = None,
    range: flags.Range = None,
    decimal: flags.Decimal = None,
    dates: flags.Dates = None,
    encoding: flags.Encoding = None,
) -> None:
    """Price a file of new risks with a project's fitted model."""
    from riskbench_app.cli.terminal import say

    _check_free(out, replace)
    source = flags.given(sheet=sheet, range=range, decimal=decimal, dates=dates, encoding=encoding)
    priced = riskbench.predict(project, data, model, out=out, source=source)
    for note in priced.attrs["notes"]:
        say(f"Note: {note}")
    say(f"{len(priced):,} predictions are in {out}.")


def rates(
    project: flags.ProjectFile,
    model: Annotated[str, Option(metavar="ID", help="A contender such as glm or tariff.")],
    out: Annotated[Path, Option(metavar="PATH", help="An .xlsx file, or a new folder for CSV.")],
    replace: Replace = False,
) -> None:
    """Export a model's rating tables."""
    _check_free(out, replace or out.is_dir())
    riskbench.export_rating_tables(riskbench.Project.open(project).results(), model, out)
    print(out)


def report(
    project: flags.ProjectFile,
    out: Annotated[Path, Option(metavar="FILE", help="A .pdf or .xlsx file to write.")],
    set: flags.Set = None,
    replace: Replace = False,
) -> None:
    """Write a project's report again, with any change to its analyses and no refit."""
    from riskbench_app.cli import terminal

    _check_free(out, replace)
    with terminal.control() as (control, failures):
        opened = riskbench.Project.open(project)
        study = opened.study.with_settings(flags.settings(set))
        riskbench.export(opened.latest(), out, study=study, control=control)
    print(out)
    terminal.conclude(failures)


def sample(
    name: Annotated[str, Argument(help=f"One of: {', '.join(SAMPLES)}.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")] = Path(),
) -> None:
    """Write a simulated sample's data and study."""
    print(riskbench.sample(name, out))


def _check_free(path: Path, replace: bool) -> None:
    if path.exists() and not replace:
        raise UserError(f"{path} already exists. Choose another name, or add --replace.")
