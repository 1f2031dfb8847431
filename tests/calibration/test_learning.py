"""The decoder learns the person in front of it, and says only what the trials have earned."""

from dataclasses import replace

import mne
import numpy as np
import pytest
import scipy
from support.signals import HANDS, during, microvolts, simulated_raw, with_volts

import bci_app
from bci_app.acquisition.channels import PRESETS, mirror_order
from bci_app.acquisition.chunks import Chunk, SourceInfo
from bci_app.acquisition.files.recording import Cue
from bci_app.calibration.calibrator import Calibrator
from bci_app.calibration.findings import FindingKind
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.standing import may_replace
from bci_app.calibration.training import memory
from bci_app.calibration.training.base_model import shipped_base
from bci_app.calibration.training.own_filters import fit_own_filters
from bci_app.calibration.trials import Lean


def kinds(profile):
    return [finding.kind for finding in profile.findings]


def test_swapped_wires_are_learned_and_named(training, later, profile):
    def swapped(raw):
        return with_volts(raw, raw.get_data()[mirror_order(raw.ch_names)])

    rewired = bci_app.calibrate(swapped(training))
    assert bci_app.replay(swapped(later), rewired).accuracy >= 0.9 and rewired.verdict == "works"
    assert kinds(rewired) == [FindingKind.SWAPPED] and "wiring" in rewired.notes[-1]
    assert kinds(profile) == []


def test_channels_under_the_wrong_names_are_learned(training, later):
    order = np.random.default_rng(1).permutation(len(training.ch_names))
    earlier, afterwards = (with_volts(raw, raw.get_data()[order]) for raw in (training, later))
    assert bci_app.replay(afterwards, bci_app.calibrate(earlier)).accuracy >= 0.9


def test_a_real_person_whom_the_base_does_not_fit_is_learned(data):
    runs = sorted((data / "openbci-team" / "B").glob("*.xdf"))
    names = ["C3", "C4", "Cz", "FC1", "FC2", "FC5", "FC6", "CP1", "CP2", "CP5", "CP6"]
    options = {"events": {"1": "rest", "2": "left_hand", "3": "right_hand"}, "channels": names}
    assert bci_app.replay(runs[9:], bci_app.calibrate(runs[:9], 30, **options), **options).accuracy >= 0.66


@pytest.mark.parametrize("channels", [PRESETS["motor-8"], PRESETS["motor-3"], ("C3", "Cz", "C4", "T7", "T8")])
def test_one_sided_jaw_muscle_is_called_muscle(channels):
    raw = simulated_raw(16, skill=0, channels=channels, rest_s=5)
    high_pass = scipy.signal.butter(4, 20, "highpass", fs=250, output="sos")
    muscle = scipy.signal.sosfilt(high_pass, np.random.default_rng(0).normal(0, 2e-5, (2, raw.n_times)))
    volts = raw.get_data()
    for side, label, noise in zip(("37", "48"), HANDS, muscle, strict=True):
        volts[[name[-1] in side for name in channels]] += noise * during(raw, label)
    profile = bci_app.calibrate(with_volts(raw, volts))
    assert (profile.verdict, profile.above_chance, kinds(profile)) == ("not working", False, [FindingKind.MUSCLE])
    assert "from muscle" in str(profile.assessment)


def test_a_failed_calibration_says_where_to_move_electrodes_and_that_there_is_no_rhythm():
    raw = simulated_raw(6, skill=0, channels=PRESETS["cyton"])
    noise = np.random.default_rng(0).normal(0, 3e-6, (9, raw.n_times))
    profile = bci_app.calibrate(with_volts(raw, scipy.signal.lfilter([1], [1, -0.95], noise[1:] + noise[0])))
    assert kinds(profile) == [FindingKind.FEW_ELECTRODES, FindingKind.NO_RHYTHM]
    assert "to Cz, FC3, FC4, CP3, CP4" in profile.findings[0].advice


def test_each_sitting_is_judged_alone(profile, later):
    bad_day = bci_app.calibrate(simulated_raw(6, seed=5, skill=0, rest_s=5), base=profile)
    assert bad_day.verdict != "works" and bad_day.assessment.score.count == 6
    good_day = bci_app.calibrate(later, base=bad_day)
    assert [sitting.assessment.score.count for sitting in good_day.sittings] == [20, 6, 12]
    assert good_day.verdict == "works" and len(good_day.trials) == 38


def test_signal_is_trained_on_once_whatever_its_form(training, profile, tmp_path):
    training.export(tmp_path / "other name.edf")
    shifted = training.annotations.copy()
    shifted.onset[1:] -= 0.437
    forms = [
        training,
        tmp_path / "other name.edf",
        training.copy().crop(13.337).resample(500),
        mne.Epochs(training, event_id=list(HANDS), tmin=0, tmax=4, baseline=None),
        with_volts(training, 3 * training.get_data()),
        training.copy().set_eeg_reference(),
        training.copy().set_annotations(shifted),
    ]
    for form in forms:
        with pytest.raises(bci_app.BciError, match="already calibrated on this very signal"):
            bci_app.calibrate(form, base=profile)
    twice = bci_app.calibrate([training.copy().crop(0, 50)] * 2)
    assert (len(twice.trials), twice.repeated) == (4, 4)


def test_replay_scores_only_trials_that_are_new(training, profile, later):
    half = bci_app.replay(training, bci_app.calibrate(training, 10))
    assert [trial.trained_on for trial in half.trials] == [True] * 10 + [False] * 10
    assert half.all_trials.count == half.commands.attempts == 10
    assert bci_app.replay(training, profile).notes == [
        "The profile was calibrated on 20 of these trials, so these scores are too high."
    ]
    assert bci_app.replay(later, profile).notes == []


