"""The tariff's settings."""

from typing import Self

from pydantic import Field, model_validator

from riskbench import FeatureName, Options


class TariffOptions(Options):
    bands: int = Field(30, ge=3, le=30, description="The most bands or groups in a one-way table.")
    tables: int = Field(8, ge=0, le=8, description="The most two-way tables.")
    cells: int = Field(150, ge=4, le=150, description="The most cells in a two-way table.")
    increasing: tuple[FeatureName, ...] = Field(
        (), description="Numeric features whose rise may never lower the rate."
    )
    decreasing: tuple[FeatureName, ...] = Field(
        (), description="Numeric features whose rise may never raise the rate."
    )

    @model_validator(mode="after")
    def _go_one_way(self) -> Self:
        if both := set(self.increasing) & set(self.decreasing):
            raise ValueError(f'a feature is increasing or decreasing, but "{min(both)}" is both.')
        return self
