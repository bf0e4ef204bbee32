"""The suite that every plugin should pass, Riskbench's own included."""

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial

from riskbench.analysing import analyse
from riskbench.errors import UserError, require
from riskbench.plugins.checking import methods, models
from riskbench.plugins.checking.specimens import specimen_run
from riskbench.plugins.registry import registry
from riskbench.runs import Control
from riskbench.workers import Failure, Limits

LIMITS = Limits(seconds=300)


@dataclass(frozen=True)
class Finding:
    id: str
    check: str
    problem: str = ""  # Empty if it passed.


def check_plugin(name: str, control: Control | None = None) -> list[Finding]:
    """Check all that a plugin offers, or one thing by its id. Each check runs on a worker."""
    control, found = control or Control(), registry()
    offers = _offers(name)
    if isinstance(offers, str):
        return [Finding(name, "loads", offers)]
    jobs = {key: partial(_quietly, job) for key, job in _jobs(offers)}
    outcomes = dict(control.workers.run(jobs, control.cancel, LIMITS))
    findings = [
        Finding(*key, outcome.reason if isinstance(outcome := outcomes[key], Failure) else "")
        for key in jobs
    ]
    for id in offers.get("analyses", ()):
        run = specimen_run(found.analyses[id].subject, control)
        section = analyse(run, [id], control=control).get(id)
        findings.append(Finding(id, "runs on a specimen", section.failure if section else ""))
    return findings


def assert_plugin_passes(name: str) -> None:
    """For a plugin's own tests."""
    problems = [f"{f.id}, {f.check}: {f.problem}" for f in check_plugin(name) if f.problem]
    if problems:
        raise AssertionError("\n".join(problems))


def _offers(name: str) -> dict[str, list[str]] | str:
    """The ids to check by kind, or why there are none."""
    plugins = {plugin.name: plugin for plugin in registry().plugins}
    if plugin := plugins.get(name):
        return plugin.failure or plugin.offers or "It is disabled."
    held = [(kind, id) for p in plugins.values() for kind, ids in p.offers.items() for id in ids]
    require(name, [*plugins, *(id for _, id in held)], "plugin or id")
    return {kind: [id] for kind, id in held if id == name}


def _jobs(offers: dict[str, list[str]]) -> Iterator[tuple[tuple[str, str], Callable[[], None]]]:
    for id in offers.get("models", ()):
        for title, check in models.CHECKS.items():
            yield (id, title), partial(models.on_each_task, check, id)
    for id in offers.get("reserving_methods", ()):
        for title, method_check in methods.CHECKS.items():
            yield (id, title), partial(method_check, id)
    for id in offers.get("metrics", ()):
        yield (id, "gives a finite, repeatable score"), partial(models.metric_is_sound, id)


def _quietly(job: Callable[[], None]) -> None:
    with redirect_stdout(io.StringIO()) as printed:
        job()
    if words := printed.getvalue().strip():
        raise UserError(f'It printed "{words[:60]}". Standard output is for results.')
