"""Which triangles a view shows: the largest few, or the one that the reader names."""

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from riskbench.arrays import Ints
from riskbench.blocks import Block, Choice
from riskbench.errors import require
from riskbench.options import ModelName, Options
from riskbench.reserving.reserves import Entry, Reserves

SHOWN = 8
SegmentName = Annotated[str, Field(json_schema_extra={"choices": "segments"})]


class SegmentOptions(Options):
    segment: SegmentName | None = Field(
        None, title="Triangle", description=f"The one to show. Left empty, the {SHOWN} largest."
    )


class MethodOptions(SegmentOptions):
    method: ModelName | None = Field(
        None, description="The one to show. Left empty, the one in the verdict."
    )


def by_segment(
    reserves: Reserves,
    options: SegmentOptions,
    view: Callable[[int], Iterable[Block]],
    total: Callable[[Ints], Iterable[Block]] | None = None,
) -> Iterator[Block]:
    """`view` of each triangle shown, after `total` of them all."""
    labels = reserves.triangles.labels
    if not reserves.finishers:
        return
    if len(labels) == 1:
        yield from view(0)
        return
    views: dict[str, list[Block]] = {}
    if options.segment:
        shown = [labels.index(require(options.segment, labels, "triangle"))]
    else:
        shown = np.argsort(-reserves.latest.sum(axis=1), kind="stable")[:SHOWN].tolist()
        everywhere = _widely_suited(reserves)
        if total and len(everywhere):
            count = "All" if len(everywhere) == len(labels) else f"{len(everywhere):,} of"
            views[f"{count} {len(labels):,} triangles"] = list(total(everywhere))
    views |= {labels[at]: list(view(at)) for at in shown}
    if views := {label: blocks for label, blocks in views.items() if blocks}:
        yield Choice("Triangle", views, printed=1)


def with_total(
    reserves: Reserves, options: SegmentOptions, view: Callable[[Ints], Iterable[Block]]
) -> Iterator[Block]:
    """The same, for a view that can add triangles up."""
    return by_segment(reserves, options, lambda at: view(np.array([at])), view)


def suiting(reserves: Reserves, at: Ints) -> list[Entry]:
    """The methods that suit every one of these segments, best first."""
    return [e for e in reserves.ranked if e.projection.unsuitable.keys().isdisjoint(at.tolist())]


def _widely_suited(reserves: Reserves) -> Ints:
    """The segments that all the tested methods suit, so that their totals compare."""
    entries = reserves.tested or reserves.ranked[:1]
    refused = [at for entry in entries for at in entry.projection.unsuitable]
    return np.setdiff1d(np.arange(len(reserves.triangles)), refused)
