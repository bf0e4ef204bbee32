"""Lays out a `Diagram`: the root on the left, and a row for each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from riskbench.blocks import Diagram, Node
from riskbench_app.charts.canvas import Canvas, Reading, pen
from riskbench_app.charts.text import AXIS, SMALL
from riskbench_app.theme import Palette, mixed

PAD, GAP, LINK, INDENT = 7, 6, 22, 18
NARROWEST, WIDEST = 104, 230


@dataclass(frozen=True)
class Box:
    node: Node
    area: QRectF
    branch: list[str]
    text: list[str]
    children: list["Box"]

    def family(self) -> Iterator["Box"]:
        yield self
        for child in self.children:
            yield from child.family()


class Tree:
    """A tree too deep for columns is drawn as an indented outline."""

    def __init__(self, block: Diagram, palette: Palette) -> None:
        self.root, self.theme = block.root, palette.theme

    def _arranged(self, width: float) -> tuple[list[Box], bool]:
        column = min(WIDEST, (width - 2 + LINK) / _depth(self.root) - LINK)
        outline = column < NARROWEST
        floors: dict[int, float] = {}  # How far down each column is taken.

        def place(node: Node, depth: int, top: float) -> tuple[Box, float]:
            left = 1 + (min(depth * INDENT, width / 2) if outline else depth * (column + LINK))
            room = (width - left - 1 if outline else column) - 2 * PAD
            branch, text = AXIS.wrapped(node.branch, room, 4), SMALL.wrapped(node.text, room, 8)
            wide = max(AXIS.widest(branch), SMALL.widest(text)) if outline else room
            tall = (len(branch) + len(text)) * SMALL.leading + 2 * PAD - 2
            children, bottom = [], top + (tall + GAP) * outline
            for child in node.children:
                box, bottom = place(child, depth + 1, bottom)
                children.append(box)
            if children and not outline:
                middle = (children[0].area.center().y() + children[-1].area.center().y()) / 2
                top = max(top, round(middle - tall / 2), floors.get(depth, 0))
            floors[depth] = top + tall + GAP
            area = QRectF(round(left) + 0.5, top + 0.5, int(wide + 2 * PAD) - 1, tall)
            return Box(node, area, branch, text, children), max(bottom, floors[depth])

        return list(place(self.root, 0, 1)[0].family()), outline

    def height_for(self, width: float) -> float:
        return max(box.area.bottom() for box in self._arranged(width)[0]) + 2

    def draw(self, width: float, height: float) -> Canvas:
        boxes, outline = self._arranged(width)
        canvas, theme = Canvas(width, height), self.theme
        for box in boxes:
            for child in box.children:
                link = _link(box.area, child.area, outline)
                canvas.shape(link, None, pen(mixed([theme.line, theme.muted], 0.5)))
            card = QPainterPath()
            card.addRoundedRect(box.area, 5, 5)
            fill = theme.surface if box.children else mixed([theme.surface, theme.accent], 0.09)
            canvas.shape(card, fill, pen(mixed([theme.line, theme.muted], 0.15)))
            x, y = box.area.left() + PAD, box.area.top() + PAD - 1
            canvas.text(box.branch, x, y, AXIS, theme.ink)
            y += len(box.branch) * AXIS.leading
            canvas.text(box.text, x, y, SMALL, theme.muted if box.children else theme.ink)
        canvas.read = partial(_read, boxes)
        return canvas


def leaves(node: Node) -> int:
    return sum(map(leaves, node.children)) or 1


def pruned(node: Node, kept: range, first: int = 0) -> Node:
    """The part of a tree that leads to a run of its leaves, counted from `first`."""
    children = []
    for child in node.children:
        if first < kept.stop and first + leaves(child) > kept.start:
            children.append(pruned(child, kept, first))
        first += leaves(child)
    return replace(node, children=children)


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.children), default=0)


def _link(parent: QRectF, child: QRectF, outline: bool) -> QPainterPath:
    end = QPointF(child.left(), child.center().y())
    if outline:
        path = QPainterPath(QPointF(parent.left() + INDENT / 2, parent.bottom()))
        path.lineTo(parent.left() + INDENT / 2, end.y())
        path.lineTo(end)
    else:
        path = QPainterPath(QPointF(parent.right(), parent.center().y()))
        middle = (parent.right() + end.x()) / 2
        path.cubicTo(QPointF(middle, parent.center().y()), QPointF(middle, end.y()), end)
    return path


def _read(boxes: list[Box], point: QPointF) -> Reading | None:
    """A node's text, with every condition on the way to it."""
    for box in boxes:
        if box.area.contains(point):
            above = [b for b in boxes if b.node.branch and any(box is kin for kin in b.family())]
            return Reading(box.area, box.node.text, [("", b.node.branch, "") for b in above])
    return None
