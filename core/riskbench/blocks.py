"""What an analysis gives: plain values that the window, the PDF and the workbook each draw.

All text is shown letter for letter. A `format` is a Python format spec, as `formats.show` takes.
Wherever a block names a `model`, it is the contender's label, which fixes its colour.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

Step = Literal["data", "explore", "compare", "explain", "decide"]


@dataclass(frozen=True)
class Action:
    """An edit of the study that the window offers, such as "Add to GLM"."""

    label: str
    key: tuple[str, ...]  # A path in the study, such as ("models", "glm", "interactions").
    value: object
    _: KW_ONLY
    append: bool = False  # Add `value` to the list at `key` instead of replacing it.
    remove: bool = False  # Or take it out of that list.
    # Fields of a mapping `value` that the user fills in first, each with its prompt.
    asks: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Note:
    text: str
    _: KW_ONLY
    title: str = ""
    tone: Literal["plain", "verdict", "warning"] = "plain"
    actions: Sequence[Action] = ()


@dataclass(frozen=True)
class Table:
    """Headers are the frame's column names; its index is not shown."""

    title: str
    frame: "pd.DataFrame"
    _: KW_ONLY
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    help: Mapping[str, str] = field(default_factory=dict)  # A line on what a column means.
    model_column: str = ""  # The column of contenders' labels, if any.
    total_row: bool = False  # The last row is a total: it stands out, and stays last.
    actions: Mapping[int, Sequence[Action]] = field(default_factory=dict)  # By row position.


@dataclass(frozen=True)
class Series:
    """`low` and `high` draw a band round a line or step, and whiskers on points or bars.

    "steps" holds each y from its x to the next. Bars rise from `base`, or from zero. A "guide" is
    a dashed line of reference. A series with no name stays out of the legend.
    """

    name: str
    x: "ArrayLike"
    y: "ArrayLike"
    _: KW_ONLY
    kind: Literal["line", "steps", "points", "bars", "guide"] = "line"
    model: str = ""
    actual: bool = False  # Observed experience, drawn in ink so that it stands apart from models.
    low: "ArrayLike | None" = None
    high: "ArrayLike | None" = None
    base: "ArrayLike | None" = None


@dataclass(frozen=True)
class Chart:
    title: str
    series: Sequence[Series]
    _: KW_ONLY
    x_label: str
    y_label: str
    caption: str = ""
    categories: Sequence[str] = ()  # Names for x = 0, 1, 2 ...
    horizontal: bool = False  # Categories run down the side, the first on top.
    exposure: Series | None = None  # Pale bars behind, on their own axis, titled by its name.
    x_format: str = ""
    y_format: str = ""
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class HeatMap:
    """NaN cells are blank. Colour follows `shades` if given, or else `values`."""

    title: str
    values: "ArrayLike"
    _: KW_ONLY
    rows: Sequence[str]
    columns: Sequence[str]
    x_label: str
    y_label: str
    caption: str = ""
    format: str = ""
    shades: "ArrayLike | None" = None
    centre: float | None = None  # Colours diverge from this shade.
    struck: Sequence[tuple[int, int]] = ()  # Cells crossed out, as (row, column).
    actions: Mapping[tuple[int, int], Sequence[Action]] = field(default_factory=dict)


@dataclass(frozen=True)
class Node:
    text: str
    children: Sequence["Node"] = ()
    branch: str = ""  # The condition that leads here from the parent.


@dataclass(frozen=True)
class Diagram:
    """A small decision tree."""

    title: str
    root: Node
    _: KW_ONLY
    caption: str = ""


@dataclass(frozen=True)
class Choice:
    """Views of which the window shows one at a time; the report prints the first `printed`."""

    label: str  # What is being chosen, such as "Factor".
    views: Mapping[str, Sequence["Block"]]
    _: KW_ONLY
    printed: int = 4


Block: TypeAlias = Note | Table | Chart | HeatMap | Diagram | Choice


@dataclass(frozen=True)
class Section:
    """The blocks of one analysis."""

    id: str
    title: str
    step: Step
    blocks: Sequence[Block]
    failure: str = ""
