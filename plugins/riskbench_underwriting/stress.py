"""Each stress test beside the baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from riskbench import Block, Chart, Choice, HeatMap, Ints, Series, Table, UserError
from riskbench_underwriting.chain import Chain
from riskbench_underwriting.options import Scenario
from riskbench_underwriting.position import Position, band_names


@dataclass(frozen=True)
class _Outcome:
    """All that is kept of a test, so that a large book is under only one at a time."""

    totals: dict[str, float]
    moves: Ints  # Policies, by band in the baseline and band under the test.

    @classmethod
    def of(cls, position: Position, chain: Chain) -> Self:
        count = len(chain.limits) + 1
        moves = np.bincount(chain.band * count + position.band(chain.limits), minlength=count**2)
        return cls(position.totals(), moves.reshape(count, count))


def stress_tests(chain: Chain) -> Iterator[Block]:
    options = chain.options
    sweep = [
        Scenario(name=f"Inflation {100 * shift:+g} points", inflation=shift)
        for shift in sorted(set(options.inflation_sweep))
    ]
    scenarios = [
        Scenario(name=f"All claims × {options.claims_stress:g}", claims=options.claims_stress),
        *options.scenarios,
        *sweep,
    ]
    if len({"Baseline", *(scenario.name for scenario in scenarios)}) <= len(scenarios):
        raise UserError("Each stress test needs a name of its own.")
    baseline = _Outcome.of(chain.baseline, chain)
    tests = {scenario.name: _Outcome.of(chain.under(scenario), chain) for scenario in scenarios}
    yield _table({"Baseline": baseline} | tests)
    if sweep:
        yield _sweep({0.0: baseline} | {s.inflation: tests[s.name] for s in sweep})
    names = band_names(chain.limits)
    moves = {name: [_movement(name, test.moves, names)] for name, test in tests.items()}
    yield Choice("Test", moves, printed=1 + len(options.scenarios))


def _table(tests: dict[str, _Outcome]) -> Table:
    lines = [
        {
            "Test": name,
            **test.totals,
            "Expected loss ratio": test.totals["Risk premium"] / test.totals["Adjusted premium"],
            "Moved up": np.triu(test.moves, 1).sum() / test.moves.sum(),
            "Referred": test.moves[:, -1].sum() / test.moves.sum(),
        }
        for name, test in tests.items()
    ]
    frame = pd.DataFrame(lines).drop(columns="Adjusted premium")
    shares = dict.fromkeys(("Expected loss ratio", "Moved up", "Referred"), ".1%")
    return Table(
        "Stress tests",
        frame,
        caption="Premium and band limits stay as in the baseline. "
        "The last two columns are shares of policies.",
        formats=dict.fromkeys(frame.columns[1:], ",.0f") | shares,
    )


def _sweep(tests: dict[float, _Outcome]) -> Chart:
    shifts = sorted(tests)
    series = [
        Series(name, shifts, [tests[shift].totals[name] for shift in shifts])
        for name in ("Adjusted premium", "Total obligation", "Risk premium", "Adequacy")
    ]
    return Chart(
        "Inflation sweep",
        series,
        x_label="Added to claims inflation",
        y_label="Whole book",
        x_format="+z.0%",
    )


def _movement(name: str, moves: Ints, names: list[str]) -> HeatMap:
    return HeatMap(
        f"Movement between bands: {name}",
        moves,
        rows=names,
        columns=names,
        x_label="Band under the test",
        y_label="Band in the baseline",
        format=",.0f",
        caption="Policies. Those right of the diagonal have moved up.",
    )
