"""What the live loop refuses, whichever interface asks."""

from pathlib import Path

from bci_app.acquisition.channels import columns_of
from bci_app.acquisition.chunks import SourceInfo
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.standing import standing_verdict
from bci_app.calibration.profiles.store import owner_of
from bci_app.calibration.verdict import Verdict
from bci_app.errors import ProfileError


def check_pairing(profile: Profile, info: SourceInfo) -> None:
    """Raise a `BciError` unless the source has the profile's channels, and both are real or both simulated."""
    if profile.simulated and not info.simulated:
        raise ProfileError(
            f"This profile is the simulated person's, but '{info.name}' is real EEG; calibrate on it first."
        )
    if info.simulated and not profile.simulated:
        raise ProfileError(
            f"This profile is a real person's, but '{info.name}' is simulated; connect that person's headset."
        )
    columns_of(profile.channels, info.channels, f"The stream '{info.name}'")


def check_works(profile: Profile) -> None:
    """Raise a `BciError` if the last sitting that could tell found the profile "not working"."""
    if standing_verdict(profile) is Verdict.NOT_WORKING:
        raise ProfileError(
            "This profile was found not working, so its commands would be guesses; "
            "calibrate again, or insist (--insist, or insist=True) to use it anyway."
        )


def check_folder(folder: Path, info: SourceInfo) -> None:
    """Raise a `BciError` if a simulated signal would be recorded among a real person's files."""
    if store := owner_of(folder):
        store.check_accepts(info.simulated)
