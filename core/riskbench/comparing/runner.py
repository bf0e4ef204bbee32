"""Turns a study of table models into independent jobs, and their outcomes into results."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from riskbench.comparing.fitting import Fit, Plan, fit_fold
from riskbench.comparing.memory import job_bytes, require_memory
from riskbench.comparing.results import Entry, Results
from riskbench.contenders import Contender, ready_to_run
from riskbench.data.book import Book
from riskbench.errors import UserError
from riskbench.plugins.registry import registry
from riskbench.runs import Control, Progress, fingerprint
from riskbench.splits import Fold, split
from riskbench.study import Study
from riskbench.workers import Failure
from riskbench.workers.sharing import Shared

PROBE_ROWS, PROBE_FOLDS = 20_000, 5  # Enough held-out rows for analyses that query the models.
MEMBER_FOLDS = 12  # Past this, a blend refits its members, since holding them costs more.


def run_models(
    study: Study, book: Book, control: Control, previous: Results | None = None
) -> Results:
    """Fit every contender, except those that `previous` already holds with the same inputs."""
    return _Runner(study, book, control).run(previous)


class _Runner:
    def __init__(self, study: Study, book: Book, control: Control) -> None:
        self.study, self.control = study, control
        self.contenders = study.contenders()
        require_memory(study, book, local=not control.cluster)
        folds = split(study.validation, book.frame, book.groups, study.seed)
        everything = Fold(np.arange(len(book), dtype=np.int32), np.empty(0, dtype=np.int32))
        refit = [everything] if len(folds) > 1 or study.validation.refit else []
        self.plan = Plan(book, folds + refit, study.extras(), study.seed)
        self.blank = _without_entries(study, self.plan, folds)
        self.kept = {*range(len(self.blank.probes)), len(self.plan.folds) - 1}
        self.entries: dict[str, Entry] = {}
        self.models: dict[str, dict[int, bytes]] = defaultdict(dict)  # By fold, for blends too.

    def run(self, previous: Results | None) -> Results:
        earlier = {entry.key: entry for entry in previous.finishers} if previous else {}
        for name in self.contenders:
            self._report(name, 0)
        with self.control.fitters.share(self.plan) as shared:
            while ready := ready_to_run(self.contenders, self.entries):
                for name in ready:
                    if entry := earlier.get(self._key(name)):
                        self._finish(replace(entry, contender=self.contenders[name]))
                    else:
                        self._drop_failed_members(name)
                self._fit([name for name in ready if name not in self.entries], shared)
        return self._results()

    def _key(self, name: str) -> str:
        study, book, contender = self.study, self.plan.book, self.contenders[name]
        return fingerprint(
            book.digest,
            study.source.model_dump(exclude={"path"}),
            book.roles.changes(),
            study.model_dump(include={"task", "power", "validation", "seed"}),
            self.blank.versions,
            contender.id,
            contender.options,
            [(member, self.entries[member].key) for member in contender.members],
        )

    def _drop_failed_members(self, name: str) -> None:
        """A blend of all rivals goes on without a failed one. A named member is vital."""
        contender = self.contenders[name]
        sound = [member for member in contender.members if not self.entries[member].failure]
        if lost := [member for member in contender.members if member not in sound]:
            model = registry().model(contender.id)
            members = tuple(model.members(model.options.parse(contender.options), sound))
            if set(members) <= set(sound):
                self.contenders[name] = replace(contender, members=members)
            else:
                self._fail(name, f"Its member {self.contenders[lost[0]].label} failed.")

    def _fit(self, names: list[str], shared: Shared[Plan]) -> None:
        count = len(self.plan.folds)
        threads = self.control.fitters.threads(len(names) * count)
        wanted = {m for c in self.contenders.values() for m in c.members if count <= MEMBER_FOLDS}
        jobs = {
            (name, number): partial(
                fit_fold,
                shared,
                number,
                name,
                self.contenders,
                self._fitted_members(self.contenders[name], number),
                threads,
                keep=number in self.kept or name in wanted,
            )
            for name in names
            for number in range(count)
        }
        outcomes = self.control.fitters.run(
            jobs,
            self.control.cancel,
            self.study.limits,
            needless=lambda job: job[0] in self.entries,
            bytes_each=job_bytes(self.plan.book),
        )
        fits: dict[str, dict[int, Fit]] = defaultdict(dict)
        for (name, number), fit in outcomes:
            if isinstance(fit, Failure):
                self._fail(name, fit.reason)
                continue
            fits[name][number] = fit
            if fit.model:
                self.models[name][number] = fit.model
            if len(fits[name]) < count:
                self._report(name, len(fits[name]))
            else:
                self._finish(self._entry(name, [fit for _, fit in sorted(fits.pop(name).items())]))

    def _fitted_members(self, contender: Contender, number: int) -> dict[str, bytes]:
        held = {name: self.entries[name].models | self.models[name] for name in contender.members}
        return {name: models[number] for name, models in held.items() if number in models}

    def _entry(self, name: str, fits: list[Fit]) -> Entry:
        return Entry(
            self.contenders[name],
            key=self._key(name),
            predicted=np.concatenate([fit.predicted for fit in fits]),
            seconds=sum(fit.seconds for fit in fits),
            offers=fits[-1].offers,
            training=fits[-1].training,
            models={number: self.models[name][number] for number in sorted(self.kept)},
        )

    def _fail(self, name: str, reason: str) -> None:
        self._finish(Entry(self.contenders[name], failure=reason))

    def _finish(self, entry: Entry) -> None:
        self.entries[entry.name] = entry
        self._report(entry.name, len(self.plan.folds))

    def _report(self, name: str, done: int) -> None:
        progress = Progress(name, self.contenders[name].label, done, len(self.plan.folds))
        if entry := self.entries.get(name):
            progress = replace(progress, failure=entry.failure, so_far=self._results())
        self.control.progress(progress)

    def _results(self) -> Results:
        entries = {name: self.entries[name] for name in self.contenders if name in self.entries}
        return replace(self.blank, entries=entries)


def _without_entries(study: Study, plan: Plan, folds: list[Fold]) -> Results:
    book, sizes = plan.book, [len(fold.test) for fold in folds]
    means = [np.average(book.rate[f.train], weights=book.weight[f.train]) for f in folds]
    if not book.task.admits(np.array(means)).all():
        raise UserError(
            f'Some training rows leave nothing to learn: "{book.roles.target}" averages '
            f"{min(means):g} on them. There are too few claims for {study.validation.describe()}."
        )
    probes = min(PROBE_FOLDS, int(np.searchsorted(np.cumsum(sizes), PROBE_ROWS)) + 1)
    return Results(
        study=study,
        book=book,
        held_out=np.concatenate([fold.test for fold in folds]),
        fold=np.repeat(np.arange(len(folds), dtype=np.int32), sizes),
        baselines=np.array(means),
        probes=tuple(folds[:probes]),
        trained_on=plan.folds[-1].train,
        schema=book.schema(plan.folds[-1].train, plan.extras),
        entries={},
    )
