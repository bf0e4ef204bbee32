"""One job, as a worker runs it: fit a contender to one fold and check what it gives back."""

import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from riskbench.arrays import Floats
from riskbench.contenders import Contender
from riskbench.data.book import Book
from riskbench.errors import UserError
from riskbench.plugins.context import Context
from riskbench.plugins.contracts import EXTRAS, Fitted
from riskbench.plugins.registry import registry
from riskbench.rows import Rows, Train
from riskbench.saving import storage
from riskbench.splits import Fold
from riskbench.tasks import Task
from riskbench.workers.sharing import Shared, release_pages


@dataclass(frozen=True)
class Plan:
    """What every job of a run shares."""

    book: Book
    folds: list[Fold]  # The last gives the final model. It may have no test rows.
    extras: list[str]
    seed: int


@dataclass(frozen=True)
class Fit:
    predicted: Floats
    seconds: float
    offers: tuple[str, ...]
    model: bytes | None
    training: dict[str, float] = field(default_factory=dict)


def fit_fold(
    shared: Shared[Plan],
    number: int,
    name: str,
    contenders: Mapping[str, Contender],
    members: Mapping[str, bytes],
    threads: int,
    keep: bool,
) -> Fit:
    plan, contender = shared.get(), contenders[name]
    book, fold = plan.book, plan.folds[number]
    index = fold.train if len(fold.test) else None  # The whole book needs no copy.
    train = book.train(index, schema := book.schema(index, plan.extras))
    if train.groups is None and not np.diff(fold.train).all():
        train = replace(train, groups=fold.train)  # A resampled row must not check its own copy.
    release_pages()

    def reuse(member: str, rows: Train) -> Fitted | None:
        return storage.loads(members[member]) if rows is train and member in members else None

    model = registry().model(contender.id)
    context = Context(plan.seed, threads, contender.members, contenders, reuse)
    before, start = checksum(train), time.perf_counter()
    fitted = model.fit(train, model.options.parse(contender.options), context)
    if checksum(train) != before:
        raise UserError("It changed the rows it was given. A model must work on a copy.")
    predicted = checked_rates(fitted, schema.rows(book.frame, fold.test), book.task)
    seconds = time.perf_counter() - start
    offers = tuple(extra for extra in EXTRAS if getattr(fitted, extra, None))
    final = number == len(plan.folds) - 1
    return Fit(
        predicted,
        seconds,
        offers,
        storage.dumps(fitted) if keep else None,
        _training_figures(fitted, train) if final and "ranks_only" not in offers else {},
    )


def checked_rates(fitted: Fitted, rows: Rows, task: Task) -> Floats:
    """A model's predictions, refused unless the task's deviance can score every one."""
    if not len(rows):
        return np.empty(0)
    rates = np.asarray(fitted.predict(rows), dtype=float)
    if rates.shape != (len(rows),):
        raise UserError(
            f"It must predict one rate for each of {len(rows):,} rows, but gave an array of shape "
            f"{rates.shape}."
        )
    valid = np.isfinite(rates) if getattr(fitted, "ranks_only", False) else task.admits(rates)
    if not valid.all():
        rule = {"gaussian": "finite", "binomial": "between 0 and 1"}.get(
            task.family, "positive and finite"
        )
        raise UserError(
            f"Its predictions must be {rule}, but {(~valid).sum():,} of {len(rows):,} are not, "
            f"such as {rates[~valid][0]:g}."
        )
    return rates


def checksum(train: Train) -> int:
    columns = (train.features[name].array for name in train.features)
    arrays = [c.codes if isinstance(c, pd.Categorical) else c for c in columns]
    value = zlib.crc32(repr(list(train.features)).encode())
    for array in (*arrays, train.rate, train.weight):
        value = zlib.crc32(np.ascontiguousarray(array).data, value)
    return value


def _training_figures(fitted: Fitted, train: Train) -> dict[str, float]:
    rates = checked_rates(fitted, train.rows(), train.task)
    criteria = {name: getattr(fitted, name, None) for name in ("aic", "bic")}
    return {
        "train_deviance": train.deviance(rates) / len(train),
        "train_balance": float(np.divide(train.weight @ rates, train.weight @ train.rate)),
        **{name: float(value) for name, value in criteria.items() if value is not None},
    }
