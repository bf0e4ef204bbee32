"""Writes a new plugin package that installs and passes its own tests."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Literal

from riskbench.errors import UserError
from riskbench.plugins.hooks import API_VERSION
from riskbench.plugins.registry import registry
from riskbench.saving.files import make_folder

Kind = Literal["model", "reserving", "metric", "analysis"]


def new_plugin(name: str, kind: Kind = "model", parent: Path = Path()) -> Path:
    """Make the folder `name` inside `parent`, and return it."""
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise UserError(
            f'A plugin\'s name must be lower-case words joined by hyphens, but is "{name}".'
        )
    plugins, folder = registry().plugins, parent / name
    words = re.split("[-_]", name)
    package = "_".join(["riskbench", *words[words[0] == "riskbench" :]])
    taken = {
        word for p in plugins for ids in ([p.name, p.module], *p.offers.values()) for word in ids
    }
    if {name, package} & taken or package in ("riskbench", "riskbench_app", "riskbench_resources"):
        raise UserError(
            f'The name "{name}" is taken by a plugin that is installed. Choose another.'
        )
    if folder.exists():
        raise UserError(f"{folder} already exists. Choose another name or folder.")
    values = {
        "name": name,
        "package": package,
        "Class": "".join(map(str.capitalize, words)) + kind.capitalize(),
        "label": " ".join(words).capitalize(),
        "api": API_VERSION,
    }
    layout = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{kind}.py": f"{package}/__init__.py",
        "test.py": f"tests/test_{'_'.join(words)}.py",
    }
    for template, place in layout.items():
        text = (
            files("riskbench_resources")
            .joinpath(f"plugin_template/{template}.in")
            .read_text("utf-8")
        )
        make_folder((folder / place).parent)
        (folder / place).write_text(Template(text).substitute(values), encoding="utf-8")
    return folder
