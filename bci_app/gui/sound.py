"""The sound that marks a cue, and tells a person with closed eyes to open them."""

import shutil
import sys
from functools import cache

import numpy as np
from PySide6.QtCore import QProcess, QTemporaryDir
from PySide6.QtWidgets import QApplication

# Most Linux desktops mute the system's beep, but have one of these programs.
_LINUX_PLAYERS = ("pw-play", "paplay", "aplay")
_RATE_HZ = 22_050
_PITCH_HZ = 880
_LENGTH_S = 0.3
_LOUDNESS = 0.4


@cache
def _tone_folder() -> QTemporaryDir:
    """A folder that holds ``tone.wav``, and is removed when the program ends."""
    from scipy.io import wavfile  # slow to import, and most runs make no sound

    times_s = np.arange(round(_LENGTH_S * _RATE_HZ)) / _RATE_HZ
    # The window fades it in and out, since a click would startle.
    tone = _LOUDNESS * np.hanning(len(times_s)) * np.sin(2 * np.pi * _PITCH_HZ * times_s)
    folder = QTemporaryDir()
    wavfile.write(folder.filePath("tone.wav"), _RATE_HZ, (tone * np.iinfo(np.int16).max).astype(np.int16))
    return folder


def play_tone() -> None:
    """Start a short sound, and return at once."""
    player = next(filter(None, map(shutil.which, _LINUX_PLAYERS)), None) if sys.platform == "linux" else None
    if player:
        QProcess.startDetached(player, [_tone_folder().filePath("tone.wav")])
    else:
        QApplication.beep()
