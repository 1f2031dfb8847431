"""A calibrator on a thread of its own, so that cues stay on time while it trains."""

import queue
import threading
from collections.abc import Callable
from dataclasses import replace

from threadpoolctl import threadpool_limits

from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.markers import MarkerMeanings
from bci_app.calibration.calibrator import Calibrator, TrialOutcome
from bci_app.calibration.profiles.profile import Profile
from bci_app.error_log import explain
from bci_app.live.messages import SittingStarted

# About a quarter of a second of chunks.
_CAUGHT_UP_CHUNKS = 10

Build = Callable[[Callable[[TrialOutcome], None]], Calibrator]


class TrainingThread:
    """Feeds a calibrator with what it is given. Its attributes are written by the thread, and read from any other.

    Parameters
    ----------
    build : callable
        Makes the calibrator, given the function to call after each trial. It runs on the thread.
    meanings : MarkerMeanings
        What the markers in the chunks mean.
    make_profile : callable, optional
        Makes the profile of the trials so far, after each of them. It runs on the thread. Without it, there is only
        one profile, at the end.

    Attributes
    ----------
    outcomes : list of TrialOutcome
    unknown_markers : list of str
    profile : Profile or None
        That of the trials so far. At the end it is None if there was no usable one.
    feedback : dict or None
        Each label's probability for the last two seconds.
    error : str
        Why training ended early, if it did.
    """

    def __init__(
        self, build: Build, meanings: MarkerMeanings, make_profile: Callable[[Calibrator], Profile] | None = None
    ) -> None:
        self.outcomes: list[TrialOutcome] = []
        self.unknown_markers: list[str] = []
        self.profile: Profile | None = None
        self.feedback: dict[str, float] | None = None
        self.error = ""
        self._build = build
        self._meanings = meanings
        self._make_profile = make_profile
        self._ready = False
        self._inbox: queue.Queue[SittingStarted | Chunk | None] = queue.Queue()
        self._thread = threading.Thread(target=self._run, name="training", daemon=True)
        self._thread.start()

    def put(self, event: SittingStarted | Chunk | None) -> None:
        """Pass on the next piece of signal. None ends the thread, after a last profile."""
        self._inbox.put(event)

    @property
    def caught_up(self) -> bool:
        """Whether it has little signal left to work through."""
        return self._ready and self._inbox.qsize() < _CAUGHT_UP_CHUNKS

    @property
    def ended(self) -> bool:
        """Whether the thread has ended."""
        return not self._thread.is_alive()

    def wait(self) -> None:
        """Wait until the thread has ended."""
        self._thread.join()

    def _run(self) -> None:
        try:
            # More threads would not speed up such small products, and would take cores from the decoder.
            with threadpool_limits(1, "blas"):
                self._work()
        except Exception as error:  # a thread's exception would otherwise reach nobody
            self.error = explain(error, "The trials are recorded, but training on them failed")

    def _work(self) -> None:
        finished: list[TrialOutcome] = []
        calibrator = self._build(finished.append)
        sitting = None
        self._ready = True
        while True:
            if finished:
                if self._make_profile and not calibrator.missing():
                    self.profile = self._make_profile(calibrator)
                self.outcomes = self.outcomes + finished
                finished.clear()
            event = self._inbox.get()
            if sitting and not isinstance(event, Chunk):
                calibrator.end()
            if event is None:
                break
            if isinstance(event, SittingStarted):
                sitting = event
                calibrator.begin(event.info, event.path.name if event.path else None)
            elif sitting:
                self._add_cues(calibrator, event, sitting)
                calibrator.push(replace(event, markers=()))
                if self._inbox.empty():
                    self.feedback = calibrator.feedback()
        self.outcomes = self.outcomes + finished
        if all(outcome.left_out for outcome in self.outcomes):
            self.profile = None
        else:
            self.profile = self._make_profile(calibrator) if self._make_profile else calibrator.profile()

    def _add_cues(self, calibrator: Calibrator, chunk: Chunk, sitting: SittingStarted) -> None:
        for marker in chunk.markers:
            onset_s = (marker.sample - sitting.first_sample) / sitting.info.rate_hz
            if (label := self._meanings.cue(marker.text)) and onset_s >= 0:
                calibrator.add_cues([Cue(onset_s, label)])
            elif self._meanings(marker.text) is None and marker.text not in self.unknown_markers:
                self.unknown_markers.append(marker.text)
