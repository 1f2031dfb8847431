"""The calibrating mode: record the signal with its cues. Training happens outside the loop."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bci_app.acquisition.chunks import Chunk, Marker, SourceInfo
from bci_app.acquisition.health import Health
from bci_app.acquisition.lsl.library import open_outlet
from bci_app.acquisition.markers import MarkerMeanings
from bci_app.calibration.paradigm import Paradigm
from bci_app.live.cue_sources import StreamCues, with_own_cues
from bci_app.live.live_recording import LiveRecording
from bci_app.live.messages import CALIBRATING, Mark, Request, SittingStarted
from bci_app.live.modes import Host, Mode, StartMode


@dataclass(frozen=True)
class StartCalibration(StartMode):
    """Start to record a calibration.

    Attributes
    ----------
    folder : Path
        Where to record.
    paradigm : Paradigm
    stream_cues : MarkerMeanings or None
        What the stream's markers mean, if they are the cues. With None, only the program's own cues count.
    publish_cues : bool
        Whether to send the program's cues to the LSL stream ``bci-app-cues``.
    """

    folder: Path
    paradigm: Paradigm
    stream_cues: MarkerMeanings | None = None
    publish_cues: bool = False

    mode_name = CALIBRATING

    def build(self, host: Host) -> Mode:
        """Make the mode."""
        return Calibrating(host, self)


class Calibrating(Mode):
    """Records, and lets only one source of cues through."""

    name = CALIBRATING

    def __init__(self, host: Host, request: StartCalibration) -> None:
        self._host = host
        self._request = request
        self._relabel: Callable[[tuple[Marker, ...]], tuple[Marker, ...]] = with_own_cues
        self._recording = LiveRecording(host, request.folder, "calibration", request.paradigm)
        self._cue_outlet = open_outlet("bci-app-cues", "Markers", [], 0) if request.publish_cues else None

    def connected(self, info: SourceInfo) -> None:
        """Start a recording."""
        if meanings := self._request.stream_cues:
            self._relabel = StreamCues(meanings, self._request.paradigm.timing.imagery_s, info.rate_hz)
        self._recording.begin(info, self._host.sample_count)
        self._host.emit(SittingStarted(info, self._host.sample_count, self._recording.path))

    def relabel(self, markers: tuple[Marker, ...]) -> tuple[Marker, ...]:
        """Keep the cues of the chosen source."""
        return self._relabel(markers)

    def take(self, chunk: Chunk, health: Health) -> None:
        """Record the samples."""
        self._recording.write(chunk)

    def disconnected(self) -> None:
        """End the recording."""
        self._recording.close()

    def handle(self, request: Request) -> None:
        """Publish a cue."""
        if isinstance(request, Mark) and self._cue_outlet:
            self._cue_outlet.push_sample([request.text], request.clock_s)

    def close(self) -> None:
        """End the recording, and withdraw the stream of cues."""
        self._recording.close()
        self._cue_outlet = None
