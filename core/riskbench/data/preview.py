"""A first look at a source, for choosing how to read it when reading fails."""

from dataclasses import dataclass, field

from riskbench.data.opening import Opened
from riskbench.data.source import Source
from riskbench.errors import UserError
from riskbench.triangles.blocks import find_blocks

ROWS = 200
HEAD_BYTES = 2_000_000


@dataclass(frozen=True)
class Found:
    """A triangle laid out on a sheet."""

    sheet: str
    range: str
    title: str


@dataclass
class Preview:
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""  # The one that `rows` come from.
    rows: list[list[str]] = field(default_factory=list)  # From column A, whatever the range.
    lines: list[int] = field(default_factory=list)
    blocks: list[Found] = field(default_factory=list)  # On every sheet.
    problem: str = ""  # Why there is less to show.


def preview(source: Source) -> Preview:
    """The sheets, the triangles on them and the first rows as they stand. It never refuses."""
    shown = Preview()
    opened = Opened(source.model_copy(update={"sheet": None, "range": None}))
    try:
        shown.sheets = opened.sheets
        if opened.frame is not None:
            top = opened.frame.grid(ROWS)
            shown.rows, shown.lines = top.head(len(top)), top.lines.tolist()
            return shown
        grids = opened.grids() if shown.sheets else [opened.first_lines(HEAD_BYTES)]
    except UserError as error:
        shown.problem = str(error)
        return shown
    blocks = [block for grid in grids for block in find_blocks(grid) if block.triangular]
    shown.blocks = [Found(block.sheet, block.range, block.title) for block in blocks]
    wanted = (source.range or "").rpartition("!")[0].strip("'") or source.sheet
    grid = max(grids, key=lambda g: (g.sheet == wanted, len(g) * len(g.columns)))
    shown.sheet, shown.rows, shown.lines = grid.sheet, grid.head(ROWS), grid.lines[:ROWS].tolist()
    return shown
