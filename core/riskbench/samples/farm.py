"""Simulated crop policies over eight years. Drought hurts most on dry soil and thirsty crops."""

import numpy as np
import pandas as pd

FIRST_YEAR, YEARS = 2019, 8
# Usual yield in tonnes a hectare, price a tonne, and sensitivity to drought.
CROPS = {
    "Maize": (8.5, 190, 1.0), "Wheat": (5.5, 230, 0.55), "Barley": (5.0, 200, 0.45),
    "Soya": (3.0, 430, 0.75), "Sorghum": (4.0, 180, 0.15),
}  # fmt: skip
WARMING = {"Baseline": 0.0, "Moderate warming": 1.4, "Severe warming": 3.0}


def simulate(rows: int = 100_000, seed: int = 1) -> pd.DataFrame:
    """`ClaimAmount` is the incurred loss: `Paid` so far, plus the `CaseReserve` still held."""
    rng = np.random.default_rng(seed)
    year = np.sort(rng.integers(0, YEARS, rows))
    scenario = rng.choice(len(WARMING), rows, p=[0.5, 0.35, 0.15])
    warming = np.array(list(WARMING.values()))[scenario]
    crop = rng.choice(len(CROPS), rows, p=[0.32, 0.28, 0.14, 0.16, 0.1])
    usual_yield, price, thirst = np.array(list(CROPS.values()))[crop].T
    hectares = np.clip(rng.lognormal(np.log(45), 0.7, rows), 3, 600)
    temperature = rng.normal(21 + warming, 2.4)
    rainfall = rng.gamma(14, (640 - 45 * warming) / 14)
    moisture = np.clip(rng.normal(14 + rainfall / 40 - 0.6 * (temperature - 21), 4), 4, 55)
    drought = rng.random(rows) < 1 / (1 + np.exp((rainfall - 430) / 60))
    pests = rng.binomial(2, np.clip(0.22 + 0.025 * (temperature - 21), 0.02, 0.9))
    crop_yield = usual_yield * rng.lognormal(0, 0.15, rows)
    value = hectares * crop_yield * price

    stress = thirst * drought * (0.7 + 0.9 * (moisture < 22))
    heat = np.maximum(temperature - 24, 0)
    claims = rng.poisson(0.14 * np.exp(stress + 0.3 * pests + 0.11 * heat + (rainfall > 950) * 0.6))
    amount = rng.gamma(2.5 * claims, 0.09 * value * np.exp(0.3 * stress) / 2.5).round()
    inflation = 0.03 + 0.006 * warming + 0.02 * drought + rng.normal(0, 0.006, rows)

    start = pd.Timestamp(FIRST_YEAR, 1, 1)
    happened = start + pd.to_timedelta(365.25 * year + rng.uniform(90, 290, rows), "D").floor("D")
    settled = happened + pd.to_timedelta(rng.gamma(1.3, 330, rows), "D").ceil("D")
    paid = np.where(settled.year < FIRST_YEAR + YEARS, amount, 0)
    return pd.DataFrame(
        {
            "Policy": [f"F{number:06}" for number in range(1, rows + 1)],
            "Year": FIRST_YEAR + year,
            "ClimateScenario": np.array(list(WARMING))[scenario],
            "Crop": np.array(list(CROPS))[crop],
            "FarmSize": hectares.round(1),
            "Yield": crop_yield.round(2),
            "Pests": np.array(["Low", "Moderate", "Severe"])[pests],
            "Drought": np.where(drought, "Yes", "No"),
            "Temperature": temperature.round(1),
            "Rainfall": rainfall.round().astype(int),
            "SoilMoisture": moisture.round(1),
            "PremiumPayments": rng.choice([1, 2, 4, 12], rows, p=[0.4, 0.2, 0.25, 0.15]),
            "Premium": (0.031 * value * (0.85 + 0.25 * thirst) * (1 + 0.06 * warming)).round(),
            "Claims": claims,
            "ClaimAmount": amount,
            "Inflation": inflation.round(4),
            "Paid": paid,
            "CaseReserve": amount - paid,
            "LossDate": happened.where(claims > 0),
            "PaymentDate": settled.where(paid > 0),
        }
    )
