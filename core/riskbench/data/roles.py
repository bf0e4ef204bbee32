"""What each column is for."""

from pydantic import Field

from riskbench.options import ColumnName, Options
from riskbench.tasks import TaskId


class Cover(Options):
    name: str = Field(description="What the cover is called.")
    amount: ColumnName = Field(description="Its claim amounts.")
    counts: ColumnName = Field(description="Its claim counts.")


class Roles(Options):
    target: ColumnName = Field(description="What the models predict.")
    exposure: ColumnName | None = Field(
        None, description="Time or volume at risk; in a regression, each row's weight."
    )
    counts: ColumnName | None = Field(None, description="The claims that make up an amount.")
    premium: ColumnName | None = Field(None, description="The premium charged today.")
    group: ColumnName | None = Field(
        None, description="Rows that share this, such as a policy's years, are never split up."
    )
    group_repeats: bool = Field(
        True, description="With no group named, keep a policy's rows together in a random split."
    )
    features: tuple[ColumnName, ...] = Field(
        (), description="What the models may use. Left empty, every suitable column."
    )
    ignore: tuple[ColumnName, ...] = Field((), description="Columns that no model may use.")
    covers: tuple[Cover, ...] = Field((), description="The covers whose amounts sum to the target.")

    def weight(self, task: TaskId) -> str | None:
        """The column that weights the rows. A claim task has none: exposure is a feature there."""
        return {"severity": self.counts, "claim": None}.get(task, self.exposure)

    def outcomes(self) -> list[str]:
        """The columns that are known only once the period is over."""
        covers = [name for cover in self.covers for name in (cover.amount, cover.counts)]
        return list(dict.fromkeys(filter(None, [self.target, self.counts, *covers])))

    def amounts(self) -> list[str]:
        """The columns that must hold numbers."""
        return list(dict.fromkeys(filter(None, [self.exposure, *self.outcomes(), self.premium])))

    def columns(self) -> list[str]:
        """Every column with a role other than feature."""
        return [*self.amounts(), *filter(None, [self.group])]
