"""Where the data are, and how to read them. Whatever is left empty is worked out from the file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from riskbench.blocks import Action
from riskbench.options import ColumnName, Options

ColumnType = Literal["number", "factor", "date", "identifier"]
SYNONYMS = {
    "decimal": {".": "point", "dot": "point", ",": "comma"},
    "dates": {"dmy": "day-first", "mdy": "month-first"},
    "separator": {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"},
}


class ClaimsFile(Options):
    path: Path = Field(description="A file with a row for each claim.")
    sheet: str | None = Field(None, description="Its sheet, if it is a workbook.")
    key: ColumnName | None = Field(None, description="The policy number in the policy file.")
    claim_key: str | None = Field(
        None, description="The policy number in the claims file, if it is named differently."
    )
    amount: str | None = Field(None, description="Each claim's amount.")
    cover: str | None = Field(None, description="Each claim's cover, to count and sum by cover.")
    cap: float | None = Field(None, gt=0, description="The most that one claim counts for.")
    date: str | None = Field(
        None, description="Each claim's date or year, where a policy has several rows."
    )
    period: ColumnName | None = Field(
        None, description="The start date or year of each policy row, to place claims by date."
    )


class Source(Options):
    path: Path | None = Field(None, description="The data file.")
    text: str | None = Field(None, description="A pasted block, in place of a file.")
    sheet: str | None = Field(None, description="The sheet of a workbook.")
    range: str | None = Field(None, description="The cells to read, such as B4:L14.")
    header: int | None = Field(
        None, ge=0, description="The line that names the columns; 0 if none does."
    )
    encoding: str | None = Field(
        None, description="The code page, such as cp1250, if not UTF-8, UTF-16 or Western."
    )
    separator: str | None = Field(
        None, pattern=r"^[\t -!#-~]$", description="The character between cells, or tab."
    )
    decimal: Literal["point", "comma"] | None = Field(None, description="The decimal mark.")
    dates: Literal["day-first", "month-first"] | None = Field(
        None, description="How to read a date such as 03/04/2020."
    )
    blanks: tuple[str, ...] = Field((), description="Further words that mean a missing value.")
    match_case: bool = Field(False, description="Keep apart levels that differ only in case.")
    types: dict[str, ColumnType] = Field(
        default_factory=dict, description="Types of columns: number, factor, date or identifier."
    )
    exclude_lines: tuple[int, ...] = Field((), description="Lines of the file to leave out.")
    drop_bad_rows: bool = Field(False, description="Leave out every row that fails a check.")
    drop_duplicates: bool = Field(False, description="Keep only the first of identical rows.")
    claims: ClaimsFile | None = Field(None, description="A claims file to join to the policies.")
    derived: dict[str, str] = Field(
        default_factory=dict, description="New columns by formula, such as log(Value)."
    )
    filters: tuple[str, ...] = Field(
        (), description="Conditions that a row must meet, such as Year >= 2020."
    )
    caps: dict[str, float] = Field(
        default_factory=dict, description="The most that one row counts for, by column."
    )

    @model_validator(mode="before")
    @classmethod
    def _spell(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        values = dict(values)
        for name, synonyms in SYNONYMS.items():
            if isinstance(word := values.get(name), str):
                values[name] = synonyms.get(word.lower(), word)
        if isinstance(values.get("filters"), str):  # Its commas do not separate filters.
            values["filters"] = [values["filters"]]
        return values

    def relocated(self, move: Callable[[Path], Path]) -> "Source":
        """The same source with `move` applied to every file it names."""
        claims = self.claims and self.claims.model_copy(update={"path": move(self.claims.path)})
        return self.model_copy(update={"path": self.path and move(self.path), "claims": claims})


def setting(label: str, key: str, value: object) -> Action:
    """The fix that gives one of the source's settings a value."""
    return Action(label, ("source", key), value)
