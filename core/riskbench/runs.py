"""What table and reserving runs share: how one is steered, and what it gives back."""

import hashlib
import json
import platform
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from riskbench.blocks import Table
from riskbench.plugins.discovery import OWN
from riskbench.plugins.registry import registry
from riskbench.study import BaseStudy
from riskbench.workers import Workers, default_workers

if TYPE_CHECKING:
    from riskbench.data.book import Book
    from riskbench.triangles.triangles import Triangles

LIBRARIES = ("riskbench", "numpy", "pandas", "scipy", "numba", "lightgbm", "scikit-learn")


def versions() -> dict[str, str]:
    """The software behind a run."""
    outside = [p for p in registry().plugins if p.offers and p.origin != OWN]
    return (
        {name: version(name) for name in LIBRARIES}
        | {"Python": platform.python_version()}
        | {
            plugin.name: f"{plugin.version} (code {_code_digest(plugin.module)})".strip()
            for plugin in outside
        }
    )


@cache
def _code_digest(module: str) -> str:
    """A plugin that is being written changes with no new version number."""
    loaded = sys.modules[module]
    folders = getattr(sys.modules[module.partition(".")[0]], "__path__", ())
    files = [path for folder in folders for path in Path(folder).rglob("*.py")]
    return fingerprint(
        [path.read_bytes() for path in sorted(files) or [Path(str(loaded.__file__))]]
    )[:8]


def fingerprint(*inputs: object) -> str:
    """Equal fingerprints mean that an earlier fit can be used again."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Run(ABC):
    """A finished study: `Results` for tables, `Reserves` for triangles."""

    study: BaseStudy
    versions: dict[str, str] = field(default_factory=versions)
    finished: str = field(default_factory=lambda: f"{datetime.now():%Y-%m-%d %H:%M}")

    @property
    @abstractmethod
    def data(self) -> "Book | Triangles": ...

    @property
    @abstractmethod
    def title(self) -> str:
        """What was compared, such as "Claim frequency"."""

    @property
    @abstractmethod
    def labels(self) -> dict[str, str]:
        """Each contender's label by name, in the order that fixes their colours."""

    @property
    @abstractmethod
    def failures(self) -> dict[str, str]:
        """Why each failed contender failed, by name."""

    @property
    def warnings(self) -> Sequence[str]:
        """What a reader must know before trusting the figures."""
        return ()

    @abstractmethod
    def verdict(self) -> str:
        """The finding, in a sentence or two."""

    @abstractmethod
    def standings(self) -> Table:
        """The leaderboard for reading, best first."""

    @abstractmethod
    def files(self) -> dict[str, pd.DataFrame]:
        """The output tables by file name, such as "leaderboard.csv"."""


@dataclass(frozen=True)
class Progress:
    """A contender or analysis has `done` of its `total` jobs behind it."""

    name: str
    label: str
    done: int
    total: int
    failure: str = ""
    so_far: Run | None = None  # Given as each contender ends.


@dataclass(frozen=True)
class Control:
    """Where work runs, who hears of it, and how it is stopped."""

    workers: Workers = field(default_factory=default_workers)
    progress: Callable[[Progress], None] = lambda progress: None
    cancel: threading.Event = field(default_factory=threading.Event)
    cluster: Workers | None = None  # If given, it takes the fits. Analyses and exports stay here.

    @property
    def fitters(self) -> Workers:
        return self.cluster or self.workers
