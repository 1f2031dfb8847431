"""bci-app simulate"""

import secrets
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from bci_app.acquisition.chunks import Chunk, Marker
from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.lsl.outlets import publish
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.calibration.protocol import Protocol, perform
from bci_app.cli.terminal import show

_ENDLESS_TRIALS, _FIRST_REST_S = 20_000, 12.0


def _with_markers(recording: Recording) -> Iterator[Chunk]:
    start, rate_hz = 0, recording.info.rate_hz
    texts = [(cue.onset_s, cue.label) for cue in recording.cues] + recording.unexplained
    markers = [Marker(round(onset_s * rate_hz), text) for onset_s, text in sorted(texts)]
    for chunk in recording.chunks(recording.info.channels):
        stop = start + len(chunk.samples)
        yield Chunk(chunk.samples, tuple(marker for marker in markers if start <= marker.sample < stop))
        start = stop


def run(arguments: Namespace) -> None:
    if arguments.file:
        labels = arguments.labels[0] if arguments.labels else None
        recording = Recording(
            arguments.file, labels, arguments.events, rate_hz=arguments.rate, channels=arguments.channels
        )
        info, chunks = replace(recording.info, name=Path(arguments.file).stem), _with_markers(recording)
    else:
        seed = secrets.randbits(32) if arguments.seed is None else arguments.seed
        person = SimulatedPerson(arguments.skill, seed)
        protocol = Protocol(arguments.classes or ("left_hand", "right_hand"), _ENDLESS_TRIALS, seed, _FIRST_REST_S)
        info, chunks = person.info, perform(person, protocol)
    info = replace(info, name=arguments.name or info.name)
    what = "the simulated person" if info.simulated else "the recording"
    show(
        arguments,
        asdict(info),
        [f"Publishing {what} as '{info.name}', with cues in '{info.name}-markers'. Ctrl+C stops."],
    )
    with suppress(KeyboardInterrupt):
        publish(info, chunks, arguments.seconds)
