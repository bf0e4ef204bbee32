"""The settings of the extreme learning machine."""

from typing import Literal

from pydantic import Field

from riskbench import Options

Activation = Literal["relu", "tanh", "sigmoid", "sine"]


class ElmOptions(Options):
    hidden: int | None = Field(
        None,
        ge=1,
        le=4_000,
        title="Hidden units",
        description="The size of the random layer. Left empty, it grows with the data.",
    )
    activation: Activation = Field("relu", description="The curve that each hidden unit applies.")
    penalty: float | None = Field(
        None,
        ge=0,
        description="The ridge penalty on the output weights; 0 uses the pseudoinverse. Left "
        "empty, inner cross-validation decides.",
    )
