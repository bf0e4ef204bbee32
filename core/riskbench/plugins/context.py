"""What the host lends a model while it fits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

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

    def _contender(self, name: str) -> Contender:
        if name in self.members and name in self.contenders:
            return self.contenders[name]
        return Contender(name, name, registry().model(name).label)
