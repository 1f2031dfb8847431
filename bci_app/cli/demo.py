"""bci-app demo"""

from argparse import Namespace
from dataclasses import asdict

from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.markers import REST, spoken
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.protocol import Protocol, Step, perform
from bci_app.calibration.training.base_model import shipped_base
from bci_app.cli.terminal import decision_line, profile_lines, progress_bar, show, tell
from bci_app.control.controller import SETTLE_S, Controller

_CLASSES = ("left_hand", "right_hand")


def run(arguments: Namespace) -> None:
    person = SimulatedPerson(arguments.skill, arguments.seed or 0)
    tell("Calibrating the simulated person, faster than life.")
    from bci_app.calibration.calibrator import Calibrator

    protocol = Protocol(_CLASSES, seed=arguments.seed or 0)
    calibrator = Calibrator(person.info.channels, Paradigm.of(_CLASSES), shipped_base())
    calibrator.begin(person.info)
    with progress_bar("Calibrating") as progress:
        for chunk in perform(person, protocol):
            calibrator.add_cues(Cue(marker.sample / person.info.rate_hz, marker.text) for marker in chunk.markers)
            calibrator.push(chunk)
            progress(calibrator.ledger.trial_count / protocol.trial_count)
            if calibrator.assess().reliably_good:
                break
    profile = calibrator.profile()

    steps = [Step(REST, SETTLE_S), *(Step(label, 4) for name in _CLASSES * 2 for label in (name, REST))]
    decoder, controller = Decoder(profile, person.info.rate_hz), Controller(profile)
    lines, control = [*profile_lines(profile), "", "The simulated person takes control:"], []
    for step, chunk in zip(steps, perform(person, iter(steps)), strict=True):
        last = controller.decide(decoder.push(chunk))[-1]
        control.append({"imagining": step.label} | asdict(last))
        lines.append(f"  {'rests' if step.label == REST else 'imagines ' + spoken(step.label):20}{decision_line(last)}")
    show(arguments, profile.as_json() | {"control": control}, lines)
