"""Features as standardised numbers, for networks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from riskbench.arrays import Floats, Ints
from riskbench.learning.columns import Arrays, Columns
from riskbench.rows import Train

SAMPLE = 50_000  # Enough rows to find a centre and a spread.


@dataclass(frozen=True)
class Scale:
    """asinh draws in a long tail and leaves the middle straight. Inputs keep to the range seen."""

    median: float
    spread: float
    mean: float
    deviation: float
    low: float
    high: float
    blanks: bool  # Training had missing values, so a second input marks them.

    @classmethod
    def of(cls, values: Floats) -> Self:
        known = values[~np.isnan(values)]
        blanks, known = len(known) < len(values), known if len(known) else np.zeros(1)
        sample = known[:: len(known) // SAMPLE + 1]
        median = float(np.median(sample))
        spread = 2 * float(np.abs(sample - median).mean()) or float(np.ptp(known)) or 1.0
        drawn = np.arcsinh((sample - median) / spread)
        deviation = float(drawn.std()) or 1.0
        return cls(median, spread, drawn.mean(), deviation, known.min(), known.max(), blanks)

    def inputs(self, values: Floats) -> Floats:
        drawn = np.arcsinh((values.clip(self.low, self.high) - self.median) / self.spread)
        blank = np.isnan(values)
        standard = np.where(blank, 0, (drawn - self.mean) / self.deviation)
        return np.column_stack([standard, blank]) if self.blanks else standard[:, None]


@dataclass(frozen=True)
class Indicators:
    """An input for each level, less its share of the rows, so an unseen level is the average."""

    table: Floats  # By code.

    @classmethod
    def of(cls, codes: Ints, levels: int) -> Self:
        shares = np.bincount(codes, minlength=levels + 1)[1:] / len(codes)
        return cls(np.vstack([np.zeros(levels), (np.eye(levels) - shares) * (shares > 0)]))

    def inputs(self, codes: Ints) -> Floats:
        return self.table[codes]


@dataclass(frozen=True)
class Inputs:
    columns: Columns
    coders: tuple[Scale | Indicators, ...]

    @classmethod
    def learn(cls, train: Train, seed: int) -> tuple[Self, Arrays]:
        """Also gives the training rows' arrays, as `matrix` takes them."""
        columns, arrays = Columns.learn(train, seed)
        pairs = zip(arrays, columns.levels, strict=True)
        return cls(
            columns, tuple(Indicators.of(a, n) if n else Scale.of(a) for a, n in pairs)
        ), arrays

    @property
    def owners(self) -> Ints:
        """The feature behind each input."""
        widths = [1 + c.blanks if isinstance(c, Scale) else c.table.shape[1] for c in self.coders]
        return np.repeat(np.arange(len(widths)), widths)

    def matrix(self, arrays: Arrays, index: Ints) -> Floats:
        """A line of inputs for each row at `index`."""
        parts = (coder.inputs(a[index]) for coder, a in zip(self.coders, arrays, strict=True))
        return np.hstack([np.empty((len(index), 0)), *parts])
