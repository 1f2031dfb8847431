"""From cue to figure: send markers as a PsychoPy script does, then calibrate on the recording and draw it.

python examples/experiment.py present
bci-app record --stream MyHeadset --markers MyExperiment      (in a second terminal)
python examples/experiment.py analyse recordings/FILE.vhdr
"""

import sys
import time
from pathlib import Path

import bci_app
from bci_app.acquisition.lsl.library import lsl
from bci_app.calibration.protocol import Protocol

PARADIGM = bci_app.read_paradigm(Path(__file__).with_name("mental_tasks.toml"))
CODES = {"subtraction": "1", "singing": "2", "rest": "3", "pause": "4"}


def present(paradigm=PARADIGM, name="MyExperiment", wait=time.sleep, clock=None):
    """Show each cue, and send its code at that moment."""
    pylsl = lsl()  # pylsl itself, set up to stay on this computer
    clock = clock or pylsl.local_clock
    outlet = pylsl.StreamOutlet(pylsl.StreamInfo(name, "Markers", 1, 0, "string", name))
    print(f"Waiting for: bci-app record --stream YOUR_HEADSET --markers {name}")
    while not outlet.wait_for_consumers(1):
        pass
    wait(3)  # the recorder connects a moment before it starts to write
    for step in Protocol(paradigm):
        # In PsychoPy: stimulus.draw(); window.callOnFlip(outlet.push_sample, [code]); window.flip()
        print(paradigm.task(step.label).instruction if step.is_trial else step.text)
        outlet.push_sample([CODES[step.label]], clock())
        wait(step.duration_s)
    print("Done. Stop the recording with Ctrl+C.")


def analyse(path, paradigm=PARADIGM, folder="figures"):
    """Calibrate on the first half of the trials, score the second half, and save the figures."""
    events = {code: label for label, code in CODES.items()}
    profile = bci_app.calibrate(path, paradigm.trial_count // 2, events, paradigm=paradigm)
    result = bci_app.replay(path, profile, events=events)  # the trials that were trained on are not scored
    print(result.all_trials)
    for file in bci_app.Figures(result, path, events=events).save(folder, "pdf"):
        print(file)
    return result


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["present"]:
            present()
        case ["analyse", path]:
            analyse(path)
        case _:
            sys.exit(__doc__)
