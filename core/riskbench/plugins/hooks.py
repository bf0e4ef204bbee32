"""The hooks of a plugin. Each only registers things, and returns a list of them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from riskbench.plugins.contracts import Analysis, Metric, Model
    from riskbench.reserving.method import ReservingMethod

API_VERSION = 1  # Rises only when a plugin written for the last one could break.

hook = pluggy.HookimplMarker("riskbench")
_spec = pluggy.HookspecMarker("riskbench")


@_spec
def riskbench_models() -> "Iterable[Model[Any]]":
    raise NotImplementedError


@_spec
def riskbench_reserving_methods() -> "Iterable[ReservingMethod[Any]]":
    raise NotImplementedError


@_spec
def riskbench_metrics() -> "Iterable[Metric]":
    raise NotImplementedError


@_spec
def riskbench_analyses() -> "Iterable[Analysis]":
    raise NotImplementedError
