"""The settings of boosting."""

from pydantic import Field

from riskbench import FeatureName, Options


class BoostingOptions(Options):
    trees: int | None = Field(
        None, ge=1, le=10_000, description="Trees in a run. Left empty, early stopping decides."
    )
    learning_rate: float | None = Field(
        None, gt=0, le=1, description="The share of each tree's correction that is taken."
    )
    leaves: int | None = Field(
        None, ge=2, le=64, description="Most leaves in a tree. Two allow no interactions."
    )
    leaf_rows: int | None = Field(None, ge=1, description="Fewest sampled rows in a leaf.")
    feature_share: float | None = Field(
        None, gt=0, le=1, description="The share of the features that each tree may use."
    )
    increasing: tuple[FeatureName, ...] = Field(
        (), description="Numeric features with which the prediction may only rise."
    )
    decreasing: tuple[FeatureName, ...] = Field(
        (), description="Numeric features with which the prediction may only fall."
    )
    balance: bool = Field(True, description="Make predictions add up to the training experience.")
