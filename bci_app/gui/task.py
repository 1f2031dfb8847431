"""Long work on a thread, with progress and a way to cancel it."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtWidgets import QWidget

from bci_app.gui.widgets.controls import button, label, progress_bar, row


class TaskBar(QWidget):
    """Hidden while idle. `tick` hands over the result, or raises the work's error, on the window's thread."""

    def __init__(self) -> None:
        super().__init__()
        self._title, self._bar = label(wrap=False), progress_bar("Progress")
        self.cancel_button = button("Cancel", self.cancel)
        self.setLayout(row(self._title, (self._bar, 1), self.cancel_button))
        self.hide()
        self._pool = ThreadPoolExecutor(1)
        self._future: Future[Any] | None = None
        self._ticket, self._done = object(), 0.0

    @property
    def busy(self) -> bool:
        return self._future is not None

    def start(self, title: str, work: Callable[[Callable[[float], None]], Any], then: Callable[[Any], None]) -> None:
        self._ticket = ticket = object()

        def progress(done: float) -> None:
            if self._ticket is not ticket:
                raise CancelledError
            self._done = done

        self._done, self._then, self._future = 0.0, then, self._pool.submit(work, progress)
        self._title.setText(title)
        self.show()

    def cancel(self) -> None:
        self._ticket, self._future = object(), None
        self.hide()

    def tick(self) -> None:
        if (future := self._future) is None:
            return
        self._bar.setRange(0, 1000 if self._done else 0)
        self._bar.setValue(round(1000 * self._done))
        if future.done():
            self.cancel()
            self._then(future.result())
