"""What every fitted model here can do."""

from collections.abc import Iterator
from dataclasses import dataclass

from riskbench import Block, Floats, Rows, Table, Train
from riskbench_glm.rating.charts import relativity_charts
from riskbench_glm.rating.rating import Rating
from riskbench_glm.rating.tables import rating_tables


@dataclass(frozen=True)
class Rated:
    rating: Rating

    def predict(self, rows: Rows) -> Floats:
        return self.rating.predict(rows)

    def rating_tables(self) -> list[Table]:
        return rating_tables(self.rating)

    def explain(self, train: Train) -> Iterator[Block]:
        yield from relativity_charts(self.rating, train)
