"""The linear family: the GLM, the automatic tariff, and their penalised and selected kin."""

from typing import Any

from riskbench import Analysis, Model, hook
from riskbench_glm.analyses import ANALYSES
from riskbench_glm.models import MODELS


@hook
def riskbench_models() -> list[Model[Any]]:
    return [model() for model in MODELS]


@hook
def riskbench_analyses() -> list[Analysis]:
    return ANALYSES
