"""Decides which columns can be features, and says why the others cannot."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskbench.counting import distinct, is_whole
from riskbench.data import limits
from riskbench.data.dataset import Dataset, type_of
from riskbench.data.joining import CLAIMS_FILE
from riskbench.data.leaks import find_leaks
from riskbench.data.names import IDENTIFIER, POLICY, SPLIT, suggests
from riskbench.data.roles import Roles
from riskbench.errors import UserError
from riskbench.tasks import Task

IS_IDENTIFIER, IS_SPLIT = "it is an identifier", "it marks training and test rows"
SIDES = ("train", "test", "valid", "learn", "hold")
FLAGS = ({"true", "false"}, {"0", "1"})


@dataclass(frozen=True)
class Screened:
    features: tuple[str, ...]
    left_out: dict[str, str]  # With the reason.
    leaks: dict[str, str]  # Left out, or kept on the user's word.
    identifiers: tuple[str, ...]


def screened(dataset: Dataset, task: Task, roles: Roles, reserved: Collection[str]) -> Screened:
    frame = dataset.frame
    taken = {*roles.columns(), *roles.ignore, *reserved}
    wanted = (
        set(roles.features) - set(roles.ignore) if roles.features else set(frame.columns) - taken
    )
    identifiers = tuple(
        name
        for name in sorted(frame.columns)
        if name not in roles.amounts() and is_identifier(frame[name])
    )
    left_out = {}
    for name in sorted(wanted):
        if why := _unfit(frame[name], name in identifiers and not roles.features):
            left_out[name] = why
    candidates = sorted(wanted - set(left_out))
    leaks = _by_descent(dataset, candidates, roles, find_leaks(frame, candidates, task, roles))
    if not roles.features:
        left_out |= leaks
    if task.id == "claim" and roles.exposure and roles.exposure not in roles.ignore:
        wanted |= {roles.exposure} if not _unfit(frame[roles.exposure], False) else set()
    features = tuple(sorted(wanted - set(left_out)))
    for name in features:
        if frame[name].dtype.kind == "O" and _may_be_many(frame[name]):
            advice = f"Leave {name} out, or group its levels with source.derived."
            limits.within(distinct(frame[name]), limits.LEVELS, "levels in a factor", advice)
    if roles.target in features:
        raise UserError(f'"{roles.target}" is the target, so it cannot be a feature too.')
    return Screened(features, dict(sorted(left_out.items())), leaks, identifiers)


def _may_be_many(column: "pd.Series[Any]") -> bool:
    return type_of(column) != "factor" or len(column.cat.categories) > limits.LEVELS


def is_identifier(column: "pd.Series[Any]") -> bool:
    name, kind, rows = str(column.name), type_of(column), len(column)
    named = suggests(name, IDENTIFIER)
    if kind == "identifier":
        return True
    if kind == "date" or (kind == "number" and not is_whole(column.iloc[:1000])):
        return False
    if kind == "number" and not named:  # Only a row counter.
        counts = (
            rows >= 30 and column.iloc[0] in (0, 1) and column.iloc[-1] - column.iloc[0] == rows - 1
        )
        timed = suggests(name, r"age|year|month|time|period|duration|^[xt]$")
        return bool(counts and not timed and (np.diff(column) == 1).all())
    if kind == "factor" and not named and len(column.cat.categories) <= 30:
        return False
    if named:
        return distinct(column) > (min(30, rows / 2) if suggests(name, POLICY) else rows / 3)
    return distinct(column) > max(0.8 * rows, 30)


def is_split(column: "pd.Series[Any]") -> bool:
    """Whether a column marks training and test rows, by its levels or by its name."""

    def marks(values: "pd.Series[Any]", least: int) -> bool:
        levels = spellings(values.dropna())
        if len(levels) >= least and all(level.startswith(SIDES) for level in levels):
            return True
        flag = len(levels) >= least and any(levels <= pair for pair in FLAGS)
        return flag and suggests(str(column.name), SPLIT)

    head = column.iloc[:1000]  # Nearly every column is ruled out by its first rows.
    return head.nunique() <= 4 and marks(head, 0) and marks(column, 2)


def spellings(column: "pd.Series[Any]") -> set[str]:
    return {str(value).lower().removesuffix(".0") for value in column.unique()}


def _unfit(column: "pd.Series[Any]", identifier: bool) -> str:
    if identifier:
        return IS_IDENTIFIER
    if column.iloc[:1000].nunique(dropna=False) < 2 and column.nunique(dropna=False) < 2:
        return "it is blank" if pd.isna(column.iloc[0]) else "it is the same on every row"
    return IS_SPLIT if is_split(column) else ""


def _by_descent(
    dataset: Dataset, names: list[str], roles: Roles, leaks: dict[str, str]
) -> dict[str, str]:
    """Add the columns that are outcomes by their role, or by how they were made."""
    sources = dataset.parents.get(roles.target, frozenset()) - {roles.exposure, roles.premium}
    outcomes = {*roles.outcomes(), CLAIMS_FILE, *leaks}
    for name in names:
        if name in roles.outcomes():
            leaks[name] = "it is an outcome"
        elif made := sorted(dataset.parents.get(name, frozenset()) & (outcomes | sources)):
            leaks[name] = f"it is made from {made[0]}"
        elif name in sources and dataset.frame[name].dtype.kind == "f":
            leaks[name] = f"{roles.target} is made from it"
    return leaks
