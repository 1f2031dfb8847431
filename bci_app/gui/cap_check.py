"""Whether the cap is on, for the Connect screen. This holds no widget."""

from bci_app.acquisition.chunks import Samples
from bci_app.models.stream.conditioning import Conditioned, Conditioner
from bci_app.models.stream.scalp import CHECK_LENGTH, ScalpCheck

# One stretch of real EEG in a hundred fails the check, which would make the warning flicker. Two in a row seldom do.
_STRETCHES = 2


def is_off_scalp(samples: Samples, rate_hz: float) -> bool:
    """Judge the last few seconds as control will. Noise can pass for a good electrode when each is judged alone.

    Parameters
    ----------
    samples : ndarray, shape (samples, channels)
        In microvolts. With less than three seconds, the answer is False.
    rate_hz : float
    """
    signal = Conditioned.joined(list(Conditioner(samples.shape[1], rate_hz)(samples))).broadband
    if len(signal) < _STRETCHES * CHECK_LENGTH:
        return False
    stretches = signal[-_STRETCHES * CHECK_LENGTH :].reshape(_STRETCHES, CHECK_LENGTH, -1)
    return all(ScalpCheck().update(stretch) for stretch in stretches)
