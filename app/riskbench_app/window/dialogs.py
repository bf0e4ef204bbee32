"""The questions that the window asks."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QLineEdit, QMessageBox, QWidget

from riskbench.errors import UserError
from riskbench_app.window.widgets import button, column, label, row

DATA = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xlsb *.xls *.ods *.parquet"
DATA_FILES = f"Data ({DATA});;All files (*)"
KINDS = {
    ".riskbench": "Riskbench project",
    ".toml": "Study",
    ".pdf": "PDF",
    ".png": "PNG image",
    ".xlsx": "Excel workbook",
    ".csv": "CSV",
    ".parquet": "Parquet",
}


def ask_open(parent: QWidget, title: str, kinds: str = "All files (*)") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, "", kinds)
    return Path(name) if name else None


def ask_save(parent: QWidget, title: str, name: str, *suffixes: str) -> Path | None:
    """A path that ends in one of `suffixes`, and that the user agrees to replace if it exists."""
    kinds = {f"{KINDS[suffix]} (*{suffix})": suffix for suffix in suffixes}
    stem = "".join(letter if letter.isalnum() or letter in " -_" else " " for letter in name)
    offered = " ".join(stem.split())[:80] + suffixes[0]
    typed, kind = QFileDialog.getSaveFileName(parent, title, offered, ";;".join(kinds))
    if not typed:
        return None
    if Path(typed).suffix.lower() in suffixes:
        return Path(typed)
    path = Path(typed + kinds.get(kind, suffixes[0]))
    if path.exists() and not ask_which(parent, f"Replace {path.name}?", "It exists.", "Replace"):
        return None
    return path


def ask_which(parent: QWidget, question: str, detail: str, *answers: str) -> str | None:
    """One of `answers`, of which the first is the default, or None for Cancel."""
    box = QMessageBox(parent, text=question, informativeText=detail)
    box.setWindowTitle("Riskbench")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setContentsMargins(8, 10, 10, 8)
    made = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    made[0].setProperty("role", "primary")
    box.style().polish(made[0])
    box.setDefaultButton(made[0])
    box.setEscapeButton(box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
    box.exec()
    box.deleteLater()
    return box.clickedButton().text() if box.clickedButton() in made else None


def ask_item(parent: QWidget, question: str, items: Collection[str]) -> str | None:
    """One of `items`. There is nothing to ask if there is only one."""
    if len(items) < 2:
        return next(iter(items), None)
    item, agreed = QInputDialog.getItem(parent, "Riskbench", question, list(items), editable=False)
    return item if agreed else None


def ask_words(
    parent: QWidget,
    title: str,
    prompts: Mapping[str, str],
    given: Mapping[str, object],
    apply: Callable[[dict[str, str]], object],
) -> None:
    """Ask for a line of text for each prompt, until `apply` takes them or the user cancels."""
    dialog, error = QDialog(parent), label("", "error")
    dialog.setWindowTitle("Riskbench")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setMinimumWidth(440)
    lines = {key: QLineEdit(str(given.get(key, ""))) for key in prompts}

    def attempt() -> None:
        words = {key: line.text().strip() for key, line in lines.items()}
        try:
            if blank := [prompts[key] for key in words if not words[key]]:
                raise UserError(f'"{blank[0]}" needs an answer.')
            apply(words)
        except UserError as refusal:
            error.setText(str(refusal))
        else:
            dialog.accept()

    accept = button("Apply", attempt, "primary")
    fields = (column(label(prompts[key]), lines[key], spacing=4) for key in prompts)
    buttons = row(None, button("Cancel", dialog.reject), accept)
    head = column(label(title, "heading"), spacing=2)
    if subject := [f"{key.capitalize()}: {given[key]}" for key in given if key not in prompts]:
        head.addWidget(label(" · ".join(subject), "muted"))
    dialog.setLayout(column(head, *fields, error, buttons, spacing=12, margins=20))
    accept.setDefault(True)
    dialog.open()


def tell(parent: QWidget, title: str, detail: str) -> None:
    box = QMessageBox(parent, text=title, informativeText=detail)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowTitle("Riskbench")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
