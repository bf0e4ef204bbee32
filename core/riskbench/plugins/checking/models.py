"""Checks of a table model. Each raises a `UserError` that says what is wrong."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from riskbench.arrays import Floats
from riskbench.comparing.fitting import checked_rates, checksum
from riskbench.errors import UserError, reason
from riskbench.plugins.checking import specimens
from riskbench.plugins.context import Context
from riskbench.plugins.contracts import Fitted, Outcomes
from riskbench.plugins.registry import registry
from riskbench.rows import Train
from riskbench.saving import storage


class Trial:
    """A model fitted to the specimen book, with new risks to try it on."""

    def __init__(self, id: str, task: str, frame: pd.DataFrame | None = None) -> None:
        model = registry().model(id)
        self.id, self.options = id, specimens.example_options(model.options)
        self.book = specimens.book(task, specimens.policies() if frame is None else frame)
        self.everything = np.arange(len(self.book))
        self.schema = self.book.schema(
            self.everything, model.columns(model.options.parse(self.options, id))
        )
        self.risks = specimens.policies(200, seed=1).assign(Claims=1)
        self.fitted = self.fit(self.train())
        self.rates = self.predict(self.fitted)

    def train(self) -> Train:
        return self.book.train(self.everything, self.schema)

    def fit(self, train: Train, threads: int = 1) -> Fitted:
        return Context(seed=7, threads=threads).fit(self.id, train, self.options)

    def predict(self, fitted: Fitted, risks: pd.DataFrame | None = None) -> Floats:
        rows = self.schema.rows((self.risks if risks is None else risks).copy())
        return checked_rates(fitted, rows, self.book.task)


_trial = lru_cache(maxsize=5)(Trial)


def on_each_task(check: Callable[[Trial], None], id: str) -> None:
    for task in registry().model(id).tasks:
        try:
            check(_trial(id, task))
        except Exception as error:
            raise UserError(f"On {task}: {reason(error)}") from None


def valid_rates(trial: Trial) -> None:
    trial.predict(trial.fitted, trial.risks.head(1))


def weights_count(trial: Trial) -> None:
    """Weighting the worse half of the rows up must raise the predictions."""
    train = trial.train()
    worse = train.rate > np.median(train.rate)
    if train.task.id == "claim" or getattr(trial.fitted, "ranks_only", False):
        return
    factor = np.where(worse, 3, 1 / 3)
    counts = None if train.counts is None else train.counts * factor
    # An extra column is a total for its row, so it grows with the weight.
    extras = {
        name: values * (factor if train.task.per_unit else 1)
        for name, values in train.extras.items()
    }
    heavy = replace(train, weight=train.weight * factor, counts=counts, extras=extras)
    moved = (trial.predict(trial.fit(heavy)).mean() - trial.rates.mean()) / (
        heavy.mean - train.mean
    )
    if moved < 0.25:
        raise UserError(
            f"Reweighting the rows moved it {moved:z.0%} as far as their mean. Use train.weight."
        )


def order_is_irrelevant(trial: Trial) -> None:
    backwards = Trial(trial.id, trial.book.task.id, specimens.policies().iloc[:, ::-1])
    _same(trial.rates, backwards.rates, "the file's columns are in another order")
    few = trial.predict(trial.fitted, trial.risks.iloc[50::-1, ::-1])
    _same(trial.rates[50::-1], few, "other rows are predicted with them")


def copes_with_the_unknown(trial: Trial) -> None:
    trial.predict(trial.fitted, trial.risks.assign(Region="Elsewhere"))
    trial.predict(trial.fitted, trial.risks.assign(Age=np.nan, Region=None))
    trial.predict(trial.fitted, trial.risks.assign(Age=150.0))


def repeats(trial: Trial) -> None:
    again = trial.predict(trial.fit(trial.train(), threads=2))
    _same(trial.rates, again, "it is fitted again. Seed it with context.seed")


def leaves_inputs_alone(trial: Trial) -> None:
    train = trial.train()
    before = checksum(train)
    trial.fit(train).predict(train.rows())
    if checksum(train) != before:
        raise UserError("It changed the rows it was given. Work on a copy.")


def survives_saving(trial: Trial) -> None:
    _same(
        trial.rates,
        trial.predict(storage.loads(storage.dumps(trial.fitted))),
        "it is saved and loaded",
    )


def metric_is_sound(id: str) -> None:
    metric = registry().metrics[id]
    for task in metric.tasks:
        book = specimens.book(task, specimens.policies())
        rate, weight, flat = (
            book.rate.copy(),
            book.weight.copy(),
            np.full(len(book), book.rate.mean()),
        )
        predicted = flat * (0.8 + 0.4 * book.numbers("Tariff"))
        scores = [metric.score(Outcomes(book.task, rate, weight, flat), predicted) for _ in "12"]
        if not np.isfinite(scores).all() or scores[0] != scores[1]:
            raise UserError(f"On {task} it must give one finite score, but gave {scores}.")
        if (rate != book.rate).any() or (weight != book.weight).any():
            raise UserError("It changed the outcomes it was given. Work on a copy.")


def _same(first: Floats, second: Floats, when: str) -> None:
    if not np.allclose(first, second, rtol=1e-6, atol=0):
        raise UserError(f"Its predictions change when {when}.")


CHECKS = {
    "gives one valid rate a row": valid_rates,
    "respects weights": weights_count,
    "ignores the order of columns and rows": order_is_irrelevant,
    "takes unseen levels and missing values": copes_with_the_unknown,
    "repeats with the same seed": repeats,
    "leaves its input unchanged": leaves_inputs_alone,
    "saves and loads": survives_saving,
}
