"""Flags that several commands share."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from riskbench.errors import UserError


def column(help: str) -> Any:
    return Option(metavar="COL", help=help)


def columns(help: str) -> Any:
    return Option(metavar="A,B", help=help)


Data = Annotated[Path, Argument(help="A CSV, TSV, Excel, ODS or Parquet file.")]
ProjectFile = Annotated[Path, Argument(help="A .riskbench file.")]
Models = Annotated[
    str | None, Option(metavar="ID,ID", help="The contenders. NAME=ID enters one under a new name.")
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="ID.OPTION=VALUE", help="Set an option of a contender or analysis."),
]
Seed = Annotated[int | None, Option(metavar="N", help="Fixes every random choice. By default 1.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The folder for the output files.")]
NoReport = Annotated[
    bool, Option("--no-report", help="Skip the PDF, the workbook and their analyses.")
]
WorkerCount = Annotated[
    int | None,
    Option("--workers", min=1, metavar="N", help="Worker processes. By default, one a core."),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Fit on this Dask cluster.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
Range = Annotated[str | None, Option("--range", metavar="B4:L14", help="The cells to read.")]
Decimal = Annotated[
    str | None, Option(metavar="MARK", help="The decimal mark, if it is ambiguous.")
]
Dates = Annotated[
    str | None, Option(metavar="ORDER", help="The order of dates, if it is ambiguous.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The text encoding, such as cp1250.")]
ExcludeLines = Annotated[str | None, Option(metavar="N,N", help="Lines of the file to leave out.")]
Filters = Annotated[
    list[str] | None,
    Option("--filter", metavar="TEST", help='Keep only rows such as "Year >= 2020".'),
]
Task = Literal["frequency", "severity", "pure-premium", "claim", "regression"]


def settings(pairs: list[str] | None) -> dict[str, object]:
    """A value in brackets, braces or quotes is TOML. Any other is text for its option to read."""
    values: dict[str, object] = {}
    for pair in pairs or ():
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not key or not equals:
            raise UserError(f'--set takes ID.OPTION=VALUE, but was given "{pair}".')
        try:
            values[key] = (
                tomllib.loads(f"v = {text}")["v"]
                if text.startswith(tuple("[{\"'"))
                else text or None
            )
        except tomllib.TOMLDecodeError:
            raise UserError(
                f"{key} starts like a TOML value but is not one: {text}. Quote its text."
            ) from None
    return values


def given(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}
