"""Between rates and the scale on which effects add up."""

import numpy as np

from riskbench import Floats, Task


def link(task: Task, rate: float) -> float:
    if task.family == "gaussian":
        return rate
    return float(np.log(rate / (1 - rate) if task.family == "binomial" else rate))


def rates(task: Task, predictor: Floats) -> Floats:
    """The limits only keep a rate representable: above zero, and a chance below one."""
    if task.family == "binomial":
        return np.asarray(1 / (1 + np.exp(-np.clip(predictor, -35, 35))))
    return np.exp(predictor.clip(-200, 200)) if task.per_unit else predictor


def relativities(task: Task, effect: Floats) -> Floats:
    """Effects as a table shows them: multipliers, or a regression's additions."""
    return effect if task.family == "gaussian" else np.exp(effect)


def relativity_label(task: Task) -> str:
    return {"gaussian": "Addition", "binomial": "Odds relativity"}.get(task.family, "Relativity")


def variance(task: Task, mean: Floats) -> Floats:
    return mean * (1 - mean) if task.family == "binomial" else _power(mean, task.power)


def information(task: Task, mean: Floats) -> Floats:
    """Fisher's weight: the expected curvature of a unit of weight."""
    return _power(mean, 2 - task.power) if task.per_unit else variance(task, mean)


def _power(mean: Floats, power: float) -> Floats:
    """The usual Tweedie's has a short cut that NumPy does not take."""
    return mean * np.sqrt(mean) if power == 1.5 else mean**power
