"""Which features a fitted model leans on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from riskbench.arrays import Floats
from riskbench.blocks import Chart, Series
from riskbench.learning.sampling import drawn
from riskbench.plugins.contracts import Fitted
from riskbench.rows import Train

SAMPLE, MOST_FEATURES = 2_000, 25


def reliance_chart(models: Mapping[str, Fitted], train: Train) -> Iterator[Chart]:
    """Any models' features side by side, under their labels. A lone model may have no label."""
    if names := [str(name) for name in train.features]:
        yield importance_chart(
            "Reliance on each feature",
            names,
            [
                Series(label, [], _reliance(fitted, train), kind="bars", model=label)
                for label, fitted in models.items()
            ],
            y_label="Share of the movement in predictions",
            y_format=".0%",
            caption="How far predictions move when one feature is shuffled among the rows.",
        )


def _reliance(fitted: Fitted, train: Train) -> Floats:
    """Each feature's share of the squared change in predictions when one at a time is shuffled.

    It uses no outcomes, so a model gains nothing by having memorised its training rows.
    """
    rng = np.random.default_rng(0)
    rows = train.rows().take(drawn(len(train), SAMPLE, 1))
    usual, changes = fitted.predict(rows), np.zeros(rows.features.shape[1])
    for at, name in enumerate(rows.features):
        features = rows.features.copy(deep=False)
        features[name] = features[name].array.take(rng.permutation(len(rows)))
        changes[at] = rows.weight @ (fitted.predict(replace(rows, features=features)) - usual) ** 2
    return changes / (changes.sum() or 1)


def importance_chart(
    title: str,
    names: Sequence[str],
    series: Sequence[Series],
    *,
    y_label: str,
    caption: str,
    y_format: str = "",
    lowest_first: bool = False,
) -> Chart:
    """The leading features in order of their bars' total. Each series has a value for each name."""
    total = np.sum([np.asarray(s.y) for s in series if s.kind == "bars"], axis=0)
    order = np.argsort(total if lowest_first else -total, kind="stable")[:MOST_FEATURES]

    return Chart(
        title,
        [replace(s, x=np.arange(len(order)), y=np.asarray(s.y)[order]) for s in series],
        x_label="Feature",
        y_label=y_label,
        caption=caption,
        categories=[names[at] for at in order],
        horizontal=True,
        y_format=y_format,
    )
