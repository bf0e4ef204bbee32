"""A first look at a source, for choosing how to read it when reading fails."""

from dataclasses import dataclass, field

from riskbench.data.cells import Cells
from riskbench.data.opening import Opened
from riskbench.data.source import Source
from riskbench.errors import UserError
from riskbench.triangles.blocks import find_blocks

ROWS = 200
HEAD_CHARACTERS = 2_000_000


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
            top = opened.frame.head(ROWS)
            columns = [Cells.of_values([name, *top[name].tolist()]).words() for name in top]
            shown.rows = [list(row) for row in zip(*columns, strict=True)]
            shown.lines = list(range(1, len(top) + 2))
            return shown
        grids = opened.grids() if shown.sheets else [opened.text_grid(HEAD_CHARACTERS)]
    except UserError as error:
        shown.problem = str(error)
        return shown
    blocks = [block for grid in grids for block in find_blocks(grid) if block.triangular]
    shown.blocks = [Found(block.sheet, block.range, block.title) for block in blocks]
    wanted = (source.range or "").rpartition("!")[0].strip("'") or source.sheet
    grid = max(grids, key=lambda g: (g.sheet == wanted, len(g) * len(g.columns)))
    shown.sheet, shown.rows, shown.lines = grid.sheet, grid.head(ROWS), grid.lines[:ROWS].tolist()
    return shown
