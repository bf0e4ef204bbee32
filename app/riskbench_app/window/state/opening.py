"""From whatever the user opens to a project. Core loads on first use, after the window is up."""

from pathlib import Path
from typing import TYPE_CHECKING

import riskbench
from riskbench.errors import UserError

if TYPE_CHECKING:
    from riskbench.saving.project import Project


def from_path(path: Path) -> "Project":
    from riskbench.saving.study_file import read_study

    if not path.is_file():
        raise UserError(f"There is no file {path}. It may have been moved or renamed.")
    match path.suffix.lower():
        case ".riskbench":
            return riskbench.Project.open(path)
        case ".toml":
            return riskbench.Project(read_study(path))
    return _undecided(path=path)


def from_text(text: str) -> "Project":
    return _undecided(text=text)


def from_sample(name: str, folder: Path) -> "Project":
    """Each version has its own folder, as a sample may differ from one to the next."""
    from importlib.metadata import version

    return from_path(riskbench.sample(name, folder / version("riskbench")))


def _undecided(**source: object) -> "Project":
    from riskbench_app.window.state.loading import Undecided

    return riskbench.Project(Undecided.parse({"source": source}))
