"""The linear family: the GLM, the automatic tariff, and their penalised and selected kin."""

from typing import Any

from riskbench import Model, hook
from riskbench_glm.models import Glm, Tariff


@hook
def riskbench_models() -> list[Model[Any]]:
    return [Glm(), Tariff()]
