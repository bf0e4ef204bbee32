"""A study as TOML. Its file paths are relative to the TOML file, so a folder can be moved."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import tomli_w

from riskbench.errors import UserError
from riskbench.reserving.study import ReservingStudy
from riskbench.study import BaseStudy, Study

AnyStudy = TypeVar("AnyStudy", bound=BaseStudy)


def to_toml(study: BaseStudy, folder: Path | None = None) -> str:
    def relative(path: Path) -> Path:
        near = folder and path.absolute().anchor == folder.absolute().anchor
        return Path(os.path.relpath(path.resolve(), folder.resolve())) if folder and near else path

    values = relocated(study, relative).changes()
    task = study.task if isinstance(study, Study) else "reserve"
    return tomli_w.dumps({"task": task, "seed": study.seed} | values)


def from_toml(text: str, folder: Path | None = None) -> Study | ReservingStudy:
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"The study is not valid TOML: {error}.") from None
    study: Study | ReservingStudy
    if values.get("task") == "reserve":
        study = ReservingStudy.parse({key: values[key] for key in values if key != "task"}, "")
    else:
        study = Study.parse(values)
    return relocated(study, lambda path: (folder / path).resolve()) if folder else study


def read_study(path: Path) -> Study | ReservingStudy:
    try:
        return from_toml(path.read_text(encoding="utf-8-sig"), path.parent)
    except UnicodeDecodeError:
        raise UserError(f"{path} is not a study: a study is TOML text in UTF-8.") from None
    except OSError as error:
        raise UserError(f"The study {path} cannot be read: {error.strerror}.") from None


def relocated(study: AnyStudy, move: Callable[[Path], Path]) -> AnyStudy:
    """The same study with `move` applied to every file it names."""
    logo = study.report.logo
    report = study.report.model_copy(update={"logo": logo and move(logo)})
    return study.model_copy(update={"source": study.source.relocated(move), "report": report})
