"""Turns a triangle laid out on a sheet into a table with a row for each cell."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from riskbench.data.cells import Cells
from riskbench.data.columns import MISSING, type_columns
from riskbench.data.dataset import Dataset, closest
from riskbench.data.opening import Opened
from riskbench.data.shaping import excluded, shaped
from riskbench.data.source import ColumnType, setting
from riskbench.data.table import line_list
from riskbench.errors import UserError, listed, require
from riskbench.triangles.blocks import EMPTY, Block, find_blocks
from riskbench.triangles.layout import Layout, choose
from riskbench.triangles.naming import axes_of, measure_of
from riskbench.triangles.periods import read_periods

ORIGIN, DEVELOPMENT = "Origin", "Development"
DASHES = ("-", "–", "—")


def blocks_of(opened: Opened, place: str | None = None) -> list[Block]:
    blocks = [b for grid in opened.grids(place) for b in find_blocks(grid, opened.source.dates)]
    return [block for block in blocks if not block.holds_factors] or blocks


def only_block(blocks: list[Block], name: str, layout: Layout) -> Block:
    """The block to project, when those that the layout names for other uses are set aside."""
    others = {layout.incurred_block, layout.counts_block}
    blocks = [b for b in blocks if not others & {b.place, b.range, b.sheet}] or blocks
    if len(blocks) == 1:
        return blocks[0]
    fixes = [setting(f"Read {block.label}", "range", block.place) for block in blocks[:12]]
    if incurred := incurred_among(blocks):
        fixes.insert(0, choose("Read paid with incurred", "incurred_block", incurred.place))
    found = [
        f"  {block.title or 'Untitled'}, {block.range} ("
        + f'--sheet "{block.sheet}" ' * bool(block.sheet)
        + f"--range {block.range})"
        for block in blocks[:40]
    ]
    raise UserError(
        "\n".join([
            f"{name} holds {len(blocks)} triangles. Choose one with source.sheet and source.range:",
            *found,
            "To read incurred beside paid, set layout.incurred_block to its range.",
        ]),
        fixes,
    )  # fmt: skip


def incurred_among(blocks: list[Block]) -> Block | None:
    """The incurred block, where there are just that and a paid one."""
    kinds = {measure_of(block.title) or measure_of(block.sheet): block for block in blocks}
    return kinds["incurred"] if len(blocks) == 2 and set(kinds) == {"paid", "incurred"} else None


def melted(opened: Opened, block: Block, layout: Layout) -> tuple[Dataset, Layout]:
    """The block's cells with those of its companions, and the layout that names their columns."""
    basis = "incurred" if measure_of(block.title or block.sheet) == "incurred" else "paid"
    basis = "paid" if layout.incurred_block else basis
    dataset, by, premium = _cells(opened, block, layout, basis.capitalize())
    names = {"origin": ORIGIN, "development": DEVELOPMENT, "paid": None, "incurred": None}
    names |= {"counts": None, "premium": premium, basis: basis.capitalize()}
    for role, place in (("incurred", layout.incurred_block), ("counts", layout.counts_block)):
        if place:
            names[role] = role.capitalize()
            dataset = _with_block(dataset, opened, place, layout, role)
    return shaped(excluded(dataset)), layout.model_copy(update={**names, "by": by})


def _with_block(dataset: Dataset, opened: Opened, place: str, layout: Layout, role: str) -> Dataset:
    blocks, name = blocks_of(opened, place), role.capitalize()
    if len(blocks) != 1:
        raise UserError(
            f'layout.{role}_block must hold one triangle, but "{place}" has {len(blocks)}.'
        )
    other, by, _ = _cells(opened, blocks[0], layout.model_copy(update={"premium": None}), name)
    keys = [*by, ORIGIN, DEVELOPMENT]
    if not other.frame[keys].astype(str).equals(dataset.frame[keys].astype(str)):
        raise UserError(
            f"The {role} triangle at {place} must have the same origins and ages as the first."
        )
    strays = pd.concat([dataset.strays, other.strays], axis=1)
    dataset = dataset.having(name, other.frame[name]).noting(f"{name}: {blocks[0].label}.")
    return replace(dataset, strays=strays)


