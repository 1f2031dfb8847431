"""Adding day after day to a profile, against training on all days at once."""

import bci_app

from . import data


def adding_days():
    """Score each of person A's later days, after all the days before it."""
    days = [[data.team_recording("A", name) for name in data.team_runs("A", f"day{day}-*")] for day in range(1, 6)]
    # The first run of day 1 lost too many samples.
    del days[0][0]
    first = bci_app.calibrate(days[0])
    added = first
    rows = []
    for count in (2, 3):
        added = bci_app.calibrate(days[count - 1], base=added)
        at_once = bci_app.calibrate([run for day in days[:count] for run in day])
        later = [run for day in days[count:] for run in day]
        profiles = {"day 1 alone": first, "added day by day": added, "all at once": at_once}
        scores = {name: bci_app.replay(later, profile).accuracy for name, profile in profiles.items()}
        rows.append({"days": f"1 to {count}, tested on the rest"} | scores)
    return rows
