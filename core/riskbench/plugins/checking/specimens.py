"""Small simulated data that the checks run on."""

from typing import Any

import numpy as np
import pandas as pd

from riskbench.data.book import Book
from riskbench.options import Options
from riskbench.reserving.reserves import Reserves
from riskbench.reserving.study import ReservingStudy
from riskbench.runs import Control, Run
from riskbench.samples import workers_comp
from riskbench.study import Study
from riskbench.studying import execute, load
from riskbench.triangles.layout import Layout
from riskbench.triangles.triangles import Triangles

ROLES: dict[str, dict[str, str]] = {
    "frequency": {"target": "Claims", "exposure": "Exposure"},
    "severity": {"target": "Amount", "counts": "Claims"},
    "pure-premium": {
        "target": "Amount",
        "exposure": "Exposure",
        "counts": "Claims",
        "premium": "Premium",
    },
    "claim": {"target": "Claims"},
    "regression": {"target": "Spread", "exposure": "Exposure"},
}
LAYOUT = Layout(
    origin="AccidentYear", development="Lag", paid="Paid", incurred="Incurred",
    counts="ReportedClaims", premium="Premium", by=("Industry",),
)  # fmt: skip


def policies(rows: int = 700, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    age, region = rng.integers(18, 85, rows), rng.integers(4, size=rows)
    risk = np.exp(-0.02 * (age - 50)) * np.array([1, 0.6, 1.5, 2])[region]
    exposure = rng.uniform(0.3, 1, rows)
    claims = rng.poisson(0.6 * risk * exposure)
    return pd.DataFrame(
        {
            "Age": age,
            "Power [kW]": np.where(rng.random(rows) < 0.05, np.nan, rng.integers(30, 150, rows)),
            "Region": np.array(["North", "East", "South", "West"])[region],
            "Exposure": exposure,
            "Claims": claims,
            "Amount": rng.gamma(2 * claims, 500),
            "Spread": risk + rng.normal(2, 1, rows),
            "Premium": 900 * risk * exposure,
            "Tariff": risk / (1 + risk),
        }
    )


def study(task: str) -> Study:
    roles = {**ROLES[task], "features": ["Age", "Power [kW]", "Region"]}
    return Study.parse({"task": task, "roles": roles, "models": {"mean": {}}})


def book(task: str, frame: pd.DataFrame) -> Book:
    made = load(study(task), frame)
    assert isinstance(made, Book)
    return made


def triangles() -> Triangles:
    made = load(ReservingStudy(layout=LAYOUT), workers_comp.simulate())
    assert isinstance(made, Triangles)
    return made


def specimen_run(subject: type, control: Control) -> Run:
    """A finished run that an analysis of `subject` can be tried on."""
    if subject in (Reserves, Triangles):
        return execute(
            ReservingStudy(layout=LAYOUT, models={"chain-ladder": {}}), triangles(), control
        )
    entered = {"glm": {}, "Tariff": {"id": "column", "column": "Premium"}}
    return execute(
        study("pure-premium").edited(["models"], entered), book("pure-premium", policies()), control
    )


def example_options(options: type[Options]) -> dict[str, Any]:
    """The first example of each option that gives any."""
    return {name: f.examples[0] for name, f in options.model_fields.items() if f.examples}
