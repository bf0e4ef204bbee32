from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton


def name(widget):
    words = widget.text().strip() if isinstance(widget, QAbstractButton) else ""
    return widget.accessibleName() or words


def test_tab_visits_the_rail_the_cards_and_the_form_in_order_and_space_ticks(user, book):
    user.open(book)
    user.go("models")
    user.click("Boosting")
    seen = []
    while not seen or seen.count(seen[0]) < 2:
        assert len(seen) < 200
        user.qtbot.keyClick(user.window.focusWidget() or user.window, Qt.Key.Key_Tab)
        seen.append(name(user.window.focusWidget()))
        if seen[-1] == "Enter Ridge":
            user.qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Space)
            user.settle()
    places = [seen.index(stop) for stop in ("Data", "Run", "Enter GLM", "Enter Ridge", "Duplicate")]
    assert places == sorted(places)
    assert "ridge" in user.bench.study.models
