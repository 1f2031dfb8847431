"""Which variable of a .mat or .npz file holds what: as the user says, or as its name and shape show."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bci_app.acquisition.channels import standard_name
from bci_app.acquisition.files.contents import ChoiceError
from bci_app.acquisition.files.variables import Variables, describe

# What people call each variable, in lower case and without underscores. A struct's field goes by its last part.
_USUAL_NAMES = {
    "rate": r"fs|sr|srate|sfreq|fsample|rate|freq|sampl\w*(rate|freq\w*)",
    "labels": r"y|(class|true)?labels?|targets?|trialinfo|stims|events?|markers?|triggers?|type|typ",
    "onsets": r"pos|onsets?|latency|(event|cue|trial)(pos|onsets?|samples?|times?|starts?)",
    "channels": r"clab|chans?|channels?|(ch|chan|channel)(names?|labels?)|electrodes?",
    "class names": r"class(es|names?)?",
    "times": r"t|times?|timestamps?|sampletime",
}
# Even one second of EEG has this many samples.
_FEWEST_SAMPLES = 80
# Beside a much larger array, a smaller one is a table of events or positions.
_RIVAL_SHARE = 0.1


class Roles:
    """Finds the variable for each role.

    Parameters
    ----------
    name : str
        The file, for errors.
    variables : dict
        Its arrays, by name.
    given : mapping
        The user's choice of variable for some roles.
    """

    def __init__(self, name: str, variables: Variables, given: Mapping[str, str]) -> None:
        self._name = name
        self._variables = variables
        self._chosen = {role: self._existing(variable) for role, variable in given.items()}
        if "signal" not in self._chosen:
            self._chosen["signal"] = self._only_signal()
        # FieldTrip and EEGLAB keep electrode names under "label" and "labels".
        self._choose("channels", [name for name, values in variables.items() if _are_electrodes(values)])
        for role, usual in _USUAL_NAMES.items():
            self._choose(role, [name for name in variables if re.fullmatch(usual, _plain(name))])

    def __getitem__(self, role: str) -> NDArray[Any] | None:
        """Return the array that has a role, or None."""
        return self._variables[self._chosen[role]] if role in self._chosen else None

    def name_of(self, role: str) -> str:
        """Return the name of the variable that has a role."""
        return self._chosen[role]

    @property
    def has_unused_lists(self) -> bool:
        """Whether some list has no role, and so might be the labels."""
        return any(array.ndim for name, array in self._variables.items() if name not in self._chosen.values())

    def ask(self, problem: str, example: str = "signal=NAME,labels=NAME") -> ChoiceError:
        """Return the error that lists the variables and asks the user to name them."""
        return ChoiceError(
            f"{self._name} {problem}; name its variables, as in --variables {example}, "
            f"from {describe(self._variables)}.",
            "variables",
            list(self._variables),
        )

    def _existing(self, wanted: str) -> str:
        alike = [name for name in self._variables if name.casefold() == wanted.casefold()]
        if not alike:
            raise self.ask(f"has no variable '{wanted}'")
        return wanted if wanted in alike else alike[0]

    def _only_signal(self) -> str:
        sizes = {
            name: array.size
            for name, array in self._variables.items()
            if array.dtype.kind in "iuf" and array.ndim in (2, 3) and max(array.shape) >= _FEWEST_SAMPLES
            if not re.fullmatch(_USUAL_NAMES["times"], _plain(name)) and name not in self._chosen.values()
        }
        rivals = [name for name, size in sizes.items() if size > _RIVAL_SHARE * max(sizes.values())]
        if len(rivals) != 1:
            raise self.ask(
                "holds several arrays that could be the EEG" if rivals else "holds no array that looks like EEG"
            )
        return rivals[0]

    def _choose(self, role: str, fitting: list[str]) -> None:
        """Give a role to the only unused variable that fits it, looking first in the signal's own struct."""
        found = [name for name in fitting if name not in self._chosen.values()]
        struct = self._chosen["signal"].rpartition(".")[0]
        found = [name for name in found if name.rpartition(".")[0] == struct] or found
        if len(found) == 1:
            self._chosen.setdefault(role, found[0])


def _plain(name: str) -> str:
    return name.rpartition(".")[2].replace("_", "").lower()


def _are_electrodes(values: NDArray[Any]) -> bool:
    if values.dtype.kind != "U" or values.ndim != 1 or len(set(values)) < len(values):
        return False
    return bool(np.mean([standard_name(value) is not None for value in values]) > 0.5)
