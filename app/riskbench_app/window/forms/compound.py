"""The editor that suits a schema, and editors made of other editors."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from riskbench_app.window.controls import Grid
from riskbench_app.window.forms.editors import (
    Editor,
    File,
    Line,
    Paragraphs,
    Pick,
    Ranged,
    Several,
    Switch,
    as_list,
)
from riskbench_app.window.forms.schema import Names, Schema, choices_of, title_of
from riskbench_app.window.widgets import (
    button,
    column,
    discard,
    frame,
    icon_button,
    label,
    row,
    tip,
    wide,
)

Shape = Literal["compact", "down", "across"]
AT_ONCE, MOST_FIELDS = 6, 24


def editor_for(schema: Schema, names: Names, title: str = "") -> Editor:
    kind, optional = schema.get("type"), schema.get("optional")
    blank = schema.get("blank", "Automatic" if optional else "")
    if kind == "boolean" and not optional and title:
        return Switch(title)
    if choices := choices_of(schema, names):
        return Pick({None: blank} | choices if optional else choices)
    if "properties" in schema:
        return Rows(lambda: Group(schema, names), single=True) if optional else Group(schema, names)
    if kind == "object":
        inner = schema.get("additionalProperties")
        key = {"type": "string", "blank": "Name"} | schema.get("propertyNames", {})
        return Pairs(lambda: Parts([key, inner if isinstance(inner, dict) else {}], names))
    if kind == "array":
        return _sequence(schema, names)
    if schema.get("format") == "path":
        return File(schema)
    if schema.get("format") == "paragraphs":
        return Paragraphs()
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    if kind != "number" or optional or low is None or high is None or not 0 < high - low <= 100:
        return Line(schema, blank)
    return Ranged(schema, low, high)


def _sequence(schema: Schema, names: Names) -> Editor:
    if "prefixItems" in schema:
        return Parts(schema["prefixItems"], names)
    item = schema.get("items", {})
    if choices := choices_of(item, names):
        return Several(choices, "None chosen")
    if item.get("type") in ("number", "integer"):
        return Line(schema, "Numbers, such as 10, 25, 50")
    return Rows(lambda: editor_for(item, names))


class Group(Editor):
    """A titled editor for each field. In a "compact" group the help lines are tooltips."""

    def __init__(self, schema: Schema, names: Names, shape: Shape = "compact") -> None:
        super().__init__()
        self._fields: Schema = schema["properties"]
        self._others: dict[str, Any] = {}  # Values that have no editor here.
        self.editors: dict[str, Editor] = {}
        self.errors: dict[str, QLabel] = {}
        self.last_edited = ""
        self.waiting: list[QWidget] = []  # Shown in turns, as laying out is the slow part.
        self._more = button("", partial(self._show_more, names, shape), "link")
        self._box = column(self._more, spacing=8 if shape == "compact" else 16)
        self.setLayout(self._box)
        self._add_fields(names, shape)

    def value(self) -> dict[str, Any]:
        values = self._others | {name: editor.value() for name, editor in self.editors.items()}
        return {name: value for name, value in values.items() if value is not None}

    def put(self, value: Any) -> None:
        given = dict(value) if isinstance(value, dict) else {}
        for name, editor in self.editors.items():
            editor.put(given.pop(name, self._fields[name].get("default")))
        self._others = given

    def _show_more(self, names: Names, shape: Shape) -> None:
        for name in self._add_fields(names, shape):
            self.editors[name].put(self._others.pop(name, self._fields[name].get("default")))

    def _add_fields(self, names: Names, shape: Shape) -> list[str]:
        """Make editors for the next fields, and name them. A risk may have hundreds."""
        rest = [name for name in self._fields if name not in self.editors]
        cells = [self._cell(name, names, shape) for name in rest[:MOST_FIELDS]]
        for cell in [Grid(cells, 300, 4, 20)] if shape == "across" else cells:
            self._box.insertWidget(self._box.count() - 1, cell)
        for cell in cells[AT_ONCE:]:
            cell.hide()
            self.waiting.append(cell)
        QTimer.singleShot(10, self, self._reveal)
        self._more.setText(f"Show more ({len(rest) - MOST_FIELDS:,} left)")
        if len(rest) <= MOST_FIELDS:
            self._more.hide()
        return rest[:MOST_FIELDS]

    def _cell(self, name: str, names: Names, shape: Shape) -> QWidget:
        field = self._fields[name]
        title, help = title_of(name, field), field.get("description", "")
        editor = self.editors[name] = editor_for(field, names, title)
        (editor.focusProxy() or editor).setAccessibleName(title)
        editor.edited.connect(lambda: self._edited(name))
        error = self.errors[name] = label("", "error")
        error.hide()
        held = frame(column(editor, margins=10), "inset") if isinstance(editor, Group) else editor
        heading = label(title, "help" if shape == "compact" else "strong", wrap=shape != "across")
        top = [] if isinstance(editor, Switch) else [heading]
        hint = [label(help, "help")] if help and shape != "compact" else []
        if shape == "across":
            line = row(*top, held, spacing=10)
            cell = frame(column(wide(line, len(top)), error, *hint, None, spacing=4))
        elif isinstance(editor, Group | Rows):
            cell = frame(column(*top, *hint, held, error, spacing=4))
        else:
            cell = frame(column(*top, held, error, *hint, spacing=4))
        cell.setToolTip("" if hint else tip(help))
        return cell

    def _reveal(self) -> None:
        for cell in self.waiting[:AT_ONCE]:
            cell.show()
        self.waiting = self.waiting[AT_ONCE:]
        if self.waiting:
            QTimer.singleShot(10, self, self._reveal)

    def _edited(self, name: str) -> None:
        self.last_edited = name
        self.edited.emit()


class Parts(Editor):
    """A fixed number of values, such as the two factors of an interaction."""

    def __init__(self, parts: list[Schema], names: Names) -> None:
        super().__init__()
        self.editors = [editor_for(part, names) for part in parts]
        last = self.editors[-1]
        long = isinstance(last, Group | Rows | Several) or (
            isinstance(last, Line) and parts[-1].get("type") in ("array", "string")
        )
        simple = len(parts) < 4 and not long
        box = (row if simple else column)(*self.editors, spacing=6)
        for place, editor in enumerate(self.editors):
            box.setStretch(place, int(simple))
            editor.edited.connect(self.edited)
        self.setLayout(box)

    def value(self) -> list[Any] | None:
        values = [editor.value() for editor in self.editors]
        return None if None in values else values

    def put(self, value: Any) -> None:
        parts = iter(as_list(value))
        for editor in self.editors:
            editor.put(next(parts, None))


class Rows(Editor):
    """Rows to add and remove. A `single` row stands for a group that may be absent."""

    def __init__(self, make: Callable[[], Editor], *, single: bool = False) -> None:
        super().__init__()
        self._make, self._single = make, single
        self.rows: dict[Editor, QWidget] = {}
        self.add = button("+ Add", lambda: self._add(None).setFocus(), "link")
        self._box = column(row(self.add, None), spacing=6)
        self.setLayout(self._box)

    def value(self) -> Any:
        values = [value for editor in self.rows if (value := editor.value()) is not None]
        return next(iter(values), None) if self._single else values

    def put(self, value: Any) -> None:
        for editor in list(self.rows):
            self._remove(editor)
        for item in as_list(value):
            self._add(item)

    def _add(self, value: Any) -> Editor:
        editor = self._make()
        editor.put(value)
        editor.edited.connect(self.edited)
        remove = icon_button("remove", "Remove", lambda: self._remove(editor))
        remove.clicked.connect(self.edited)
        boxed = isinstance(editor.layout(), QVBoxLayout)
        line = wide(row(editor, remove, spacing=4, margins=(10, 8, 4, 10) if boxed else 0), 0)
        if boxed:
            line.setAlignment(remove, Qt.AlignmentFlag.AlignTop)
        self.rows[editor] = frame(line, "inset" if boxed else "")
        self._box.insertWidget(len(self.rows) - 1, self.rows[editor])
        self.add.setVisible(not self._single)
        return editor

    def _remove(self, editor: Editor) -> None:
        self._box.removeWidget(self.rows[editor])
        discard(self.rows.pop(editor))
        self.add.show()


class Pairs(Rows):
    def value(self) -> dict[str, Any]:
        return dict(super().value())

    def put(self, value: Any) -> None:
        super().put(list(value.items()) if isinstance(value, dict) else None)
