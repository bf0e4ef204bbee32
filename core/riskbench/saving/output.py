"""The output folder of a run. Only files that Riskbench wrote there are ever replaced."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from riskbench.errors import UserError, listed
from riskbench.reserving.study import ReservingStudy
from riskbench.runs import Control, Run
from riskbench.saving.exporting import export
from riskbench.saving.files import checksum, make_folder, replacing, write_frame
from riskbench.saving.project import Project
from riskbench.saving.study_file import read_study, to_toml
from riskbench.study import Study

LEDGER = ".riskbench-files.json"
REPORTS = ("report.pdf", "tables.xlsx")
NAMES = (
    "leaderboard.csv", "predictions.parquet", "reserves.csv", "totals.csv", "data.parquet",
    "study.toml", "project.riskbench", *REPORTS,
)  # fmt: skip


def check_folder(folder: Path, study: Study | ReservingStudy) -> set[str]:
    """Refuse a folder in which a run would overwrite someone's file. Gives an earlier run's."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. The output needs a folder.")
    ours = _ours(folder)
    names = [name for name in NAMES if name != "data.parquet" or _in_memory(study)]
    foreign = [name for name in names if (folder / name).exists() and name not in ours]
    if "study.toml" in foreign and _holds(folder / "study.toml", study):
        foreign.remove("study.toml")
    if foreign:
        raise UserError(
            f"{folder} holds {listed(foreign)}, which Riskbench did not write or which changed "
            "since. Move that away, or choose another output folder."
        )
    return ours


def write_folder(
    folder: Path,
    study: Study | ReservingStudy,
    run: Run,
    frame: pd.DataFrame | None,
    report: bool,
    control: Control,
) -> None:
    earlier, tables = check_folder(folder, study), run.files()
    if frame is not None and _in_memory(study):
        mixed = dict.fromkeys(frame.columns[frame.dtypes == np.dtype(object)], "str")
        tables["data.parquet"] = frame.astype(mixed).rename(columns=str)
        study = study.edited(("source", "path"), folder.absolute() / "data.parquet")
    keep = [*tables, "data.parquet", "study.toml", "project.riskbench"]
    with _recording(folder, earlier, keep) as written:
        for name in list(tables):
            write_frame(tables.pop(name), written(name))  # Popped, as it may be gigabytes.
        if not _holds(folder / "study.toml", study):
            with replacing(written("study.toml")) as draft:
                draft.write_text(to_toml(study, folder), encoding="utf-8")
        Project(study, (run,)).save(written("project.riskbench"))
        if report:
            export(run, *map(written, REPORTS), control=control)


@contextmanager
def _recording(
    folder: Path, earlier: set[str], keep: Collection[str]
) -> Iterator[Callable[[str], Path]]:
    """Note the checksum of each file written, and clear an earlier run's files but `keep`."""
    make_folder(folder)
    names = set[str]()

    def written(name: str) -> Path:
        names.add(name)
        return folder / name

    try:
        for name in earlier - set(keep):  # First, or an interrupted run would leave them stale.
            (folder / name).unlink()
        yield written
    except OSError as error:
        raise UserError(f"{error.filename} cannot be replaced: {error.strerror}.") from None
    finally:
        present = [name for name in sorted(earlier | names) if (folder / name).is_file()]
        with replacing(folder / LEDGER) as draft:
            draft.write_text(json.dumps({name: _checksum(folder / name) for name in present}))


def _ours(folder: Path) -> set[str]:
    try:
        sums = dict(json.loads((folder / LEDGER).read_text()))
    except (OSError, TypeError, ValueError):
        return set()
    files = (name for name in NAMES if (folder / name).is_file())
    return {name for name in files if sums.get(name) == _checksum(folder / name)}


def _checksum(path: Path) -> str:
    return checksum(path.open("rb"))


def _holds(path: Path, study: Study | ReservingStudy) -> bool:
    try:
        return to_toml(read_study(path), path.parent) == to_toml(study, path.parent)
    except UserError:
        return False


def _in_memory(study: Study | ReservingStudy) -> bool:
    return study.source.path is None and study.source.text is None
