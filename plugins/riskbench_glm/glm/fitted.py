"""A fitted GLM and its explanation."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from riskbench import Block, Note, Table, Train
from riskbench_glm.glm.coefficients import Coefficients, tested
from riskbench_glm.glm.layout import Ruling
from riskbench_glm.rating.rated import Rated
from riskbench_glm.solver.claims import claims_in, is_thin
from riskbench_glm.solver.likelihood import Statistics, fixed_dispersion

STANDING_RULES = (
    "When predicting, an unseen level takes the base, as does a missing number with no relativity "
    "of its own. Splines and bands stay flat beyond their ends; straight lines carry on."
)


@dataclass(frozen=True)
class FittedGlm(Rated):
    estimates: Coefficients
    statistics: Statistics
    rulings: tuple[Ruling, ...]

    @property
    def aic(self) -> float | None:
        return self.statistics.aic

    @property
    def bic(self) -> float | None:
        return self.statistics.bic

    def coefficients(self) -> pd.DataFrame:
        """Each coefficient on the link scale, with its standard error and test."""
        return self.estimates.frame(self._freedom)

    def tests(self) -> pd.DataFrame:
        """A Wald test of each factor as a whole."""
        return self.estimates.tests(self._freedom)

    def rules(self) -> pd.DataFrame:
        """Each rule that changed the fit, with how many levels, columns or rows it touched."""
        return pd.DataFrame(self.rulings, columns=["Rule", "Factor", "Count", "What was done"])

    def explain(self, train: Train) -> Iterator[Block]:
        if is_thin(train, count := len(self.estimates.estimates)):
            unit = "rows" if train.task.family == "gaussian" else "claims"
            yield Note(
                f"It has {claims_in(train):,.0f} {unit} for {count:,} coefficients, which leaves "
                "them poorly settled. Use fewer features, or try Credibility or Tariff.",
                title="This book is too thin for a GLM",
                tone="warning",
            )
        yield from super().explain(train)
        yield tested(
            "Tests of each factor",
            self.tests(),
            "A small p-value says that the factor matters, given all the others.",
            {"Wald χ²": ",.1f"},
        )
        yield tested(
            "Coefficients",
            self.coefficients(),
            "On the link scale, against each factor's base. A spline has one at each knot.",
            {"Coefficient": "z.5f", "Standard error": ".5f", "Statistic": "z.2f"},
        )
        yield self._summary()
        if self.rulings:
            yield Table("Rules applied", self.rules(), caption="Where the data needed a rule.")

    def _summary(self) -> Table:
        figures = self.statistics
        row = {
            "Rows": figures.rows,
            "Parameters": round(figures.parameters, 1),
            "Deviance": figures.deviance,
            "Dispersion": figures.dispersion,
            "AIC": figures.aic,
            "BIC": figures.bic,
            "Balancing factor": self.rating.balance,
        }
        frame = pd.DataFrame([{name: value for name, value in row.items() if value is not None}])
        return Table("Fit to the training rows", frame, caption=STANDING_RULES)

    @property
    def _freedom(self) -> float | None:
        if fixed_dispersion(self.rating.task):
            return None
        return max(self.statistics.rows - self.statistics.parameters, 1)
