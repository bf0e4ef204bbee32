"""Each stress test beside the baseline."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbench import Block, Chart, Choice, HeatMap, Series, Table, UserError
from riskbench_underwriting.chain import Chain
from riskbench_underwriting.options import Scenario
from riskbench_underwriting.position import Position, band_names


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
    tests = {scenario.name: chain.under(scenario) for scenario in scenarios}
    if len(tests) < len(scenarios) or "Baseline" in tests:
        raise UserError("Each stress test needs a name of its own.")
    yield _table(chain, {"Baseline": chain.baseline} | tests)
    if sweep:
        yield _sweep({0.0: chain.baseline} | {s.inflation: tests[s.name] for s in sweep})
    moves = {name: [_movement(chain, name, position)] for name, position in tests.items()}
    yield Choice("Test", moves, printed=1 + len(options.scenarios))


def _table(chain: Chain, tests: dict[str, Position]) -> Table:
    before, lines = chain.baseline.band(chain.limits), []
    for name, position in tests.items():
        band, totals = position.band(chain.limits), position.amounts()
        premium = totals.pop("Adjusted premium").sum()
        lines.append(
            {
                "Test": name,
                **{label: values.sum() for label, values in totals.items()},
                "Expected loss ratio": position.risk_premium.sum() / premium,
                "Moved up": np.mean(band > before),
                "Referred": np.mean(band == len(chain.limits)),
            }
        )
    frame = pd.DataFrame(lines)
    shares = dict.fromkeys(("Expected loss ratio", "Moved up", "Referred"), ".1%")
    return Table(
        "Stress tests",
        frame,
        caption="Premium and band limits stay as in the baseline. "
        "The last two columns are shares of policies.",
        formats=dict.fromkeys(frame.columns[1:], ",.0f") | shares,
    )


def _sweep(positions: dict[float, Position]) -> Chart:
    shifts = sorted(positions)
    series = [
        Series(name, shifts, [positions[shift].amounts()[name].sum() for shift in shifts])
        for name in ("Adjusted premium", "Total obligation", "Risk premium", "Adequacy")
    ]
    return Chart(
        "Inflation sweep",
        series,
        x_label="Added to claims inflation",
        y_label="Whole book",
        x_format="+z.0%",
    )


def _movement(chain: Chain, name: str, position: Position) -> HeatMap:
    names = band_names(chain.limits)
    cells = chain.baseline.band(chain.limits) * len(names) + position.band(chain.limits)
    return HeatMap(
        f"Movement between bands: {name}",
        np.bincount(cells, minlength=len(names) ** 2).reshape(len(names), -1),
        rows=names,
        columns=names,
        x_label="Band under the test",
        y_label="Band in the baseline",
        format=",.0f",
        caption="Policies. Those right of the diagonal have moved up.",
    )