def test_the_base_knows_its_people_in_any_letter_case(profile, later, tmp_path):
    later.export(tmp_path / "s007r12.edf")
    assert "pretrained on S007" in bci_app.replay(tmp_path / "s007r12.edf", profile).notes[0]


def test_real_and_simulated_trials_never_share_a_profile(profile, later):
    with pytest.raises(bci_app.BciError, match="trials before it are simulated"):
        bci_app.calibrate(later, base=replace(profile, simulated=True))


def test_a_class_that_joins_late_learns_as_fast_as_one_that_was_declared():
    raw = simulated_raw(10, classes=("feet", "tongue"), rest_s=12)

    def tongue_weights(classes):
        calibrator = Calibrator(raw.ch_names, Paradigm.of(classes), shipped_base(), more_classes=not classes)
        calibrator.begin(SourceInfo("", tuple(raw.ch_names), 250))
        calibrator.add_cues(Cue(each["onset"], each["description"]) for each in raw.annotations)
        calibrator.push(Chunk(microvolts(raw)))
        tuned = calibrator.profile().memory.tuned
        return tuned.network.weights[0][:, tuned.classes.index("tongue")]

    declared, joined = tongue_weights(["feet", "tongue"]), tongue_weights([])
    assert np.linalg.norm(joined) == pytest.approx(np.linalg.norm(declared), rel=0.2)


def test_the_kept_signal_stays_within_its_size_and_keeps_rare_labels():
    labels = ["feet"] * 5 + ["left_hand", "rest"] * 300
    stretches = [memory.Stretch(label, np.zeros((350, 64), "f4"), {}) for label in labels]
    newest = stretches[-1]
    memory.make_room(stretches)
    assert len(stretches) == memory.MOST_BYTES // (2 * 350 * 64) and stretches[-1] is newest
    assert [stretch.label for stretch in stretches].count("feet") == 5


@pytest.mark.parametrize("group_count", [2, 3])
def test_left_out_scores_find_a_real_difference_and_no_other(group_count):
    rng = np.random.default_rng(0)
    groups = (np.arange(60) % group_count).tolist()

    def accuracy(effect):
        signals = [rng.normal(size=(200, 6)) * np.where(np.arange(6) == group, effect, 1) for group in groups]
        stretches = [memory.Stretch("", signal.astype("f4"), {}) for signal in signals]
        return np.mean(fit_own_filters(stretches, groups, tuple(range(6)), 16).left_out_scores.argmax(axis=1) == groups)

    assert accuracy(0.5) == 1
    assert np.mean([accuracy(1) for _ in range(5)]) == pytest.approx(1 / group_count, abs=0.08)


def test_a_lean_is_followed_but_a_run_of_one_clear_class_is_no_lean():
    def last_lead(margin, leads):
        lean = Lean(margin)
        for lead in leads:
            lean.observe(np.array([lead / 2, -lead / 2, 0]))
        return float(-np.diff(lean.corrected(np.array([leads[-1] / 2, -leads[-1] / 2, 0]))[:2])[0])

    assert last_lead(1, [3, 1] * 10) == pytest.approx(1 - 2 * 20 / 23)
    assert last_lead(8, [8] * 20) > 6


def test_a_few_good_added_trials_stay_in_use_and_a_few_bad_ones_do_not(profile, later):
    good = bci_app.calibrate(later, 4, base=profile)
    bad = bci_app.calibrate(later, 4, {"left_hand": "right_hand", "right_hand": "left_hand"}, base=profile)
    assert good.verdict == bad.verdict == "too few trials to tell"
    assert may_replace(good, profile) and not may_replace(bad, profile)


def test_trials_without_rest_or_too_short_say_so(training):
    def epochs(tmax):
        return mne.Epochs(training, event_id=list(HANDS), tmin=0, tmax=tmax, baseline=None)

    assert "no rest between the trials" in bci_app.calibrate(epochs(4), 4).notes[0]
    with pytest.raises(bci_app.BciError, match="A switch is one class against rest"):
        bci_app.calibrate(epochs(4), 2, classes=["left_hand"])
    with pytest.raises(bci_app.BciError, match="too short"):
        bci_app.calibrate(epochs(1))


def test_replay_says_when_the_sides_are_swapped(profile, later):
    swapped = with_volts(later, later.get_data()[mirror_order(later.ch_names)])
    assert "check the wiring" in bci_app.replay(swapped, profile).notes[0]


def test_a_day_without_control_does_not_hide_the_good_day_after_it(later):
    bad_day = bci_app.calibrate(simulated_raw(24, seed=3, skill=0, rest_s=5))
    good_day = bci_app.calibrate(later, base=bad_day)
    assert [sitting.assessment.above_chance for sitting in good_day.sittings] == [False, True]
    assert good_day.accuracy >= 0.9 and good_day.memory.rounds == 12


def test_adding_a_day_trains_as_all_days_at_once_do(training, profile, later, tmp_path):
    profile.save(tmp_path / "me.safetensors")
    added = bci_app.calibrate(later, base=bci_app.Profile.load(tmp_path / "me.safetensors"))
    at_once = bci_app.calibrate([training, later])
    start, first, second = (each.memory.tuned.network.kernel for each in (profile, added, at_once))
    assert np.linalg.norm(first - second) < 0.05 * np.linalg.norm(second - start)
