"""bci-app demo: the whole path, on the simulated person."""

from argparse import Namespace
from dataclasses import asdict

from bci_app.acquisition.files.recording import Cue
from bci_app.acquisition.markers import REST, class_in_words
from bci_app.acquisition.simulator import SimulatedPerson
from bci_app.calibration.calibrator import Calibrator
from bci_app.calibration.decoder import Decoder
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.protocol import Protocol, Step, perform
from bci_app.calibration.training.base_model import shipped_base
from bci_app.cli.terminal import decision_line, profile_lines, progress_bar, show, tell
from bci_app.control.controller import SETTLE_S, Controller
from bci_app.live.calibration_plan import DEFAULT_CLASSES


def run(arguments: Namespace) -> None:
    """Calibrate the simulated person, and show the last decision of each thing that they then imagine."""
    seed = arguments.seed or 0
    person = SimulatedPerson(arguments.skill, seed)
    tell("Calibrating the simulated person, faster than life.")
    profile = _calibrated(person, Paradigm.of(arguments.classes or DEFAULT_CLASSES), seed)
    steps = [Step(REST, SETTLE_S)]
    for name in profile.classes * 2:
        steps += [Step(label, profile.paradigm.timing.imagery_s) for label in (name, REST)]
    decoder = Decoder(profile, person.info.rate_hz)
    controller = Controller(profile)
    lines = [*profile_lines(profile), "", "The simulated person takes control:"]
    control = []
    for step, chunk in zip(steps, perform(person, steps), strict=True):
        last = controller.decide(decoder.push(chunk))[-1]
        control.append({"imagining": step.label} | asdict(last))
        doing = "rests" if step.label == REST else f"imagines {class_in_words(step.label)}"
        lines.append(f"  {doing:20}{decision_line(last)}")
    show(arguments, profile.as_json() | {"control": control}, lines)


def _calibrated(person: SimulatedPerson, paradigm: Paradigm, seed: int) -> Profile:
    protocol = Protocol(paradigm, seed=seed)
    calibrator = Calibrator(person.info.channels, paradigm, shipped_base())
    calibrator.begin(person.info)
    with progress_bar("Calibrating") as progress:
        for chunk in perform(person, protocol):
            calibrator.add_cues(Cue(marker.sample / person.info.rate_hz, marker.text) for marker in chunk.markers)
            calibrator.push(chunk)
            progress(calibrator.ledger.trial_count / protocol.trial_count)
            if calibrator.assess().reliably_good:
                break
    return calibrator.profile()
