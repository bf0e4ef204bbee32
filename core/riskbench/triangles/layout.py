"""How a file lays its triangles out. Whatever is left empty is worked out from the file."""

from pydantic import Field

from riskbench.options import ColumnName, Options


class Layout(Options):
    origin: ColumnName | None = Field(None, description="Accident or underwriting periods.")
    development: ColumnName | None = Field(None, description="Lags, ages or valuation dates.")
    paid: ColumnName | None = Field(None, description="Paid amounts.")
    incurred: ColumnName | None = Field(None, description="Paid amounts plus case reserves.")
    premium: ColumnName | None = Field(None, description="Each origin's premium or exposure.")
    counts: ColumnName | None = Field(None, description="Claim counts.")
    by: tuple[ColumnName, ...] = Field((), description="Columns that tell triangles apart.")
    cumulative: bool | None = Field(None, description="Whether values are cumulative.")
    as_of: str | None = Field(
        None, description="The valuation period. Later cells are outcomes, never inputs."
    )
