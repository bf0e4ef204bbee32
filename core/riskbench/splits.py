"""Which rows each model learns from and is judged on. Splits never look at the target."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from riskbench.arrays import Bools, Ints
from riskbench.errors import UserError, listed
from riskbench.options import ColumnName, Options

MOST_FOLDS = 2_000
SIDES = {"train": False, "true": False, "1": False, "test": True, "false": True, "0": True}


class Validation(Options):
    method: Literal["k-fold", "leave-one-out", "holdout", "column", "time", "bootstrap"] = Field(
        "k-fold", description="How rows are held out to judge the models."
    )
    folds: int = Field(
        5, ge=2, le=MOST_FOLDS, description="Number of folds, or of bootstrap resamples."
    )
    repeats: int = Field(1, ge=1, le=100, description="Times the k-fold split is drawn afresh.")
    share: float = Field(
        0.2, gt=0, lt=1, description="Share of rows held out, at random or latest in time."
    )
    column: ColumnName | None = Field(
        None, description="The column of train and test labels, or of dates or periods."
    )
    refit: bool = Field(
        False, description="After a single split, refit on all rows for explaining and predicting."
    )

    @model_validator(mode="after")
    def _has_its_column(self) -> Self:
        if self.method in ("column", "time") and self.column is None:
            raise ValueError(f'the "{self.method}" method needs a column.')
        return self

    def size(self, rows: int) -> tuple[int, float]:
        """About how many folds there will be, and how many times each row is held out."""
        match self.method:
            case "k-fold":
                return self.folds * self.repeats, self.repeats
            case "leave-one-out":
                return min(rows, MOST_FOLDS), 1
            case "bootstrap":
                return self.folds, self.folds / math.e
        return 1, self.share

    def describe(self, group: str | None = None) -> str:
        repeated = f", repeated {self.repeats} times" if self.repeats > 1 else ""
        words = {
            "k-fold": f"{self.folds}-fold cross-validation{repeated}",
            "leave-one-out": "leave-one-out cross-validation",
            "holdout": f"a random holdout of {self.share:.0%}",
            "column": f"the train and test rows given by {self.column}",
            "time": f"an out-of-time holdout of the latest rows by {self.column}",
            "bootstrap": f"the out-of-bag rows of {self.folds} bootstrap resamples",
        }[self.method]
        return f"{words}, keeping each {group} together" if group else words


@dataclass(frozen=True)
class Fold:
    train: Ints
    test: Ints


def split(
    validation: Validation, frame: pd.DataFrame, groups: Ints | None, seed: int
) -> list[Fold]:
    """The folds of a book, as positions in `frame`."""
    rng = np.random.default_rng(seed)
    unit = np.arange(len(frame)) if groups is None else groups
    units = int(unit.max()) + 1
    match validation.method:
        case "k-fold":
            if units < validation.folds:
                raise UserError(
                    f"{validation.folds} folds need as many rows or groups, but there are {units}."
                )
            draws = [
                deal(len(unit), validation.folds, rng, groups) for _ in range(validation.repeats)
            ]
            folds = [_fold(draw == k) for draw in draws for k in range(validation.folds)]
        case "leave-one-out":
            if units > MOST_FOLDS:
                raise UserError(
                    f"Leave-one-out takes at most {MOST_FOLDS:,} rows or groups, but there are "
                    f"{units:,}. Use k-fold."
                )
            folds = [_fold(unit == k) for k in range(units)]
        case "holdout":
            folds = [_fold(rng.permutation(units)[unit] < round(units * validation.share))]
        case "bootstrap":
            folds = [_resample(unit, units, rng) for _ in range(validation.folds)]
        case "column":
            folds = [_apart(_labelled(frame[str(validation.column)]), groups)]
        case "time":
            folds = [_apart(_latest(frame[str(validation.column)], validation.share), groups)]
    if any(len(fold.train) < 2 or not len(fold.test) for fold in folds):
        raise UserError(
            f"Validation by {validation.describe()} leaves no rows to train on or none to test on."
            + (
                " Rows that share a group with a test row cannot train."
                if groups is not None
                else ""
            )
        )
    return folds


def deal(
    rows: int,
    count: int,
    rng: np.random.Generator,
    groups: Ints | None = None,
    spread: Bools | None = None,
) -> Ints:
    """Deal rows, or whole groups, to `count` folds, sharing those marked in `spread` evenly."""
    unit = np.arange(rows) if groups is None else pd.factorize(groups)[0]
    order = rng.permutation(int(unit.max()) + 1)
    if spread is not None:
        marked = np.bincount(unit, spread)[order] > 0
        order = np.concatenate([order[marked], order[~marked]])
    fold = np.empty(len(order), dtype=np.int32)
    fold[order] = np.arange(len(order)) % count
    return fold[unit]


def _fold(held_out: Bools) -> Fold:
    return Fold(_positions(~held_out), _positions(held_out))


def _positions(chosen: Bools) -> Ints:
    return np.flatnonzero(chosen).astype(np.int32)


def _apart(held_out: Bools, groups: Ints | None) -> Fold:
    """The data fix the test rows, so a group on both sides loses its training rows."""
    tested = held_out if groups is None else np.isin(groups, groups[held_out])
    return Fold(_positions(~tested), _positions(held_out))


def _resample(unit: Ints, units: int, rng: np.random.Generator) -> Fold:
    drawn = np.bincount(rng.integers(units, size=units), minlength=units)[unit]
    return Fold(np.repeat(np.arange(len(unit), dtype=np.int32), drawn), _positions(drawn == 0))


def _labelled(column: "pd.Series[Any]") -> Bools:
    codes, labels = pd.factorize(column, use_na_sentinel=False)
    words = [str(label).strip().casefold().removesuffix(".0") for label in labels]
    if unknown := [f'"{word}"' for word in words if word not in SIDES]:
        raise UserError(
            f'The split column "{column.name}" must hold train and test, or true (train) and '
            f"false (test), but also holds {listed(unknown, most=4)}."
        )
    return np.array([SIDES[word] for word in words])[codes]


def _latest(column: "pd.Series[Any]", share: float) -> Bools:
    """The latest whole periods that come closest to `share` of the rows."""
    if column.isna().any():
        raise UserError(
            f'The time column "{column.name}" is blank on {column.isna().sum():,} rows.'
        )
    if column.dtype == "category":
        column = column.astype(str)
        if not column.drop_duplicates().str.fullmatch(r"\d{4}(\D{1,2}\d{1,2})?").all():
            raise UserError(
                f'The time column "{column.name}" must hold dates, numbers or periods such as '
                f'2024Q1, but holds "{column.iloc[0]}".'
            )
        column = column.str.replace(r"\D+(\d+)$", lambda part: part[1].zfill(2), regex=True)
    period = pd.factorize(column, sort=True)[0]
    from_here_on = np.cumsum(np.bincount(period)[::-1])[::-1] / len(period)
    return np.asarray(period >= np.abs(from_here_on - share).argmin())
