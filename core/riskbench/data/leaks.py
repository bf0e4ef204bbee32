"""Finds the columns that give the target away, and spares those that merely predict it well.

Every test asks for a tie with the outcome that no rating factor could have.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbench.arrays import Bools, Floats
from riskbench.counting import factor_of, summed
from riskbench.data.dataset import numeric_columns
from riskbench.data.names import AMOUNT, COUNT, sounds_like_outcome, suggests, words
from riskbench.data.roles import Roles
from riskbench.data.threads import each
from riskbench.tasks import Task

SAMPLE = 4000
UNLIKELY = np.log(1e-6)


def find_leaks(
    frame: pd.DataFrame, names: Sequence[str], task: Task, roles: Roles
) -> dict[str, str]:
    """Why each leaking column among `names` cannot be a feature."""
    target = frame[roles.target].to_numpy()
    exposure = frame[roles.exposure].to_numpy() if roles.exposure else np.ones(len(frame))
    leaks: dict[str, str] = {}
    if target.min() == 0:
        claims = Claims(target > 0, np.fmax(exposure, 0))
        shown = each(claims.shown_by, [frame[name] for name in names])
        why = f"it shows which rows have {roles.target} above zero"
        leaks = {name: why for name, leaking in zip(names, shown, strict=True) if leaking}
    rest = [name for name in names if name not in leaks and frame[name].dtype.kind == "f"]
    leaks |= _copies(frame, rest, task, roles)
    leaks |= dict(_differences(frame, [n for n in rest if n not in leaks], roles.target))
    leaks |= dict(_parts(frame, [n for n in rest if n not in leaks], leaks, roles))
    return leaks | dict(_counterparts([n for n in rest if n not in leaks], leaks, frame, roles))


class Claims:
    """The rows with claims, against which other columns' blanks and zeros are compared."""

    def __init__(self, claimed: Bools, exposure: Floats) -> None:
        self.claimed, self.exposure = claimed, exposure
        self.rows, self.quiet = np.flatnonzero(claimed), _spread(np.flatnonzero(~claimed))
        self.frequency = -np.log1p(-claimed.mean()) / max(exposure.mean(), 1e-300)

    def shown_by(self, column: "pd.Series[Any]") -> bool:
        """Whether a column rests at one value, or blank, and leaves it just where claims are."""
        values = _comparable(column)
        kinds, rows = np.unique(values[self.quiet], return_counts=True)
        rest, resting = kinds[rows.argmax()], rows.max() / len(self.quiet)
        if resting < 0.5:
            return self._splits(column)
        moved = values != rest if rest == rest else values == values  # A blank equals nothing.
        hits = moved & self.claimed
        if not (count := np.count_nonzero(hits)):
            return False
        precision, recall = count / np.count_nonzero(moved), count / np.count_nonzero(self.claimed)
        if (
            precision == recall == 1
            and count > 1
            and suggests(str(column.name), f"{AMOUNT}|{COUNT}")
        ):
            return True  # Even in a book too small to rule chance out.
        errors = (1 - precision) / (1 - self.claimed.mean())  # 1 for an unrelated column.
        named = sounds_like_outcome(str(column.name))
        if named and resting > 0.7 and (errors < 0.05 or recall > 0.95):
            return True
        if not (errors < 0.005 or (precision > 0.7 and recall > 0.97 and resting > 0.95)):
            return False
        # Large exposures have claims anyway, and a few rows can agree by chance.
        luck = np.log(-np.expm1(-self.frequency * self.exposure[hits]) + 1e-300).sum()
        calm = (~self.claimed).sum() * np.log1p(-min(moved.mean(), 1 - 1e-12))
        return bool(max(luck, calm) < UNLIKELY)

    def _splits(self, column: "pd.Series[Any]") -> bool:
        """Whether a factor's levels part the rows with claims from those without."""
        if column.dtype != "category" or len(column.cat.categories) > len(column) / 20:
            return False
        codes, size = factor_of(column).codes + np.int32(1), len(column.cat.categories) + 1
        rows, claims = summed(codes, size), summed(codes[self.rows], size)
        fewer = min(claims.sum(), len(column) - claims.sum())
        return bool(fewer >= 20 and np.minimum(claims, rows - claims).sum() <= 0.01 * fewer)


