"""What is added to a net risk premium to make it gross."""

from typing import Self, TypeVar

from pydantic import Field, model_validator

from riskbench import Floats, ModelName, Options

Amount = TypeVar("Amount", float, Floats)


class Loadings(Options):
    model: ModelName | None = Field(
        None, description="The model to price with. By default, the leader."
    )
    trend: float = Field(0, gt=-1, le=1, description="Yearly growth in claim costs, such as 0.04.")
    trend_years: float = Field(1, ge=0, description="Years from the experience to the new prices.")
    reinsurance: float = Field(
        0, ge=0, le=1, description="Its net cost, as a share of trended claims."
    )
    fixed_expense: float = Field(0, ge=0, description="An amount for each unit of exposure.")
    variable_expense: float = Field(0, ge=0, lt=1, description="A share of the gross premium.")
    commission: float = Field(0, ge=0, lt=1, description="A share of the gross premium.")
    profit: float = Field(0, gt=-1, lt=1, description="A share of the gross premium.")
    per_policy: bool = Field(False, description="Also list every policy's premium.")

    @property
    def growth(self) -> float:
        return float((1 + self.trend) ** self.trend_years)

    @property
    def shares(self) -> dict[str, float]:
        return {
            "Variable expense": self.variable_expense,
            "Commission": self.commission,
            "Profit": self.profit,
        }

    @model_validator(mode="after")
    def _leaves_something_for_claims(self) -> Self:
        if (taken := sum(self.shares.values())) >= 1:
            raise ValueError(
                f"variable expense, commission and profit must sum below 1, but sum to {taken:g}."
            )
        return self


def gross_of(net: Amount, exposure: Amount, loadings: Loadings) -> Amount:
    """(net × trend × (1 + reinsurance) + fixed) / (1 − variable − commission − profit)."""
    costs = net * (loadings.growth * (1 + loadings.reinsurance)) + exposure * loadings.fixed_expense
    return costs / (1 - sum(loadings.shares.values()))


def load(net: Amount, exposure: Amount, loadings: Loadings) -> dict[str, Amount]:
    """What each loading adds to a net premium. All are linear, so a book's totals will do too."""
    gross = gross_of(net, exposure, loadings)
    return {
        "Trend": net * (loadings.growth - 1),
        "Reinsurance": net * loadings.growth * loadings.reinsurance,
        "Fixed expense": exposure * loadings.fixed_expense,
        **{name: gross * share for name, share in loadings.shares.items()},
    }
