"""Boards that BrainFlow reads directly, with no vendor's program in between."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from bci_app.acquisition.amplifier import AmplifierSource
from bci_app.acquisition.channels import Names
from bci_app.acquisition.chunks import MIN_RATE_HZ, Samples
from bci_app.acquisition.live_markers import LiveMarkers
from bci_app.acquisition.lsl.discovery import StreamFinder
from bci_app.acquisition.lsl.library import lsl
from bci_app.acquisition.stream_names import ChannelChoice
from bci_app.errors import StreamError

BOARD_PREFIX = "board:"
_PLAYBACK = "playback-file"
_SYNTHETIC = "synthetic"
_POLL_S = 0.01
# Other boards' electrodes go wherever the user puts them, so BrainFlow's names for those are only a guess.
_FIXED_ELECTRODES = (_SYNTHETIC, "unicorn", "muse", "crown", "notion", "brainbit", "enophone")
_ON_SERIAL_PORT = ("cyton", "cyton-daisy", "ganglion", "freeeeg32", "freeeeg128", "ironbci-32", "shimmer3")
_SERIAL_HINT = "serial port, such as COM3 or /dev/ttyUSB0"


@dataclass(frozen=True)
class Board:
    """A kind of board.

    Attributes
    ----------
    name : str
        Such as ``cyton-daisy``.
    channel_count : int
        Of EEG.
    rate_hz : float
    needs : str
        What the user must type to connect, in words, or empty.
    """

    name: str
    channel_count: int
    rate_hz: float
    needs: str

    def address(self, typed: str = "") -> str:
        """Return what to give as the stream's name, with the serial port or ``option=value`` pairs that were typed."""
        return f"{BOARD_PREFIX}{self.name},{typed.strip()}".rstrip(",")


@cache
def _brainflow() -> Any:
    try:
        from brainflow import board_shim
    except ModuleNotFoundError:
        raise StreamError('Boards need BrainFlow; in the project\'s folder, run pip install ".[brainflow]".') from None
    try:
        board_shim.BoardShim.disable_board_logger()
    except OSError as error:
        raise StreamError("BrainFlow's library does not load on this computer; use LSL instead.") from error
    return board_shim


def _session(board_id: int, parameters: Any) -> Any:
    class Session(_brainflow().BoardShim):  # type: ignore[misc]
        def __del__(self) -> None:
            """Do nothing. BrainFlow's own would end any later session with the same board."""

    return Session(board_id, parameters)


@cache
def _board_ids() -> dict[str, int]:
    """Return BrainFlow's number for each board that has EEG. Its streaming board, a network relay, has none."""
    brainflow = _brainflow()
    ids = {}
    for board in brainflow.BoardIds:
        with suppress(brainflow.BrainFlowError):
            description = brainflow.BoardShim.get_board_descr(board.value)
            if description.get("eeg_channels") and description.get("sampling_rate", 0) >= MIN_RATE_HZ:
                ids[board.name.replace("_BOARD", "").replace("_", "-").lower()] = board.value
    return ids


def list_boards() -> list[Board]:
    """Return the boards that BrainFlow knows, by name. Raise `StreamError` if it is not installed."""
    boards = []
    for name, number in sorted(_board_ids().items()):
        description = _brainflow().BoardShim.get_board_descr(number)
        on_serial_port = name in _ON_SERIAL_PORT or name.endswith("-bled") or name.startswith("neuropawn")
        needs = _SERIAL_HINT if on_serial_port else ""
        boards.append(Board(name, len(description["eeg_channels"]), description["sampling_rate"], needs))
    return boards


def _board_name(text: str) -> str:
    name = text.strip().lower().replace("_", "-").replace(" ", "-").removesuffix("-board")
    if name != _PLAYBACK and name not in _board_ids():
        raise StreamError(f"BrainFlow knows no board called '{text}'; 'bci-app streams --boards' lists them.")
    return name


