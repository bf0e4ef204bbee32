"""Settings of the penalised, selected and principal-component models."""

from typing import Literal

from pydantic import Field

from riskbench import Options
from riskbench_glm.glm.options import GlmOptions, Numeric


class PathOptions(Options):
    numeric: Numeric = Field("linear", description="How numeric features enter.")
    criterion: Literal["cv", "cv-1se", "aic", "bic"] = Field(
        "cv",
        description="What chooses the model: cross-validation, the simplest within one standard "
        "error of its best, AIC or BIC.",
    )
    folds: int = Field(5, ge=2, le=50, description="Folds of the inner cross-validation.")

    @property
    def glm(self) -> GlmOptions:
        return GlmOptions(numeric=self.numeric)


class PenaltyOptions(PathOptions):
    penalty: float | None = Field(
        None, gt=0, description="λ on glmnet's scale. By default the criterion chooses it."
    )


class ElasticNetOptions(PenaltyOptions):
    mix: float = Field(0.5, ge=0, le=1, description="The lasso's share: 0 is ridge, 1 is lasso.")


class SubsetOptions(PathOptions):
    size: int | None = Field(
        None, ge=0, description="Features to keep. By default the criterion chooses."
    )


class StepwiseOptions(SubsetOptions):
    direction: Literal["forward", "backward"] = Field(
        "forward", description="Add features to an empty model, or drop them from a full one."
    )


class PcrOptions(PathOptions):
    components: int | None = Field(
        None, ge=0, description="Principal components to keep. By default the criterion chooses."
    )
