"""A weighted average of members: of their prices, or of their predictions scaled into a score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from riskbench import (
    Block,
    Chart,
    Context,
    Floats,
    Link,
    Note,
    Rows,
    Series,
    Table,
    Train,
    UserError,
)
from riskbench_blending import weighing
from riskbench_blending.members import Members, balancing, held_out
from riskbench_blending.options import BlendOptions

MERITS = {"price": "Deviance explained", "ranking": "Gini", "selection": "Loss ratio improvement"}


@dataclass(frozen=True)
class Scaling:
    """Puts each member's training predictions between 0 and 1."""

    premium: str | None  # If given, prices become loss ratios first.
    per_unit: bool
    scores: list[bool]  # Members that are scores already.
    low: Floats
    span: Floats

    def scaled(self, predicted: Floats, rows: Rows) -> Floats:
        if self.premium:
            ratios = predicted * (rows.weight if self.per_unit else 1) / self.premiums(rows)
            predicted = np.where(np.array(self.scores)[:, None], predicted, ratios)
        return (predicted - self.low) / self.span

    def premiums(self, rows: Rows) -> Floats:
        values = rows.extras[str(self.premium)]
        if bad := np.count_nonzero(~(values > 0)):
            raise UserError(
                f'A loss ratio needs a positive premium, but "{self.premium}" is blank, zero or '
                f"negative on {bad:,} of {len(rows):,} rows. Mend or exclude them."
            )
        return values


@dataclass(frozen=True)
class FittedBlend:
    members: Members
    weights: Floats
    link: Link
    purpose: str
    scaling: Scaling | None
    sweeps: Floats  # Inner held-out merit by member, as its weight runs from 0 to 1.

    @property
    def ranks_only(self) -> bool:
        return self.scaling is not None

    def predict(self, rows: Rows) -> Floats:
        if self.scaling:
            return self.weights @ self.scaling.scaled(self.members.predict(rows), rows)
        pairs = zip(self.weights, self.members.models, strict=True)
        rates = np.sum([weight * model.predict(rows) for weight, model in pairs if weight], axis=0)
        return self.link.rates(Link(self.link.family).scores(rates))

    def explain(self, train: Train) -> Iterator[Block]:
        labels, merit = self.members.labels, MERITS[self.purpose]
        if self.scaling:
            basis = "loss ratio" if self.scaling.premium else "rate"
            yield Note(
                f"This is a ranking score, not a price: each member's predicted {basis} is scaled "
                "by its range on the training rows. A higher score is a worse risk."
            )
        elif self.link.shift:
            yield Note("The average is adjusted so that it adds up to the training experience.")
        frame = pd.DataFrame({"Member": labels, "Weight": self.weights})
        if self.sweeps.size:
            frame[f"{merit} alone"] = self.sweeps[:, -1]
        yield Table(
            "Weights",
            frame,
            formats={"Weight": ".1%", f"{merit} alone": ".2%"},
            model_column="Member",
            caption="Members are judged on inner held-out rows, all from the training data.",
        )
        if self.sweeps.size:
            pairs = zip(labels, self.sweeps, strict=True)
            yield Chart(
                "Weight sweep",
                [Series(label, weighing.SWEEP, merits, model=label) for label, merits in pairs],
                x_label="The member's weight, with the others in proportion",
                y_label=merit,
                x_format=".0%",
                y_format=".2%",
                caption="A flat curve means the weight matters little. These rows choose the "
                "weights, so take the blend's own figure from the comparison.",
            )
        yield from self.members.explain(train)


def blend(train: Train, options: BlendOptions, context: Context) -> FittedBlend:
    members = Members.fit(train, context)
    purpose = "ranking" if options.purpose == "price" and any(members.scores) else options.purpose
    scaling = None if purpose == "price" else _scaling(members, train, options)
    held, predicted = held_out(train, context)
    weights = np.array(options.weights or np.ones(len(predicted)))
    weights, sweeps = weights / weights.sum(), np.empty((0, 0))
    if len(held):
        merit = _merit(held, scaling, options)
        predicted = (
            scaling.scaled(predicted, held) if scaling else _admitted(predicted, held, members)
        )
        if not options.weights:
            weights = (
                weighing.most_merit(merit, predicted)
                if scaling
                else weighing.least_deviance(held, predicted)
            )
        paths = (weighing.sweep(weights, member) for member in range(len(weights)))
        sweeps = np.array([[merit(mix @ predicted) for mix in path] for path in paths])
    fitted = FittedBlend(members, weights, Link(train.task.family), purpose, scaling, sweeps)
    return fitted if scaling else replace(fitted, link=balancing(fitted, train))


def _admitted(predicted: Floats, held: Train, members: Members) -> Floats:
    for label, rates in zip(members.labels, predicted, strict=True):
        if not held.task.admits(rates).all():
            raise UserError(
                f"Its member {label} gave impossible predictions on an inner fold, such as "
                f"{rates[~held.task.admits(rates)][0]:g}. Leave it out of the members."
            )
    return predicted


def _scaling(members: Members, train: Train, options: BlendOptions) -> Scaling:
    raw = Scaling(options.premium, train.task.per_unit, members.scores, np.zeros(1), np.ones(1))
    predicted = raw.scaled(members.predict(train.rows()), train)
    low, span = predicted.min(axis=1, keepdims=True), np.ptp(predicted, axis=1, keepdims=True)
    # A member that is constant orders nothing, so it scores zero throughout.
    return replace(raw, low=low, span=np.where(span > 0, span, np.inf))


def _merit(held: Train, scaling: Scaling | None, options: BlendOptions) -> weighing.Merit:
    if scaling is None:
        return weighing.explained(held)
    if not scaling.premium:
        return weighing.ordering(held.rate * held.weight, held.weight)
    losses, premium = held.rate * (held.weight if scaling.per_unit else 1), scaling.premiums(held)
    if options.purpose == "selection":
        return weighing.improvement(losses, premium, options.declined)
    return weighing.ordering(losses, premium)
