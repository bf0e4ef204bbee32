"""What a block's figures show, whatever its labels say."""

from collections.abc import Sequence

import numpy as np

from riskbench.arrays import Floats
from riskbench.data.cells import Cells, Grid
from riskbench.data.numbers import read_numbers

SCALE = 30  # The most that one origin's amounts are taken to differ from the usual.


def figures(grid: Grid, rows: Sequence[int], columns: Sequence[int]) -> Floats:
    """The numbers in a block, roughly: the decimal mark is not settled yet."""
    cells = Cells.stacked([grid.columns[column].take(np.array(rows)) for column in columns])
    numbers = read_numbers(cells)
    return np.fmax(numbers.point, numbers.comma)[cells.codes].reshape(len(columns), -1).T


def missing_steps(grid: Grid, rows: list[int], aside: list[int], columns: list[int]) -> list[int]:
    """The rows set aside that are origins by their length and size. A total is never a step."""
    near = [row for row in aside if row - 1 in rows or row + 1 in rows]
    if not near:
        return []
    sizes = dict(zip(rows + near, np.abs(figures(grid, rows + near, columns)), strict=True))
    length = {row: int((size > 0).sum()) for row, size in sizes.items()}
    largest = {row: np.nan_to_num(size).max() for row, size in sizes.items()}
    least, most = min(largest[row] for row in rows), max(largest[row] for row in rows)
    fall = np.sign(length[rows[0]] - length[rows[-1]])

    def is_step(row: int) -> bool:
        above = [length[other] - length[row] for other in rows if other < row][-1:]
        below = [length[row] - length[other] for other in rows if other > row][:1]
        in_scale = least / SCALE < largest[row] < most * SCALE
        return in_scale and all(drop * fall > 0 for drop in above + below)

    return list(filter(is_step, near))
