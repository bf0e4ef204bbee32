"""Models: a card for each contender, its settings, and how the contenders are judged."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from riskbench.data.book import Book
from riskbench.errors import UserError
from riskbench.options import Options
from riskbench.study import Study
from riskbench_app.theme import Palette
from riskbench_app.window.controls import Grid, Tile
from riskbench_app.window.dialogs import ask_words
from riskbench_app.window.forms.form import Form
from riskbench_app.window.forms.schema import Names, schema_of, title_of
from riskbench_app.window.pages.page import Page, side_panel
from riskbench_app.window.state.entrants import Card, Entrants
from riskbench_app.window.state.loading import AnyStudy
from riskbench_app.window.style import dot
from riskbench_app.window.widgets import button, column, frame, label, row, wide

ELSEWHERE = ("task", "source", "roles", "layout", "models", "analyses", "report")


class ModelCard(Tile):
    def __init__(self, card: Card) -> None:
        self.box, self._mark, self._state = QCheckBox(), QLabel(), label("", "eyebrow")
        self.box.setAccessibleName(f"Enter {card.label}")
        self._mark.setFixedSize(16, 16)
        head = wide(row(self.box, label(card.label, "strong"), self._mark, spacing=2), 1)
        for part in (self.box, self._mark):
            head.setAlignment(part, Qt.AlignmentFlag.AlignTop)
        lines = column(head, label(card.summary, "help"), None, self._state, spacing=5, margins=12)
        super().__init__(lines, card.label)

    def refresh(self, card: Card, changes: int, palette: Palette, chosen: bool) -> None:
        self.box.setChecked(card.entered)
        self.box.setEnabled(not card.fixed)
        self._mark.setPixmap(dot(palette.colour(card.label)).pixmap(16, 16))
        self._mark.setVisible(card.entered)
        changed = f"{changes} setting{'s' * (changes > 1)} changed" if changes else ""
        self._state.setText(card.fixed or changed)
        self._state.setVisible(bool(card.fixed or changed))
        self.choose(chosen)


class ModelsPage(Page):
    step = "models"
    about = "Choose the models to compare, and how they are judged."
    selected = ""

    def entries(self) -> dict[str, str]:
        study = self.bench.study
        groups = {
            name: title_of(name, field)
            for name, field in schema_of(type(study))["properties"].items()
            if name not in ELSEWHERE and isinstance(getattr(study, name), Options)
        }
        last = {
            ":run": "Seed and power" if self._tweedie() else "Seed",
            "limits": groups.pop("limits"),
        }
        return {"models": "Contenders"} | groups | last

    def show_entry(self, id: str) -> None:
        study, entrants = self.bench.study, self._entrants()
        models = {name: c.label for name, c in entrants.contenders.items()}
        names = {**self.bench.names(), "models": models or {n: n for n in entrants.entries}}
        if id == "models":
            self._show_cards(entrants, names)
            return
        self.banner.keep(lambda: None)
        self.panel.keep(lambda: None)
        inputs = id, type(study), getattr(study, "task", "")
        form = self.body.keep(partial(self._settings, id), *inputs).findChild(Form)
        form.put((study if id == ":run" else getattr(study, id)).changes(), names)

    def _tweedie(self) -> bool:
        return isinstance(study := self.bench.study, Study) and study.loss.family == "tweedie"

    def _entrants(self) -> Entrants:
        return Entrants(self.bench.study, self.bench.loaded.data)

    def _settings(self, id: str) -> QWidget:
        study = self.bench.study
        if id == ":run":
            idle = ["power"] * (not self._tweedie())
            skip = [*ELSEWHERE, *self.entries(), *idle]
            form = Form(
                type(study), lambda values: self.bench.adopt(study.parse(values)), skip=skip
            )
        else:
            form = self.form_of(id, hints={"column": {"blank": "None"}})
        card = frame(
            column(label(self.entries()[id], "heading"), form, spacing=16, margins=24), "card"
        )
        card.setMaximumWidth(640)
        return card

    def _show_cards(self, entrants: Entrants, names: Names) -> None:
        cards, study = {card.name: card for card in entrants.cards()}, self.bench.study
        if self.selected not in cards:
            tunable = (c.name for c in cards.values() if c.entered and c.options.model_fields)
            self.selected = next(tunable, next(iter(cards), ""))
        data = self.bench.loaded.data
        group = data.roles.group if isinstance(data, Book) else None
        judged = study.validation.describe(group) if isinstance(study, Study) else ""
        self.banner.keep(partial(self._heading, entrants, judged), judged, str(entrants.problem))
        if card := cards.get(self.selected):
            build = partial(self._panel, card)
            form = self.panel.keep(build, card.name, card.options).findChild(Form)
            rivals = {name: text for name, text in names["models"].items() if name != card.name}
            others = {c.name: c.label for c in cards.values() if c is not card}
            form.put(entrants.options(card.name), {**names, "models": rivals | others})
        if self.yields():
            return
        self.body.keep(partial(self._grid, cards), tuple(cards))
        labels = [c.label for c in entrants.contenders.values()] or [
            cards[name].label for name in entrants.entries
        ]
        palette = Palette(labels, self.host.theme)
        for name, tile in self.tiles.items():
            tile.refresh(cards[name], len(entrants.options(name)), palette, name == self.selected)

    def _heading(self, entrants: Entrants, judged: str) -> QWidget | None:
        if entrants.problem:
            return self.refusal(entrants.problem, "The models cannot run yet")
        hint = "Tick a card to enter it, or click it for its settings."
        if not judged:
            return label(hint, "muted")
        change = button("Change", lambda: self.open("validation"), "link")
        return frame(wide(row(label(f"{hint} All are judged by {judged}.", "muted"), change), 0))

    def _grid(self, cards: dict[str, Card]) -> QWidget:
        self.tiles = {name: ModelCard(card) for name, card in cards.items()}
        for name, tile in self.tiles.items():
            tile.clicked.connect(partial(self._select, name))
            tile.box.clicked.connect(lambda on, name=name: self._enter(cards[name], on))
        return Grid(self.tiles.values(), 215, 5, 10)

    def _panel(self, card: Card) -> QWidget:
        form = Form(
            card.options, lambda values: self.bench.adopt(self._entrants().configured(card, values))
        )
        tools = row(
            button("Duplicate", partial(self._duplicate, card)),
            button("Rename…", partial(self._rename, card)),
            button("Reset", partial(self._change, lambda e: e.configured(card, {}))),
            None,
            spacing=6,
        )
        head = column(label(card.label, "title"), label(card.summary, "muted"), spacing=4)
        if form.fields:
            head.addSpacing(8)
            head.addLayout(tools)
        else:
            head.addWidget(label("It has no settings.", "muted"))
        return side_panel(frame(head), form)

    def _select(self, name: str) -> None:
        self.selected = name
        self.refresh()

    def _enter(self, card: Card, entered: bool) -> None:
        self.selected = card.name
        self._change(lambda e: e.configured(card, {}) if entered else e.without(card))

    def _duplicate(self, card: Card) -> None:
        study, self.selected = self._entrants().duplicated(card)
        self.bench.adopt(study)

    def _rename(self, card: Card) -> None:
        def apply(words: dict[str, str]) -> None:
            if words["name"] != card.label:
                self.bench.adopt(self._entrants().renamed(card, words["name"]))
                self.selected = words["name"]

        ask_words(self, f"Rename {card.label}", {"name": "Name"}, {"name": card.label}, apply)

    def _change(self, edit: Callable[[Entrants], AnyStudy]) -> None:
        try:
            self.bench.adopt(edit(self._entrants()))
        except UserError as error:
            self.host.complain(error)
        self.refresh()
