"""What a new sitting takes over from a profile."""

from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.training.base_model import shipped_base
from bci_app.calibration.training.memory import Memory
from bci_app.calibration.training.tuned import TunedPart

# A decoder whose right label leads by fewer log-odds than this is right in under 62% of two-class trials.
_FAINT_MARGIN = 0.25
# Fewer trials than this have done the base little harm, and are too few to call useless.
_FEWEST_TRIALS = 10


def memory_to_continue(profile: Profile, seed: int) -> Memory:
    """Return the profile's memory or, if its trials taught it nothing, the start that it had.

    Training on trials without control only blurs the base, and would hide a good day after a bad one. A profile
    from another base than the shipped one cannot go back, since it does not keep that base.
    """
    margin = profile.rest.class_margin if profile.margin is None else profile.margin
    ever_worked = any(sitting.assessment.above_chance for sitting in profile.sittings)
    if ever_worked or margin >= _FAINT_MARGIN or profile.memory.rounds < _FEWEST_TRIALS:
        return profile.memory
    if profile.from_scratch:
        return Memory(TunedPart.untrained(profile.channels, seed))
    base = shipped_base()
    return Memory(base.on_channels(profile.channels)) if profile.people == base.people else profile.memory
