"""What a comparison of reserving methods found, failures included."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from riskbench.arrays import Bools, Floats
from riskbench.blocks import Table
from riskbench.contenders import Contender
from riskbench.errors import UserError, require
from riskbench.reserving import cautions, frames, leaderboard
from riskbench.reserving.checking import lognormal_quantiles
from riskbench.reserving.context import ReservingContext
from riskbench.reserving.cutting import Cells
from riskbench.reserving.development import latest_of
from riskbench.reserving.method import Projection
from riskbench.reserving.study import ReservingStudy
from riskbench.runs import Run
from riskbench.triangles.triangles import Triangles

SELECTED = "selected"


@dataclass(frozen=True)
class Entry:
    """How one contender fared. If it failed, it has the reason and nothing else."""

    contender: Contender
    failure: str = ""
    key: str = ""  # A fingerprint of everything its projections depended on.
    projection: Projection = field(default_factory=lambda: Projection(np.empty((0, 0, 0))))
    # For each back-test cell, the payments expected since the cut-off, and their standard error.
    expected: Floats = field(default_factory=lambda: np.empty(0))
    se: Floats = field(default_factory=lambda: np.empty(0))
    seconds: float = np.nan

    @property
    def name(self) -> str:
        return self.contender.name

    @property
    def label(self) -> str:
        return self.contender.label


@dataclass(frozen=True, kw_only=True)
class Reserves(Run):
    study: ReservingStudy
    triangles: Triangles  # As known at the valuation.
    later: Floats  # The paid amounts on the same grid, with any outcomes that the file holds.
    cells: Cells
    entries: dict[str, Entry]
    left_out: dict[str, str] = field(default_factory=dict)  # Why, by label.

    @property
    def data(self) -> Triangles:
        return self.triangles

    @property
    def title(self) -> str:
        return "Claims reserves"

    @property
    def labels(self) -> dict[str, str]:
        return {name: entry.label for name, entry in self.entries.items()}

    @property
    def failures(self) -> dict[str, str]:
        return {name: entry.failure for name, entry in self.entries.items() if entry.failure}

    @property
    def finishers(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if not entry.failure]

    @property
    def context(self) -> ReservingContext:
        """Gives the study's pattern, with its tail and judgement."""
        study = self.study
        return ReservingContext(self.triangles, study.seed, study.tail, study.judgement)

    @property
    def warnings(self) -> list[str]:
        return [*cautions.missing_tail(self), *cautions.from_methods(self)]

    @cached_property
    def names(self) -> list[str]:
        """Each segment's name."""
        return self.triangles.labels

    @cached_property
    def latest(self) -> Floats:
        """By (segment, origin)."""
        return latest_of(self.triangles.paid)[0]

    @cached_property
    def _scoring(self) -> tuple[list[Entry], Bools]:
        """A method that would halve the cells in common goes unranked, to spare the others'."""
        reach = {entry.name: ~np.isnan(entry.expected) for entry in self.finishers}
        most = max((int(cells.sum()) for cells in reach.values()), default=0)
        tested, common = set(), np.ones(len(self.cells), dtype=bool)
        for name in sorted(reach, key=lambda name: -reach[name].sum()):
            if 2 * (common & reach[name]).sum() >= max(most, 1):
                tested.add(name)
                common &= reach[name]
        return [entry for entry in self.finishers if entry.name in tested], common & bool(tested)

    @property
    def scored(self) -> Bools:
        """The back-test cells that every tested method projected."""
        return self._scoring[1]

    @cached_property
    def tested(self) -> list[Entry]:
        """The back-tested contenders by absolute error, best first."""
        return sorted(self._scoring[0], key=lambda entry: float(np.abs(self.errors(entry)).sum()))

    @cached_property
    def ranked(self) -> list[Entry]:
        """All that finished: the tested, best first, and then the rest."""
        return list({entry.name: entry for entry in (*self.tested, *self.finishers)}.values())

    @cached_property
    def weights(self) -> Floats:
        """Of each scored cell: 1 / √(its triangle's size), so that no giant decides alone."""
        sizes = np.abs(self.latest).sum(axis=1)
        return 1 / np.sqrt(np.where(sizes > 0, sizes, 1))[self.cells.segment[self.scored]]

    def errors(self, entry: Entry) -> Floats:
        """Expected less actual payments on each scored cell, times its weight."""
        return self.weights * (entry.expected - self.cells.paid)[self.scored]

    @cached_property
    def preferred(self) -> Entry:
        """The leader, or a blend that the back-test cannot tell from it, since that is steadier."""
        if not self.ranked:
            raise UserError("No method finished.")
        behind = set(self.leaderboard.query("gap_low > 0")["model"])
        blends = (e for e in self.tested if e.contender.members and e.name not in behind)
        return next(blends, self.ranked[0])

    def entry(self, name: str | None = None) -> Entry:
        """A contender that finished: by default the selection, or else the `preferred` one."""
        if name is None:
            return next((e for e in self.ranked if e.name == SELECTED), self.preferred)
        entry = self.entries[require(name, self.entries, "method")]
        if entry.failure:
            raise UserError(f"{entry.label} failed: {entry.failure}")
        return entry

    def reserve(self, entry: Entry) -> Floats:
        """By (segment, origin)."""
        return entry.projection.ultimate - self.latest

    def total_se(self, entry: Entry) -> Floats:
        """Of each segment's total reserve; NaN where the method gives none."""
        given = entry.projection.total_se
        return np.full(len(self.triangles), np.nan) if given is None else given

    def quantiles(self, entry: Entry) -> Floats:
        """Of each segment's total reserve, at `Projection.LEVELS`."""
        if entry.projection.quantiles is not None:
            return entry.projection.quantiles
        return lognormal_quantiles(self.reserve(entry).sum(axis=1), self.total_se(entry))

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        return leaderboard.scores(self)

    @cached_property
    def reserves(self) -> pd.DataFrame:
        return frames.by_origin(self)

    @cached_property
    def totals(self) -> pd.DataFrame:
        return frames.totals(self)

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """Each method against what was paid after the valuation. Empty if that is not known."""
        return frames.outcomes(self)

    def verdict(self) -> str:
        return leaderboard.verdict(self)

    def standings(self) -> Table:
        return leaderboard.standings(self)

    def files(self) -> dict[str, pd.DataFrame]:
        return {
            "leaderboard.csv": self.leaderboard,
            "reserves.csv": self.reserves,
            "totals.csv": self.totals,
        }

    def __repr__(self) -> str:
        return f"{self.verdict()}\n\n{self.standings().frame.to_string(index=False)}"
