"""Where a profile stands, all its sittings considered."""

from bci_app.acquisition.markers import REST
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.verdict import Verdict


def standing_verdict(profile: Profile) -> Verdict:
    """Return the verdict of the latest sitting that could tell. A few added trials overturn nothing."""
    verdicts = (sitting.assessment.verdict for sitting in reversed(profile.sittings))
    return next((verdict for verdict in verdicts if verdict is not Verdict.TOO_FEW), Verdict.TOO_FEW)


def imagery_trial_count(profile: Profile) -> int:
    """Return how many trials of imagery it has been calibrated on."""
    return sum(label != REST for label in profile.log.labels)


def may_replace(new: Profile, current: Profile) -> bool:
    """Return whether a new calibration may become the current profile unasked."""
    if new.verdict is Verdict.WORKS or new.simulated != current.simulated:
        return True
    continues = [each.created for each in new.sittings[:-1]] == [each.created for each in current.sittings]
    if continues and standing_verdict(new) is Verdict.WORKS and new.assessment.looks_usable:
        # A few good trials cannot prove control by themselves, but they give no cause to throw them away.
        return True
    return standing_verdict(current) is not Verdict.WORKS and imagery_trial_count(new) >= imagery_trial_count(current)
