"""What a comparison of table models found, failures included."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import cast

import numpy as np
import pandas as pd

from riskbench.arrays import Floats, Ints
from riskbench.blocks import Table
from riskbench.comparing import leaderboard
from riskbench.contenders import Contender
from riskbench.data.book import Book
from riskbench.errors import UserError, require
from riskbench.learning.sampling import drawn
from riskbench.plugins.contracts import Fitted, Outcomes
from riskbench.plugins.registry import registry
from riskbench.rows import Train
from riskbench.runs import Run
from riskbench.saving import storage
from riskbench.schema import Schema
from riskbench.splits import Fold
from riskbench.study import Study, columns_of


@dataclass(frozen=True)
class Entry:
    """How one contender fared. If any fold failed, it has the reason and nothing else."""

    contender: Contender
    failure: str = ""
    key: str = ""  # A fingerprint of everything its fits depended on.
    predicted: Floats = field(default_factory=lambda: np.empty(0))  # Rates, as `held_out` runs.
    seconds: float = np.nan
    offers: tuple[str, ...] = ()  # Which of a fitted model's `EXTRAS` it has.
    training: dict[str, float] = field(default_factory=dict)
    models: dict[int, bytes] = field(default_factory=dict)  # By fold; the last is the final model.

    @property
    def name(self) -> str:
        return self.contender.name

    @property
    def label(self) -> str:
        return self.contender.label

    @property
    def ranks_only(self) -> bool:
        return "ranks_only" in self.offers


@dataclass(frozen=True, kw_only=True)
class Results(Run):
    study: Study
    book: Book
    entries: dict[str, Entry]
    held_out: Ints  # Positions in the book, fold after fold. Repeats hold a row out again.
    fold: Ints  # The fold of each of those.
    baselines: Floats  # The mean training rate of each fold.
    probes: tuple[Fold, ...]  # The first folds, whose models are kept.
    trained_on: Ints  # The rows behind the final models.
    schema: Schema  # Of the final models.

    @property
    def data(self) -> Book:
        return self.book

    @property
    def title(self) -> str:
        return self.book.task.label

    @property
    def rate_label(self) -> str:
        """What an axis of predicted rates is called."""
        task = self.book.task
        return self.book.roles.target if task.family == "gaussian" else task.rate_label

    @property
    def labels(self) -> dict[str, str]:
        return {name: entry.label for name, entry in self.entries.items()}

    @property
    def failures(self) -> dict[str, str]:
        return {name: entry.failure for name, entry in self.entries.items() if entry.failure}

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.book.warnings

    @property
    def finishers(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if not entry.failure]

    @cached_property
    def ranked(self) -> list[Entry]:
        """The contenders that gave prices, by held-out deviance, best first."""
        priced = [entry for entry in self.finishers if not entry.ranks_only]
        return sorted(priced, key=lambda entry: float(self.losses(entry).sum()))

    @cached_property
    def outcomes(self) -> Outcomes:
        book, rows = self.book, self.held_out
        return Outcomes(book.task, book.rate[rows], book.weight[rows], self.baselines[self.fold])

    @cached_property
    def clusters(self) -> Ints:
        """Held-out rows that are not independent share a code: a group, or one row's repeats."""
        groups = self.book.groups
        if groups is None and np.bincount(self.held_out).max() == 1:
            return np.arange(len(self.held_out), dtype=np.int32)
        return pd.factorize(self.held_out if groups is None else groups[self.held_out])[0]

    def losses(self, entry: Entry) -> Floats:
        """Each held-out row's weighted deviance."""
        return self.outcomes.weight * self.book.task.deviance(self.outcomes.rate, entry.predicted)

    def is_flat(self, entry: Entry) -> bool:
        """Whether it gives each fold one rate. Pooled, those seem to order risks backwards."""
        alike = np.diff(self.fold) == 0
        return bool(alike.any() and not np.diff(entry.predicted)[alike].any())

    def column(self, name: str) -> "pd.Series[float]":
        """A column of the book on the held-out rows."""
        known = require(name, self.book.frame, "column")
        return self.book.frame[known].take(self.held_out).reset_index(drop=True)

    def amounts(self, name: str) -> Floats:
        return self.book.amounts(name)[self.held_out]

    def entry(self, name: str | None = None) -> Entry:
        """A contender that finished: by default, the leader."""
        if name is None and not self.ranked:
            raise UserError("No model finished.")
        entry = self.entries[require(name, self.entries, "model")] if name else self.ranked[0]
        if entry.failure:
            raise UserError(f"{entry.label} failed: {entry.failure}")
        return entry

    def priced(self, name: str | None = None) -> Entry:
        """The same, refused if it only ranks risks."""
        if (entry := self.entry(name)).ranks_only:
            raise UserError(f"{entry.label} gives a score that ranks risks. It is not a price.")
        return entry

    def can_predict(self, entry: Entry) -> bool:
        """False in a reopened project whose plugin, or a member's, is no longer there."""
        members = (self.entries[name] for name in entry.contender.members)
        return entry.contender.id in registry().models and all(map(self.can_predict, members))

    def needs(self, entry: Entry) -> list[str]:
        """The columns besides the features that a contender, or any member of it, reads."""
        own = columns_of(entry.contender)
        return [
            *own,
            *(c for name in entry.contender.members for c in self.needs(self.entries[name])),
        ]

    def model(self, name: str, fold: int | None = None) -> Fitted:
        """A contender's final model, or that of one of the `probes`."""
        models = self.entry(name).models
        return _loaded(models[max(models) if fold is None else fold])

    def train(self) -> Train:
        """The rows that the final models learned from."""
        whole = len(self.trained_on) == len(self.book)
        return self.book.train(None if whole else self.trained_on, self.schema)

    def sampled(self, most: int) -> Ints:
        """Positions of those rows in a random order, cut short at `most`."""
        return self.trained_on[drawn(len(self.trained_on), most, self.study.seed)]

    def test(self, fold: int) -> Train:
        """The held-out rows of one of the `probes`, shaped for its models."""
        probe = self.probes[fold]
        return self.book.train(probe.test, self.book.schema(probe.train, self.schema.extras))

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        return leaderboard.scores(self)

    @property
    def predictions(self) -> pd.DataFrame:
        """Each held-out row's expected target, exposure included."""
        rows = self.book.positions[self.held_out]
        order = np.argsort(rows, kind="stable")
        expected = {
            e.name: (e.predicted if e.ranks_only else self.outcomes.totals(e.predicted))[order]
            for e in self.finishers
        }
        return pd.DataFrame({"row": rows[order], "fold": self.fold[order]} | expected, copy=False)

    def verdict(self) -> str:
        return leaderboard.verdict(self)

    def standings(self) -> Table:
        return leaderboard.standings(self)

    def files(self) -> dict[str, pd.DataFrame]:
        return {"leaderboard.csv": self.leaderboard, "predictions.parquet": self.predictions}

    def __repr__(self) -> str:
        return f"{self.verdict()}\n\n{self.standings().frame.to_string(index=False)}"


@lru_cache(maxsize=16)
def _loaded(model: bytes) -> Fitted:
    return cast(Fitted, storage.loads(model))
