"""Figures for a paper, as Matplotlib figures and as SVG or PDF files."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from bci_app.acquisition.channels import standard_name
from bci_app.acquisition.files.opening import FilePath
from bci_app.acquisition.files.recording import Recording, Source, open_recordings
from bci_app.acquisition.markers import parse_classes
from bci_app.calibration.paradigm import Paradigm, Timing
from bci_app.errors import BciError, OutputError, check_type
from bci_app.home import Kind, check_output, write_output
from bci_app.offline import report_plots, signal_plots
from bci_app.offline.cued_signal import band_powers, living_channels, power_over_time
from bci_app.offline.replay_result import ReplayResult

FORMATS = {"svg": Kind.SVG_FIGURE, "pdf": Kind.PDF_FIGURE}
_NAMES = ("map", "confusion", "kappa", "time_frequency", "r_squared")
_MOTOR_CHANNELS = ("C3", "Cz", "C4")
_FEWEST_FOR_A_MAP = 3
# Text stays text, which a drawing program can edit. Journals refuse the Type 3 fonts that a PDF gets by default.
_EDITABLE_TEXT: Any = {"svg.fonttype": "none", "pdf.fonttype": 42}


class FigureError(BciError):
    """The result or the recordings lack what a figure shows."""


class Figures:
    """Draws the figures of an experiment. Each method returns a new `matplotlib.figure.Figure`.

    Parameters
    ----------
    result : ReplayResult, optional
        Needed for `map`, `confusion` and `kappa`.
    recordings : path, mne.io.Raw, mne.Epochs, or a sequence of them, optional
        Needed for `time_frequency` and `r_squared`, which use no decoder.
    **options
        The options of `read_recording`, such as `events`.

    Examples
    --------
    >>> figures = bci_app.Figures(bci_app.replay("S077R12.edf", profile), "S077R12.edf")  # doctest: +SKIP
    >>> figures.confusion().savefig("confusion.png", dpi=300)  # doctest: +SKIP
    >>> figures.save("figures", "pdf")  # doctest: +SKIP
    """

    def __init__(
        self,
        result: ReplayResult | None = None,
        recordings: Source | Sequence[Source | Recording] | None = None,
        **options: Any,
    ) -> None:
        check_type("result", result, ReplayResult | None, "what replay returns (give files as recordings=)")
        self._result = result
        declared = parse_classes(options.get("classes") or ())
        options["classes"] = (*(result.profile.classes if result else ()), *declared)
        self._recordings = [] if recordings is None else open_recordings(recordings, **options)
        if result:
            paradigm = result.profile.paradigm
        else:
            stored = next((Paradigm.from_json(each.paradigm) for each in self._recordings if each.paradigm), None)
            paradigm = stored or Paradigm.of((), Timing(options.get("imagery_s") or Timing().imagery_s))
            paradigm = paradigm.with_classes(name for each in self._recordings for name in each.classes)
        self._paradigm = paradigm.with_classes(declared).only(declared) if declared and not result else paradigm

    def map(self) -> Figure:
        """Draw each trial on the GH-N map, where trials that look alike to the decoder lie close together."""
        if not (self._result and self._result.trials):
            raise FigureError("The map needs the result of a replay that has trials.")
        return report_plots.map_plot(self._result)

    def confusion(self) -> Figure:
        """Draw how often each cued class was predicted as each class."""
        if not (self._result and self._result.all_trials.count):
            raise FigureError("The confusion matrix needs the result of a replay that has labelled trials.")
        return report_plots.confusion_plot(self._result)

    def kappa(self) -> Figure:
        """Draw the kappa of the continuous output against the time after the cue."""
        if not (self._result and self._result.kappa_over_time):
            raise FigureError("Kappa over time needs the result of a replay that has labelled trials.")
        return report_plots.kappa_plot(self._result)

    def time_frequency(self, channels: Sequence[str] = _MOTOR_CHANNELS) -> Figure:
        """Draw each class's change in power from 5 to 35 Hz, against the second before the cue.

        Parameters
        ----------
        channels : sequence of str
            Those of them that the recordings have are shown.
        """
        check_type("channels", channels, list | tuple, "a list of names")
        wanted = [standard_name(str(name)) or str(name) for name in channels]
        shown = self._usable(wanted)
        if not shown:
            raise FigureError(f"The recordings have no signal at {', '.join(wanted)}; name others with channels=.")
        power = power_over_time(self._recordings, shown, self._paradigm)
        if not power.changes:
            raise FigureError("Power over time needs labelled trials with 1.5 s of unbroken signal on either side.")
        return signal_plots.time_frequency_plot(power, shown, self._paradigm)

    def r_squared(self) -> Figure:
        """Draw scalp maps of how much of the variance in mu and beta power the cue explains."""
        channels = self._usable(None)
        if len(channels) < _FEWEST_FOR_A_MAP:
            raise FigureError(f"A scalp map needs {_FEWEST_FOR_A_MAP} or more channels with standard names.")
        contrasts = signal_plots.contrasts(band_powers(self._recordings, channels, self._paradigm))
        if not contrasts:
            raise FigureError("r² needs two or more trials each of two classes, or of one class and rest.")
        return signal_plots.r_squared_plot(contrasts, channels, self._paradigm)

    def drawn(self) -> Iterator[tuple[str, Figure]]:
        """Yield the name and the figure of each one that the result and the recordings allow."""
        for name in _NAMES:
            with suppress(FigureError):
                yield name, getattr(self, name)()

    def save(self, folder: FilePath, format: str = "svg") -> list[Path]:
        """Write each figure that can be drawn, under its method's name, and return the files.

        Parameters
        ----------
        folder : path-like
            It is made if need be. Only figures that this program wrote are replaced.
        format : {"svg", "pdf"}
        """
        check_type("folder", folder, str | Path, "a path")
        if format not in list(FORMATS):
            raise OutputError(f"Figures are saved as {' or '.join(FORMATS)}, not as {format!r:.60}.")
        paths = {name: check_output(Path(folder, f"{name}.{format}"), FORMATS[format]) for name in _NAMES}
        contents = {paths[name]: rendered(figure, format) for name, figure in self.drawn()}
        if not contents:
            raise FigureError("There are no trials to draw.")
        for path, content in contents.items():
            write_output(path, FORMATS[format], content)
        return list(contents)

    def _usable(self, wanted: Sequence[str] | None) -> list[str]:
        """Return the wanted channels, or else all at known positions, that have a signal in every recording."""
        if not self._recordings:
            raise FigureError("This figure shows the EEG itself; give the files as recordings=.")
        if wanted is None:
            wanted = [name for name in self._recordings[0].good_channels if standard_name(name)]
        shared = [name for name in wanted if all(name in each.good_channels for each in self._recordings)]
        return living_channels(self._recordings, shared) if shared else []


def rendered(figure: Figure, format: str) -> bytes:
    """Return a figure as the content of a file in one of the `FORMATS`."""
    content = io.BytesIO()
    with matplotlib.rc_context(_EDITABLE_TEXT):
        figure.savefig(content, format=format, dpi=200, metadata={"Creator": "bci-app"})
    return content.getvalue()
