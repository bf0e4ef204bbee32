"""The settings of the forest, the single tree and the model tree."""

from pydantic import Field

from riskbench import Options


class ForestOptions(Options):
    trees: int | None = Field(
        None, ge=1, le=10_000, description="Number of trees: up to 700 on small data, 100 on large."
    )
    features_per_split: int | None = Field(
        None, ge=1, description="Features drawn at random for each split: a third on small data."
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


class TreeOptions(Options):
    depth: int = Field(3, ge=1, le=6, description="Most splits on the way to a leaf.")
    leaf_rows: int | None = Field(None, ge=1, description="Fewest rows in a leaf.")
    prune: bool = Field(True, description="Drop splits that fail inner cross-validation.")


class ModelTreeOptions(Options):
    leaf_rows: int | None = Field(None, ge=1, description="Fewest rows in a leaf, before pruning.")
    prune: bool = Field(True, description="Replace a branch by one linear model if that will do.")
    smoothing: float = Field(
        15, ge=0, description="The rows' worth of weight that a parent's model has in its child's."
    )
