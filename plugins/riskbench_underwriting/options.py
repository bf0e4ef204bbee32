"""The settings of the underwriting chain and its stress tests."""

from itertools import pairwise
from typing import Self

from pydantic import Field, model_validator

from riskbench import NONE, ColumnName, FeatureName, ModelId, ModelName, Options


class Scenario(Options):
    name: str = Field(description="What the scenario is called.")
    claims: float = Field(1, ge=0, description="A multiplier on claim costs and reserves.")
    inflation: float = Field(0, gt=-1, description="Added to claims inflation, such as 0.03.")
    feature: FeatureName | None = Field(
        None, json_schema_extra=NONE, description="An input to change for the models."
    )
    becomes: str | None = Field(None, json_schema_extra=NONE, description="That input's new value.")
    times: float | None = Field(
        None, json_schema_extra=NONE, description="Or a multiplier on that input."
    )
    segment: ColumnName | None = Field(
        None, json_schema_extra=NONE, description="Apply it only where this column ..."
    )
    equals: str | None = Field(None, json_schema_extra=NONE, description="... has this value.")
    band: int | None = Field(
        None,
        json_schema_extra=NONE,
        ge=1,
        description="Apply it only in this band; 1 is the lowest.",
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.feature is not None) != (self.becomes is not None) + (self.times is not None):
            raise ValueError("a changed input needs `feature`, and one of `becomes` and `times`.")
        if (self.segment is None) != (self.equals is None):
            raise ValueError("a segment needs both `segment` and `equals`.")
        return self


class Underwriting(Options):
    model: ModelName | None = Field(
        None, description="Gives the claim cost. By default, the leader."
    )
    inflation: ColumnName | None = Field(
        None, json_schema_extra=NONE, description="Each policy's claims inflation, to be modelled."
    )
    inflation_rate: float = Field(
        0, gt=-1, description="Claims inflation, where no column gives it."
    )
    case_reserve: ColumnName | None = Field(
        None, json_schema_extra=NONE, description="Each policy's case reserve, to be modelled."
    )
    learner: ModelId = Field("glm", description="The model for inflation and case reserve.")
    premium_index: float = Field(
        0, gt=-1, description="The rate at which charged premium is indexed."
    )
    limits: tuple[float, ...] = Field(
        (),
        title="Band limits",
        description="Risk premiums at which a new band starts. "
        "By default, near the 50th, 80th and 95th percentiles.",
    )
    expense_ratio: float = Field(0.25, ge=0, le=1, description="Expenses as a share of premium.")
    at_risk: float = Field(
        0.9,
        ge=0.5,
        le=1,
        description="The expected combined ratio above which a policy is at risk.",
    )
    inflation_sweep: tuple[float, ...] = Field(
        (-0.02, 0.02, 0.05, 0.1), description="Amounts added to claims inflation, one test each."
    )
    claims_stress: float = Field(1.5, gt=0, description="The multiplier of the all-claims test.")
    scenarios: tuple[Scenario, ...] = Field((), description="Your own stress tests.")
    loss_date: ColumnName | None = Field(
        None, json_schema_extra=NONE, description="With the next two, for a chain-ladder check."
    )
    payment_date: ColumnName | None = Field(
        None, json_schema_extra=NONE, description="When each claim was paid."
    )
    paid: ColumnName | None = Field(
        None, json_schema_extra=NONE, description="The amount paid so far."
    )
    per_policy: bool = Field(False, description="Also list every policy's figures.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if any(low >= high for low, high in pairwise(self.limits)):
            raise ValueError(f"band limits must rise, but are {list(self.limits)}.")
        if 0 < [self.loss_date, self.payment_date, self.paid].count(None) < 3:
            raise ValueError("a chain-ladder check needs `loss_date`, `payment_date` and `paid`.")
        return self