def _comparable(column: "pd.Series[Any]") -> NDArray[Any]:
    return column.to_numpy() if column.dtype.kind in "fM" else factor_of(column).codes


def _spread(rows: Any) -> Any:
    return rows[:: len(rows) // SAMPLE + 1].copy()


def _same(column: "pd.Series[Any]", other: "pd.Series[Any]") -> bool:
    return column.iloc[:SAMPLE].equals(other.iloc[:SAMPLE]) and column.equals(other)


def _copies(frame: pd.DataFrame, names: list[str], task: Task, roles: Roles) -> dict[str, str]:
    """Columns that rank the rows as the target does, alone or per unit of another role."""
    target = frame[roles.target]
    rows = _spread(np.flatnonzero(target != 0))
    units = [name for name in (roles.exposure, roles.counts, roles.premium) if name]
    outcomes = [target.iloc[rows], *(target.iloc[rows] / frame[unit].iloc[rows] for unit in units)]
    ranks = [outcome.rank() for outcome in outcomes if outcome.nunique() >= 10]
    if target.iloc[rows].nunique() < 10:  # A count over its exposure ranks much as exposure does.
        return {n: f"it is a copy of {roles.target}" for n in names if _same(frame[n], target)}
    leaks = {}
    for name in names:
        own = frame[name].iloc[rows].rank()
        if own.nunique() < 3 or own.count() < 10:
            continue
        agreement = max(abs(own.corr(rank)) for rank in ranks)
        named = sounds_like_outcome(name) and sounds_like_outcome(roles.target)
        size = task.id in ("severity", "pure-premium") and len(rows) >= 50 and target.min() == 0
        if agreement > (0.5 if named else 0.995 if size else 0.99999):
            leaks[name] = f"it moves with {roles.target} (rank correlation {agreement:.2f})"
    return leaks


def _differences(frame: pd.DataFrame, names: list[str], target: str) -> Iterator[tuple[str, str]]:
    """A column such as a result, which is another column less the target."""
    rows = np.flatnonzero(frame[target].to_numpy() != 0)[:100]
    numeric = [name for name in numeric_columns(frame) if name != target]
    if len(rows) < 10 or not 0 < len(numeric) <= 500:
        return
    others = np.column_stack([frame[name].to_numpy()[rows] for name in numeric])
    outcome = frame[target].to_numpy()[rows, None]
    for name in names:
        own = frame[name].to_numpy()[rows, None]
        for gap in (others - own, others + own):
            for column in np.flatnonzero(np.isclose(abs(gap), abs(outcome), 1e-4).all(axis=0)):
                pair = frame[[name, numeric[column]]].corrwith(frame[target]).abs().fillna(0)
                if pair.iloc[0] > pair.iloc[1]:
                    yield name, f"with {numeric[column]}, it adds up to {target}"


def _parts(
    frame: pd.DataFrame, names: list[str], leaks: dict[str, str], roles: Roles
) -> Iterator[tuple[str, str]]:
    """Other covers' claims: named as claims, and present only where a known outcome is."""
    wholes = [
        *filter(None, [roles.counts]),
        *sorted(n for n in leaks if frame[n].dtype.kind == "f"),
    ]
    for name in filter(sounds_like_outcome, names):
        present = frame[name].abs() > 0
        for whole in wholes:
            held = frame[whole].abs() > 0
            if present.any() and held.mean() < 0.9 and held[present].all():
                yield name, f"it is an outcome that goes with {whole}"
                break


def _counterparts(
    names: list[str], leaks: dict[str, str], frame: pd.DataFrame, roles: Roles
) -> Iterator[tuple[str, str]]:
    """Where "net loss" leaks "gross loss", the other net figures were struck with hindsight too."""
    basis, *subject = words(roles.target).split() or [""]
    spelt = {words(name) for name in frame.columns}
    for leak in sorted(leaks):
        other, *same = words(leak).split() or [""]
        for name in names if subject and same == subject else ():
            first, *rest = words(name).split() or [""]
            if first == other and " ".join([basis, *rest]) in spelt:
                yield name, f"it is struck on the same basis as {leak}"
