"""What a plugin can offer for triangles: a reserving method, and the projection it gives."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, ClassVar, Generic

import numpy as np

from riskbench.arrays import Floats
from riskbench.options import Options
from riskbench.plugins.contracts import OptionsT
from riskbench.triangles.triangles import Triangles

if TYPE_CHECKING:
    from riskbench.reserving.context import ReservingContext


@dataclass(frozen=True)
class Exhibit:
    """A table of a method's workings. Each column is indexed by (segment, row)."""

    title: str
    heading: str  # What the rows are, such as "Origin".
    rows: Sequence[str]
    columns: Mapping[str, Floats]
    _: KW_ONLY
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    total_row: bool = False


@dataclass(frozen=True)
class Projection:
    """Only `completed` is required: cumulative paid amounts by (segment, origin, age).

    Only the cells after each origin's latest are read, and the last age is the ultimate. A method
    with a tail of its own adds further ages; otherwise the host attaches the study's tail.
    """

    LEVELS: ClassVar[Floats] = np.arange(1, 200) / 200

    completed: Floats
    _: KW_ONLY
    se: Floats | None = None  # The standard error of each cell of `completed`.
    total_se: Floats | None = None  # Of each segment's total reserve.
    # Of each segment's total reserve, at `LEVELS`. Left out, they are lognormal from `total_se`.
    quantiles: Floats | None = None
    unsuitable: Mapping[int, str] = field(default_factory=dict)  # Why not, by segment.
    notes: Sequence[tuple[int, str]] = ()  # A segment, and what a reader should know about it.
    exhibits: Sequence[Exhibit] = ()

    @property
    def ultimate(self) -> Floats:
        return self.completed[..., -1]


class ReservingMethod(ABC, Generic[OptionsT]):
    """A way of completing triangles. It takes them all at once, and sees no later cell.

    class Doubling(ReservingMethod[Options]):
        id, label = "doubling", "Doubling"

        def project(self, triangles, options, context):
            latest = context.pattern().latest
            return Projection(np.broadcast_to(2 * latest[..., None], triangles.paid.shape))
    """

    id: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str] = ""  # One line for the method's card.
    options: ClassVar[type[Options]] = Options
    default: ClassVar[bool] = False  # Entered when the user names no methods.
    baseline: ClassVar[bool] = False  # Always entered, as the mark to beat.

    @abstractmethod
    def project(
        self, triangles: Triangles, options: OptionsT, context: "ReservingContext"
    ) -> Projection:
        """Called on the known triangles, then on smaller ones for the back-test.

        Name a triangle that does not suit in `Projection.unsuitable`: raising fails them all.
        """

    def lacks(self, triangles: Triangles, options: OptionsT) -> str:
        """What it needs and these data do not have, as a sentence; empty if nothing."""
        return ""

    def members(self, options: OptionsT, rivals: Sequence[str]) -> Sequence[str]:
        """The contenders this one combines: they enter the study and run first.

        `rivals` names the study's other methods, apart from baselines and combinations.
        """
        return ()
