"""Proposes a task and roles for a table, from its columns' names and values."""

from typing import Any

import numpy as np
import pandas as pd

from riskbench.counting import is_whole
from riskbench.data.faults import FLAGS
from riskbench.data.features import is_identifier, is_split
from riskbench.data.names import (
    AMOUNT,
    COUNT,
    EXPOSURE,
    PREMIUM,
    sounds_like_outcome,
    suggests,
    words,
)
from riskbench.errors import UserError
from riskbench.tasks import TaskId

VOLUME = r"liabilit\w*$|payroll|turnover|sum insured"
RESPONSES = (r"^(target|y|response|label|outcome)$", r"spread", r"\b(ratio|price|rate)$", PREMIUM)


def guess_roles(frame: pd.DataFrame, task: TaskId | None) -> tuple[TaskId, dict[str, Any]]:
    numeric = [
        name for name in frame.columns
        if frame[name].dtype.kind == "f" and frame[name].notna().any()
        and not is_identifier(frame[name]) and not is_split(frame[name])
    ]  # fmt: skip
    flag = next((name for name in frame.columns if _is_claim_flag(frame[name])), None)
    if not (numeric or flag):
        raise UserError(
            "A model needs a column of numbers to predict, and none was found. Check "
            "source.separator, source.header and source.decimal."
        )
    counts, amounts = _outcomes(frame, numeric)
    count, amount = (_largest(frame, names) for names in (counts, amounts))
    rest = [name for name in numeric if name not in (*counts, *amounts)]
    exposure = _largest(frame, [n for n in rest if suggests(n, EXPOSURE)], shortest=True)
    premium = _largest(frame, [name for name in rest if suggests(name, PREMIUM)])
    if amount and not count:
        exposure = exposure or _largest(frame, [name for name in rest if suggests(name, VOLUME)])
    if flag and not count and (task in ("claim", "frequency") or not (task or amount)):
        task, count = task or "claim", flag
    task = task or _task(frame, count, amount, exposure)
    target = {"frequency": count, "claim": count or amount}.get(task, amount)
    if task == "regression" or not target:
        weight = next((name for name in rest if suggests(name, r"^(weights?|wt|w)$")), None)
        free = [name for name in numeric if name != weight] or numeric or [str(flag)]
        named = (name for pattern in RESPONSES for name in free if suggests(name, pattern))
        target = next(named, amount or free[-1])
        return task, {"target": target, "exposure": None if weight == target else weight}
    roles: dict[str, Any] = {"target": target, "premium": premium}
    if task != "severity":
        roles["exposure"] = exposure
    if task in ("severity", "pure-premium"):
        roles["counts"] = count
    if task == "pure-premium":
        roles["covers"] = _covers(frame, target, counts, amounts)
    return task, roles


def _is_claim_flag(column: "pd.Series[Any]") -> bool:
    """Whether a column says yes or no to there having been a claim."""
    name = str(column.name)
    if column.dtype != "category" or len(levels := column.cat.categories) > len(FLAGS):
        return False
    named = sounds_like_outcome(name) or suggests(name, RESPONSES[0])
    return named and {FLAGS.get(level.lower()) for level in levels} == {0, 1}


def _task(
    frame: pd.DataFrame, count: str | None, amount: str | None, exposure: str | None
) -> TaskId:
    if count:
        return "claim" if not exposure and frame[count].max() == 1 else "frequency"
    if amount and (exposure or (frame[amount] == 0).mean() > 0.3):
        return "pure-premium"
    return "severity" if amount else "regression"


def _outcomes(frame: pd.DataFrame, numeric: list[str]) -> tuple[list[str], list[str]]:
    """The columns of claim counts, and of claim amounts."""
    counts, amounts = [], []
    for name in numeric:
        column, named = frame[name], sounds_like_outcome(name)
        if named or (
            suggests(name, rf"{AMOUNT}|^(n|count|freq\w*)$") and (column == 0).mean() > 0.3
        ):
            whole = column.min() >= 0 and is_whole(column)
            counted = suggests(name, COUNT) and not suggests(name, AMOUNT)
            if whole and (column.max() <= 30 or (counted and column[column > 0].min() <= 30)):
                counts.append(name)
            elif (column < 0).mean() < 0.05 and not suggests(name, r"ratio|average|rate|severity"):
                amounts.append(name)
    return counts, amounts


def _largest(frame: pd.DataFrame, names: list[str], shortest: bool = False) -> str | None:
    """A total exceeds its parts, and a gross figure its net."""
    ranked = sorted(names, key=lambda name: (len(name) * shortest, -frame[name].sum(), name))
    return ranked[0] if ranked else None


def _covers(
    frame: pd.DataFrame, total: str, counts: list[str], amounts: list[str]
) -> list[dict[str, str]]:
    """Pairs such as FireLoss and FireClaims, if their amounts add up to the total."""

    def cover(name: str) -> str:
        generic = rf"claims?|{AMOUNT}|{COUNT}|joined"
        return " ".join(word for word in words(name).split() if not suggests(word, generic))

    counted = {cover(name): name for name in counts}
    pairs = {cover(name): name for name in amounts if name != total and cover(name) in counted}
    pairs.pop("", None)
    summed = sum(frame[name] for name in pairs.values())
    if len(pairs) < 2 or not np.allclose(summed, frame[total], atol=len(pairs)):
        return []
    return [
        {
            "name": key.upper() if key.upper() in name else key.capitalize(),
            "amount": name,
            "counts": counted[key],
        }
        for key, name in pairs.items()
    ]
