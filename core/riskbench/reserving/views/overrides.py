"""Where the actuary applies judgement, and the record of it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbench.blocks import Action, Block, HeatMap, Note, Table
from riskbench.formats import show
from riskbench.options import Options
from riskbench.reserving.development import Averaging, develop, divide
from riskbench.reserving.judgement import (
    Exclusion,
    Factor,
    Override,
    Prior,
    Selection,
    TailFactor,
    placed,
)
from riskbench.reserving.leaderboard import money
from riskbench.reserving.reserves import Reserves
from riskbench.reserving.views.choosing import SegmentOptions, by_segment

PROMPTS = {"factor": "Factor", "ultimate": "Prior ultimate", "reason": "Reason"}
AVERAGES = {
    "Volume-weighted": Averaging(),
    "Simple": Averaging(average="simple"),
    "Latest 3": Averaging(latest=3),
    "Latest 5": Averaging(latest=5),
    "Without high and low": Averaging(drop_extremes=True),
}


def override(
    reserves: Reserves, label: str, kind: str, at: int | None, *asks: str, **given: str
) -> Action:
    """Adds an override for one triangle, or for all, once the user gives a reason."""
    if at is not None and len(reserves.triangles) > 1:
        given["segment"] = reserves.names[at]
    prompts = {name: PROMPTS[name] for name in (*asks, "reason")}
    value = {name: text for name, text in given.items() if text}
    return Action(label, ("judgement", kind), value, append=True, asks=prompts)


def _removal(label: str, kind: str, item: Override) -> Action:
    return Action(label, ("judgement", kind), item.changes(), remove=True)


def factors(reserves: Reserves, options: SegmentOptions) -> Iterator[Block]:
    def view(at: int) -> Iterator[Block]:
        if len(reserves.triangles.ages) > 1:
            yield _link_ratios(reserves, at)
            yield _averages(reserves, at)

    yield from by_segment(reserves, options, view)


def _link_ratios(reserves: Reserves, at: int) -> HeatMap:
    triangles, judgement = reserves.triangles, reserves.study.judgement
    paid = triangles.paid[at]
    ratios = divide(paid[:, 1:], paid[:, :-1], np.nan)
    pattern = develop(paid[None])
    actions = {
        (origin, step): [
            override(
                reserves, "Exclude this link ratio", "exclusions", at,
                origin=triangles.origins[origin], age=triangles.ages[step],
            )
        ]
        for origin, step in np.argwhere(pattern.used[0]).tolist()
    }  # fmt: skip
    struck, rows = [], np.flatnonzero(pattern.used[0].any(axis=1)).max(initial=0) + 1
    for item, (segments, origin, step) in placed(judgement.exclusions, triangles):
        if at in range(len(triangles))[segments] and (origin.start, step.start) in actions:
            struck.append((origin.start, step.start))
            actions[struck[-1]] = [_removal("Include it again", "exclusions", item)]
    return HeatMap(
        "Link ratios",
        ratios[:rows],
        rows=triangles.origins[:rows],
        columns=triangles.ages[:-1],
        x_label="From age",
        y_label="Origin",
        caption="Colour shows how far a ratio lies from its age's factor. Crossed-out ratios are "
        "excluded.",
        format=".3f",
        shades=pattern.residuals[0, :rows],
        centre=0,
        struck=struck,
        actions=actions,
    )


def _averages(reserves: Reserves, at: int) -> Table:
    triangles, judgement = reserves.triangles, reserves.study.judgement
    paid, excluded = triangles.paid[at][None], judgement.excluded(triangles)[at][None]
    columns = {name: develop(paid, way, excluded).factors[0] for name, way in AVERAGES.items()}
    if not np.isnan(by_hand := judgement.set_factors(triangles)[at, :-1]).all():
        columns["Set by hand"] = by_hand
    return Table(
        "Factors by each way of averaging",
        pd.DataFrame({"From age": triangles.ages[:-1], **columns}),
        caption="After exclusions. A factor set by hand holds for every method that uses factors.",
        formats=dict.fromkeys(columns, ".4f"),
        actions={
            step: [override(reserves, "Set this factor", "factors", at, "factor", age=age)]
            for step, age in enumerate(triangles.ages[:-1])
        },
    )


def priors(reserves: Reserves, options: SegmentOptions) -> Iterator[Block]:
    triangles, context = reserves.triangles, reserves.context
    ultimates, chosen = context.pattern().completed[..., -1], context.priors

    def view(at: int) -> Iterator[Block]:
        columns = {"Chain-ladder ultimate": ultimates[at], "Prior set by hand": chosen[at]}
        if triangles.premium is not None:
            premium = triangles.premium[at]
            columns |= {"Premium": premium, "Loss ratio": divide(ultimates[at], premium, np.nan)}
        yield Table(
            "Prior ultimates",
            pd.DataFrame({"Origin": triangles.origins, **columns}),
            caption="A prior set by hand holds for Bornhuetter-Ferguson, Benktander and Cape Cod.",
            help={"Loss ratio": "The chain-ladder ultimate over the premium."},
            formats=dict.fromkeys(columns, money(ultimates[at].max())) | {"Loss ratio": ".1%"},
            actions={
                row: [override(reserves, "Set this prior", "priors", at, "ultimate", origin=origin)]
                for row, origin in enumerate(triangles.origins)
            },
        )

    yield from by_segment(reserves, options, view)


def record(reserves: Reserves, options: Options) -> Iterator[Block]:
    study = reserves.study
    if not (items := study.judgement.listed()):
        yield Note("No link ratio is excluded, and nothing is set or selected by hand.")
        return
    rows = [(item.segment or "All", _words(reserves, item), item.reason) for _, item in items]
    frame = pd.DataFrame(rows, columns=["Triangle", "Judgement", "Reason"])
    applied = (
        "includes exclusions, factors and priors"
        if study.back_test.judgement
        else "leaves them out"
    )
    yield Table(
        "Overrides",
        frame if len(reserves.triangles) > 1 else frame.drop(columns="Triangle"),
        caption=f"The reserves include these. The back-test {applied}."
        + " Origins with no selection take the method that the back-test prefers."
        * bool(study.judgement.selections),
        actions={row: [_removal("Remove", *pair)] for row, pair in enumerate(items)},
    )


def _words(reserves: Reserves, item: Override) -> str:
    match item:
        case Exclusion():
            return f"The link ratio of {item.origin} from age {item.age} is excluded"
        case Factor():
            return f"The factor from age {item.age} is set to {item.factor:g}"
        case TailFactor():
            return f"The tail factor is set to {item.factor:g}"
        case Prior():
            return f"The prior ultimate of {item.origin} is set to {show(item.ultimate)}"
    assert isinstance(item, Selection)
    label = reserves.labels.get(item.method, item.method)
    return f"{label} is selected for {item.origin or 'every origin'}"
