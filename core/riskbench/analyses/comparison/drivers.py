"""What each model's predictions rest on, found by querying it on held-out rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from riskbench.analyses.comparison.common import rivals
from riskbench.arrays import Floats
from riskbench.blocks import Block, Chart, Choice, Series
from riskbench.comparing.results import Results
from riskbench.learning.importance import importance_chart
from riskbench.learning.sampling import chances, thinned
from riskbench.options import Options
from riskbench.plugins.contracts import Fitted
from riskbench.rows import Rows, Train

SHUFFLED_ROWS, FEWEST_SHUFFLED = 16_000, 10
PROFILES, GRID, MOST_FEATURES = 300, 20, 40


def importance(results: Results, options: Options) -> Iterator[Block]:
    """The rise in held-out deviance when one feature is shuffled (Breiman 2001)."""
    entries, names = list(filter(results.can_predict, rivals(results))), results.schema.features
    if not entries or not names or len(results.probes[0].test) < FEWEST_SHUFFLED:
        return
    rng = np.random.default_rng(results.study.seed)
    deviances = np.zeros((len(entries), 1 + len(names)))
    for fold in range(len(results.probes)):
        test = results.test(fold)
        sample, weight = _sample(test, SHUFFLED_ROWS // len(results.probes), results.study.seed)
        donors = test.features.take(rng.integers(len(test), size=len(sample)))
        variants = [
            sample.rows(),
            *(_with(sample.rows(), name, donors[name].array) for name in names),
        ]
        for k, entry in enumerate(entries):
            predict = results.model(entry.name, fold).predict
            deviances[k] += [weight @ test.task.deviance(sample.rate, predict(v)) for v in variants]
    rises = deviances[:, 1:] / deviances[:, :1] - 1
    yield importance_chart(
        "Permutation importance",
        names,
        [
            Series(entry.label, [], rise, kind="bars", model=entry.label)
            for entry, rise in zip(entries, rises, strict=True)
            if rise.any()
        ]
        or [Series("", [], rises[0], kind="bars")],
        y_label="Rise in held-out deviance when shuffled",
        y_format="z.1%",
        caption="A feature near zero adds nothing. Correlated features share their importance.",
    )


def dependence(results: Results, options: Options) -> Iterator[Block]:
    """The mean prediction when every row is given one value of a feature (Friedman 2001)."""
    entries = filter(results.can_predict, rivals(results))
    models = {entry.label: results.model(entry.name) for entry in entries}
    book = results.schema.rows(results.book.frame, results.sampled(50_000))
    profiles = book.take(np.arange(min(PROFILES, len(book))))
    charts = {
        name: chart
        for name in results.schema.features[:MOST_FEATURES]
        if (chart := _dependence(results, models, book, profiles, name))
    }
    order = sorted(charts, key=lambda name: -np.ptp(np.asarray(charts[name].series[0].y)))
    if order:
        yield Choice("Feature", {name: [charts[name]] for name in order})


def _dependence(
    results: Results, models: dict[str, Fitted], book: Rows, profiles: Rows, name: str
) -> Chart | None:
    column, factor = book.features[name].dropna(), name in book.factors
    if factor:
        grid = pd.Series(column.value_counts().index[:GRID].sort_values())
    else:
        grid = column.quantile(np.linspace(0.01, 0.99, GRID), "lower").drop_duplicates()
    if len(grid) < 2:
        return None
    repeated = profiles.take(np.tile(np.arange(len(profiles)), len(grid)))
    rows = _with(repeated, name, grid.repeat(len(profiles)).array)
    x = np.arange(len(grid)) if factor else grid.to_numpy()
    curves = {label: _averages(model, rows, profiles.weight) for label, model in models.items()}
    series = [
        Series(label, x, y, kind="points" if factor else "line", model=label)
        for label, y in curves.items()
        if np.ptp(y) > 1e-12 * np.abs(y).max()
    ]
    if not series:
        return None
    return Chart(
        f"Partial dependence on {name}",
        series,
        categories=list(map(str, grid)) if factor else (),
        x_label=name,
        y_label=results.rate_label,
        log_x=bool(x[0] > 0 and x[-1] > 10 * np.median(x)),
        caption=f"The mean prediction for {len(profiles):,} sampled risks, were each to have this "
        "value. Models that ignore the feature are not drawn.",
    )


def _averages(model: Fitted, rows: Rows, weight: Floats) -> Floats:
    return np.asarray(np.average(model.predict(rows).reshape(-1, len(weight)), 1, weight))


def _with(rows: Rows, name: str, values: "pd.api.extensions.ExtensionArray") -> Rows:
    features = rows.features.copy(deep=False)
    features[name] = values
    return replace(rows, features=features)


def _sample(test: Train, size: int, seed: int) -> tuple[Train, Floats]:
    """About `size` rows, favouring those with claims, and weights that undo the favour."""
    chance = chances(test, quiet_per_claim=3)
    index, weight = thinned(test, chance * min(1, size / chance.sum()), seed)
    return test.take(index), weight
