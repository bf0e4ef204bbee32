"""Simulated catastrophe bonds. The spread is a concave multiple of expected loss, on a cycle."""

import numpy as np
import pandas as pd

PERILS = {
    "US hurricane": 1.18, "US multi-peril": 1.25, "US earthquake": 0.95,
    "Europe windstorm": 0.72, "Japan earthquake": 0.66, "Worldwide multi-peril": 1.35,
}  # fmt: skip
TRIGGERS = {"Indemnity": 1.05, "Industry loss": 1.0, "Parametric": 0.9, "Modelled loss": 0.96}


def simulate(rows: int = 900, seed: int = 1) -> pd.DataFrame:
    """Spread, expected loss and attachment probability are in percent a year; size in millions."""
    rng = np.random.default_rng(seed)
    year = np.sort(rng.integers(2009, 2027, rows))
    expected_loss = np.clip(rng.lognormal(np.log(1.9), 0.75, rows), 0.1, 14)
    size = 5 * np.round(np.clip(rng.lognormal(np.log(130), 0.6, rows), 20, 900) / 5)
    peril = rng.choice(len(PERILS), rows, p=[0.27, 0.3, 0.15, 0.1, 0.08, 0.1])
    trigger = rng.choice(len(TRIGGERS), rows, p=[0.55, 0.28, 0.11, 0.06])
    aggregate, rated = rng.random(rows) < 0.42, rng.random(rows) < (2030 - year) / 28
    market = np.interp(year, [2009, 2012, 2017, 2020, 2023, 2026], [1.5, 1.3, 0.75, 1, 1.4, 1.05])

    load = 3.6 * expected_loss**0.45 * market * (size / 130) ** -0.06
    load *= np.array(list(PERILS.values()))[peril] * np.array(list(TRIGGERS.values()))[trigger]
    load *= np.where(aggregate, 1.12, 1) * np.where(rated, 0.95, 1) * rng.lognormal(0, 0.11, rows)
    return pd.DataFrame(
        {
            "Bond": [f"B{number:04}" for number in range(1, rows + 1)],
            "IssueYear": year,
            "Spread": (expected_loss + load).round(2),
            "ExpectedLoss": expected_loss.round(2),
            "AttachmentProbability": (expected_loss * (1 + rng.gamma(2, 0.2, rows))).round(2),
            "Size": size.astype(int),
            "TermMonths": rng.choice([12, 24, 36, 48, 60], rows, p=[0.06, 0.1, 0.5, 0.28, 0.06]),
            "Coverage": np.where(aggregate, "Aggregate", "Per occurrence"),
            "PerilAndRegion": np.array(list(PERILS))[peril],
            "RatingStatus": np.where(rated, "Rated", "Not rated"),
            "Trigger": np.array(list(TRIGGERS))[trigger],
            "ModellingFirm": rng.choice(["Firm A", "Firm B", "Firm C"], rows, p=[0.65, 0.25, 0.1]),
        }
    )
