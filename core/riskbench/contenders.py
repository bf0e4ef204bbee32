"""The entrants of a study: each a model or reserving method, under a name, with its options."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol

from riskbench.errors import UserError
from riskbench.options import Options
from riskbench.plugins.registry import registry

RESERVED = ("", "row", "fold")  # The last two are columns of the predictions.


@dataclass(frozen=True)
class Contender:
    name: str  # In the study, `--set` and the output files.
    id: str
    label: str  # In the window and the report.
    options: Mapping[str, Any] = field(default_factory=dict)
    members: tuple[str, ...] = ()
    baseline: bool = False


class Entrant(Protocol):
    """What models and reserving methods have in common."""

    label: ClassVar[str]
    options: ClassVar[type[Options]]
    baseline: ClassVar[bool]

    def members(self, options: Any, rivals: Sequence[str]) -> Sequence[str]: ...


def enter(
    entries: Mapping[str, Mapping[str, Any]], offered: Mapping[str, Entrant], kind: str = "model"
) -> dict[str, Contender]:
    """Validate a study's entries, add baselines and members, and order members before blends."""
    entered: dict[str, Contender] = {}

    def single(name: str) -> Contender:
        options = dict(entries.get(name, {}))
        id = registry().require(str(options.pop("id", name)), offered, kind)
        if name in RESERVED or (name != id and name in offered):
            raise UserError(f'A contender cannot be called "{name}", which means something else.')
        entrant = offered[id]
        label = entrant.label if name == id else name
        options = entrant.options.parse(options, name).changes()
        return Contender(name, id, label, options, baseline=entrant.baseline)

    def members(contender: Contender, rivals: Sequence[str]) -> tuple[str, ...]:
        entrant = offered[contender.id]
        return tuple(entrant.members(entrant.options.parse(contender.options), rivals))

    def add(name: str, within: tuple[str, ...]) -> None:
        if name in within:
            raise UserError(f'"{name}" cannot be a member of itself.')
        if name not in entered:
            contender = single(name)
            names = members(contender, rivals)
            for member in names:
                add(member, (*within, name))
            entered[name] = replace(contender, members=names)

    named = [single(name) for name in entries]
    rivals = [entry.name for entry in named if not entry.baseline and not members(entry, ())]
    for name in [*(id for id, entrant in offered.items() if entrant.baseline), *entries]:
        add(name, ())
    labels = [contender.label for contender in entered.values()]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise UserError(f'Two contenders are called "{twice[0]}". Rename one.')
    return entered


def ready_to_run(contenders: Mapping[str, Contender], ended: Collection[str]) -> list[str]:
    """Those still to run whose members have all ended."""
    waiting = (c for c in contenders.values() if c.name not in ended)
    return [c.name for c in waiting if all(member in ended for member in c.members)]
