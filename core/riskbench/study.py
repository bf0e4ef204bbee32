"""What to compare, as a value that round-trips through TOML."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from riskbench.blocks import Action
from riskbench.contenders import Contender, enter
from riskbench.data.roles import Roles
from riskbench.data.source import Source
from riskbench.errors import UserError, require
from riskbench.options import NONE, Options
from riskbench.plugins.registry import registry
from riskbench.splits import Validation
from riskbench.tasks import TASKS, Task, TaskId
from riskbench.workers import Limits


class Report(Options):
    title: str = Field("", description="The report's title. Left empty, it names the task.")
    author: str = Field("", description="Who prepared it.")
    commentary: str = Field("", description="Your own words, printed after the verdict.")
    paper: Literal["A4", "Letter"] = Field("A4", description="The page size.")
    logo: Path | None = Field(
        None, json_schema_extra=NONE, description="A PNG or JPEG for the first page."
    )
    omit: tuple[str, ...] = Field((), description="The ids of analyses to leave out.")


class BaseStudy(Options):
    """What table and reserving studies share.

    `models` maps each contender's name to its options. A name that is not a model's id gives the
    id under the key "id", so one model can enter twice. With no models, the defaults enter.
    """

    seed: int = Field(1, ge=0, lt=2**31, description="Fixes every random choice.")
    source: Source = Source()
    models: dict[str, dict[str, Any]] = Field(default_factory=dict)
    analyses: dict[str, dict[str, Any]] = Field(default_factory=dict)
    report: Report = Report()
    limits: Limits = Limits()

    @abstractmethod
    def contenders(self) -> dict[str, Contender]:
        """Everything that will run, validated, with members before their blends."""

    def edited(self, key: Sequence[str], value: object) -> Self:
        """A copy with the value at the path `key` replaced, or removed if `value` is None."""
        return self._with({tuple(key): value})

    def applied(self, action: Action) -> Self:
        if not (action.append or action.remove):
            return self.edited(action.key, action.value)
        held: Any = self.changes()
        for part in action.key:
            held = held.get(part, {})
        held = [held] if isinstance(held, str) else list(held)
        others = [item for item in held if item != action.value]
        return self.edited(action.key, others if action.remove else [*others, action.value])

    def with_settings(self, settings: Mapping[str, object]) -> Self:
        """Apply dotted keys, as `--set` takes them: a contender's, an analysis's or the study's."""
        return self._with({self._path(key): value for key, value in settings.items()})

    def _path(self, key: str) -> tuple[str, ...]:
        # As in TOML, quotes keep a name with dots whole. A contender's name needs none.
        named = max(
            (name for name in self.models if key.startswith(f"{name}.")), key=len, default=""
        )
        parts = [a or b for a, b in re.findall(r'"([^"]*)"|([^.]+)', key.removeprefix(named))]
        owner, *rest = [named, *parts] if named else parts or [key]
        analyses = registry().analyses
        if owner in self.models:
            return ("models", owner, *rest)
        if owner in type(self).model_fields:
            return (owner, *rest)
        require(
            owner,
            [*analyses, *self.contenders(), *type(self).model_fields],
            "contender or analysis",
        )
        return ("analyses" if owner in analyses else "models", owner, *rest)

    def _with(self, edits: Mapping[tuple[str, ...], object]) -> Self:
        """Validates once, at the end, since settings may make sense only together."""
        values = self.changes()
        for (*parents, last), value in edits.items():
            if parents[:1] == ["models"] and not values.get("models"):
                values["models"] = {name: {} for name in self.contenders()}
            node = values
            for part in parents:
                node = node.setdefault(part, {})
                if not isinstance(node, dict):
                    raise UserError(f'"{part}" has no settings within it.')
            if value is None:
                node.pop(last, None)
            else:
                node[last] = deepcopy(value)
        return self.parse(values)


class Study(BaseStudy):
    """A comparison of table models."""

    task: TaskId = Field(description="What the models predict.")
    power: float = Field(1.5, gt=1, lt=2, description="The Tweedie power of a pure premium.")
    roles: Roles
    validation: Validation = Validation()

    @property
    def loss(self) -> Task:
        task = TASKS[self.task]
        return replace(task, power=self.power) if task.family == "tweedie" else task

    def contenders(self) -> dict[str, Contender]:
        models = registry().models
        suited = {id: model for id, model in models.items() if self.task in model.tasks}
        defaults: dict[str, dict[str, Any]] = {id: {} for id in suited if suited[id].default}
        entered = enter(self.models or defaults, models)
        for contender in entered.values():
            if contender.id not in suited:
                tasks = ", ".join(models[contender.id].tasks)
                raise UserError(f"{contender.label} does not suit {self.task}. It suits {tasks}.")
        return entered

    def extras(self) -> list[str]:
        """The columns that contenders ask for besides the features."""
        return sorted({name for one in self.contenders().values() for name in columns_of(one)})


def columns_of(contender: Contender) -> Sequence[str]:
    model = registry().model(contender.id)
    return model.columns(model.options.parse(contender.options))
