"""How each method did on diagonals that it never saw."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbench.arrays import Ints
from riskbench.blocks import Block, Chart, Note, Series, Table
from riskbench.options import Options
from riskbench.reserving.cutting import stride
from riskbench.reserving.leaderboard import basis, money
from riskbench.reserving.reserves import Reserves
from riskbench.reserving.views.choosing import SegmentOptions, with_total


def back_test(reserves: Reserves, options: Options) -> Iterator[Block]:
    if not reserves.tested:
        yield Note(basis(reserves))
        return
    cells = reserves.cells.where(reserves.scored)
    backs, cut = np.unique(cells.back, return_inverse=True)
    size = np.bincount(cut, reserves.weights * np.abs(cells.paid))
    periods = stride(reserves.triangles) * backs
    for title, measure, caption in (
        ("Error", np.abs, "Lower is better. A method that leads at every cut-off is the safer."),
        ("Bias", np.positive, "Above zero, the method expected more than was paid."),
    ):
        series = [
            Series(
                entry.label,
                np.arange(len(backs)),
                np.bincount(cut, measure(reserves.errors(entry))) / np.where(size, size, np.nan),
                kind="line" if len(backs) > 1 else "bars",
                model=entry.label,
            )
            for entry in reserves.tested
        ]
        yield Chart(
            f"{title} at each cut-off",
            series,
            x_label="Diagonals removed",
            y_label=f"{title}, as a share of payments",
            caption=caption,
            categories=[str(count) for count in periods],
            y_format=".1%",
        )
    board = reserves.leaderboard.dropna(subset="cells")
    sums = {"absolute_error": "Absolute errors", "squared_error": "Squared errors"}
    frame = board[["model", *sums, "seconds"]].assign(model=board["model"].map(reserves.labels))
    yield Table(
        "Sums of errors",
        frame.rename(columns={"model": "Method", "seconds": "Seconds", **sums}),
        caption="In money, over every scored cell of every cut-off.",
        formats={
            "Absolute errors": money(board["absolute_error"].max()),
            "Squared errors": money(board["squared_error"].max()),
            "Seconds": ".2f",
        },
        model_column="Method",
    )


def last_diagonal(reserves: Reserves, options: SegmentOptions) -> Iterator[Block]:
    cells, triangles = reserves.cells, reserves.triangles
    last = triangles.calendar[cells.origin, cells.age] == triangles.valuation
    last &= reserves.scored & (cells.back == 1)

    def view(at: Ints) -> Iterator[Block]:
        if not (chosen := last & np.isin(cells.segment, at)).any():
            return
        origins, row = np.unique(cells.origin[chosen], return_inverse=True)
        names, x = [triangles.origins[origin] for origin in origins], np.arange(len(origins))
        actual = np.bincount(row, cells.paid[chosen])
        expected = {e.label: np.bincount(row, e.expected[chosen]) for e in reserves.tested}
        points = [
            Series(name, x, actual - y, kind="points", model=name) for name, y in expected.items()
        ]
        yield Chart(
            "Actual against expected on the last diagonal",
            [*points, Series("", x[[0, -1]], [0, 0], kind="guide")],
            x_label="Origin",
            y_label="Actual less expected",
            caption="Above zero, more emerged since the latest cut-off than the method expected.",
            categories=names,
            y_format=money(actual.max()),
        )
        columns = {name: [*y, y.sum()] for name, y in {"Actual": actual, **expected}.items()}
        yield Table(
            "Actual and expected by origin",
            pd.DataFrame({"Origin": [*names, "Total"], **columns}),
            formats=dict.fromkeys(columns, money(actual.max())),
            total_row=True,
        )

    yield from with_total(reserves, options, view)


def outcomes(reserves: Reserves, options: Options) -> Iterator[Block]:
    if (found := reserves.outcomes).empty:
        return
    headers = {
        "triangles": "Triangles",
        "mean_error": "Mean error of ultimate",
        "median_error": "Median error",
        "reserve_error": "Error of reserve",
        "bias": "Bias",
        "held_50": "50% range held",
        "held_90": "90% range held",
    }
    frame = found.assign(model=found["model"].map(reserves.labels))
    yield Table(
        "Against what was paid later",
        frame.rename(columns={"model": "Method", **headers}),
        caption=f"Scored on the total paid by age {reserves.triangles.ages[-1]}, which the file "
        "holds after the valuation. No method saw it, and it plays no part in the ranking.",
        formats=dict.fromkeys(headers.values(), ".1%") | {"Triangles": ",.0f", "Bias": "+z.1%"},
        help={"Error of reserve": "The sum of absolute errors over the sum of actual reserves."},
        model_column="Method",
    )
