"""Collects garbage on the window's thread.

Python would collect on any thread, and a widget destroyed on the wrong one crashes.
"""

import gc
from functools import cache

from PySide6.QtCore import QObject, QTimer

from riskbench_app.window.preparing import importing


class _Collector(QObject):
    def __init__(self) -> None:
        super().__init__()
        self._rounds = QTimer(self, interval=250)
        self._rounds.timeout.connect(self._collect_due)
        self._sweep = QTimer(self, interval=500, singleShot=True)
        self._sweep.timeout.connect(lambda: gc.collect())

    def take_over(self) -> None:
        gc.disable()
        self._rounds.start()

    def hand_back(self) -> None:
        self._rounds.stop()
        gc.enable()

    def sweep_soon(self) -> None:
        """For when data have been let go, as a large book might otherwise linger in a cycle."""
        self._sweep.start()

    def _collect_due(self) -> None:
        counts, limits = gc.get_count(), gc.get_threshold()
        if counts[0] > limits[0] and not importing():
            gc.collect(max(age for age in range(3) if counts[age] > limits[age]))


collector = cache(_Collector)
