"""Turns a study of reserving methods into jobs, and their outcomes into reserves."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from riskbench.contenders import ready_to_run
from riskbench.errors import UserError
from riskbench.reserving.context import ReservingContext
from riskbench.reserving.cutting import Cells, known_at
from riskbench.reserving.method import Projection
from riskbench.reserving.reserves import Entry, Reserves
from riskbench.reserving.selecting import with_selection
from riskbench.reserving.study import ReservingStudy, lacks
from riskbench.runs import Control, Progress, Run, fingerprint
from riskbench.triangles.triangles import Triangles
from riskbench.workers import Failure
from riskbench.workers.sharing import Shared

Made = dict[tuple[str, int], Projection]


def run_methods(
    study: ReservingStudy, triangles: Triangles, control: Control, previous: Run | None = None
) -> Reserves:
    """Run every contender, except those that `previous` already holds with the same inputs."""
    earlier = previous.finishers if isinstance(previous, Reserves) else []
    return _Runner(study, triangles, control).run({entry.key: entry for entry in earlier})


class _Runner:
    def __init__(self, study: ReservingStudy, triangles: Triangles, control: Control) -> None:
        as_of = study.layout.as_of
        known = known_at(triangles, triangles.diagonal_of(as_of) if as_of else triangles.valuation)
        study.judgement.check(known)
        self.study, self.control, self.contenders = study, control, study.contenders(known)
        self.context = ReservingContext(
            known, study.seed, study.tail, study.judgement, study.back_test.judgement
        )
        cuts = (self.context.earlier(back + 1) for back in range(study.back_test.cuts))
        self.blank = Reserves(
            study=study,
            triangles=known,
            later=triangles.paid[:, : len(known.origins), : len(known.ages)],
            cells=Cells.removed(known, {n: c.triangles for n, c in enumerate(cuts, 1) if c}),
            entries={},
        )
        self.left_out = {
            c.label: lacks(c, known)
            for n, c in study.contenders().items()
            if n not in self.contenders
        }
        self.digest = _digest(known)
        self.entries: dict[str, Entry] = {}
        self.made: Made = {}

    def run(self, earlier: Mapping[str, Entry]) -> Reserves:
        for contender in self.contenders.values():
            self.control.progress(Progress(contender.name, contender.label, 0, 1))
        workers = self.control.fitters
        while ready := ready_to_run(self.contenders, self.entries):
            for name in ready:
                self._drop_failed_members(name)
                if entry := earlier.get(self._key(name)):
                    self._finish(replace(entry, contender=self.contenders[name]))
            context = replace(self.context, contenders=self.contenders, _made=self.made)
            with workers.share((context, self.blank.cells)) as shared:
                jobs = {n: partial(_job, shared, n) for n in ready if n not in self.entries}
                for name, outcome in workers.run(jobs, self.control.cancel, self.study.limits):
                    self._receive(name, outcome)
        return with_selection(self._reserves())

    def _drop_failed_members(self, name: str) -> None:
        contender = self.contenders[name]
        sound = tuple(member for member in contender.members if not self.entries[member].failure)
        self.contenders[name] = replace(contender, members=sound)

    def _key(self, name: str) -> str:
        study, contender = self.study, self.contenders[name]
        return fingerprint(
            self.digest,
            study.model_dump(include={"tail", "back_test", "seed"}),
            study.judgement.model_dump(exclude={"selections"}),
            self.blank.versions,
            contender.id,
            contender.options,
            [(member, self.entries[member].key) for member in contender.members],
        )

    def _receive(self, name: str, outcome: tuple[Entry, Made] | Failure) -> None:
        if isinstance(outcome, Failure):
            self._finish(Entry(self.contenders[name], failure=outcome.reason))
            return
        entry, made = outcome
        self.made |= made
        if entry.failure and not self.study.insists_on(name):
            self.left_out[entry.label] = entry.failure
        self._finish(replace(entry, key=self._key(name)))

    def _finish(self, entry: Entry) -> None:
        self.entries[entry.name] = entry
        so_far = self._reserves()
        failure = "" if entry.label in self.left_out else entry.failure
        self.control.progress(Progress(entry.name, entry.label, 1, 1, failure, so_far))

    def _reserves(self) -> Reserves:
        ended = [self.entries[name] for name in self.contenders if name in self.entries]
        entries = {entry.name: entry for entry in ended if entry.label not in self.left_out}
        if not entries and len(ended) == len(self.contenders):
            raise UserError(f"No method suits these data. {ended[0].label}: {ended[0].failure}")
        return replace(self.blank, entries=entries, left_out=dict(self.left_out))


def _digest(known: Triangles) -> str:
    arrays = (known.paid, known.incurred, known.counts, known.premium)
    hashes = [None if a is None else hashlib.sha256(a.tobytes()).hexdigest() for a in arrays]
    grid = (known.labels, known.origins, known.ages, known.ages_per_origin, known.months_per_age)
    return fingerprint(hashes, grid)


def _job(shared: Shared[tuple[ReservingContext, Cells]], name: str) -> tuple[Entry, Made]:
    """Project and back-test one contender. Its projections go back too if a blend wants them."""
    context, cells = shared.get()
    contender, start = context.contenders[name], time.perf_counter()
    projection = context.project(name)
    if len(projection.unsuitable) == len(context.triangles):
        return Entry(contender, failure=projection.unsuitable[0]), {}
    made, (expected, se) = {(name, 0): projection}, np.full((2, len(cells)), np.nan)
    for back in np.unique(cells.back).tolist():
        earlier, chosen = context.earlier(back), cells.back == back
        assert earlier
        made[name, back] = then = earlier.project(name)
        at = (cells.segment[chosen], cells.origin[chosen], cells.age[chosen])
        expected[chosen] = then.completed[at] - cells.start[chosen]
        if then.se is not None:
            se[chosen] = then.se[at]
    entry = Entry(contender, "", "", projection, expected, se, time.perf_counter() - start)
    return entry, made if any(name in c.members for c in context.contenders.values()) else {}
