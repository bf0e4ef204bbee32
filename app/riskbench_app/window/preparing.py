"""Loads what the first window does without, while the user is still choosing a file."""

import gc
import importlib
import threading
from contextlib import suppress
from functools import cache
from typing import Any

_lock = threading.Lock()


def prepare() -> None:
    with _lock:
        _prepare()


def importing() -> bool:
    return _lock.locked()


@cache
def _prepare() -> None:
    from riskbench.plugins.registry import registry
    from riskbench.reserving.study import ReservingStudy
    from riskbench.study import Study
    from riskbench.workers import default_workers, give_way
    from riskbench_app.window.forms.schema import schema_of
    from riskbench_app.window.state.pools import side_workers

    found = registry()
    give_way()
    default_workers().warm()
    side_workers().warm()
    importlib.import_module("riskbench_app.window.workspace")
    offers: list[Any] = [
        *found.models.values(),
        *found.reserving_methods.values(),
        *found.analyses.values(),
    ]
    studies = (Study, ReservingStudy)
    kinds = [field.annotation for study in studies for field in study.model_fields.values()]
    groups: list[Any] = [kind for kind in kinds if hasattr(kind, "model_fields")]  # Such as roles.
    for options in (*studies, *groups, *(offer.options for offer in offers)):
        with suppress(Exception):  # Its form will say what is wrong with it.
            schema_of(options)
    gc.freeze()  # So that later collections need not walk through the libraries.
