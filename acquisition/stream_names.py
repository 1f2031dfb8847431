"""The channel names that a user gave to a live source, remembered for the next time."""

from collections.abc import Sequence
from contextlib import suppress

from bci_app.acquisition.channels import SKIP, Names, eeg_channels, have_positions, parse_names, standard_name
from bci_app.errors import BciError, ChannelError, StreamError
from bci_app.settings import Settings


def _keys(name: str, channel_count: int) -> tuple[str, str]:
    """Return the keys of names that override any labels, and of names that stand in while there are none."""
    return f"{name} ({channel_count} channels)", f"{name} ({channel_count} unlabelled channels)"


def remembered_names(name: str, channel_count: int, labelled: bool = False) -> tuple[str, ...]:
    """Return the names that are remembered for the columns of this source, if any."""
    stored = Settings.load().channel_names
    overriding, standing_in = _keys(name, channel_count)
    names = stored.get(overriding) or (None if labelled else stored.get(standing_in)) or []
    # Version 0.1.0 could store a preset's name letter by letter.
    return tuple(names) if any(len(each) > 1 for each in names) else ()


def remember_names(name: str, channel_count: int, names: Names, *, override: bool = False) -> None:
    """Remember names for the columns of a source.

    Parameters
    ----------
    name : str
        The stream's or board's name.
    channel_count : int
        How many columns it has.
    names : str or sequence of str
        A preset, or a name for each column in order with ``-`` to skip one. With none, the old ones are forgotten.
    override : bool
        Use them even if the source has labels of its own.
    """
    names = parse_names(names)
    keys = _keys(name, channel_count)
    stored = {key: value for key, value in Settings.load().channel_names.items() if key not in keys}
    if names:
        eeg_channels([""] * channel_count, rename=names, source=f"The stream '{name}'")
        stored[keys[0] if override else keys[1]] = list(names)
    Settings.change(channel_names=stored)


class ChannelChoice:
    """Which columns of a live source are EEG, and their names.

    Parameters
    ----------
    name : str
        The stream's or board's name.
    labels, kinds : sequence of str
        How it describes each column.
    channels, rename : str or sequence of str, optional
        The user's choice; see `eeg_channels`.

    Attributes
    ----------
    columns : list of int
    names : tuple of str
    """

    def __init__(
        self, name: str, labels: Sequence[str], kinds: Sequence[str], channels: Names | None, rename: Names | None
    ) -> None:
        subject = f"The stream '{name}'"
        labelled = any(have_positions([each]) for each in eeg_channels(labels, kinds).values())
        remembered = remembered_names(name, len(labels), labelled)
        eeg = None
        if remembered and rename is None and not _names_every_column(channels, remembered):
            # Unless they fit, `channels` are new names, and not a selection among the remembered ones.
            with suppress(ChannelError):
                eeg = eeg_channels(labels, kinds, channels, rename=remembered, source=subject)
        self._to_remember: Names | None = None
        if eeg is None:
            eeg = eeg_channels(labels, kinds, channels, rename=rename, source=subject)
            if not labelled and have_positions(list(eeg.values())):
                self._to_remember = rename or channels
        if not eeg:
            raise StreamError(f"{subject} has no EEG channels, only {', '.join(labels[:8])}.")
        self._name = name
        self._channel_count = len(labels)
        self.columns = list(eeg)
        self.names = tuple(eeg.values())

    def confirm(self) -> None:
        """Remember names that were given to unlabelled columns. Call it once the source has proved usable."""
        if self._to_remember:
            # A read-only data folder must not stop control.
            with suppress(BciError):
                remember_names(self._name, self._channel_count, self._to_remember)
        self._to_remember = None


def _names_every_column(channels: Names | None, remembered: Sequence[str]) -> bool:
    """Whether `channels` is a whole new naming, such as the old names in a corrected order."""
    if channels is None:
        return False
    given = parse_names(channels)
    old = [standard_name(name) or name for name in remembered if name != SKIP]
    new = [standard_name(name) or name for name in given]
    return new != old and (SKIP in given or len(given) >= len(old))
