"""Draws bars: alone, grouped, or rising from a base as a waterfall."""

import numpy as np

from riskbench_app.charts.canvas import Canvas
from riskbench_app.charts.frame import Frame
from riskbench_app.charts.points import draw_whiskers
from riskbench_app.charts.scales import reading
from riskbench_app.charts.text import FIGURES
from riskbench_app.charts.traces import Trace, collide, is_waterfall, spacing
from riskbench_app.theme import Theme

WIDEST, THINNEST = 64, 0.75


def draw_bar_sets(canvas: Canvas, frame: Frame, sets: list[Trace], theme: Theme) -> None:
    """Sets stand side by side where they would overlap."""
    if not sets:
        return
    room, gap = bar_room(frame, sets), 0.0
    width = min(WIDEST, room * (0.7 if frame.slot else 0.9))
    if collide([trace for trace in sets if trace.series.base is None]):
        gap = min(WIDEST, room * 0.8 / len(sets))
        width = gap * 0.9
    for place, trace in enumerate(sets):
        offset = (place - (len(sets) - 1) / 2) * gap
        draw_bars(canvas, frame, trace, offset, width)
        draw_whiskers(canvas, frame, trace, offset, theme.ink, min(7, width / 3))


def bar_room(frame: Frame, sets: list[Trace]) -> float:
    along = np.concatenate([frame.along(trace.x) for trace in sets]).round(3)
    return frame.slot or spacing(along, WIDEST)


def draw_bars(canvas: Canvas, frame: Frame, trace: Trace, offset: float, width: float) -> None:
    (along, end), start = frame.pixels(trace.x, trace.y), frame.across(trace.base)
    known = np.isfinite(along + start + end) & (start != end)
    if known.any():
        along, start, end = along[known] + offset, start[known], end[known]
        end = start + np.sign(end - start) * np.maximum(np.abs(end - start), THINNEST)
        near, far, half = np.minimum(start, end), np.maximum(start, end), max(width, THINNEST) / 2
        canvas.boxes(
            *frame.turned(along - half, near), *frame.turned(along + half, far), trace.colour
        )


def draw_amounts(canvas: Canvas, frame: Frame, sets: list[Trace], spec: str, theme: Theme) -> None:
    """A waterfall's steps cannot be read off the axis, so each is written beyond its bar."""
    if not (frame.slot and is_waterfall(sets)):
        return
    x, y, base = (
        np.concatenate(part) for part in zip(*((t.x, t.y, t.base) for t in sets), strict=True)
    )
    along, across = frame.pixels(x, np.maximum(y, base))
    known = np.isfinite(along + across) & (x > frame.x.low) & (x < frame.x.high)
    texts = [reading(amount, spec) for amount in (y - base)[known]]
    along, across, widest = along[known], across[known], FIGURES.widest(texts)
    if frame.turned(widest + 4, FIGURES.leading)[0] > frame.slot:
        return
    if frame.horizontal and (across + widest + 4 > canvas.width).any():
        return
    for text, middle, end in zip(texts, along, across, strict=True):
        if frame.horizontal:
            canvas.text([text], end + 4, middle, FIGURES, theme.ink, (0, 0.5))
        else:
            canvas.text([text], middle, end - 2, FIGURES, theme.ink, (0.5, 1))
