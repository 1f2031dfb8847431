"""Long work on a thread, with progress and a way to cancel it."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtWidgets import QWidget

from bci_app.gui.widgets.controls import button, label, progress_bar, row, show_progress


class TaskBar(QWidget):
    """A bar that is hidden while idle. `tick` hands over the result, or raises the work's error."""

    def __init__(self) -> None:
        super().__init__()
        self._title = label()
        self._bar = progress_bar("Progress")
        self.cancel_button = button("Cancel", self.cancel)
        self.setLayout(row((self._title, 1), (self._bar, 1), self.cancel_button))
        self.hide()
        self._pool = ThreadPoolExecutor(1)
        self._future: Future[Any] | None = None
        self._ticket = object()
        self._done: float | None = None

    @property
    def busy(self) -> bool:
        """Whether work is under way."""
        return self._future is not None

    def start[Result](
        self, title: str, work: Callable[[Callable[[float], None]], Result], then: Callable[[Result], object]
    ) -> None:
        """Start work in place of any that is under way.

        Parameters
        ----------
        title : str
        work : callable
            Runs on the thread. It is given a function to call with its progress, from 0 to 1.
        then : callable
            Is given the work's result, on the window's thread.
        """
        ticket = self._ticket = object()

        def progress(done: float) -> None:
            if self._ticket is not ticket:
                raise CancelledError
            self._done = done

        self._done = None
        self._then: Callable[[Any], object] = then
        self._future = self._pool.submit(work, progress)
        self._title.setText(title)
        self.show()

    def cancel(self) -> None:
        """Drop the work's result. The work itself ends at its next report of progress."""
        self._ticket = object()
        self._future = None
        self.hide()

    def tick(self) -> None:
        """Show the progress. Call it for every frame."""
        if (future := self._future) is None:
            return
        show_progress(self._bar, self._done)
        if future.done():
            self.cancel()
            self._then(future.result())
