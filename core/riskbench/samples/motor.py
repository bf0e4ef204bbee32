"""A simulated motor book. Today's tariff misses a surcharge for older drivers of powerful cars."""

import numpy as np
import pandas as pd

REGIONS = {
    "Capital": 1.3, "Port": 1.25, "Valley": 1.0, "Coast": 1.0,
    "Lakes": 0.95, "Plains": 0.8, "Forest": 0.75, "Highlands": 0.75,
}  # fmt: skip
# Twelve brands fall in three classes of risk, for level clustering to find.
BRANDS = {f"Brand {letter}": (0.8, 1.0, 1.3)[k % 3] for k, letter in enumerate("ABCDEFGHJKLM")}


def simulate(rows: int = 80_000, seed: int = 1, surcharge: float = 1.9) -> pd.DataFrame:
    """`surcharge` multiplies every cover's frequency where age ≥ 60 and power ≥ 50 kW."""
    rng = np.random.default_rng(seed)
    age = np.round(18 + 70 * rng.beta(1.9, 2.4, rows))
    power = np.round(np.clip(rng.lognormal(np.log(54), 0.36, rows), 22, 190))
    car_age = np.minimum(rng.negative_binomial(3, 0.3, rows), 25)
    no_claims = np.minimum(rng.binomial(12, 0.65, rows), age - 18)
    region = rng.choice(len(REGIONS), rows, p=[0.2, 0.12, 0.16, 0.14, 0.1, 0.12, 0.09, 0.07])
    brand = rng.choice(len(BRANDS), rows, p=np.arange(16, 4, -1) / 126)
    business = rng.random(rows) < 0.12
    exposure = np.where(rng.random(rows) < 0.7, 1, rng.uniform(0.08, 1, rows)).round(2)

    area = np.array(list(REGIONS.values()))[region]
    driver = (0.8 + 1.1 * np.exp(-(age - 18) / 7)) * 0.95**no_claims
    risk = area * np.array(list(BRANDS.values()))[brand] * np.where(business, 1.2, 1)
    risk *= np.where((age >= 60) & (power >= 50), surcharge, 1)
    worth = (power / 54) ** 0.7 * 0.95**car_age
    covers = {  # Frequency, mean amount and the lognormal's sigma.
        "Liability": (0.085 * risk * driver * (power / 54) ** 0.25, 2600 * area**0.3, 1.1),
        "Damage": (0.085 * risk * driver * 0.97**car_age, 2200 * worth, 0.7),
        "Theft": (0.008 * risk * area * worth, 6500 * worth, 0.6),
        "Glass": (0.04 * risk, 420 * worth**0.3, 0.35),
    }

    tariff = np.select([age < 25, age < 35, age < 65], [1.6, 1.15, 1], 1.1) * 0.95**no_claims
    premium = 760 * tariff * area**0.7 * (power / 54) ** 0.5 * 0.98**car_age * exposure
    book = pd.DataFrame(
        {
            "Policy": [f"M{number:06}" for number in range(1, rows + 1)],
            "DriverAge": age.astype(int),
            "NoClaimYears": no_claims.astype(int),
            "Power": power.astype(int),
            "VehicleAge": car_age,
            "Brand": np.array(list(BRANDS))[brand],
            "Fuel": rng.choice(["Petrol", "Diesel", "Hybrid"], rows, p=[0.55, 0.35, 0.1]),
            "Use": np.where(business, "Business", "Private"),
            "Region": np.array(list(REGIONS))[region],
            "Exposure": exposure,
            "Premium": premium.round(2),
        }
    )
    for cover, (frequency, mean, sigma) in covers.items():
        claims = rng.poisson(frequency * exposure)
        policy = np.repeat(np.arange(rows), claims)
        sizes = mean[policy] * rng.lognormal(-(sigma**2) / 2, sigma, len(policy))
        book[f"{cover}Claims"] = claims
        book[f"{cover}Loss"] = np.bincount(policy, sizes, rows).round(2)
    book["Claims"] = book[[f"{cover}Claims" for cover in covers]].sum(axis=1)
    book["Loss"] = book[[f"{cover}Loss" for cover in covers]].sum(axis=1).round(2)
    return book
