"""Recording a stream with its markers as they come, with no profile and no cues."""

from dataclasses import dataclass
from pathlib import Path

from bci_app.acquisition.chunks import Chunk, Marker, SourceInfo
from bci_app.acquisition.files.recorder import Recorder
from bci_app.calibration.paradigm import Paradigm
from bci_app.live.guards import check_folder
from bci_app.live.messages import Message, SittingStarted
from bci_app.live.modes import Host, Mode, StartMode

_CAPTURING = "recording"


@dataclass(frozen=True)
class StartCapture(StartMode):
    """Start to pass the signal on untouched, for a `Capture` to write."""

    mode_name = _CAPTURING

    def build(self, host: Host) -> Mode:
        """Make the mode."""
        return _Capturing(host)


class _Capturing(Mode):
    name = _CAPTURING

    def __init__(self, host: Host) -> None:
        self._host = host

    def connected(self, info: SourceInfo) -> None:
        self._host.emit(SittingStarted(info, self._host.sample_count, None))

    def relabel(self, markers: tuple[Marker, ...]) -> tuple[Marker, ...]:
        return markers


class Capture:
    """A session's listener that writes what `StartCapture` passes on. Each reconnection starts new files.

    Trouble with the disk is raised, since nothing else here would be worth going on for.

    Parameters
    ----------
    folder : Path
    paradigm : Paradigm or None
        It is stored in each recording.

    Attributes
    ----------
    paths : list of Path
        The header of each recording.
    duration_s : float
    marker_count : int
    """

    def __init__(self, folder: Path, paradigm: Paradigm | None) -> None:
        self.paths: list[Path] = []
        self.duration_s = 0.0
        self.marker_count = 0
        self._folder = folder
        self._paradigm = paradigm.as_json() if paradigm else None
        self._sitting: SittingStarted | None = None
        self._recorder: Recorder | None = None

    def __call__(self, message: Message) -> None:
        """Write a chunk, or get ready for new files."""
        if isinstance(message, SittingStarted):
            self.close()
            check_folder(self._folder, message.info)
            self._sitting = message
        elif isinstance(message, Chunk) and (sitting := self._sitting):
            # Made only now, so that a silent stream leaves no empty files.
            if self._recorder is None:
                self._recorder = Recorder(self._folder, "recording", sitting.info, sitting.first_sample, self._paradigm)
                self.paths.append(self._recorder.path)
            self._recorder.write(message)
            self.duration_s += len(message.samples) / sitting.info.rate_hz
            self.marker_count += sum(marker.sample >= sitting.first_sample for marker in message.markers)

    def close(self) -> None:
        """Close the files."""
        if self._recorder:
            self._recorder.close()
        self._recorder = None
