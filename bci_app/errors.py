"""The errors that users see. Each is one sentence: what happened, and what to do."""


class BciError(Exception):
    """A problem that the user can fix."""


class RecordingError(BciError):
    """A file cannot be read or written as a recording."""


class StreamError(BciError):
    """An LSL stream cannot be found or used."""


class ChannelError(BciError):
    """The signal lacks the channels that the job needs."""


class CalibrationError(BciError):
    """The cues or settings do not allow a calibration."""


class ProfileError(BciError):
    """A profile or base model is missing, damaged or unsuitable."""


class OutputError(BciError):
    """Commands or results cannot be sent where they were asked for."""
