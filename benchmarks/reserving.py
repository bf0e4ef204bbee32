"""Reserving methods against the chainladder package, on the public triangles that it ships."""

import warnings

import chainladder as cl
import numpy as np
import pandas as pd
from timing import best_of, ratio

from riskbench import ReservingContext, Triangles


def ours(triangle):
    paid = triangle.set_backend("numpy").values[:, 0]
    known = np.add.outer(range(10), range(10)) < 10
    names = tuple(map(str, range(1, 11)))
    return Triangles(
        paid=np.where(known, np.nan_to_num(paid), np.nan),  # The package stores zero as NaN.
        segments=pd.DataFrame({"Triangle": range(len(paid))}),
        origins=names,
        ages=names,
    )


def mack(triangle):
    developed = cl.Development(sigma_interpolation="mack").fit_transform(triangle)
    return cl.MackChainladder().fit(developed).total_mack_std_err_


def bootstrap(triangle):
    resampled = cl.BootstrapODPSample(n_sims=10_000, random_state=1).fit_transform(triangle)
    return cl.Chainladder().fit(resampled).ibnr_


def seconds(triangle, id, options=None, brief=False):
    context = ReservingContext(ours(triangle), brief=brief)
    return best_of(lambda: context.project(id, options), 7)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    one, many = cl.load_sample("raa"), cl.load_sample("clrd")["CumPaidLoss"]
    for work, triangle in (("one triangle", one), (f"{many.shape[0]} triangles", many)):
        peer = best_of(lambda triangle=triangle: mack(triangle), 7)
        ratio(f"Mack, {work}", seconds(triangle, "chain-ladder", brief=True), "chainladder", peer)
        whole = seconds(triangle, "chain-ladder")
        ratio("  with our one-year error and assumption tests too", whole, "chainladder", peer)
    peer = best_of(lambda: bootstrap(one))
    ratio(
        "Bootstrap, 10,000 draws", seconds(one, "bootstrap", {"draws": 10_000}), "chainladder", peer
    )
    ratio(
        "Settlement rate, 10 × 10", seconds(one, "settlement-rate"), "chainladder's bootstrap", peer
    )
