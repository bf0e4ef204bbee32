"""The scores on the leaderboard, each from held-out outcomes and predicted rates."""

import numpy as np

from riskbench.arrays import Floats
from riskbench.plugins.contracts import Metric, Outcomes
from riskbench.plugins.hooks import hook


def deviance(held: Outcomes, predicted: Floats) -> float:
    """Σ weight × unit deviance / rows."""
    return float(np.mean(held.weight * held.task.deviance(held.rate, predicted)))


def explained(held: Outcomes, predicted: Floats) -> float:
    return 1 - _ratio(deviance(held, predicted), deviance(held, held.baseline))


def balance(held: Outcomes, predicted: Floats) -> float:
    return _ratio(np.sum(held.weight * predicted), np.sum(held.weight * held.rate))


def lorenz(predicted: Floats, weight: Floats, losses: Floats) -> tuple[Floats, Floats]:
    """Cumulative shares of weight and of losses, lowest prediction first. Ties enter together."""
    order = np.argsort(predicted)
    ends = np.flatnonzero(np.diff(predicted[order], append=np.inf))
    x, y = (np.append(0, np.cumsum(values[order])[ends]) for values in (weight, losses))
    return x / x[-1], y / (y[-1] or np.nan)


def gini(held: Outcomes, predicted: Floats) -> float:
    """Twice the area between the Lorenz curve and the diagonal."""
    if held.rate.min() < 0:
        return np.nan
    x, y = lorenz(predicted, held.weight, held.weight * held.rate)
    return float(1 - 2 * np.trapezoid(y, x))


def auc(held: Outcomes, predicted: Floats) -> float:
    """The chance that a claim outranks a non-claim, counting ties as half."""
    if held.rate.min() == held.rate.max():
        return np.nan
    quiet, claimed = lorenz(predicted, 1 - held.rate, held.rate)
    return float(1 - np.trapezoid(claimed, quiet))


def mae(held: Outcomes, predicted: Floats) -> float:
    return _mean(held, np.abs(held.totals(predicted - held.rate)))


def mse(held: Outcomes, predicted: Floats) -> float:
    return _mean(held, held.totals(predicted - held.rate) ** 2)


def rmse(held: Outcomes, predicted: Floats) -> float:
    return float(np.sqrt(mse(held, predicted)))


def r2(held: Outcomes, predicted: Floats) -> float:
    return 1 - _ratio(mse(held, predicted), _mean(held, _centred(held, held.rate) ** 2))


def correlation(held: Outcomes, predicted: Floats) -> float:
    if np.ptp(held.totals(predicted)) == 0:
        return np.nan
    a, b = _centred(held, held.rate), _centred(held, predicted)
    return _ratio(_mean(held, a * b), np.sqrt(_mean(held, a * a) * _mean(held, b * b)))


def rae(held: Outcomes, predicted: Floats) -> float:
    return _ratio(mae(held, predicted), mae(held, held.baseline))


def rrse(held: Outcomes, predicted: Floats) -> float:
    return _ratio(rmse(held, predicted), rmse(held, held.baseline))


def _mean(held: Outcomes, values: Floats) -> float:
    """Totals already carry their exposure; other targets are averaged with their weights."""
    return float(np.average(values, weights=None if held.task.per_unit else held.weight))


def _centred(held: Outcomes, rates: Floats) -> Floats:
    totals = held.totals(rates)
    return totals - _mean(held, totals)


def _ratio(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom else np.nan


@hook
def riskbench_metrics() -> list[Metric]:
    return [
        Metric("deviance", "Deviance", deviance,
               help="The task's loss on held-out rows. Lower is better; it ranks the models."),
        Metric("explained", "Explained", explained, format=".2%",
               help="The share of the mean model's deviance that this one removes."),
        Metric("balance", "Balance", balance, format=".1%",
               help="Predicted over actual, in total. Above 100% overcharges the book."),
        Metric("gini", "Gini", gini, format="z.3f", order_only=True,
               help="How well it orders risks, on cumulative exposure. Chance gives 0."),
        Metric("auc", "AUC", auc, format=".3f", order_only=True, tasks=["claim"],
               help="The chance that a policy with a claim is rated above one without."),
        Metric("mae", "MAE", mae,
               help="Mean absolute error. On sparse claims it favours charging nothing."),
        Metric("mse", "MSE", mse, help="Mean squared error of the target."),
        Metric("rmse", "RMSE", rmse, help="Root mean squared error, in the target's units."),
        Metric("r2", "R²", r2, format="z.3f", help="1 − MSE / variance of the target."),
        Metric("correlation", "Correlation", correlation, format="z.3f",
               help="Pearson's correlation of predicted with actual."),
        Metric("rae", "RAE", rae, format=".1%",
               help="Relative absolute error: MAE over that of the mean model."),
        Metric("rrse", "RRSE", rrse, format=".1%",
               help="Root relative squared error: RMSE over that of the mean model."),
    ]  # fmt: skip
