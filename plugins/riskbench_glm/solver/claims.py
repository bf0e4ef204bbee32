"""How much a book's rows can tell."""

import numpy as np

from riskbench import Train


def claims_in(train: Train) -> float:
    """What there is to learn from: claims, or the rarer outcome, or a regression's rows."""
    match train.task.family:
        case "gaussian":
            return len(train)
        case "gamma":
            return float(train.weight.sum())
        case "binomial":
            return len(train) * min(train.mean, 1 - train.mean)
    return int(np.count_nonzero(train.rate > 0))


def effective_claims(train: Train) -> float:
    """As `claims_in`, but uneven amounts count for less: (Σ amount)² / Σ amount²."""
    if train.task.family not in ("gamma", "tweedie"):
        return claims_in(train)
    amounts = train.rate * train.weight
    return float(amounts.sum() ** 2 / (amounts @ amounts))


def is_thin(train: Train, coefficients: float) -> bool:
    """Whether there are under five claims, or in regression two rows, for each coefficient.

    Uneven amounts count for less, but one huge claim cannot make a large book thin.
    """
    claims = max(effective_claims(train), claims_in(train) / 20)
    return claims < (2 if train.task.family == "gaussian" else 5) * coefficients
