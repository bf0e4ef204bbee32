"""Scores the back-tests, says how sure the ranking is, and puts that in words."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from riskbench.arrays import Floats, Ints
from riskbench.blocks import Table
from riskbench.errors import listed
from riskbench.formats import show
from riskbench.intervals import ratio_interval
from riskbench.reserving.development import divide

if TYPE_CHECKING:
    from riskbench.reserving.reserves import Entry, Reserves

Z90 = 1.6448536269514722
GAP = ("gap", "gap_low", "gap_high")
SCORES = ("error", "absolute_error", "squared_error", "bias", "coverage", "cells")
MANY = 20  # With so many segments, each is one observation; with fewer, each origin is.
FEWEST = 4  # Observations. Fewer can agree by chance, and give an interval of no width.
SAME = 0.02  # Methods whose expectations differ by less than this share of their error are one.


def money(size: float) -> str:
    """A format for amounts near `size`: whole units, unless that would hide them."""
    return "z,.2f" if 0 < abs(size) < 1000 else "z,.0f"


def scores(reserves: "Reserves") -> pd.DataFrame:
    """A row for each contender, best first. `gap` is the share of its error the leader saves."""
    rows, tested = [], {entry.name for entry in reserves.tested}
    for entry in ({entry.name: entry for entry in reserves.ranked} | reserves.entries).values():
        row: dict[str, object] = {
            "model": entry.name,
            "status": "ok",
            "reason": "",
            "seconds": entry.seconds,
        }
        if entry.failure:
            row |= {"status": "failed", "reason": entry.failure}
        else:
            reserve = reserves.reserve(entry).sum(axis=1)
            suited = ~np.isnan(reserve)
            se = np.sqrt(np.square(reserves.total_se(entry)[suited]).sum())
            row |= {"reserve": reserve[suited].sum(), "se": se, "triangles": suited.sum()}
        rows.append(row | (_back_test(reserves, entry) if entry.name in tested else {}))
    columns = ["model", "status", "reserve", "se", "triangles", *SCORES, *GAP, "seconds", "reason"]
    return pd.DataFrame(rows, columns=columns)


def _back_test(reserves: "Reserves", entry: "Entry") -> dict[str, float]:
    paid, se = reserves.cells.paid[reserves.scored], entry.se[reserves.scored]
    misses, ranged = np.abs(entry.expected[reserves.scored] - paid), ~np.isnan(se)
    errors, size = reserves.errors(entry), reserves.weights @ np.abs(paid)
    held = misses[ranged] <= Z90 * se[ranged] + 1e-6
    return {
        "error": float(divide(np.abs(errors).sum(), size, np.nan)),
        "absolute_error": misses.sum(),
        "squared_error": np.square(misses).sum(),
        "bias": float(divide(errors.sum(), size, np.nan)),
        "coverage": float(held.mean()) if ranged.any() else np.nan,
        "cells": len(errors),
        **dict(zip(GAP, _gap(reserves, entry, reserves.tested[0]), strict=True)),
    }


def _gap(reserves: "Reserves", entry: "Entry", leader: "Entry") -> tuple[float, float, float]:
    own = np.abs(reserves.errors(entry))
    clusters = _clusters(reserves)
    gap, low, high = ratio_interval(own - np.abs(reserves.errors(leader)), own, clusters)
    return (gap, low, high) if clusters.max() + 1 >= FEWEST else (gap, np.nan, np.nan)


def _clusters(reserves: "Reserves") -> Ints:
    cells, triangles = reserves.cells.where(reserves.scored), reserves.triangles
    origins = cells.segment * len(triangles.origins) + cells.origin
    return pd.factorize(cells.segment if len(triangles) >= MANY else origins)[0]


def _rivals(reserves: "Reserves") -> list["Entry"]:
    """The tested methods, with one that only repeats an earlier entry's predictions left out."""
    tested, distinct = {entry.name for entry in reserves.tested}, dict[str, Floats]()
    for entry in (entry for entry in reserves.finishers if entry.name in tested):
        errors = reserves.errors(entry)
        gaps = (np.abs(errors - other).sum() for other in distinct.values())
        if all(gap > SAME * np.abs(errors).sum() for gap in gaps):
            distinct[entry.name] = errors
    return [entry for entry in reserves.tested if entry.name in distinct]


def verdict(reserves: "Reserves") -> str:
    if not reserves.ranked:
        return "No method finished."
    return " ".join(filter(None, [_ranking(reserves), _amount(reserves)]))


