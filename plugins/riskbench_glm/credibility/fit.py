"""Bühlmann and Straub (1970): premium = Z × the class's own rate + (1 − Z) × the collective's.

Z = weight / (weight + within / between), with the unbiased estimators of both variances.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskbench import Block, Chart, Floats, Note, Series, Table, Train, UserError, require
from riskbench_glm.credibility.options import CredibilityOptions
from riskbench_glm.rating.axes import Axis, totals
from riskbench_glm.rating.charts import MOST_SHOWN
from riskbench_glm.rating.cutting import banded, edges, spread
from riskbench_glm.rating.links import link, rates, variance
from riskbench_glm.rating.rated import Rated
from riskbench_glm.rating.rating import Rating, Term
from riskbench_glm.search.levels import each_level
from riskbench_glm.solver.claims import claims_in

FEW_VALUES, BANDS = 20, 8


@dataclass(frozen=True)
class Credibility(Rated):
    collective: float
    between: float
    within: float
    weight: Floats  # These three are by cell.
    observed: Floats
    credibility: Floats

    def classes(self) -> pd.DataFrame:
        """Each class's experience, credibility and premium."""
        term, task = self.rating.terms[0], self.rating.task
        frame = pd.DataFrame(
            {
                "Class": term.grid[0].labels,
                task.weight_label: self.weight,
                "Own rate": self.observed,
                "Credibility": self.credibility,
                "Premium": rates(task, self.rating.intercept + term.effects),
            }
        )
        return frame[self.weight > 0].reset_index(drop=True)

    def explain(self, train: Train) -> Iterator[Block]:
        feature, task, classes = self.rating.terms[0].grid[0].feature, train.task, self.classes()
        if not self.between:
            yield Note(f"The classes of {feature} differ by no more than chance, so all pay alike.")
        shown = classes.nlargest(MOST_SHOWN, task.weight_label).sort_index()
        x = np.arange(len(shown))
        yield Chart(
            f"Credibility premiums by {feature}",
            [
                Series("Collective", x[[0, -1]], [self.collective] * 2, kind="guide"),
                Series("Own rate", x, shown["Own rate"].to_numpy(), kind="points", actual=True),
                Series("Premium", x, shown["Premium"].to_numpy(), kind="points"),
            ],
            x_label=feature,
            y_label=task.rate_label,
            caption="The thinner a class, the further its premium is drawn to the collective.",
            categories=shown["Class"].tolist(),
            exposure=Series(task.weight_label, x, shown[task.weight_label].to_numpy(), kind="bars"),
        )
        yield Table(
            f"Classes of {feature}",
            classes,
            caption="A class that training never saw pays the collective premium.",
            formats={"Credibility": ".1%"},
        )
        structure = {
            "Collective premium": [self.collective],
            "Variance between classes": self.between,
            "Variance within a class": self.within,
        }
        yield Table(
            "Structure of the book",
            pd.DataFrame(structure),
            caption="A class is half credible when its weight equals within over between.",
        )


def fit_credibility(train: Train, options: CredibilityOptions) -> Credibility:
    features = [str(name) for name in train.features]
    if not features:
        raise UserError("Credibility needs a feature to give the classes, but there is none.")
    named = [require(options.by, features, "feature")] if options.by else features
    fits = [_fit(train, _classes(train, name, bool(options.by))) for name in named]
    return max(fits, key=lambda fit: _explained(fit, train))


def _explained(fit: Credibility, train: Train) -> float:
    """The variance explained in each row by the rest of its class, so a class of one earns none."""
    others = fit.between * (fit.weight[fit.rating.terms[0].grid[0].locate(train)] - train.weight)
    return fit.between * float(train.weight @ (others / (others + fit.within + 1e-300)))


def _classes(train: Train, feature: str, named: bool) -> Axis:
    """Levels, or whole numbers such as class codes, or failing those, bands."""
    if feature in train.factors:
        return each_level(train, feature)
    values, mass = spread(train, feature)
    # A large book's spread comes from a sample, which would miss the rarest codes.
    codes = np.unique(train.features[feature].dropna()) if named else values
    if (codes == codes.round()).all() and len(codes) <= (len(train) / 2 if named else FEW_VALUES):
        return banded(feature, codes, np.union1d(codes, codes + 1))
    count = int(np.clip(claims_in(train) / 15, 2, BANDS))
    return banded(feature, values, edges(values, mass, count))


def _fit(train: Train, axis: Axis) -> Credibility:
    task, mean, cells = train.task, train.mean, axis.locate(train)
    weight, amount = totals((axis,), train, train.weight, train.weight * train.rate)
    observed = np.divide(amount, weight, out=np.full(len(weight), mean), where=weight > 0)
    count, total = np.count_nonzero(weight), weight.sum()
    scatter = train.weight @ (train.rate - observed[cells]) ** 2
    within = float(scatter / max(len(train) - int(count), 1))
    if not within and task.family in ("poisson", "binomial"):
        within = float(variance(task, np.array(mean)))
    between = 0.0
    if count > 1 and (within or (task.family == "gaussian" and len(train) > count)):
        excess = weight @ (observed - mean) ** 2 - (count - 1) * within
        between = max(float(excess / (total - weight @ weight / total)), 0)
    credibility = weight * between / (weight * between + within + 1e-300)
    collective = float(np.average(observed, weights=credibility)) if between else mean
    premiums = credibility * observed + (1 - credibility) * collective
    base = link(task, collective)
    effects = np.array([link(task, premium) for premium in premiums]) - base
    rating = Rating(task, base, (Term((axis,), effects),))
    return Credibility(rating, collective, between, within, weight, observed, credibility)
