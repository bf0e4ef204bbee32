"""Reserves made at the end of 2007 on 332 Schedule P triangles, against what was paid later."""

from dataclasses import replace

import pandas as pd
from timing import SHARED

import riskbench
from riskbench.reserving.runner import run_methods
from riskbench.studying import load

METHODS = "bootstrap,benktander,link-ratio-ml,blend"


def together():
    path = SHARED / "triangles" / "schedule_p.parquet"
    return riskbench.reserve(path, by="Line,Company", as_of=2007, models=METHODS)


def one_at_a_time(study, triangles):
    """Each triangle is run as if it were the only one."""
    study = study.edited(["models"], {"blend": {}}).edited(["back_test", "cuts"], 0)
    control, scores = riskbench.Control(), []
    for at in range(len(triangles)):
        arrays = {n: getattr(triangles, n)[[at]] for n in ("paid", "incurred", "premium")}
        alone = replace(triangles, segments=triangles.segments.iloc[[at]], **arrays)
        reserves = run_methods(study, alone, control)
        paid = alone.paid[0, :, -1].sum()
        scores.append(reserves.outcomes.assign(paid=paid, owed=paid - reserves.latest.sum()))
    every = pd.concat(scores).eval("miss = mean_error * paid").groupby("model")
    return pd.DataFrame(
        {
            "triangles": every.size(),
            "mean_error": every["mean_error"].mean(),
            "median_error": every["mean_error"].median(),
            "reserve_error": every["miss"].sum() / every["owed"].sum(),
            "held_50": every["held_50"].mean(),
            "held_90": every["held_90"].mean(),
        }
    )


if __name__ == "__main__":
    reserves = together()
    print(
        reserves,
        "",
        "All together",
        reserves.outcomes.round(4).to_string(index=False),
        sep="\n",
        flush=True,
    )
    print("\nOne at a time")
    print(one_at_a_time(reserves.study, load(reserves.study)).round(4).to_string())
