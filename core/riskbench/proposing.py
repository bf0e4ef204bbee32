"""From a file alone to a study that is ready to run."""

from typing import Any, Literal

from riskbench.data.cautions import repeated_policy
from riskbench.data.dataset import Dataset
from riskbench.data.features import is_identifier, is_split, spellings
from riskbench.data.guessing import guess_roles
from riskbench.data.names import EXPOSURE, suggests
from riskbench.data.opening import Opened
from riskbench.data.read import dataset_of
from riskbench.data.source import Source
from riskbench.errors import UserError
from riskbench.reserving.study import ReservingStudy
from riskbench.splits import SIDES
from riskbench.study import Study
from riskbench.tasks import TaskId
from riskbench.triangles.blocks import Block
from riskbench.triangles.layout import Layout
from riskbench.triangles.naming import ORIGINS, axes_of, named
from riskbench.triangles.read import from_table
from riskbench.triangles.triangles import Triangles
from riskbench.triangles.wide import blocks_of, incurred_among, segment_columns

LONGEST_SHEET = 50_000  # A longer table is not searched again for triangles laid out on it.


def propose_study(
    source: Source,
    kind: Literal["book", "triangles"] | None = None,
    dataset: Dataset | None = None,
    task: TaskId | Literal["reserve"] | None = None,
) -> Study | ReservingStudy:
    """`kind` or `task` forces the choice. Pass `dataset` if the source has been read already."""
    if task:
        kind = "triangles" if task == "reserve" else "book"
    opened = Opened(source)
    if kind != "book" and (dataset is None or len(dataset) < LONGEST_SHEET):
        blocks = [block for block in blocks_of(opened) if kind or block.triangular]
        if blocks:
            return ReservingStudy(source=source, layout=_laid_out(blocks))
    dataset = dataset or dataset_of(opened)
    if kind != "book" and (layout := _long(dataset, forced=bool(kind))):
        return ReservingStudy(source=source, layout=layout)
    return _book(source, dataset, None if task == "reserve" else task)


def _laid_out(blocks: list[Block]) -> Layout:
    if incurred := incurred_among(blocks):
        return Layout(incurred_block=incurred.place)
    return Layout(by=tuple(segment_columns(blocks[0]))) if len(blocks) == 1 else Layout()


def _long(dataset: Dataset, forced: bool) -> Layout | None:
    """The layout of a table with a row for each cell or payment, if it is one."""
    names, layout = list(dataset.frame.columns), Layout()
    origin, development = axes_of(names)
    if not (origin and development):
        return layout if forced else None
    # A book of policies may well have a year and an age, so those names must prove themselves.
    sure = suggests(origin, ORIGINS[0]) and not suggests(development, r"\w age\b")
    sure = sure and not any(suggests(name, EXPOSURE) for name in names)
    if not (forced or sure or suggests(development, r"lag|dev|valu|pay|paid|transaction")):
        return None
    for _ in range(2):  # A first refusal may name the columns that tell triangles apart.
        try:
            layout = named(dataset, layout)
            return _valued(layout, from_table(dataset, layout))
        except UserError as error:
            by = [fix.value for fix in error.fixes if fix.key == ("layout", "by")]
            if not by:
                break
            layout = Layout.parse(layout.changes() | {"by": by[0]})
    return layout if forced or sure or layout.by else None


def _valued(layout: Layout, triangles: Triangles) -> Layout:
    """Full squares leave nothing to reserve, so they are cut when the last origin ends."""
    if triangles.valuation < triangles.calendar.max():
        return layout
    diagonal = len(triangles.origins) * triangles.ages_per_origin - 1
    return layout.model_copy(update={"as_of": triangles.diagonal_label(diagonal)})


def _book(source: Source, dataset: Dataset, task: TaskId | None) -> Study:
    frame = dataset.frame
    task, roles = guess_roles(frame, task)
    free = [name for name in frame.columns if name not in roles.values()]
    identifiers = [name for name in free if is_identifier(frame[name])]
    study: dict[str, Any] = {"task": task, "source": source}
    for name in [name for name in free if is_split(frame[name])]:
        sides = spellings(frame[name])
        # A split column's true means train, so a flag named for the test rows does not serve.
        if sides <= SIDES.keys() and ("train" in sides or not suggests(name, "test|holdout")):
            study["validation"] = {"method": "column", "column": name}
    if "validation" not in study:
        roles["group"] = repeated_policy(frame, identifiers)
    return Study.parse(study | {"roles": {role: held for role, held in roles.items() if held}})
