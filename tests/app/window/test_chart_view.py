import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QImage,
    QTextDocumentFragment,
    QWheelEvent,
)
from PySide6.QtWidgets import QFileDialog, QMenu, QToolTip

from gallery import EXCLUDE, MARKUP, MODELS, chart, gallery
from riskbench import Series, UserError
from riskbench_app.theme import DARK, Palette
from riskbench_app.window.views.chart import ChartView

BLOCKS = gallery()


@pytest.fixture
def shown(qtbot):
    def show(block):
        view = ChartView(block, Palette(MODELS, DARK))
        qtbot.addWidget(view)
        view.resize(view.sizeHint())
        with qtbot.waitExposed(view):
            view.show()
        return view

    return show


def point(view, x, y):
    """The point level with the labels `x` and `y`."""
    at = {label.text: label.place.map(label.box.center()).toPoint() for label in view.canvas.labels}
    return QPoint(at[x].x(), at[y].y())


def test_hovering_gives_every_series_as_plain_text(shown, qtbot):
    series = Series(MARKUP[0], [0, 1], [0.1, 0.25], low=[0, 0.2], high=[0.2, 0.3])
    exposure = Series("Exposure", [0, 1], [5, 1234])
    view = shown(chart("", series, categories=["A", "<i>B"], y_format=".1%", exposure=exposure))
    qtbot.mouseMove(view, point(view, "<i>B", "10%"))
    qtbot.waitUntil(lambda: view.reading is not None)
    words = QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    for expected in ("<i>B", MARKUP[0], "25.0% (20.0% to 30.0%)", "1,234"):
        assert expected in words


def test_arrow_keys_walk_the_values(shown, qtbot):
    view = shown(BLOCKS["By factor"])
    for _ in range(3):
        qtbot.keyClick(view, Qt.Key.Key_Right)
    assert view.reading.heading == "30 to 34"


def test_clicking_a_cell_offers_its_action(shown, qtbot):
    view = shown(BLOCKS["Link ratios"])
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=point(view, "12", "1991"))
    assert view.findChild(QMenu) is None
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=point(view, "36", "1991"))
    (entry,) = view.findChild(QMenu).actions()
    assert entry.iconText() == EXCLUDE.label
    with qtbot.waitSignal(view.acted) as signal:
        entry.trigger()
    assert signal.args == [EXCLUDE]


def test_the_wheel_is_left_to_the_page(shown, qapp):
    view, at = shown(BLOCKS["Lorenz"]), QPoint(200, 150)
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, -120), *plain, False)
    qapp.sendEvent(view, wheel)
    assert not wheel.isAccepted()


def test_the_height_suits_the_content(shown):
    assert shown(BLOCKS["Tall"]).height() > 200 * 14
    assert shown(BLOCKS["Gap to leader"]).height() < 250


def test_the_menu_copies_the_chart(shown, qapp):
    view = shown(BLOCKS["Lorenz"])
    QGuiApplication.clipboard().clear()
    at = QPoint(5, 5)
    qapp.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    menu = view.findChild(QMenu)
    next(entry for entry in menu.actions() if entry.text() == "Copy chart").trigger()
    menu.close()
    assert QGuiApplication.clipboard().image().width() > 2 * view.width()
    QGuiApplication.clipboard().clear()


def test_saving(shown, tmp_path, monkeypatch):
    view = shown(BLOCKS["Lorenz"])
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "chart"), ""))
    view.ask_to_save()
    view.save(tmp_path / "chart.pdf")
    assert QImage(str(tmp_path / "chart.png")).pixelColor(1, 1).name() == DARK.surface
    (page,) = PdfReader(tmp_path / "chart.pdf").pages
    assert {"Lorenz", "Boosting", "100%"} <= set(page.extract_text().split())
    assert not page.images


@pytest.mark.parametrize(("name", "message"), [("a.svg", "must end in"), ("no/a.png", "cannot be")])
def test_a_bad_path_is_refused(shown, tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        shown(BLOCKS["Lorenz"]).save(tmp_path / name)


def test_pointing_at_the_legend_picks_one_model_out(shown, qtbot):
    view = shown(BLOCKS["Grouped bars"])
    bar, colour = point(view, "2021", "4m"), Palette(MODELS, DARK).colour("GLM")
    for name, vivid in [("GLM", True), ("Boosting", False)]:
        qtbot.mouseMove(view, point(view, name, name))
        qtbot.waitUntil(lambda name=name: bool(view.reading) and view.reading.heading == name)
        assert (view.grab().toImage().pixelColor(bar).name() == colour) == vivid
