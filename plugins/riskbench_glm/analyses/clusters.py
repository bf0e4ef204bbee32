"""Groups the levels of each factor by credibility-weighted risk."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
import pandas as pd

from riskbench import Action, Block, Chart, Choice, Note, Results, Series, Table, Train, listed
from riskbench_glm.analyses import ClusterOptions
from riskbench_glm.glm.fitted import FittedGlm
from riskbench_glm.glm.options import GlmOptions
from riskbench_glm.rating.axes import totals
from riskbench_glm.rating.charts import MOST_SHOWN
from riskbench_glm.rating.links import relativities, relativity_label
from riskbench_glm.search.levels import Levels

FEWEST_LEVELS, MOST_GROUPS = 4, 10
TELLING = 6.0  # The χ² that keeps two groups apart.


def advise(results: Results, name: str, options: ClusterOptions) -> Iterator[Block]:
    sizes = {feature: len(levels) for feature, levels in results.schema.levels.items()}
    if not (features := [feature for feature in sizes if sizes[feature] >= FEWEST_LEVELS]):
        return
    train, rating = results.train(), cast(FittedGlm, results.model(name)).rating
    predictor = rating.predictor(train)
    clustered = GlmOptions.parse(results.entry(name).contender.options).clusters
    views = {}
    for feature in sorted(features, key=lambda feature: -sizes[feature]):
        levels = Levels.beside(rating, predictor, train, feature)
        used = any(cluster.feature == feature for cluster in clustered)
        views[feature] = _view(levels, train, name, options, used)
    yield Choice("Factor", views, printed=2)


def _view(
    levels: Levels, train: Train, name: str, options: ClusterOptions, used: bool
) -> Sequence[Block]:
    feature, task, count = levels.axis.feature, train.task, levels.axis.spare
    clusters = levels.clusters(options.groups or MOST_GROUPS, 0 if options.groups else TELLING)
    axis, effects = levels.grouped(clusters)
    if axis.spare < 2:
        return [
            Note(f"Given the other factors, the levels of {feature} differ by little or nothing.")
        ]
    edit = {"feature": feature, "groups": axis.spare}
    use = Action("Use as factor", ("models", name, "clusters"), edit, append=True)
    note = Note(
        f"The {count:,} levels of {feature} fall into {axis.spare} groups. "
        f"{'The GLM already clusters them: its' if used else 'Used as a factor, the'} "
        "groups are found afresh in each fold, so the comparison stays fair.",
        actions=[] if used else [use],
    )
    weight, label = totals((levels.axis,), train, train.weight)[0][:-1], relativity_label(task)
    shown = np.argsort(-weight, kind="stable")[:MOST_SHOWN]
    shown, x = shown[np.argsort(levels.effects[shown], kind="stable")], np.arange(len(shown))
    names = levels.axis.labels
    chart = Chart(
        f"Levels of {feature} by risk",
        [
            Series(
                "Level", x, relativities(task, levels.effects[shown]), kind="points", actual=True
            ),
            Series("Its group", x, relativities(task, effects[clusters[shown]])),
        ],
        x_label=feature,
        y_label=label,
        caption="Each level against the average, after credibility and the other factors."
        + f" These are the largest {len(shown)}." * (len(shown) < count),
        categories=[names[k] for k in shown],
        exposure=Series(task.weight_label, x, weight[shown], kind="bars"),
    )
    groups = {
        "Group": range(1, axis.spare + 1),
        "Levels": [listed(group, most=30) for group in axis.groups],
        task.weight_label: np.bincount(clusters, weight),
        label: relativities(task, effects),
    }
    table = Table(
        f"Groups of {feature}",
        pd.DataFrame(groups),
        caption="Lowest risk first.",
        formats={label: ",.3f"},
    )
    return [note, chart, table]
