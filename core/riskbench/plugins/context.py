"""What the host lends a model while it fits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from riskbench.arrays import Floats
from riskbench.contenders import Contender
from riskbench.errors import UserError
from riskbench.plugins.contracts import Fitted
from riskbench.plugins.registry import registry
from riskbench.rows import Train


@dataclass(frozen=True)
class Context:
    seed: int = 0
    threads: int = 1  # The numbers must not depend on it.
    members: tuple[str, ...] = ()  # What `Model.members` asked for.
    contenders: Mapping[str, Contender] = field(default_factory=dict)
    # Gives a member that is already fitted to these very rows, to save fitting it again.
    reuse: Callable[[str, Train], Fitted | None] = lambda name, train: None

    def label(self, name: str) -> str:
        return self._contender(name).label

    def fit(self, name: str, train: Train, options: Mapping[str, Any] | None = None) -> Fitted:
        """Fit a member by name, with the options the study gives it, or any model by id."""
        if name in self.members and not options and (fitted := self.reuse(name, train)) is not None:
            return fitted
        contender = self._contender(name)
        model = registry().model(contender.id)
        if train.task.id not in model.tasks:
            raise UserError(f"{model.label} does not suit the {train.task.id} task.")
        chosen = model.options.parse({**contender.options, **(options or {})}, name)
        members = contender.members or tuple(model.members(chosen, ()))
        return model.fit(train, chosen, replace(self, members=members))

    def cross_predict(
        self, name: str, train: Train, folds: int = 5, options: Mapping[str, Any] | None = None
    ) -> Floats:
        """Each training row's rate, from a fit that did not see it."""
        predicted = np.empty(len(train))
        for learn, check in train.folds(folds, self.seed):
            fitted = self.fit(name, train.take(learn), options)
            predicted[check] = fitted.predict(train.rows().take(check))
        return predicted

    def _contender(self, name: str) -> Contender:
        if name in self.members and name in self.contenders:
            return self.contenders[name]
        return Contender(name, name, registry().model(name).label)
