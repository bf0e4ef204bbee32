"""The plotting area, which turns values into pixels whichever way up the chart is."""

from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QRectF

from riskbench.arrays import Floats
from riskbench_app.charts.scales import Scale, drawable

T = TypeVar("T")


@dataclass(frozen=True)
class Frame:
    """Pixels `along` the x axis and `across` it become screen coordinates through `turned`."""

    area: QRectF
    x: Scale
    y: Scale
    horizontal: bool

    def along(self, values: Floats) -> Floats:
        area, share = self.area, self.x.share(values)
        if self.horizontal:
            return area.top() + share * area.height()
        return area.left() + share * area.width()

    def across(self, values: Floats) -> Floats:
        area, share = self.area, self.y.share(values)
        if self.horizontal:
            return area.left() + share * area.width()
        return area.bottom() - share * area.height()

    def pixels(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Along and across, or NaN for a value that has no place on its axis."""
        return self.along(drawable(x, self.x.log)), self.across(drawable(y, self.y.log))

    def turned(self, along: T, across: T) -> tuple[T, T]:
        return (across, along) if self.horizontal else (along, across)

    @property
    def length(self) -> float:
        return self.turned(self.area.width(), self.area.height())[0]

    @property
    def slot(self) -> float:
        """The pixels that one category takes, or 0 on a numeric axis."""
        return self.length / (self.x.high - self.x.low) if self.x.named else 0
