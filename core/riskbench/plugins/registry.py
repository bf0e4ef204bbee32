"""What the plugins offer. One that fails to load never stops the others."""

import re
import sys
import threading
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import pluggy

from riskbench.errors import UserError, reason, require
from riskbench.plugins import discovery, hooks
from riskbench.plugins.contracts import Analysis, Metric, Model
from riskbench.plugins.discovery import Plugin
from riskbench.reserving.method import ReservingMethod

KINDS: dict[str, type] = {
    "models": Model,
    "reserving_methods": ReservingMethod,
    "metrics": Metric,
    "analyses": Analysis,
}


@dataclass
class Registry:
    plugins: list[Plugin] = field(default_factory=list)
    models: dict[str, Model[Any]] = field(default_factory=dict)
    reserving_methods: dict[str, ReservingMethod[Any]] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    analyses: dict[str, Analysis] = field(default_factory=dict)

    def model(self, id: str) -> Model[Any]:
        return self.models[self.require(id, self.models, "model")]

    def reserving_method(self, id: str) -> ReservingMethod[Any]:
        return self.reserving_methods[self.require(id, self.reserving_methods, "reserving method")]

    def require(self, id: str, known: Iterable[str], kind: str) -> str:
        """An unknown id may belong to a plugin that is not loaded, so the refusal names those."""
        try:
            return require(id, known, kind)
        except UserError as error:
            absent = [
                f'The plugin "{p.name}" is not loaded. {p.failure or "It is disabled."}'
                for p in self.plugins
                if not p.offers
            ]
            raise UserError("\n".join([str(error), *absent])) from None

    def plugin(self, name: str) -> Plugin:
        named = {plugin.name: plugin for plugin in self.plugins}
        return named[require(name, named, "plugin")]

    def add(self, plugin: Plugin) -> None:
        """Take all that a plugin offers, or nothing and the reason why."""
        if plugin.enabled and not plugin.failure:
            try:
                with redirect_stdout(sys.stderr):
                    offers = self._offers(plugin.load())
            except (Exception, SystemExit) as error:
                plugin = replace(plugin, failure=reason(error))
            else:
                for kind, things in offers.items():
                    getattr(self, kind).update(things)
                plugin = replace(plugin, offers={kind: list(offers[kind]) for kind in offers})
        self.plugins.append(plugin)

    def _offers(self, module: object) -> dict[str, dict[str, Any]]:
        if (wanted := getattr(module, "RISKBENCH_API", hooks.API_VERSION)) != hooks.API_VERSION:
            raise UserError(
                f"It needs plugin API {wanted}, but this Riskbench has {hooks.API_VERSION}."
            )
        manager = pluggy.PluginManager("riskbench")
        manager.add_hookspecs(hooks)
        manager.register(module)
        names = [f"riskbench_{kind}" for kind in KINDS]
        for caller in manager.get_hookcallers(module) or ():
            require(caller.name, names, "hook")
        offers: dict[str, dict[str, Any]] = {}
        for kind, name in zip(KINDS, names, strict=True):
            for thing in (thing for reply in getattr(manager.hook, name)() for thing in reply):
                self._check(thing, kind, offers.setdefault(kind, {}))
                offers[kind][thing.id] = thing
        if not offers:
            raise UserError(
                "It offers nothing. Mark a function such as riskbench_models with @hook."
            )
        return offers

    def _check(self, thing: Any, kind: str, siblings: dict[str, Any]) -> None:
        if not isinstance(thing, KINDS[kind]):
            raise UserError(
                f"riskbench_{kind} must list instances of {KINDS[kind].__name__}, "
                f"but has {thing!r}."
            )
        id, name = getattr(thing, "id", None), "title" if kind == "analyses" else "label"
        if not (isinstance(id, str) and re.fullmatch(r"[a-z][a-z0-9_-]*", id)):
            raise UserError(f"An id must be lower-case letters, digits and hyphens, but is {id!r}.")
        if not isinstance(getattr(thing, name, None), str):
            raise UserError(f'"{id}" needs a {name}.')
        if id in siblings or id in getattr(self, kind):
            owners = [plugin.name for plugin in self.plugins if id in plugin.offers.get(kind, ())]
            owner = f'the plugin "{owners[0]}"' if owners else "this same plugin"
            raise UserError(f'The id "{id}" is already taken by {owner}.')


_loading = threading.RLock()


def registry() -> Registry:
    with _loading:  # Or two threads would each import every plugin, and tangle standard output.
        return _registry()


@cache
def _registry() -> Registry:
    found = Registry()
    for plugin in discovery.discover():
        found.add(plugin)
    return found


def set_enabled(name: str, enabled: bool) -> None:
    """Switch a plugin on or off. Running workers keep theirs until `Workers.restart`."""
    if registry().plugin(name).essential:
        raise UserError(f'"{name}" is part of Riskbench itself, and is always on.')
    others = discovery.disabled() - {name}
    discovery.write_disabled(others if enabled else others | {name})
    refresh()


def refresh() -> None:
    """Look for plugins again."""
    discovery.discover.cache_clear()
    _registry.cache_clear()
