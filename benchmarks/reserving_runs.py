"""Whole reserving runs, small and large: reading, each method, and the report against the fits."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import RISKBENCH, SHARED, best_of, ratio

import riskbench


def simulated(periods, grain, folder):
    """A long file of one triangle, with gamma payments."""
    rng, steps = np.random.default_rng(0), np.arange(periods)
    shares = -np.diff(np.exp(-((np.linspace(0, 4, periods + 1)) ** 1.3)))
    premium = 1e6 * 1.3 ** (steps / periods)
    paid = rng.gamma(0.7 * np.outer(premium, shares) / 500, 500).cumsum(axis=1)
    incurred = paid + (paid[:, -1:] - paid) * rng.lognormal(-0.3, 0.15, paid.shape)
    origin, age = np.nonzero(np.add.outer(steps, steps) < periods)
    columns = {
        "Origin": pd.period_range("2010-01", periods=periods, freq=grain).astype(str)[origin],
        "Lag": age + 1,
        "Paid": paid[origin, age],
        "Incurred": incurred[origin, age],
        "Premium": premium[origin],
    }
    pd.DataFrame(columns).round(2).to_csv(path := folder / f"{periods}.csv", index=False)
    return path


def on_warm_workers(work, path, folder, **layout):
    runs = []
    whole = best_of(lambda: runs.append(riskbench.reserve(path, **layout)), 2)
    reading = best_of(lambda: riskbench.load(runs[-1].study))
    report = best_of(lambda: riskbench.export(runs[-1], folder / "report.pdf"), 2)
    ratio(f"{work}, analyses and PDF", report, "the fits behind them", whole - reading)
    others = "link-ratio-ml" + ",benktander" * (runs[-1].data.premium is not None)
    runs.append(riskbench.reserve(path, models=others, **layout))
    assert not any(run.failures for run in runs), [run.failures for run in runs]
    seconds = {entry.name: entry.seconds for run in runs[1:] for entry in run.finishers}
    each = ", ".join(f"{name} {spent:.2f}" for name, spent in seconds.items())
    print(f"  Seconds, with back-tests: reading {reading:.2f}, {each}", flush=True)


def as_a_process(path, folder):
    def timed(*command):
        return best_of(lambda: subprocess.run(command, check=True, capture_output=True))

    imports = timed(sys.executable, "-c", "import chainladder")
    for work, more in (("with its report", []), ("without", ["--no-report"])):
        ours = timed(*RISKBENCH, "reserve", path, "--out", folder / "out", *more)
        ratio(f"10 × 10 as a process, {work}", ours, "importing chainladder", imports)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, real = Path(name), SHARED / "triangles"
        as_a_process(simulated(10, "Y", folder), folder)
        for periods, grain in ((10, "Y"), (40, "Q"), (120, "M")):
            on_warm_workers(f"{periods} × {periods}", simulated(periods, grain, folder), folder)
        on_warm_workers("34,000 payments", real / "claim_payments.csv", folder)
        many = {"by": "Line,Company", "as_of": 2007}
        on_warm_workers("332 triangles", real / "schedule_p.parquet", folder, **many)
