"""The settings of blends and stacks."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from riskbench import ColumnName, ModelId, ModelName, Options


class MemberOptions(Options):
    members: tuple[ModelName, ...] = Field(
        (), description="The models to combine. Left empty, all the others in the study."
    )

    @model_validator(mode="after")
    def _two_different_members(self) -> Self:
        if len(self.members) == 1 or len(set(self.members)) < len(self.members):
            raise ValueError(
                f"members must be two or more different models, but are {', '.join(self.members)}."
            )
        return self


class BlendOptions(MemberOptions):
    weights: tuple[Annotated[float, Field(ge=0)], ...] = Field(
        (), description="A weight for each named member. Left empty, they are learned."
    )
    purpose: Literal["price", "ranking", "selection"] = Field(
        "price",
        description="A price averages the members. The others min-max scale them into a score, "
        "tuned to order all risks or to decline the worst.",
    )
    premium: ColumnName | None = Field(
        None, description="With a premium column, a score is built from predicted loss ratios."
    )
    declined: float = Field(
        0.07, gt=0, lt=1, description="The share of policies declined, when tuning for selection."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.weights and (len(self.weights) != len(self.members) or not any(self.weights)):
            raise ValueError(
                "weights need one number for each named member, not all zero, but there are "
                f"{len(self.members)} members and the weights are {list(self.weights)}."
            )
        if self.purpose == "selection" and not self.premium:
            raise ValueError("selection is judged on loss ratios. Name the premium column.")
        return self


class StackOptions(MemberOptions):
    model: ModelId = Field(
        "ridge", title="Second model", description="The model fitted to the members' predictions."
    )
