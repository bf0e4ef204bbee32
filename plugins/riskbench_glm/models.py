"""The models on offer. Each imports its fitting code only when it is asked to fit."""

from riskbench import Context, Fitted, Model, Train
from riskbench_glm.glm.options import GlmOptions
from riskbench_glm.tariff.options import TariffOptions


class Glm(Model[GlmOptions]):
    id = "glm"
    label = "GLM"
    summary = "The classical rating model: a relativity for each factor, with errors and tests."
    options = GlmOptions
    default = True

    def fit(self, train: Train, options: GlmOptions, context: Context) -> Fitted:
        from riskbench_glm.glm.fit import fit_glm

        return fit_glm(train, options)


class Tariff(Model[TariffOptions]):
    id = "tariff"
    label = "Tariff"
    summary = (
        "Rating tables short enough to file, with bands, groups and interactions found for you."
    )
    options = TariffOptions

    def fit(self, train: Train, options: TariffOptions, context: Context) -> Fitted:
        from riskbench_glm.tariff.fit import fit_tariff

        return fit_tariff(train, options)
