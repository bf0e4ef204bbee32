"""A project: a study and its runs in one file, which reopens with no data and no refit."""

import io
import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Self
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from riskbench.comparing.results import Results
from riskbench.errors import UserError
from riskbench.reserving.study import ReservingStudy
from riskbench.runs import Run
from riskbench.saving import storage
from riskbench.saving.files import checksum, replacing
from riskbench.saving.study_file import from_toml, to_toml
from riskbench.study import Study

FORMAT = 2


@dataclass(frozen=True)
class Project:
    study: Study | ReservingStudy  # As last edited, which may be after the last run.
    runs: tuple[Run, ...] = ()  # Oldest first.

    def latest(self) -> Run:
        if not self.runs:
            raise UserError("This project has not been run yet.")
        return self.runs[-1]

    def results(self) -> Results:
        """The latest run, which must be of table models."""
        if not isinstance(run := self.latest(), Results):
            raise UserError("This project holds reserves. It has no models that price new risks.")
        return run

    def save(self, path: str | Path) -> None:
        path = Path(path)
        with replacing(path) as draft, ZipFile(draft, "w") as archive:
            archive.writestr("study.toml", to_toml(self.study, path.parent))
            with archive.open("runs", "w", force_zip64=True) as part:
                storage.dump(self.runs, part)
            sums = {name: checksum(archive.open(name)) for name in archive.namelist()}
            manifest = {"format": FORMAT, "riskbench": version("riskbench"), "parts": sums}
            archive.writestr("manifest.json", json.dumps(manifest, indent=1))

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """Open a project file, or the one in an output folder."""
        path = Path(path, "project.riskbench") if Path(path).is_dir() else Path(path)
        parts = _parts(path)
        study = from_toml(parts.pop("study.toml").decode(), path.parent)
        if "runs" in parts:
            return cls(study, storage.loads(parts["runs"]))
        return cls(study, tuple(map(storage.loads, parts.values())))  # Format 1: a part for each.


def _parts(path: Path) -> dict[str, bytes]:
    damaged = UserError(f"{path.name} is damaged, or is not a Riskbench project.")
    try:
        with ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            if manifest["format"] > FORMAT:
                raise UserError(
                    f"{path.name} was saved by a newer Riskbench ({manifest['riskbench']}). "
                    "Update Riskbench to open it."
                )
            parts = {name: archive.read(name) for name in manifest["parts"]}
    except (BadZipFile, ZlibError, EOFError, KeyError, TypeError, ValueError, RuntimeError):
        raise damaged from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    sums = {name: checksum(io.BytesIO(data)) for name, data in parts.items()}
    if sums != manifest["parts"] or "study.toml" not in parts:
        raise damaged
    return parts
