"""Finds plugins and keeps what they offer. One that fails to load never stops the others."""

import importlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.metadata import entry_points, version
from typing import TYPE_CHECKING, Any

import pluggy

from riskbench.errors import UserError, reason, require
from riskbench.plugins import hooks
from riskbench.plugins.contracts import Analysis, Metric, Model

if TYPE_CHECKING:
    from riskbench.reserving.method import ReservingMethod

KINDS = ("models", "reserving_methods", "metrics", "analyses")
CORE = (
    "riskbench.metrics",
    "riskbench.analyses.comparison",
    "riskbench.analyses.exploration",
    "riskbench.reserving.analyses",
)


@dataclass(frozen=True)
class Plugin:
    name: str
    module: str
    distribution: str
    version: str
    offers: dict[str, list[str]] = field(default_factory=dict)  # Ids, by kind.
    failure: str = ""


@dataclass
class Registry:
    plugins: list[Plugin] = field(default_factory=list)
    models: dict[str, Model[Any]] = field(default_factory=dict)
    reserving_methods: dict[str, "ReservingMethod[Any]"] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    analyses: dict[str, Analysis] = field(default_factory=dict)

    def model(self, id: str) -> Model[Any]:
        return self.models[require(id, self.models, "model")]

    def reserving_method(self, id: str) -> "ReservingMethod[Any]":
        return self.reserving_methods[require(id, self.reserving_methods, "reserving method")]

    def add(self, plugin: Plugin, load: Callable[[], object]) -> None:
        """Take all that a plugin offers, or nothing and the reason why."""
        try:
            offers = self._offers(load())
        except (Exception, SystemExit) as error:
            self.plugins.append(replace(plugin, failure=reason(error)))
            return
        for kind, things in offers.items():
            getattr(self, kind).update(things)
        ids = {kind: list(things) for kind, things in offers.items() if things}
        self.plugins.append(replace(plugin, offers=ids))

    def _offers(self, plugin: object) -> dict[str, dict[str, Any]]:
        manager = pluggy.PluginManager("riskbench")
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        offers = {}
        for kind in KINDS:
            replies = getattr(manager.hook, f"riskbench_{kind}")()
            offers[kind] = {thing.id: thing for reply in replies for thing in reply}
            if taken := offers[kind].keys() & getattr(self, kind).keys():
                raise UserError(f'Another plugin already has the id "{min(taken)}".')
        return offers


@cache
def registry() -> Registry:
    found = Registry()
    for candidate in _candidates():
        found.add(*candidate)
    return found


def _candidates() -> Iterator[tuple[Plugin, Callable[[], object]]]:
    own = version("riskbench")
    for module in CORE:
        yield Plugin(module, module, "riskbench", own), partial(importlib.import_module, module)
    # Riskbench's own come first, so that a clash of ids is the newcomer's failure.
    points = entry_points(group="riskbench")
    for point in sorted(points, key=lambda p: not p.dist or p.dist.name != "riskbench"):
        origin = (point.dist.name, point.dist.version) if point.dist else ("", "")
        yield Plugin(point.name, point.module, *origin), point.load
