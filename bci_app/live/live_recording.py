"""A mode's recording. Trouble with the disk is reported once, and the mode goes on unrecorded."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.acquisition.files.recorder import Recorder
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.control.controller import Decision
from bci_app.errors import BciError
from bci_app.live.guards import check_folder
from bci_app.live.modes import Host


class LiveRecording:
    """Records each unbroken signal in files of its own.

    Parameters
    ----------
    host : Host
    folder : Path or None
        Where to record. With None, nothing is recorded.
    purpose : str
        A word for the files' names.
    paradigm : Paradigm
        It is stored in each recording.
    """

    def __init__(self, host: Host, folder: Path | None, purpose: str, paradigm: Paradigm) -> None:
        self._emit = host.emit
        self._folder = folder
        self._purpose = purpose
        self._paradigm = paradigm
        self._recorder: Recorder | None = None

    @property
    def path(self) -> Path | None:
        """The header file of the recording in progress."""
        return self._recorder.path if self._recorder else None

    def begin(self, info: SourceInfo, first_sample: int, profile: Profile | None = None) -> None:
        """Start new files at the source's sample `first_sample`. A `profile` that decodes is stored with them."""
        self.close()
        if self._folder is None:
            return
        check_folder(self._folder, info)
        with self._reporting():
            recorder = Recorder(self._folder, self._purpose, info, first_sample, self._paradigm.as_json())
            self._recorder = recorder
            if profile:
                profile.save(recorder.path.with_suffix(".safetensors"))
                recorder.add_row(["time_s", "command", "signal", "intent", *profile.paradigm.labels])

    def note(self, text: str) -> None:
        """Keep something that the program did, at the next sample."""
        if self._recorder:
            with self._reporting():
                self._recorder.note(text)

    def write(self, chunk: Chunk, decisions: Sequence[Decision] = ()) -> None:
        """Append samples, and the decisions that they led to."""
        if self._recorder:
            with self._reporting():
                self._recorder.write(chunk)
                for decision in decisions:
                    self._recorder.add_row(self._row(decision))

    def close(self) -> None:
        """End the recording in progress."""
        if self._recorder:
            self._recorder.close()
        self._recorder = None

    def _row(self, decision: Decision) -> list[str]:
        shares = [f"{decision.probabilities[name]:.6f}" for name in self._paradigm.labels]
        return [f"{decision.time_s:.6f}", decision.command or "n/a", decision.signal, f"{decision.intent:.6f}", *shares]

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except BciError as error:
            self.close()
            self._emit(error)
