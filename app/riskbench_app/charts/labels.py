"""Fits the names of categories along an axis, so that none overlaps or is clipped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from riskbench_app.charts.canvas import Canvas
from riskbench_app.charts.text import SMALL

SLANT = 45
LEAN = math.sin(math.radians(SLANT))
SLANT_LENGTHS = (130, 165, 200)  # Pixels. The shortest that leaves every name whole is taken.


@dataclass(frozen=True)
class Labels:
    lines: dict[int, list[str]]  # By position. Where not all fit, every so many are named.
    depth: float  # The room they take away from the axis.
    angle: float = 0
    every: int = 1  # Left at 1 for steady numbers, which the reader can count between.

    def note(self, title: str) -> str:
        return title if self.every == 1 else f"{title} (one in {self.every} named)".strip()

    def draw_beside(self, canvas: Canvas, x: float, ys: Sequence[float], colour: str) -> None:
        for place, lines in self.lines.items():
            canvas.text(lines, x, ys[place], SMALL, colour, (1, 0.5))

    def draw_along(
        self, canvas: Canvas, xs: Sequence[float], y: float, colour: str, above: bool = False
    ) -> None:
        for place, lines in self.lines.items():
            if self.angle:
                clear = 4 + _thickness(lines)
                anchor, shift = ((0, 0.5), -clear) if above else ((1, 0.5), clear)
                canvas.text(lines, xs[place], y + shift, SMALL, colour, anchor, self.angle)
            else:
                canvas.text(lines, xs[place], y, SMALL, colour, (0.5, int(above)))


def beside(names: Sequence[str], slot: float, room: float) -> Labels:
    """Names down the side, each in a row `slot` high."""
    every = math.ceil(SMALL.leading / slot - 1e-6)
    most = max(1, int((slot - 2) // SMALL.leading))
    lines = {n: SMALL.wrapped(names[n], room, most) for n in range(0, len(names), every)}
    return Labels(
        lines, max(map(SMALL.widest, lines.values()), default=0), 0, 1 if _steady(names) else every
    )


def rows_height(names: Sequence[str], room: float) -> float:
    """The row height at which names down the side show whole, up to three lines."""
    lines = max((len(SMALL.wrapped(name, room, 3)) for name in names), default=1)
    return lines * SMALL.leading + (4 if lines > 1 else 0)


def along(names: Sequence[str], slot: float) -> Labels:
    """Names across the page: level if they fit, wrapped between words, or else on a slant."""
    widest = SMALL.widest(names)
    if widest <= slot - (12 if widest > 30 else 6):
        return Labels(
            {n: SMALL.wrapped(name, widest, 1) for n, name in enumerate(names)}, SMALL.leading
        )
    words = [word for name in names for word in name.split()]
    if slot >= 90 or SMALL.widest(words) <= slot - 6:
        room = min(slot - 6, max(slot - 12, SMALL.widest(words)))
        lines = {n: SMALL.wrapped(name, room, 5) for n, name in enumerate(names)}
        deepest = max(map(len, lines.values()), default=1)
        if deepest <= 2 + (slot >= 48) or slot >= 90:
            return Labels(lines, deepest * SMALL.leading)
    if _steady(names):
        every = math.ceil((widest + 8) / slot)
        return Labels({n: [names[n]] for n in range(0, len(names), every)}, SMALL.leading)
    angle = SLANT if slot * LEAN >= SMALL.leading else 90
    every = math.ceil((SMALL.leading - 0.5) / slot)
    lean = LEAN if angle == SLANT else 1
    most = min(3, max(1, int(slot * LEAN // (SMALL.leading + 2))))
    for room in SLANT_LENGTHS:
        lines = {n: SMALL.wrapped(names[n], room, most) for n in range(0, len(names), every)}
        if not any("…" in line for each in lines.values() for line in each):
            break
    depth = max(SMALL.widest(each) * lean + 2 * _thickness(each) for each in lines.values())
    return Labels(lines, depth + 10, angle, every)


def too_long(names: Sequence[str]) -> bool:
    """Whether names read better down the side, where they need not be shortened."""
    return 4 < len(names) <= 100 and SMALL.widest(names) > SLANT_LENGTHS[0]


def overhang(labels: Labels, slot: float, count: int, above: bool = False) -> float:
    """How far slanted names reach past the end of their axis."""
    if labels.angle != SLANT:
        return 0
    return max(
        SMALL.widest(lines) * LEAN
        + _thickness(lines)
        + 6
        - slot * (count - place - 0.5 if above else place + 0.5)
        for place, lines in labels.lines.items()
    )


def _thickness(lines: Sequence[str]) -> float:
    """How far a slanted name's further lines stand out on each side of it."""
    return max(0, len(lines) - 1) * SMALL.leading * LEAN / 2


def _steady(names: Sequence[str]) -> bool:
    """Whole numbers that rise in equal steps, such as years."""
    if not all(name.isdecimal() and len(name) < 10 for name in names):
        return False
    return len({int(b) - int(a) for a, b in pairwise(names)}) == 1
