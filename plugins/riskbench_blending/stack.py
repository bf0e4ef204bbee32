"""A second model, fitted to what the members predict for rows they did not see (Wolpert 1992)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from riskbench import (
    Block,
    Context,
    Fitted,
    Floats,
    Link,
    Note,
    Rows,
    Train,
    UserError,
    reliance_chart,
)
from riskbench_blending.members import Members, balancing, held_out
from riskbench_blending.options import StackOptions


@dataclass(frozen=True)
class FittedStack:
    members: Members
    second: Fitted
    label: str  # Of the second model.
    link: Link

    def predict(self, rows: Rows) -> Floats:
        plain = Link(self.link.family)
        features = _features(self.members, self.members.predict(rows), plain)
        return self.link.rates(plain.scores(self.second.predict(replace(rows, features=features))))

    def explain(self, train: Train) -> Iterator[Block]:
        scale = {"gaussian": "", "binomial": "log odds of the "}.get(
            self.link.family, "log of the "
        )
        yield Note(
            f"The second model is {self.label}. It learned from the {scale}members' predictions "
            "for inner held-out rows."
        )
        features = _features(self.members, self.members.predict(train), Link(self.link.family))
        for chart in reliance_chart({"": self.second}, replace(train, features=features)):
            yield replace(chart, title="Reliance on each member", x_label="Member")
        yield from self.members.explain(train)


def stack(train: Train, options: StackOptions, context: Context) -> FittedStack:
    members, link = Members.fit(train, context), Link(train.task.family)
    held, predicted = held_out(train, context)
    if not (len(held) and train.task.admits(np.array([held.mean])).all()):
        raise UserError("There are too few rows or claims to hold any out for the second model.")
    # A fresh context, since a member's options speak of features that the second model lacks.
    fresh = Context(context.seed, context.threads)
    second = fresh.fit(options.model, replace(held, features=_features(members, predicted, link)))
    fitted = FittedStack(members, second, fresh.label(options.model), link)
    return replace(fitted, link=balancing(fitted, train))


def _features(members: Members, predicted: Floats, link: Link) -> pd.DataFrame:
    """Prices go on the scale of the link, where a linear second model can reproduce them."""
    columns = zip(members.labels, members.scores, predicted, strict=True)
    named = {label: values if score else link.scores(values) for label, score, values in columns}
    return pd.DataFrame(dict(sorted(named.items())))
