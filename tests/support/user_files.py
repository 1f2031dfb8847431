"""Writing small files in the layouts of real programs."""

import struct

import numpy as np
from scipy.signal import lfilter

from bci_app.acquisition.files.recording import Recording

RATE = 128
MOTOR = ["C3", "Cz", "C4"]
LEFT, RIGHT = "left_hand", "right_hand"
CUES = [(2.0, LEFT), (9.0, RIGHT), (16.0, RIGHT), (23.0, LEFT)]
CODES = {LEFT: 1, RIGHT: 2}
EVENTS = {"1": LEFT, "2": RIGHT}


def eeg(seconds=30, channels=3, rate_hz=RATE):
    """Return (samples, channels) of noise with EEG's size and slope, in microvolts."""
    white = np.random.default_rng(0).normal(0, 8, (round(seconds * rate_hz), channels))
    return lfilter([1], [1, -0.8], white, axis=0).round(2)


def marker_column(values, blank, held=1, cues=CUES, length=30 * RATE):
    column = [blank] * length
    for onset_s, label in cues:
        start = round(onset_s * RATE)
        column[start : start + held] = [values[label]] * held
    return column


def write_table(path, columns, separator=",", above=(), titled=True):
    """`columns` maps a title to values, or to (samples, channels) whose titles stand between commas."""
    titles = separator.join(title.replace(",", separator) for title in columns)
    blocks = [np.array(values, object).reshape(len(values), -1) for values in columns.values()]
    rows = [separator.join(map(str, row)) for row in np.hstack(blocks)]
    path.write_text("\n".join([*above, *[titles] * titled, *rows, ""]), encoding="utf-8")
    return path


def xdf_stream(name, values, stamps, rate_hz=0, kind="", labels=(), clock_offset_s=0):
    """Return a function from a stream's number to its header, and to its chunks of samples with their times."""
    is_text = isinstance(values[0][0], str)
    fields = {
        "name": name,
        "type": kind,
        "channel_count": len(values[0]),
        "nominal_srate": rate_hz,
        "channel_format": "string" if is_text else "double64",
    }
    described = "".join(f"<{key}>{value}</{key}>" for key, value in fields.items())
    channels = "".join(f"<channel><label>{label}</label></channel>" for label in labels)
    header = f"<info>{described}<desc><channels>{channels}</channels></desc></info>".encode()

    def sample(row, stamp):
        cells = [
            struct.pack("<BB", 1, len(cell)) + cell.encode() if is_text else struct.pack("<d", cell) for cell in row
        ]
        return struct.pack("<Bd", 8, stamp - clock_offset_s) + b"".join(cells)

    def chunks(number):
        head = struct.pack("<I", number)
        yield -np.inf, _chunk(2, head + header)
        for time_s in np.linspace(stamps[0], stamps[-1] + 1, 20):
            yield time_s, _chunk(4, head + struct.pack("<dd", time_s - clock_offset_s, clock_offset_s))
        step = round(rate_hz) if 0 < rate_hz < len(values) else 1
        for start in range(0, len(values), step):
            samples = [*map(sample, values[start : start + step], stamps[start : start + step], strict=True)]
            yield stamps[start], _chunk(3, head + struct.pack("<BI", 4, len(samples)) + b"".join(samples))

    return chunks


def eeg_stream(name="EEG", samples=None, stamps=None, rate_hz=RATE, labels=MOTOR):
    samples = eeg() if samples is None else samples
    stamps = 1000 + np.arange(len(samples)) / rate_hz if stamps is None else stamps
    return xdf_stream(name, samples, stamps, rate_hz, "EEG", labels)


def cue_stream(name="Markers", cues=CUES, **options):
    return xdf_stream(name, [[text] for _, text in cues], [1000 + onset_s for onset_s, _ in cues], **options)


def write_xdf(path, *streams):
    timed = [chunk for number, stream in enumerate(streams, 1) for chunk in stream(number)]
    body = b"".join(content for _, content in sorted(timed, key=lambda chunk: chunk[0]))
    path.write_bytes(b"XDF:" + _chunk(1, b"<info><version>1.0</version></info>") + body)
    return path


def _chunk(tag, content):
    return struct.pack("<BQH", 8, len(content) + 2, tag) + content


def imagery(recording):
    return [(round(cue.onset_s, 2), cue.label) for cue in recording.cues if cue.is_imagery]


def assert_reads(path, samples=None, cues=CUES, names=MOTOR, true_rate_hz=RATE, tolerance_uv=1e-3, **options):
    """Check a file's channels, rate, values and cues, and return it."""
    recording = Recording(path, **options)
    assert (list(recording.info.channels), recording.info.rate_hz) == (list(names), true_rate_hz)
    assert imagery(recording) == cues
    expected = eeg() if samples is None else samples
    np.testing.assert_allclose(recording.raw.get_data("eeg").T * 1e6, expected, atol=tolerance_uv)
    return recording
