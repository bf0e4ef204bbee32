"""Chooses any model's options by trial, inside the training rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench import (
    Block,
    Context,
    Fitted,
    Floats,
    Model,
    ModelId,
    Options,
    Rows,
    Table,
    Train,
    UserError,
    hook,
    inner_splits,
)


class Search(Options):
    option: str = Field(description="The key of one of the model's options.")
    values: tuple[str | bool, ...] = Field(min_length=1, description="The values to try.")


class TunedOptions(Options):
    model: ModelId = Field("boosting", description="The model to tune.")
    search: tuple[Search, ...] = Field(
        (Search(option="leaves", values=("4", "8", "16", "32")),),
        description="The options to vary, each with its values. The default suits boosting.",
    )
    fixed: dict[str, Any] = Field(
        default_factory=dict, description="Options kept the same throughout."
    )
    budget: int = Field(
        12,
        ge=2,
        le=500,
        examples=[2],
        description="The most settings to try, counting the model's own defaults.",
    )


@dataclass(frozen=True)
class FittedTuned:
    best: Fitted
    trials: pd.DataFrame

    def predict(self, rows: Rows) -> Floats:
        return self.best.predict(rows)

    @property
    def rating_tables(self) -> object:
        return getattr(self.best, "rating_tables", None)

    def explain(self, train: Train) -> Iterator[Block]:
        yield Table(
            "Settings tried",
            self.trials,
            caption="Judged on rows held out from the training data. The first was kept.",
            formats={"Gap to the best": ".3%"},
        )
        yield from getattr(self.best, "explain", lambda train: ())(train)


class Tuned(Model[TunedOptions]):
    id = "tuned"
    label = "Tuned model"
    summary = "Any model, with its options chosen by trial inside the training rows."
    options = TunedOptions

    def fit(self, train: Train, options: TunedOptions, context: Context) -> FittedTuned:
        if not (splits := inner_splits(train, context.seed)):
            raise UserError("There are too few claims to try settings on.")
        settings = candidates(options, context.seed)
        losses = np.zeros(len(settings))
        for learn, check in splits:
            learning, checking = train.take(learn), train.take(check)
            for at, setting in enumerate(settings):
                fitted = context.fit(options.model, learning, options.fixed | setting)
                losses[at] += checking.deviance(fitted.predict(checking.rows()))
        order = np.argsort(losses, kind="stable")
        words = [
            ", ".join(f"{k} = {v}" for k, v in settings[at].items()) or "Defaults" for at in order
        ]
        trials = pd.DataFrame(
            {"Setting": words, "Gap to the best": 1 - losses[order[0]] / losses[order]}
        )
        return FittedTuned(
            context.fit(options.model, train, options.fixed | settings[order[0]]), trials
        )


def candidates(options: TunedOptions, seed: int) -> list[dict[str, Any]]:
    """The defaults, then the whole grid or, if the budget is too small, a random part of it.

    The budget counts settings and not seconds, so that the choice repeats on any machine.
    """
    shape = [len(search.values) for search in options.search]
    size = math.prod(shape) if shape else 0
    drawn = np.random.default_rng(seed).choice(size, min(size, options.budget - 1), replace=False)
    grid = (
        zip(options.search, np.unravel_index(cell, shape), strict=True) for cell in sorted(drawn)
    )
    return [{}, *({search.option: search.values[at] for search, at in point} for point in grid)]


@hook
def riskbench_models() -> list[Model[Any]]:
    return [Tuned()]
