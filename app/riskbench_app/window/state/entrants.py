"""The contenders that a study has or could have, and edits of that list."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from riskbench.contenders import Contender
from riskbench.errors import UserError
from riskbench.options import Options
from riskbench.plugins.registry import registry
from riskbench.study import Study
from riskbench.triangles.triangles import Triangles
from riskbench_app.window.forms.schema import Schema, schema_of
from riskbench_app.window.state.loading import AnyStudy

Entries = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Card:
    name: str
    id: str
    label: str
    summary: str
    options: type[Options]
    entered: bool
    fixed: str = ""  # Why it cannot be entered or withdrawn.


class Entrants:
    def __init__(self, study: AnyStudy, data: object) -> None:
        self.study, self._triangles = study, data if isinstance(data, Triangles) else None
        found = registry()
        self._known: Mapping[str, Any] = (
            found.models if isinstance(study, Study) else found.reserving_methods
        )
        self.problem: UserError | None = None
        self.contenders: dict[str, Contender] = {}
        try:
            self.contenders = (
                study.contenders()
                if isinstance(study, Study)
                else study.contenders(self._triangles)
            )
        except UserError as error:
            self.problem = error
        self.entries: Entries = dict(study.models) or {name: {} for name in self.contenders}

    def cards(self) -> list[Card]:
        """Baselines, the usual choices, then the rest. Copies follow their model."""
        offered = self._known
        if isinstance(study := self.study, Study):
            offered = {id: model for id, model in offered.items() if study.task in model.tasks}
        ids = {name: str(options.get("id", name)) for name, options in self.entries.items()}
        cards = []
        for id in sorted(offered, key=lambda id: _rank(offered[id])):
            copies = [name for name in ids if ids[name] == id != name]
            cards += [self._card(name, offered[id]) for name in (id, *copies)]
        absent = "Its plugin is missing or disabled, or it does not suit this task."
        return cards + [
            Card(n, id, n, absent, Options, True) for n, id in ids.items() if id not in offered
        ]

    def options(self, name: str) -> dict[str, Any]:
        return {key: value for key, value in self.entries.get(name, {}).items() if key != "id"}

    def configured(self, card: Card, options: Mapping[str, Any]) -> AnyStudy:
        named = {} if card.name == card.id else {"id": card.id}
        return self._with(self.entries | {card.name: named | dict(options)})

    def without(self, card: Card) -> AnyStudy:
        entries = {name: options for name, options in self.entries.items() if name != card.name}
        if not entries:
            raise UserError("A study needs at least one model. Enter another one first.")
        return self._with(entries)

    def duplicated(self, card: Card) -> tuple[AnyStudy, str]:
        stem = card.label.rstrip("0123456789").strip() if card.name != card.id else card.label
        name = next(name for n in count(2) if (name := f"{stem} {n}") not in self.entries)
        return self._with(self.entries | {name: {"id": card.id} | self.options(card.name)}), name

    def renamed(self, card: Card, name: str) -> AnyStudy:
        taken = {word for other in self.cards() for word in (other.name, other.label)}
        if not name or name in taken:
            raise UserError(f'A contender needs a name of its own, and "{name}" is not one.')
        entries = {
            name if old == card.name else old: options
            | ({"id": card.id} if old == card.name else {})
            for old, options in self.entries.items()
        }
        # Blends and analyses that name it follow it.
        found, study = registry(), self.study
        for other, options in entries.items():
            if entrant := self._known.get(options.get("id", other)):
                entries[other] = _following(schema_of(entrant.options), options, card.name, name)
        analyses = {
            id: _following(schema_of(found.analyses[id].options), options, card.name, name)
            if id in found.analyses
            else options
            for id, options in study.analyses.items()
        }
        return self._with(entries).edited(["analyses"], analyses)

    def _with(self, entries: Entries) -> AnyStudy:
        return self.study.edited(["models"], entries)

    def _card(self, name: str, entrant: Any) -> Card:
        entered = name in self.entries or name in self.contenders or entrant.baseline
        blends = [c.label for c in self.contenders.values() if name in c.members]
        fixed = ""
        if entrant.baseline and name == entrant.id:
            fixed = "Always entered"
        elif name not in self.entries and blends:
            fixed = f"Entered as part of {blends[0]}"
        elif not entered and self._triangles is not None:
            with suppress(UserError):
                fixed = entrant.lacks(self._triangles, entrant.options.parse({}))
        label = entrant.label if name == entrant.id else name
        return Card(name, entrant.id, label, entrant.summary, entrant.options, entered, fixed)


def _rank(entrant: Any) -> tuple[bool, ...]:
    combines = "members" in entrant.options.model_fields
    return not entrant.baseline, not entrant.default, combines


def _following(schema: Schema, value: Any, old: str, new: str) -> Any:
    """`value` with a contender's new name wherever its schema takes a model's name."""
    if isinstance(value, dict):
        fields, rest = schema.get("properties", {}), schema.get("additionalProperties")
        keys = schema.get("propertyNames", {})
        return {
            _following(keys, key, old, new): _following(
                fields.get(key, rest if isinstance(rest, dict) else {}), item, old, new
            )
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_following(schema.get("items", {}), item, old, new) for item in value]
    return new if value == old and schema.get("items", schema).get("choices") == "models" else value
