"""Practice that also sends its decisions over LSL, so that their delay can be timed. Users' practice sends none."""

from dataclasses import dataclass

from bci_app.control.outputs.network import LslOutput
from bci_app.live.practising import Practising, StartPractice


@dataclass(frozen=True)
class StartTimedPractice(StartPractice):
    """Starts a `TimedPractice`."""

    def build(self, host):
        """Make the mode."""
        return TimedPractice(host, self)


class TimedPractice(Practising):
    """Sends each decision once the game has moved."""

    def __init__(self, host, request):
        super().__init__(host, request)
        self._output = LslOutput(request.profile.paradigm.labels)

    def decoded(self, frames, decisions):
        """Play on, and send."""
        super().decoded(frames, decisions)
        for decision in decisions:
            self._output.probabilities([*decision.probabilities.values(), decision.intent], 0)
