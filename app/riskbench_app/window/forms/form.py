"""A form for any `Options` class, with each mistake shown beside its field."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from riskbench.errors import UserError
from riskbench.options import Options
from riskbench_app.window.controls import Slot
from riskbench_app.window.forms.compound import Group, Shape
from riskbench_app.window.forms.schema import Names, Schema, schema_of

Values = dict[str, Any]


class Form(Slot):
    """Sound values go to `commit`, which may still refuse them. Unsound ones stay on the form.

    `hints` add to the schemas of fields, such as {"blank": "None"} or {"format": "paragraphs"}.
    """

    def __init__(
        self,
        options: type[Options],
        commit: Callable[[Values], object],
        *,
        only: Sequence[str] = (),
        skip: Collection[str] = (),
        hints: Mapping[str, Schema] | None = None,
        shape: Shape = "down",
    ) -> None:
        super().__init__()
        self._shape = shape
        self._options, self._commit = options, commit
        fields = schema_of(options).get("properties", {})
        self.fields = {
            name: fields[name] | (hints or {}).get(name, {})
            for name in only or fields
            if name not in skip
        }
        self._values: Values | None = None
        self._names: Names | None = None

    @property
    def group(self) -> Group:
        assert isinstance(self.held, Group)
        return self.held

    def put(self, values: Mapping[str, Any], names: Names) -> None:
        """Show `values`. What the user is typing stays, unless they changed elsewhere."""
        used = {kind: names[kind] for kind in names if f"'choices': '{kind}'" in repr(self.fields)}
        if used != self._names:
            self._names, self._values = used, None
            self.hold(Group({"properties": self.fields}, used, self._shape))
            self.group.edited.connect(self._edited)
        if values != self._values:
            self._values = dict(values)
            self.group.put(self._spelt_out(values))
            self._checked()

    def _spelt_out(self, values: Mapping[str, Any]) -> Values:
        """A study may hold shorthand that the class expands, or mistakes to show as they are."""
        try:
            return self._options.parse(values).changes()
        except UserError:
            return {name: values[name] for name in values if name in self._options.model_fields}

    def _edited(self) -> None:
        if (options := self._checked()) is None:
            return
        before, self._values = self._values, options.changes()
        try:
            self._commit(self._values)
        except UserError as error:
            self._values = before
            self._mark({self.group.last_edited: str(error)})
            return
        editor = self.group.editors.get(name := self.group.last_edited)
        if editor and self.fields[name].get("type") in ("number", "integer"):
            editor.put(getattr(options, name))  # A cleared number shows its default again.

    def _checked(self) -> Options | None:
        try:
            options = self._options.model_validate(self.group.value())
        except ValidationError as error:
            self._mark(dict(self._placed(mistake) for mistake in reversed(error.errors())))
        except UserError as error:
            self._mark({self.group.last_edited: str(error)})
        else:
            self._mark({})
            return options
        return None

    def _placed(self, mistake: Mapping[str, Any]) -> tuple[str, str]:
        name, *within = mistake["loc"] or [self.group.last_edited]
        place = ", ".join(f"row {p + 1}" if isinstance(p, int) else p for p in within)
        words = mistake["msg"].removeprefix("Value error, ").replace("Input", "this", 1)
        if mistake["type"] == "missing":
            words = "this needs a value"
        elif mistake["type"].endswith("_parsing"):
            words = f'{words.partition(",")[0]}, but is "{mistake["input"]}"'
        words = f"{place}: {words}" if place else words
        return name, f"{words[:1].upper()}{words[1:].rstrip('.')}."

    def _mark(self, errors: Mapping[str, str]) -> None:
        labels = self.group.errors
        placed = {n if n in labels else next(iter(labels), ""): text for n, text in errors.items()}
        for name, error in labels.items():
            error.setText(placed.get(name, ""))
            error.setVisible(name in placed)
