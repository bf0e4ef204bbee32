"""Axis ranges, and ticks whose labels are round and exact."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from riskbench.arrays import Floats
from riskbench.formats import show

UNITS = ((1e12, "tn"), (1e9, "bn"), (1e6, "m"))
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LARGEST = 1e300  # Beyond this, a range would overflow.


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[float] = ()
    labels: Sequence[str] = ()
    log: bool = False
    named: bool = False  # It runs over categories.

    def share(self, values: Floats | Sequence[float]) -> Floats:
        """How far along the axis each value lies. Infinite ones lie well past its ends."""
        values, low, high = np.asarray(values, float), self.low, self.high
        with np.errstate(all="ignore"):
            if self.log:
                values, low, high = np.log(np.maximum(values, 0)), math.log(low), math.log(high)
            return np.clip((values - low) / (high - low), -20, 21)


def drawable(values: Floats, log: bool) -> Floats:
    """The values, with NaN for those that have no place on the axis."""
    return np.where((np.abs(values) < LARGEST) & (not log or values > 1 / LARGEST), values, np.nan)


def scale_for(
    values: Floats, spec: str, count: int, log: bool = False, snap: bool = False
) -> Scale:
    """A scale over `values` with about `count` ticks. With `snap`, it ends on ticks."""
    values = drawable(values, log)
    values = values[~np.isnan(values)]
    if not len(values):
        return Scale(1, 10, log=log)
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-9 * abs(high):
        margin = abs(high) / 10
        low, high = (low - margin, high + margin) if margin > 1 / LARGEST else (0, 1)
    if log and high / 4 > low:
        return _logarithmic(low, high, spec, count)
    whole = bool((values == values.round()).all()) and not spec.endswith("%")
    whole = whole and (values.max() - values.min() >= 2 or not snap)
    step = max(round_step((high - low) / count), int(whole))
    first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
    if log:
        low, high = low / (high / low) ** 0.04, high * (high / low) ** 0.04
    elif snap:  # Unless the values barely pass a tick, which would waste a whole step.
        low = low - step / 10 if (first + 1) * step - low < step / 5 else first * step
        high = high + step / 10 if high - (last - 1) * step < step / 5 else last * step
    else:
        low, high = low - (high - low) * 0.015, high + (high - low) * 0.015
    slack = step * 1e-6
    ticks = [n * step for n in range(first, last + 1) if low - slack <= n * step <= high + slack]
    years = step >= 1 and low >= 1900 and high <= 2200 and not set(spec) & set(",%+")
    labels = [f"{tick:.0f}" for tick in ticks] if years else _labels(ticks, step, spec)
    return Scale(low, high, ticks, labels, log)


def round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least * 0.85)


def _logarithmic(low: float, high: float, spec: str, count: int) -> Scale:
    margin = math.exp(min(5, 0.03 * (math.log(high) - math.log(low))))
    low, high = low / margin, high * margin
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [t for p in powers for digit in digits if low <= (t := digit * 10.0**p) <= high]
        if len(ticks) <= count + 2:
            break
    ticks = ticks[:: math.ceil(len(ticks) / (count + 2)) or 1]
    labels = [_labels([tick], tick, spec)[0] for tick in ticks]
    if digits == (1,) and low < 1e-5 and not spec.endswith("%"):  # Too many zeros to count.
        labels = ["10" + str(round(math.log10(tick))).translate(RAISED) for tick in ticks]
    return Scale(low, high, ticks, labels, log=True)


def _labels(ticks: Sequence[float], step: float, spec: str) -> list[str]:
    """The format gives the unit and sign; the step decides the decimals."""
    top = max(map(abs, ticks), default=0)
    unit, suffix = next((u for u in UNITS if top >= u[0] and step >= u[0] / 100), (1.0, ""))
    if spec.endswith("%"):
        unit, suffix = 0.01, "%"
    decimals = next((n for n in range(15) if _is_whole(step / unit * 10**n)), 15)
    form = f",.{decimals}f"
    if top and not 1e-7 <= top / unit < 1e12:
        form = f".{max(2, math.ceil(math.log10(top / step)) + 1)}g"
    sign = "+" if "+" in spec else ""
    labels = [f"{tick / unit:{sign}{form}}{suffix}".replace("-", "−") for tick in ticks]
    zero = "0%" if suffix == "%" else "0"
    return [label if tick else zero for tick, label in zip(ticks, labels, strict=True)]


def _is_whole(number: float) -> bool:
    return number > 0.5 and abs(number - round(number)) < 1e-6


def brief(value: float) -> str:
    """An amount to three significant figures, such as 31.9m."""
    if not 1000 <= abs(value) < 1e15:
        return reading(value, ".0f" if 100 <= abs(value) < 1000 else ".3g")
    value = float(f"{value:.3g}")
    unit, suffix = next(u for u in (*UNITS, (1e3, "k")) if abs(value) >= u[0])
    return f"{value / unit:#.3g}".rstrip(".") + suffix


def reading(value: float, spec: str) -> str:
    """A value as a chart writes it."""
    return show(value, spec).replace("inf", "∞")
