"""How a stored profile appears in a list."""

from dataclasses import dataclass

from bci_app.calibration.profiles.profile import Profile


@dataclass(frozen=True)
class Entry:
    """One line in a list of profiles.

    Attributes
    ----------
    user : str
    verdict : str
        The latest sitting's, or what is wrong with a file that cannot be opened.
    created : str
        In ISO 8601, or empty if there is no profile to describe.
    classes : tuple of str
    trial_count : int
        The trials that `accuracy` rests on.
    accuracy : float or None
    simulated : bool
    name : str
        What to call it in order to choose it, such as ``profile-0002``.
    current : bool
        Whether it is the one in use.
    """

    user: str
    verdict: str
    created: str = ""
    classes: tuple[str, ...] = ()
    trial_count: int = 0
    accuracy: float | None = None
    simulated: bool = False
    name: str = ""
    current: bool = False

    @classmethod
    def of(cls, user: str, profile: Profile, name: str, current: bool) -> "Entry":
        """Describe a profile."""
        return cls(
            user=user,
            verdict=profile.verdict,
            created=profile.created,
            classes=profile.classes,
            trial_count=profile.assessment.score.count,
            accuracy=profile.accuracy,
            simulated=profile.simulated,
            name=name,
            current=current,
        )

    def __str__(self) -> str:
        if not self.created:
            return f"{self.user}: {self.verdict}"
        score = "no trials" if self.accuracy is None else f"{self.accuracy:.0%} of {self.trial_count} trials"
        who = f"{self.user} (simulated)" if self.simulated else self.user
        return f"{who}: {self.created}, {', '.join(self.classes)}, {score}, {self.verdict}"