def _parameters(options: list[str]) -> tuple[Any, str | None]:
    """Return BrainFlow's connection parameters, and the board that a played file came from."""
    parameters = _brainflow().BrainFlowInputParams()
    master = None
    for option in filter(str.strip, options):
        key, value = map(str.strip, option.split("=", 1) if "=" in option else ("serial_port", option))
        if key not in vars(parameters):
            raise StreamError(f"'{key}' is not a board's option; choose from {', '.join(vars(parameters))}.")
        if key == "master_board":
            master = _board_name(value)
        elif isinstance(getattr(parameters, key), str):
            setattr(parameters, key, os.path.expanduser(value))  # noqa: PTH111 (most values are not paths)
        elif value.isdecimal():
            setattr(parameters, key, int(value))
        else:
            raise StreamError(f"The board's option {key} must be a whole number, not '{value}'.")
    return parameters, master


class BoardSource(AmplifierSource):
    """A BrainFlow board as a `LiveSource`.

    Parameters
    ----------
    address : str
        ``board:NAME``, then after commas a serial port or any of BrainFlow's parameters as ``option=value``.
    channels, rename : str or sequence of str, optional
        The user's choice of channels; see `eeg_channels`.
    markers : str, optional
        An LSL marker stream to read beside it; see `LiveMarkers`.
    clock : callable
        Tells the time in seconds.
    """

    def __init__(
        self,
        address: str,
        channels: Names | None = None,
        markers: str | None = None,
        *,
        rename: Names | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        brainflow = _brainflow()
        typed_name, *options = address.removeprefix(BOARD_PREFIX).split(",")
        name = _board_name(typed_name)
        parameters, master = _parameters(options)
        if name == _PLAYBACK:
            if master in (None, _PLAYBACK) or not parameters.file:
                raise StreamError(f"Name the file and its board: {BOARD_PREFIX}{name},file=PATH,master_board=cyton.")
            name = master
            parameters.master_board = _board_ids()[name]
            self._board = _session(brainflow.BoardIds.PLAYBACK_FILE_BOARD.value, parameters)
        else:
            self._board = _session(_board_ids()[name], parameters)

        description = brainflow.BoardShim.get_board_descr(_board_ids()[name])
        self._rows = description["eeg_channels"]
        self._stamp_row = description["timestamp_channel"]
        labels = description.get("eeg_names", "").split(",")
        if not name.startswith(_FIXED_ELECTRODES) or len(labels) != len(description["eeg_channels"]):
            labels = [""] * len(description["eeg_channels"])
        choice = ChannelChoice(BOARD_PREFIX + name, labels, (), channels, rename)
        finder = None
        if markers:
            finder = StreamFinder()
            finder.wait_for(None)
        rate_hz = float(description["sampling_rate"])
        cues = LiveMarkers(markers, (), (), rate_hz, finder, wait=True)
        self._connect(name)
        super().__init__(BOARD_PREFIX + name, rate_hz, name == _SYNTHETIC, choice, cues, clock)

    def close(self) -> None:
        """Stop the board, and free its port."""
        super().close()
        self._release()

    def _connect(self, name: str) -> None:
        self._is_prepared = False
        try:
            self._board.prepare_session()
            self._is_prepared = True
            self._board.start_stream()
        except _brainflow().BrainFlowError as error:
            self._release()
            cause = str(error).partition(":")[0].removesuffix("_ERROR").replace("_", " ").lower()
            raise StreamError(
                f"The board '{name}' did not connect ({cause}); switch it on, close other programs that use it, "
                "and check the port or file that was given."
            ) from error

    def _release(self) -> None:
        if self._is_prepared:
            with suppress(_brainflow().BrainFlowError):
                self._board.release_session()
        self._is_prepared = False

    def _pull(self, timeout_s: float) -> tuple[Samples, Samples]:
        deadline_s = time.monotonic() + timeout_s
        try:
            while not self._board.get_board_data_count() and time.monotonic() < deadline_s:
                time.sleep(_POLL_S)
            rows = self._board.get_board_data()
        except _brainflow().BrainFlowError as error:
            raise StreamError(f"The connection to '{self.info.name}' was lost; check the board.") from error
        # BrainFlow stamps with the wall clock.
        return rows[self._rows].T, rows[self._stamp_row] + (lsl().local_clock() - time.time())
