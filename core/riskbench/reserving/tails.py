"""Development beyond a triangle's last age."""

from typing import Literal

import numpy as np
from pydantic import Field

from riskbench.arrays import Floats
from riskbench.options import Options
from riskbench.reserving.development import log_line

YEARS = 50
FLAT = 1.00001  # A factor at or below this has no usable logarithm of its excess.


class Tail(Options):
    curve: Literal["none", "constant", "exponential", "inverse-power"] = Field(
        "none", description="How development goes on after the last age, for every method."
    )
    factor: float = Field(1.05, gt=0, description="The constant tail's factor.")
    until: int | None = Field(
        None,
        ge=2,
        le=2400,
        description=f"The development period at which a curve stops. Left empty, {YEARS} years.",
    )
    fit_from: int = Field(1, ge=1, description="The first factor that a curve is fitted to.")


def tail_factors(factors: Floats, tail: Tail, months_per_age: int) -> tuple[Floats, dict[int, str]]:
    """The factors after the last age, by (segment, step), and why any segment has none.

    log(f − 1) is a straight line in the period k (exponential) or in log k (inverse power;
    Sherman 1984). Their product converges only if the slope is below 0 or −1 respectively.
    """
    segments, known = factors.shape
    if tail.curve in ("none", "constant"):
        return np.full((segments, int(tail.curve == "constant")), tail.factor), {}
    periods = np.arange(1.0, max(tail.until or YEARS * 12 // months_per_age, known + 1))
    x, limit = (periods, 0) if tail.curve == "exponential" else (np.log(periods), -1)
    used = (factors > FLAT) & (periods[:known] >= tail.fit_from)
    line, slopes = log_line(np.where(used, factors - 1, 0), x)
    refused = {
        segment: f"The {tail.curve} tail needs two factors above 1 to fit. Set a tail factor."
        if np.isnan(slope)
        else f"The {tail.curve} tail diverges: its slope must be below {limit}, but is "
        f"{slope:.2f}. Choose another curve, or set a tail factor."
        for segment, slope in enumerate(slopes)
        if not slope < limit
    }
    return 1 + np.exp(np.where(slopes[:, None] < limit, line[:, known:], -np.inf)), refused
