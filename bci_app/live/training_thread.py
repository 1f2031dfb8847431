"""A calibrator on a thread of its own, so that cues stay on time while it trains."""

import queue
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.markers import CLASSES, PAUSE, REST, MarkerMeanings
from bci_app.calibration.profiles.profile import Profile
from bci_app.errors import BciError, CalibrationError
from bci_app.live.loop import SittingStarted

if TYPE_CHECKING:
    from bci_app.calibration.calibrator import Calibrator, TrialOutcome


class TrainingThread:
    """Its public attributes are written by the thread, and may be read from any other."""

    def __init__(self, build: Callable[[Callable[["TrialOutcome"], None]], "Calibrator"]) -> None:
        self.outcomes: list[TrialOutcome] = []
        self.unknown_markers: list[str] = []
        self.profile: Profile | None = None
        self.feedback: dict[str, float] | None = None
        self.error: BaseException | None = None
        self.ready = False
        self._build, self._meaning = build, MarkerMeanings()
        self._inbox: queue.Queue[SittingStarted | Chunk | None] = queue.Queue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def put(self, event: SittingStarted | Chunk | None) -> None:
        """None ends the thread, after a last profile."""
        self._inbox.put(event)

    @property
    def caught_up(self) -> bool:
        return self.ready and self._inbox.qsize() < 10

    @property
    def ended(self) -> bool:
        return not self._thread.is_alive()

    def _run(self) -> None:
        try:
            self._work()
        except BciError as error:
            self.error = error
        except Exception as error:  # a thread's exception would otherwise reach nobody
            self.error = CalibrationError(f"Training failed ({error!r}); the trials are recorded and can be continued.")

    def _work(self) -> None:
        finished: list[TrialOutcome] = []
        calibrator, sitting = self._build(finished.append), None
        self.ready = True
        while True:
            if finished:
                if not calibrator.missing():
                    self.profile = calibrator.profile()
                self.outcomes = self.outcomes + finished
                finished.clear()
            event = self._inbox.get()
            if sitting and not isinstance(event, Chunk):
                calibrator.end()
            if event is None:
                break
            if isinstance(event, SittingStarted):
                sitting = event
                calibrator.begin(event.info)
                calibrator.sources += [event.path.name] if event.path else []
            elif sitting:
                self._add_cues(calibrator, event, sitting)
                calibrator.push(replace(event, markers=()))
                if self.profile and self.profile.assessment.feedback_helps and self._inbox.empty():
                    self.feedback = calibrator.feedback()
        self.outcomes = self.outcomes + finished
        self.profile = calibrator.profile() if any(not outcome.left_out for outcome in self.outcomes) else None

    def _add_cues(self, calibrator: "Calibrator", chunk: Chunk, sitting: SittingStarted) -> None:
        for marker in chunk.markers:
            label, onset_s = self._meaning(marker.text), (marker.sample - sitting.first_sample) / sitting.info.rate_hz
            if label is None and marker.text not in self.unknown_markers:
                self.unknown_markers.append(marker.text)
            elif label and label in (*CLASSES, REST, PAUSE) and onset_s >= 0:
                calibrator.add_cues([Cue(onset_s, label)])
