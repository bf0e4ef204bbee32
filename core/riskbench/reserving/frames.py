"""The reserves as tables for files and for Python."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from riskbench.arrays import Floats
from riskbench.reserving.development import divide
from riskbench.reserving.method import Projection

if TYPE_CHECKING:
    from riskbench.reserving.reserves import Entry, Reserves

QUANTILES = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95, "q995": 0.995}
AMOUNTS = ["latest", "ultimate", "reserve", "se"]
NO_ERROR = "It gives no standard error here."
NO_DATA = "No amounts are known for this origin, so it counts as nil."


def at_level(quantiles: Floats, level: float) -> Floats:
    return quantiles[..., int(np.abs(Projection.LEVELS - level).argmin())]


def by_origin(reserves: "Reserves") -> pd.DataFrame:
    """Every origin of every segment has a row. `reason` explains each blank."""
    triangles, parts = reserves.triangles, []
    segments, origins = np.indices(reserves.latest.shape).reshape(2, -1)
    empty = np.isnan(triangles.paid).all(axis=2).ravel()
    for entry in reserves.finishers:
        own = entry.projection
        se = np.full(len(origins), np.nan) if own.se is None else own.se[..., -1].ravel()
        amounts = (reserves.latest, own.ultimate, reserves.reserve(entry), se)
        refused = _refusals(reserves, entry)[segments]
        remarks = np.where(empty, NO_DATA, np.where(np.isnan(se), NO_ERROR, ""))
        columns = {
            "model": entry.name,
            "origin": np.array(triangles.origins)[origins],
            **{name: values.ravel() for name, values in zip(AMOUNTS, amounts, strict=True)},
            "reason": np.where(refused == "", remarks, refused),
        }
        parts.append(pd.DataFrame(columns, index=segments))
    return _keyed(reserves, parts, ["model", "origin", *AMOUNTS, "reason"])


def totals(reserves: "Reserves") -> pd.DataFrame:
    parts = []
    for entry in reserves.finishers:
        se, quantiles = reserves.total_se(entry), reserves.quantiles(entry)
        refused = _refusals(reserves, entry)
        columns = {
            "model": entry.name,
            "latest": reserves.latest.sum(axis=1),
            "ultimate": entry.projection.ultimate.sum(axis=1),
            "reserve": reserves.reserve(entry).sum(axis=1),
            "se": se,
            **{name: at_level(quantiles, level) for name, level in QUANTILES.items()},
            "reason": np.where((refused == "") & np.isnan(se), NO_ERROR, refused),
        }
        parts.append(pd.DataFrame(columns))
    return _keyed(reserves, parts, ["model", *AMOUNTS, *QUANTILES, "reason"])


def _refusals(reserves: "Reserves", entry: "Entry") -> "np.typing.NDArray[np.object_]":
    why = entry.projection.unsuitable
    return np.array([why.get(at, "") for at in range(len(reserves.triangles))], dtype=object)


def _keyed(reserves: "Reserves", parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    """Stack parts that are indexed by segment, under the segments' own columns."""
    frame = pd.concat(parts).sort_index(kind="stable") if parts else pd.DataFrame(columns=columns)
    keys = reserves.triangles.segments.take(frame.index.to_numpy(dtype=int))
    keys = keys.rename(columns=lambda name: f"segment {name}" if name in columns else name)
    return pd.concat([keys.reset_index(drop=True), frame.reset_index(drop=True)], axis=1)


def outcomes(reserves: "Reserves") -> pd.DataFrame:
    """Scored on the total paid by the last age, over the segments whose every origin reached it."""
    triangles, latest = reserves.triangles, reserves.latest.sum(axis=1)
    empty = np.isnan(triangles.paid).all(axis=2)
    actual = np.where(empty, 0, reserves.later[..., -1]).sum(axis=1)
    whole = (actual > 0) & (np.isnan(triangles.paid[..., -1]) & ~empty).any(axis=1)
    rows = []
    for entry in reserves.ranked:
        own, quantiles = entry.projection, reserves.quantiles(entry)
        error = own.completed[..., len(triangles.ages) - 1].sum(axis=1) - actual
        if not (seen := whole & ~np.isnan(error)).any():
            continue
        paid, relative = (actual - latest)[seen], np.abs(error[seen]) / actual[seen]
        row = {"model": entry.name, "triangles": int(seen.sum())}
        row |= {"mean_error": relative.mean(), "median_error": np.median(relative)}
        row["reserve_error"] = float(divide(np.abs(error[seen]).sum(), paid.sum(), np.nan))
        row["bias"] = float(divide(error[seen].sum(), paid.sum(), np.nan))
        # A range that includes a tail is not a range for the last age.
        ranged = own.completed.shape[2] == len(triangles.ages) and not np.isnan(quantiles).all()
        for name, out in (("held_50", 0.25), ("held_90", 0.05)):
            low, high = at_level(quantiles[seen], out), at_level(quantiles[seen], 1 - out)
            row[name] = np.mean((low <= paid) & (paid <= high)) if ranged else np.nan
        rows.append(row)
    return pd.DataFrame(rows)
