"""Finds a good set of features of each size. A feature's columns enter and leave together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from riskbench import Ints, UserError
from riskbench_glm.selection.nested import Nested, Quadratic
from riskbench_glm.selection.path import Step

Subset = tuple[int, ...]
Found = list[tuple[Subset, Step]]  # By size, from none.
SHORTLIST = 3  # Rivals refitted in full, where the quadratic that ranks them is approximate.
MOST_FEATURES, MOST_TRIALS = 30, 200_000
TOO_LARGE = (
    "Best subset would take too long over these {} features. Use stepwise, or fewer features."
)


@dataclass(frozen=True)
class Search:
    nested: Nested
    features: Sequence[Ints]  # The columns of each.
    room: float  # The most columns that forward selection may use.

    def forward(self) -> Found:
        found: Found = [((), self.nested.empty)]
        while True:
            held, step = found[-1]
            rivals = [(*held, k) for k in range(len(self.features)) if k not in held]
            if not (rivals := [r for r in rivals if len(self.columns(r)) <= self.room]):
                return found
            found.append(self._best(rivals, self.nested.about(step)))

    def backward(self) -> Found:
        found = [self._full()]
        while held := found[-1][0]:
            rivals = [_without(held, k) for k in held]
            found.append(self._best(rivals, self.nested.about(found[-1][1])))
        return found[::-1]

    def exhaustive(self) -> Found:
        """Branch and bound (Furnival and Wilson, 1974): dropping features never lowers the loss."""
        if len(self.features) > MOST_FEATURES:
            raise UserError(TOO_LARGE.format(len(self.features)))
        everything, full = self._full()
        near, trials = self.nested.about(full), 0
        blank = [(np.inf, everything)] * self._shortlist
        best = [list(blank) for _ in range(len(everything) + 1)]
        stack = [(near.least(self.columns(everything))[0], everything, everything)]
        while stack:
            loss, held, free = stack.pop()
            best[len(held)] = sorted([*best[len(held)], (loss, held)])[: len(blank)]
            if all(loss >= kept[-1][0] for kept in best[len(held) - len(free) : len(held)]):
                continue
            if (trials := trials + len(free)) > MOST_TRIALS:
                raise UserError(TOO_LARGE.format(len(self.features)))
            # The costliest drop heads the largest branch, which is then the likeliest to be cut.
            drops = sorted((-near.least(self.columns(_without(held, k)))[0], k) for k in free)
            order = tuple(k for _, k in drops)
            stack += [(-gain, _without(held, k), order[j:]) for j, (gain, k) in enumerate(drops, 1)]
        return [self._best([s for loss, s in kept if loss < np.inf], near) for kept in best]

    def columns(self, subset: Subset) -> Ints:
        return np.concatenate([[0], *(self.features[k] for k in subset)])

    @property
    def _shortlist(self) -> int:
        return 1 if self.nested.exact else SHORTLIST

    def _full(self) -> tuple[Subset, Step]:
        return self._best([tuple(range(len(self.features)))], self.nested.about(self.nested.empty))

    def _best(self, rivals: Iterable[Subset], near: Quadratic) -> tuple[Subset, Step]:
        ranked = sorted(rivals, key=lambda rival: near.least(self.columns(rival))[0])
        fits = [(r, self.nested.fit(self.columns(r), near)) for r in ranked[: self._shortlist]]
        return min(fits, key=lambda fit: fit[1].loss)


def _without(subset: Subset, feature: int) -> Subset:
    return tuple(k for k in subset if k != feature)
