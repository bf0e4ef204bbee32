"""A table as read, with the record of what reading it changed or left out."""

from dataclasses import dataclass

import pandas as pd

from riskbench.arrays import Ints


@dataclass(frozen=True)
class Dataset:
    """Columns are float64, datetime64 or categorical; a column of identifiers may be text."""

    name: str
    frame: pd.DataFrame
    lines: Ints  # Each row's line in the file.
    notes: tuple[str, ...]
    digest: str  # SHA-256 of what was read.
