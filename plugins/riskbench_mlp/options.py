"""The settings of the neural network."""

from pydantic import Field

from riskbench import Options


class MlpOptions(Options):
    hidden: int | None = Field(
        None,
        ge=1,
        le=512,
        title="Hidden units",
        description="The size of the hidden layer. Left empty, it grows with the data.",
    )
    epochs: int | None = Field(
        None,
        ge=1,
        le=100_000,
        description="Passes over the rows. Left empty, early stopping decides.",
    )
    learning_rate: float = Field(0.007, gt=0, le=1, description="The size of Adam's steps.")
    decay: float = Field(
        0.02, ge=0, le=1, description="Weight decay: how hard each step pulls weights to zero."
    )