def _ranking(reserves: "Reserves") -> str:
    if len(rivals := _rivals(reserves)) < 2:
        if len(reserves.tested) > 1:
            return f"{listed([e.label for e in reserves.tested])} make the same predictions."
        return "The back-test cannot rank these methods." if len(reserves.ranked) > 1 else ""
    leader = rivals[0]
    level, margins = [leader.label], []
    for entry in rivals[1:]:
        gap, low, high = _gap(reserves, entry, leader)
        if low > 0:
            margins.append(
                f"{leader.label} beats {entry.label} by {gap:.1%} of back-test error "
                f"(95% interval {100 * low:.1f} to {100 * min(high, 1):.1f})."
            )
        else:
            level.append(entry.label)
    tie = f"No clear winner {'between' if len(level) == 2 else 'among'} {listed(level)}."
    return " ".join([tie] * (len(level) > 1) + margins[:1])


def _amount(reserves: "Reserves") -> str:
    entry, count = reserves.entry(), len(reserves.triangles)
    row = reserves.leaderboard.set_index("model").loc[entry.name].to_dict()
    spec = money(row["reserve"])
    kind = "reserve" if reserves.triangles.basis == "paid" else "IBNR"
    if reserves.context.has_tail:
        kind += ", tail included,"
    who = entry.label if entry is reserves.preferred else "Your selection"
    words = f"{who} puts the {kind} at {show(row['reserve'], spec)}"
    if count > 1:
        suited = "" if row["triangles"] == count else f"{row['triangles']:,.0f} of "
        return f"{words} over {suited}{count:,} triangles."
    if np.isnan(row["se"]):
        return f"{words}."
    return f"{words}, with a standard error of {show(row['se'], spec)}."


def basis(reserves: "Reserves") -> str:
    """What the back-test covered, and whether judgement was part of it."""
    cells, study = reserves.cells.where(reserves.scored), reserves.study
    if not len(cells):
        return "There is no back-test: it is turned off, or too little was known earlier."
    words = (
        f"Ranked by absolute error on the same {len(cells):,} cells, removed at "
        f"{len(np.unique(cells.back))} earlier cut-offs; lower is better."
    )
    if len(reserves.triangles) > 1:
        words += " Each triangle's errors are divided by the square root of its size."
    if study.judgement.listed():
        applied = "includes" if study.back_test.judgement else "leaves out"
        words += f" The back-test {applied} your exclusions and overrides."
    return words


def standings(reserves: "Reserves") -> Table:
    board, several = reserves.leaderboard, len(reserves.triangles) > 1
    frame = pd.DataFrame(
        {
            "Method": board["model"].map(reserves.labels),
            "Reserve": board["reserve"],
            "Standard error": board["se"],
            "Back-test error": board["error"],
            "Gap to leader": board["gap"].where(board.index > 0),
            "95% interval": [
                f"{low:z.0%} to {min(high, 1):z.0%}" if rank and np.isfinite(low) else ""
                for rank, (low, high) in enumerate(board[["gap_low", "gap_high"]].to_numpy(float))
            ],
            "Bias": board["bias"],
            "90% range held": board["coverage"],
        }
    )
    if (board["triangles"] < len(reserves.triangles)).any():
        frame.insert(1, "Triangles", board["triangles"])
    if reserves.failures:
        frame["Status"] = board["status"].map({"ok": "", "failed": "Failed"})
    amounts = money(board["reserve"].abs().max())
    return Table(
        "Leaderboard",
        frame,
        caption=basis(reserves) + " Standard errors treat the triangles as independent." * several,
        formats={
            **dict.fromkeys(["Reserve", "Standard error"], amounts),
            **dict.fromkeys(["Back-test error", "Gap to leader"], ".1%"),
            "Bias": "+z.1%",
            "90% range held": ".0%",
        },
        help={
            "Triangles": "How many the method suits. Its reserve covers only these.",
            "Reserve": "The ultimate less the latest amounts, over all origins.",
            "Back-test error": "Absolute errors, as a share of the payments being predicted.",
            "Gap to leader": "The share of this method's error that the leader saves.",
            "95% interval": "Of the gap. If it includes zero, the data cannot tell the two apart.",
            "Bias": "Expected less actual payments, as a share of actual. Above zero is prudent.",
            "90% range held": "The share of removed cells within 1.645 standard errors.",
        },
        model_column="Method",
    )
