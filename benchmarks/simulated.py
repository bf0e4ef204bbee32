"""A simulated book of any size, with 20 features: five whole numbers, five reals, ten factors."""

import numpy as np
import pandas as pd

FREQUENCY = ["--task", "frequency", "--target", "Claims", "--exposure", "Exposure"]


def policies(rows):
    rng, columns, score = np.random.default_rng(0), {}, -2.8
    for k in range(10):
        number, code = rng.uniform(0, 100, rows), rng.integers(3 + 2 * k, size=rows)
        number = number.astype(int) if k % 2 else number
        score = score + (np.sin(number / 25 + k) + np.cos(code * 2.0)) / (4 + 2 * k)
        levels = [f"L{level}" for level in range(3 + 2 * k)]
        columns |= {f"Number{k}": number, f"Factor{k}": pd.Categorical.from_codes(code, levels)}
    score += 0.4 * (columns["Number0"] < 30) * (columns["Number1"] > 60)
    exposure = rng.uniform(0.1, 1, rows).round(2)
    claims = rng.poisson(np.exp(score) * exposure)
    return pd.DataFrame(columns | {"Exposure": exposure, "Claims": claims})