def _cells(
    opened: Opened, block: Block, layout: Layout, measure: str
) -> tuple[Dataset, tuple[str, ...], str | None]:
    grid, cells, rows = block.grid, block.cells, np.array(block.rows)
    across = [
        str(n + 1) if block.header is None else cells[block.header][c]
        for n, c in enumerate(block.columns)
    ]
    down = [
        str(n + 1) if block.side is None else cells[r][block.side] for n, r in enumerate(block.rows)
    ]
    corner = "" if block.header is None or block.side is None else cells[block.header][block.side]
    flipped = layout.shape == "transposed" or (not layout.shape and _flipped(down, across, corner))
    sides = [down * len(across), [label for label in across for _ in down]]
    values = Cells.stacked([grid.columns[column].take(rows) for column in block.columns])
    columns = {
        ORIGIN: Cells.of_values(sides[flipped]),
        DEVELOPMENT: Cells.of_values(sides[not flipped]),
        measure: values,
    }
    types: dict[str, ColumnType] = {ORIGIN: "factor", DEVELOPMENT: "factor", measure: "number"}
    named = _neighbours(block)
    _require_every_age(block)
    by = tuple(
        require(closest(name, named), named, "column beside the triangle") for name in layout.by
    )
    for name in by:  # A pivot table names each segment on its first row alone.
        words = pd.Series([cells[row][named[name]] or None for row in rows]).ffill()
        columns[name], types[name] = Cells.of_values(words.tolist() * len(across)), "factor"
    premium = layout.premium or next((n for n in named if measure_of(n) == "premium"), None)
    if premium:
        premium = require(closest(premium, named), named, "column beside the triangle")
        columns[premium] = grid.columns[named[premium]].take(np.tile(rows, len(across)))
        types[premium] = "number"
    lines = np.tile(grid.lines[rows], len(across))
    typed = type_columns(columns, types, opened.source, lines, grid.separator)
    notes = [f"Read the triangle {block.label}" + ", with origins across the top" * flipped + "."]
    if block.aside:
        notes.append(f"Set aside as not origins: {line_list(grid.lines[list(block.aside)])}.")
    if unused := [name for name in named if name not in columns]:
        notes.append(f"Not used: the column{'s' * (len(unused) > 1)} {listed(unused)}.")
    if block.side is None:
        notes.append("The origins have no labels, so they are numbered from 1.")
    # Accounting format writes zero as a dash. Those past the latest diagonal are removed later.
    typed.columns[measure][np.isin(values.words(), DASHES)] = 0
    dataset = Dataset(
        name=opened.name,
        frame=pd.DataFrame(typed.columns),
        lines=lines,
        notes=(*notes, *typed.notes),
        digest=opened.digest,
        positions=np.arange(len(lines)),
        source=opened.source,
        strays=pd.DataFrame(typed.strays),
    )
    return dataset, by, premium


def _require_every_age(block: Block) -> None:
    """A damaged heading would otherwise cut its column, and all beyond, off the triangle."""
    if block.header is None or block.side is None:
        return
    names, last = block.cells[block.header], block.columns[-1]

    def filled(column: int) -> int:
        return sum(block.cells[row][column] not in EMPTY for row in block.rows)

    def unnamed(column: int) -> bool:
        return names[column].lower() in MISSING or not names[column][0].isalpha()

    # An origin with a figure before the first age, and none after, shows that figure to be an age.
    short = not any(block.cells[block.rows[-1]][column] for column in block.columns)
    suspects = [
        column
        for column in range(block.side + 1, block.columns[0])
        if filled(column) and (unnamed(column) or (short and not measure_of(names[column])))
    ]
    goes_on = last + 1 < len(names) and 0 < filled(last + 1) <= filled(last) < len(block.rows)
    if goes_on and (unnamed(last + 1) or any(read_periods(names[last + 2 : last + 3]))):
        suspects.append(last + 1)
    if suspects:
        raise UserError(
            "Each column of a triangle needs its period at the top, but "
            f'{block.grid.address(block.header, suspects[0])} holds "{names[suspects[0]]}". '
            "Correct it, or leave the column out with source.range (--range)."
        )


def segment_columns(block: Block) -> list[str]:
    """The named columns on the left of the labels, if those repeat."""
    if len({block.cells[row][block.side or 0] for row in block.rows}) == len(block.rows):
        return []
    return [name for name, column in _neighbours(block).items() if column < (block.side or 0)]


def _neighbours(block: Block) -> dict[str, int]:
    """The named columns that adjoin a block, such as a line of business or the premium."""
    if block.header is None or block.side is None:
        return {}
    names = block.cells[block.header]
    found = list(range(block.side + 1, block.columns[0]))
    right = list(range(block.columns[-1] + 1, len(names)))
    beyond = [names[column] for column in right]
    if not (any(read_periods(beyond)) or axes_of(beyond)[0]):  # No other table: gaps are spacers.
        right = [column for column in right if names[column]]
    for outwards in (range(block.side - 1, -1, -1), right):
        for column in outwards:
            if not names[column] or read_periods([names[column]])[0]:
                break
            found.append(column)
    return {names[column]: column for column in sorted(found) if names[column]}


def _flipped(down: list[str], across: list[str], corner: str) -> bool:
    """Whether the origins run across the top."""
    side, top = ([p for p in read_periods(labels) if p] for labels in (down, across))
    if (side[0].kind == "count") != (top[0].kind == "count"):
        return side[0].kind == "count"
    if side[0].kind == "count":
        gaps = [abs(periods[1].place - periods[0].place) for periods in (side, top)]
        if gaps[0] != gaps[1]:
            return gaps[0] > gaps[1]
    elif (side[0].kind == "date") != (top[0].kind == "date"):
        return side[0].ends_month
    first = re.split(r"[/\\]", corner.lower())[0]
    return bool(re.search(r"^age|dev|lag|valu|calendar|matur", first))
