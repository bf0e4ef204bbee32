"""The models on offer. Each imports its fitting code only when it is asked to fit."""

from riskbench import Context, Fitted, Model, Train
from riskbench_glm.credibility.options import CredibilityOptions
from riskbench_glm.glm.options import GlmOptions
from riskbench_glm.selection.options import (
    ElasticNetOptions,
    PcrOptions,
    PenaltyOptions,
    StepwiseOptions,
    SubsetOptions,
)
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
    summary = "Tables short enough to file, with bands, groups and interactions found for you."
    options = TariffOptions

    def fit(self, train: Train, options: TariffOptions, context: Context) -> Fitted:
        from riskbench_glm.tariff.fit import fit_tariff

        return fit_tariff(train, options)


class Penalised(Model[PenaltyOptions]):
    options = PenaltyOptions
    mix: float

    def fit(self, train: Train, options: PenaltyOptions, context: Context) -> Fitted:
        from riskbench_glm.selection.penalised import fit_penalised

        mix = options.mix if isinstance(options, ElasticNetOptions) else self.mix
        return fit_penalised(train, options, mix, context.seed)


class Ridge(Penalised):
    id = "ridge"
    label = "Ridge"
    summary = "A GLM with every coefficient shrunk: steady when features overlap."
    mix = 0.0


class Lasso(Penalised):
    id = "lasso"
    label = "Lasso"
    summary = "A GLM that shrinks weak coefficients to exactly zero."
    mix = 1.0


class ElasticNet(Penalised):
    id = "elastic-net"
    label = "Elastic net"
    summary = "Between ridge and lasso: it drops weak features and keeps related ones together."
    options = ElasticNetOptions


class BestSubset(Model[SubsetOptions]):
    id = "best-subset"
    label = "Best subset"
    summary = "A GLM on the best of all combinations of features."
    options = SubsetOptions

    def fit(self, train: Train, options: SubsetOptions, context: Context) -> Fitted:
        from riskbench_glm.selection.subsets import fit_subset

        return fit_subset(train, options, "exhaustive", context.seed)


class Stepwise(Model[StepwiseOptions]):
    id = "stepwise"
    label = "Stepwise"
    summary = "A GLM built by adding, or dropping, one feature at a time."
    options = StepwiseOptions

    def fit(self, train: Train, options: StepwiseOptions, context: Context) -> Fitted:
        from riskbench_glm.selection.subsets import fit_subset

        return fit_subset(train, options, options.direction, context.seed)


class Pcr(Model[PcrOptions]):
    id = "pcr"
    label = "Principal components"
    summary = "A GLM on the few directions in which the features vary most."
    options = PcrOptions

    def fit(self, train: Train, options: PcrOptions, context: Context) -> Fitted:
        from riskbench_glm.selection.components import fit_components

        return fit_components(train, options, context.seed)


class Credibility(Model[CredibilityOptions]):
    id = "credibility"
    label = "Credibility"
    summary = "Bühlmann-Straub by class: the simple method for a book too thin for a GLM."
    options = CredibilityOptions

    def fit(self, train: Train, options: CredibilityOptions, context: Context) -> Fitted:
        from riskbench_glm.credibility.fit import fit_credibility

        return fit_credibility(train, options)


MODELS = (Glm, Tariff, Ridge, Lasso, ElasticNet, BestSubset, Stepwise, Pcr, Credibility)
