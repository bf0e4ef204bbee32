"""Simulated data to try Riskbench on, each with a ready study."""

import importlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from riskbench.errors import UserError, require


@dataclass(frozen=True)
class Sample:
    title: str
    summary: str
    simulator: str  # A module of this package. The study is `NAME.toml` beside it.


SAMPLES = {
    "motor": Sample(
        "Motor claim frequency",
        "80,000 simulated policies. Can a model beat today's tariff, and what is it missing?",
        "motor",
    ),
    "motor-premium": Sample(
        "Motor premium",
        "The same simulated book, from four covers to a gross premium and who would pay more.",
        "motor",
    ),
    "workers-comp": Sample(
        "Workers' compensation reserves",
        "Simulated paid and incurred triangles for four industries, with faster settlement.",
        "workers_comp",
    ),
    "farm": Sample(
        "Farm underwriting",
        "100,000 simulated crop policies: risk bands, reserve adequacy and a drought stress.",
        "farm",
    ),
    "cat-bonds": Sample(
        "Catastrophe bond spreads",
        "900 simulated bonds. Learn what drives the spread, then quote a new issue.",
        "cat_bonds",
    ),
}


def sample(name: str, folder: str | Path = ".") -> Path:
    """Write a sample's data and study to `folder`, and return the study's path."""
    from riskbench.saving.files import make_folder, replacing

    simulator = SAMPLES[require(name, SAMPLES, "sample")].simulator
    frame = importlib.import_module(f"{__name__}.{simulator}").simulate()
    data = Path(folder) / f"{simulator.replace('_', '-')}-simulated.csv"
    study = Path(folder) / f"{name}.toml"
    contents = {
        data: frame.to_csv(index=False, lineterminator="\n").encode(),
        study: files(__name__).joinpath(study.name).read_bytes(),
    }
    for path, content in contents.items():
        if path.exists() and (path.is_dir() or path.read_bytes() != content):
            raise UserError(f"{path} differs from the sample. Move it, or choose another folder.")
    make_folder(Path(folder))
    for path, content in contents.items():
        with replacing(path) as draft:
            draft.write_bytes(content)
    return study
