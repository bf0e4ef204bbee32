"""One or many claims triangles on a common grid."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from riskbench.arrays import Floats, Ints
from riskbench.errors import UserError
from riskbench.triangles.periods import last_month, period_label

Change = Callable[[Floats], Floats]


@dataclass(frozen=True, kw_only=True)
class Triangles:
    """Cumulative values indexed by (segment, origin, age). NaN is unknown; zero is a value.

    Origins and ages are evenly spaced, with no gaps.
    """

    paid: Floats  # What is projected: incurred amounts where the file has no paid ones.
    incurred: Floats | None = None
    counts: Floats | None = None
    premium: Floats | None = None  # By (segment, origin).
    basis: Literal["paid", "incurred"] = "paid"
    segments: pd.DataFrame  # A row for each segment, with its `by` columns (none if it is alone).
    origins: tuple[str, ...]
    ages: tuple[str, ...]
    ages_per_origin: int = 1  # 4 where yearly origins develop by quarter.
    months_per_age: int = 12
    first_valuation: int | None = None  # The month, from year 0, in which diagonal 0 ends.
    name: str = ""
    digest: str = ""
    notes: tuple[str, ...] = ()  # What reading changed or left out.

    def __len__(self) -> int:
        return len(self.paid)

    @property
    def labels(self) -> list[str]:
        """Each segment's name."""
        return [" · ".join(map(str, row)) or "All" for row in self.segments.to_numpy()]

    @property
    def calendar(self) -> Ints:
        """The diagonal that each (origin, age) cell lies on, from 0."""
        starts = np.arange(len(self.origins)) * self.ages_per_origin
        return np.add.outer(starts, np.arange(len(self.ages)))

    @property
    def valuation(self) -> int:
        """The latest diagonal that holds a value."""
        return int(self.calendar[~np.isnan(self.paid).all(axis=0)].max())

    def diagonal_label(self, diagonal: int) -> str:
        """The calendar period that a diagonal, past or future, covers."""
        if self.first_valuation is not None:
            end = self.first_valuation + diagonal * self.months_per_age
            return period_label(end + 1 - self.months_per_age, self.months_per_age)
        origin, part = divmod(diagonal, self.ages_per_origin)
        first = int(self.origins[0]) if self.origins[0].isdigit() else 1
        return f"{first + origin}" + f" part {part + 1}" * (self.ages_per_origin > 1)

    def diagonal_of(self, as_of: str) -> int:
        """The last diagonal known at the end of a period, or on a date."""
        as_of, diagonals = as_of.strip(), range(self.valuation + 1)
        named = {
            origin: (n + 1) * self.ages_per_origin - 1 for n, origin in enumerate(self.origins)
        }
        named |= {self.diagonal_label(diagonal): diagonal for diagonal in diagonals}
        month = None if self.first_valuation is None else last_month(as_of)
        diagonal = named.get(as_of, -1)
        if month is not None and as_of not in named:
            diagonal = (month - (self.first_valuation or 0)) // self.months_per_age
        if not 0 <= diagonal < self.valuation + self.ages_per_origin:
            raise UserError(
                f"layout.as_of (--as-of) must be a period from {self.diagonal_label(0)} to "
                f'{self.diagonal_label(self.valuation)}, but is "{as_of}".'
            )
        return min(diagonal, self.valuation)

    def cut(self, diagonal: int) -> Self:
        """What was known at `diagonal`, on the same grid. Later origins lose their premium too."""
        known = self.calendar <= diagonal
        return self.mapped(
            lambda cells: np.where(known, cells, np.nan),
            lambda premium: np.where(known[:, 0], premium, np.nan),
        )

    def corner(self, origins: int, ages: int) -> Self:
        """A copy of the first so many origins and ages."""
        return replace(
            self.mapped(
                lambda cells: cells[:, :origins, :ages].copy(),
                lambda premium: premium[:, :origins].copy(),
            ),
            origins=self.origins[:origins],
            ages=self.ages[:ages],
        )

    def mapped(self, cells: Change, premium: Change = lambda same: same) -> Self:
        """With one change made to each triangle of values, and another to the premium."""
        return replace(
            self,
            paid=cells(self.paid),
            incurred=None if self.incurred is None else cells(self.incurred),
            counts=None if self.counts is None else cells(self.counts),
            premium=None if self.premium is None else premium(self.premium),
        )
