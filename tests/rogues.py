"""The source of plugins that misbehave, and a way to install them."""

from running import install

MODEL = """
import ctypes, os, re, signal, sys, time
import numpy as np
from dataclasses import dataclass
from riskbench import Model, hook

@dataclass
class Fitted:
    rate: float
    def predict(self, rows):
        return {predict}

class Rogue(Model):
    id, label = {id!r}, {id!r}
    def fit(self, train, options, context):
        {fit}
        return Fitted(train.mean)

@hook
def {hook}():
    return [Rogue()]
"""


def model(id, fit="pass", predict="np.full(len(rows), self.rate)", hook="riskbench_models"):
    return MODEL.format(id=id, fit=fit, predict=predict, hook=hook)


def installed(sources, folder):
    """Install each source as a plugin of one package, and return the folder for PYTHONPATH."""
    (package := folder / "project" / "rogues_gallery").mkdir(parents=True)
    (package / "__init__.py").touch()
    points = ""
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source)
        points += f'{name} = "rogues_gallery.{name}"\n'
    (package.parent / "pyproject.toml").write_text(
        f'[project]\nname = "rogues-gallery"\nversion = "2.5"\n'
        f"[project.entry-points.riskbench]\n{points}"
    )
    install(package.parent, folder / "site")
    return folder / "site"
