"""``bci-app simulate``: publish the simulated person, or a recording, as an LSL stream."""

import secrets
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from bci_app.acquisition.chunks import Chunk, Marker, SourceInfo
from bci_app.acquisition.files.recording import Recording, open_recordings
from bci_app.acquisition.lsl.outlets import publish
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.calibration.paradigm import Paradigm, Timing
from bci_app.calibration.protocol import Protocol, perform
from bci_app.cli.options.shared import reading_options
from bci_app.cli.terminal import show

# Nearly two days of trials.
_ENDLESS_TRIALS = 20_000
# Long enough for control to settle before the first cue.
_FIRST_REST_S = 12.0


def run(arguments: Namespace) -> None:
    """Publish until the signal ends, the time is up or Ctrl+C is pressed."""
    info, chunks = _from_file(arguments) if arguments.file else _from_simulated_person(arguments)
    info = replace(info, name=arguments.name or info.name)
    what = "the simulated person" if info.simulated else "the recording"
    line = f"Publishing {what} as '{info.name}', with cues in '{info.name}-markers'. Ctrl+C stops."
    show(arguments, asdict(info), [line])
    with suppress(KeyboardInterrupt):
        publish(info, chunks, arguments.seconds)


def _from_file(arguments: Namespace) -> tuple[SourceInfo, Iterator[Chunk]]:
    (recording,) = open_recordings([arguments.file], **reading_options(arguments))
    return replace(recording.info, name=Path(arguments.file).stem), _with_markers(recording)


def _from_simulated_person(arguments: Namespace) -> tuple[SourceInfo, Iterator[Chunk]]:
    seed = secrets.randbits(32) if arguments.seed is None else arguments.seed
    person = SimulatedPerson(arguments.skill, seed)
    timing = Timing(free_rest_s=_FIRST_REST_S, closed_eyes_s=0)
    paradigm = Paradigm.of(arguments.classes or ("left_hand", "right_hand"), timing)
    # A receiver cannot tell a cued rest from a pause, but a switch has nothing else to alternate with.
    protocol = Protocol(paradigm, _ENDLESS_TRIALS, seed, rest_trials=paradigm.is_switch)
    return person.info, perform(person, protocol)


def _with_markers(recording: Recording) -> Iterator[Chunk]:
    texts = [(cue.onset_s, cue.label) for cue in recording.cues] + recording.unexplained
    markers = [Marker(round(onset_s * recording.info.rate_hz), text) for onset_s, text in sorted(texts)]
    start = 0
    for chunk in recording.chunks(recording.info.channels):
        stop = start + len(chunk.samples)
        yield Chunk(chunk.samples, tuple(marker for marker in markers if start <= marker.sample < stop))
        start = stop
