"""The forest's slow diagnostics. They refit it many times, so each runs only on request."""

from collections.abc import Iterator

from pydantic import Field

from riskbench import Analysis, Block, ModelName, Options, Results, require
from riskbench_forest.options import ForestOptions


class Chosen(Options):
    forest: ModelName | None = Field(
        None,
        json_schema_extra={"model": "forest"},
        description="Whose settings to use. Left empty, the study's first.",
    )


class StabilityOptions(Chosen):
    repeats: int = Field(100, ge=2, le=1_000, description="Times the rows are split in half.")


class RegressionOptions(Chosen):
    resamples: int = Field(
        100, ge=5, le=1_000, description="Bootstrap resamples for the linear regression."
    )


def _forest(results: Results, chosen: Chosen) -> tuple[str, ForestOptions] | None:
    """A forest's name and options, if the study has one with features to split on."""
    entered = (entry.contender for entry in results.entries.values())
    forests = {c.name: c.options for c in entered if c.id == "forest"}
    if not (forests and results.schema.features):
        return None
    name = require(chosen.forest or next(iter(forests)), forests, "forest in this study called")
    return name, ForestOptions.parse(forests[name])


def _tuning(results: Results, chosen: Chosen) -> Iterator[Block]:
    from riskbench_forest.tuning import tune

    if forest := _forest(results, chosen):
        yield from tune(results.train(), *forest, results.study.seed)


def _stability(results: Results, chosen: StabilityOptions) -> Iterator[Block]:
    from riskbench_forest.stability import Stability

    if forest := _forest(results, chosen):
        options, seed = forest[1], results.study.seed
        yield from Stability.study(results.train(), options, chosen.repeats, seed).blocks()


def _regression(results: Results, chosen: RegressionOptions) -> Iterator[Block]:
    from riskbench_forest.regression import beside_regression

    if forest := _forest(results, chosen):
        yield beside_regression(results.train(), forest[1], chosen.resamples, results.study.seed)


ANALYSES = [
    Analysis(
        id,
        title,
        run,
        step="explain",
        subject=Results,
        options=options,
        needs="a random forest among the models",
        order=80,
        on_request=True,
    )
    for id, title, run, options in (
        ("forest-tuning", "Forest tuning", _tuning, Chosen),
        ("forest-stability", "Forest stability", _stability, StabilityOptions),
        ("forest-regression", "Forest against regression", _regression, RegressionOptions),
    )
]
