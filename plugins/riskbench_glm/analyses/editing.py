"""Each factor of the GLM as a table whose rows offer edits, and the rules met when predicting."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
import pandas as pd

from riskbench import Action, Block, Choice, Note, Results, Table, Train
from riskbench_glm.analyses import AdviceOptions
from riskbench_glm.glm.fitted import STANDING_RULES, FittedGlm
from riskbench_glm.rating.axes import Axis, totals
from riskbench_glm.rating.links import relativities, relativity_label
from riskbench_glm.rating.rating import Term


def advise(results: Results, name: str, options: AdviceOptions) -> Iterator[Block]:
    train, rating = results.train(), cast(FittedGlm, results.model(name)).rating
    views = {
        term.grid[0].feature: _view(term, train, name)
        for term in rating.terms
        if len(term.grid) == 1
    }
    if views:
        yield Choice("Factor", views, printed=0)
    yield _exceptions(results, name)


def _view(term: Term, train: Train, name: str) -> Sequence[Block]:
    axis, task = term.grid[0], train.task
    label = relativity_label(task)

    def action(words: str, option: str, asks: dict[str, str], **value: str) -> Action:
        edit = {"feature": axis.feature, **value}
        return Action(words, ("models", name, option), edit, append=True, asks=asks)

    actions = {}
    for k, level in enumerate(_members(axis)):
        actions[k] = [action("Make base", "bases", {}, level=level)]
        if not axis.slides:
            actions[k] += [action("Fix relativity", "fixed", {"relativity": label}, level=level)]
    if axis.kind == "levels":
        asks = {"levels": "The levels to join, separated by commas"}
        note = Note(
            "Join levels that should pay alike.", actions=[action("Group levels", "groups", asks)]
        )
    else:
        edges, knots = "Where each band starts, such as 25, 40", "The knots, such as 18, 30, 80"
        shapes = [
            action("Set bands", "shapes", {"at": edges}, numeric="bands"),
            action("Set knots", "shapes", {"at": knots}, numeric="spline"),
            action("Make linear", "shapes", {}, numeric="linear"),
        ]
        note = Note(f"Choose how {axis.feature} enters the GLM.", actions=shapes)
    frame = pd.DataFrame(
        {
            "Level": axis.labels,
            task.weight_label: totals(term.grid, train, train.weight)[0],
            label: relativities(task, term.effects),
        }
    )
    caption = "An edit becomes one of the GLM's options, and takes effect at the next run."
    title, formats = f"{axis.feature} in the GLM", {label: ",.3f"}
    return [note, Table(title, frame, caption=caption, formats=formats, actions=actions)]


def _members(axis: Axis) -> list[str]:
    """A level or number that falls in each cell."""
    if axis.kind == "levels":
        return [group[0] for group in axis.groups]
    below = axis.points[: 0 if axis.slides else 1] - 1
    return [repr(float(point)) for point in (*below, *axis.points)]


def _exceptions(results: Results, name: str) -> Block:
    counts: Counter[tuple[str, str]] = Counter()
    rows = 0
    for number in range(len(results.probes)):
        test, rating = results.test(number), cast(FittedGlm, results.model(name, number)).rating
        rows += len(test)
        for axis in (term.grid[0] for term in rating.terms if len(term.grid) == 1):
            spare = int(np.sum(axis.locate(test) == axis.spare))
            counts[axis.feature, "Unseen level" if axis.groups else "Missing number"] += spare
            if axis.slides:
                numbers, (low, high) = test.features[axis.feature], axis.points[[0, -1]]
                rule = "Held flat" if axis.kind == "spline" else "Carried on"
                counts[axis.feature, f"{rule} beyond the ends"] += int(
                    ((numbers < low) | (numbers > high)).sum()
                )
    if not (met := [(*key, count) for key, count in counts.items() if count]):
        return Note(f"None of {rows:,} held-out rows had an unseen, missing or outlying value.")
    frame = pd.DataFrame(met, columns=["Factor", "Rule", "Rows"])
    return Table(f"Rules met on {rows:,} held-out rows", frame, caption=STANDING_RULES)
