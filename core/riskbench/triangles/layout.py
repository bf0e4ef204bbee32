"""How a file lays its triangles out. Whatever is left empty is worked out from the file."""

from typing import Literal

from pydantic import Field

from riskbench.blocks import Action
from riskbench.options import ColumnName, Options

Grain = Literal["year", "half-year", "quarter", "month"]
MONTHS: dict[Grain, int] = {"year": 12, "half-year": 6, "quarter": 3, "month": 1}


class Layout(Options):
    shape: Literal["wide", "transposed", "long", "payments"] | None = Field(
        None,
        description="Origins down the side or across the top, a row per cell, or rows to add up.",
    )
    origin: ColumnName | None = Field(None, description="Accident or underwriting periods.")
    development: ColumnName | None = Field(None, description="Lags, ages or valuation dates.")
    paid: ColumnName | None = Field(None, description="Paid amounts.")
    incurred: ColumnName | None = Field(None, description="Paid amounts plus case reserves.")
    premium: ColumnName | None = Field(None, description="Each origin's premium or exposure.")
    counts: ColumnName | None = Field(None, description="Claim counts.")
    by: tuple[ColumnName, ...] = Field((), description="Columns that tell triangles apart.")
    cumulative: bool | None = Field(None, description="Whether values are cumulative.")
    prior: Literal["keep", "omit"] | None = Field(
        None, description="Whether to project an origin that pools earlier ones, as 1981 & prior."
    )
    as_of: str | None = Field(
        None, description="The valuation period. Later cells are outcomes, never inputs."
    )
    grain: Grain | None = Field(None, description="The length of the periods to group dates in.")
    development_grain: Grain | None = Field(
        None, description="The length of a development period, if shorter than an origin."
    )
    year_start: int = Field(
        1, ge=1, le=12, description="The month in which the financial year starts."
    )
    incurred_block: str | None = Field(
        None, description="Where the incurred triangle is: O4:Y14, Sheet!O4:Y14 or a sheet."
    )
    counts_block: str | None = Field(None, description="Where the triangle of counts is.")


def choose(label: str, key: str, value: object) -> Action:
    """The fix that gives one of the layout's settings a value."""
    return Action(label, ("layout", key), value)
