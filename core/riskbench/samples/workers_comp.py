"""Simulated workers' compensation triangles. Later years settle faster."""

import numpy as np
import pandas as pd

FIRST_YEAR, YEARS = 2015, 12
# Premium in the first year, expected loss ratio, and the years that paying takes on average.
INDUSTRIES = {
    "Construction": (42e6, 0.74, 2.9),
    "Manufacturing": (31e6, 0.68, 2.4),
    "Health care": (19e6, 0.64, 2.1),
    "Retail": (12e6, 0.60, 1.8),
}
PAYMENT, CLAIM = 9_000, 24_000  # The scale of the noise in payments, and the mean claim.


def simulate(seed: int = 1) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    year, lag = np.mgrid[:YEARS, 1 : YEARS + 1]
    cycle = 1 + 0.09 * np.sin(year / 1.7)
    triangles = []
    for industry, (first_premium, loss_ratio, years_to_pay) in INDUSTRIES.items():
        premium = first_premium * 1.04**year
        expected = premium * loss_ratio * cycle * rng.lognormal(0, 0.05, (YEARS, 1))
        share_paid = 1 - np.exp(-((lag / (years_to_pay * 0.98**year)) ** 1.15))
        due = expected * np.diff(share_paid, prepend=0)
        paid = rng.gamma(due / PAYMENT, PAYMENT).cumsum(axis=1)
        adequacy = (1 - 0.4 * np.exp(-lag / 1.6)) * rng.lognormal(0, 0.05, lag.shape)
        case = (paid[:, -1:] - paid) * adequacy
        reported = np.diff(1 - 0.2**lag, prepend=0) * expected / CLAIM
        columns = {
            "AccidentYear": FIRST_YEAR + year,
            "Lag": lag,
            "Paid": paid,
            "Incurred": paid + case,
            "ReportedClaims": rng.poisson(reported).cumsum(axis=1),
            "Premium": premium,
        }
        known = year + lag <= YEARS
        cells = {name: values[known].round().astype(int) for name, values in columns.items()}
        triangles.append(pd.DataFrame({"Industry": industry, **cells}))
    return pd.concat(triangles, ignore_index=True)
