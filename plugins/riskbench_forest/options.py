"""The settings of the forest, the single tree and the model tree."""

from pydantic import Field

from riskbench import Options


class ForestOptions(Options):
    trees: int | None = Field(
        None, ge=1, le=10_000, description="Number of trees: 700 on small data, 100 on large."
    )
    features_per_split: int | None = Field(
        None, ge=1, description="Features drawn at random for each split: a third by default."
    )
    node_size: int | None = Field(
        None, ge=1, description="A node of this many rows or fewer is not split: 5 on small data."
    )
    shrinkage: float | None = Field(
        None,
        ge=0,
        description="The rows at which a node's split gets half its weight. Left empty, "
        "out-of-bag error decides.",
    )
