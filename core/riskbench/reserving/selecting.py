"""The actuary's selection: each origin from the method chosen for it."""

from dataclasses import replace

import numpy as np

from riskbench.arrays import Ints
from riskbench.contenders import Contender
from riskbench.reserving.development import divide
from riskbench.reserving.judgement import placed
from riskbench.reserving.method import Projection
from riskbench.reserving.reserves import SELECTED, Entry, Reserves


def with_selection(reserves: Reserves) -> Reserves:
    """Add the selection as an entry. It is made with hindsight, so it is not back-tested."""
    selections = reserves.study.judgement.selections
    if not selections or not reserves.finishers:
        return reserves
    contender = Contender(SELECTED, SELECTED, "Selected")
    names = [entry.name for entry in reserves.finishers]
    if lost := [item.method for item in selections if item.method not in names]:
        entry = Entry(contender, failure=f'The selected method "{lost[0]}" gave no projection.')
    else:
        chosen = np.full(reserves.latest.shape, names.index(reserves.preferred.name))
        for item, (segments, origins, _) in placed(selections, reserves.triangles):
            chosen[segments, origins] = names.index(item.method)
        blank = np.full(len(reserves.cells), np.nan)
        entry = Entry(contender, "", "", _combined(reserves.finishers, chosen), blank, blank)
    return replace(reserves, entries={**reserves.entries, SELECTED: entry})


def _combined(entries: list[Entry], chosen: Ints) -> Projection:
    """Each origin brings its share of its method's total error, and the shares add up."""
    width = max(entry.projection.completed.shape[2] for entry in entries)
    completed, se = np.full((2, *chosen.shape, width), np.nan)
    shares, unsuitable = np.full(chosen.shape, np.nan), dict[int, str]()
    for number, entry in enumerate(entries):
        own, taken = entry.projection, chosen == number
        ages = np.minimum(np.arange(width), own.completed.shape[2] - 1)
        completed[taken] = own.completed[taken][:, ages]
        if own.se is not None and own.total_se is not None:
            se[taken], last = own.se[taken][:, ages], own.se[..., -1]
            shares[taken] = (last * divide(own.total_se, last.sum(axis=1))[:, None])[taken]
        refused = own.unsuitable.items()
        unsuitable |= {at: f"{entry.label}: {why}" for at, why in refused if taken[at].any()}
    completed[list(unsuitable)] = np.nan
    return Projection(completed, se=se, total_se=shares.sum(axis=1), unsuitable=unsuitable)
