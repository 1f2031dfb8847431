import mne_bids
import pytest
from support.live import guide, troubled_session

from bci_app.acquisition.files.recording import Recording
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.protocol import StepKind
from bci_app.errors import BciError
from bci_app.live.calibration_plan import Plan
from bci_app.live.guided_calibration import SET_ASIDE_NEWS, LiveCalibration, Phase


def cued(calibration):
    return calibration.step and calibration.step.label != "rest"


def labels(profile):
    return [trial.label for trial in profile.trials]


def test_an_interrupted_calibration_survives_a_fresh_start_and_is_continued_and_exported(session, cli, tmp_path):
    store = UserStore("me")
    first = LiveCalibration(session, store, Plan(trial_count=4, seed=0))
    guide(session, first, lambda: first.trials_done == 2)
    session.close()  # as if the program had died
    first.training.put(None)
    interrupted = store.unfinished()
    assert interrupted.classes == ["left_hand", "right_hand"]
    assert not store.history()

    session = troubled_session(seed=1)
    afresh = LiveCalibration(session, store, Plan())
    guide(session, afresh, lambda: afresh.step_done > 0.1)
    afresh.finish()
    guide(session, afresh)
    assert afresh.phase is Phase.FAILED
    assert "nothing was changed" in afresh.error
    assert store.unfinished() == interrupted

    continued = LiveCalibration(session, store, Plan(trial_count=4, resuming=True, seed=1))
    guide(session, continued)
    assert labels(store.load())[:2] == labels(first.training.profile)[:2]
    assert len(store.load().trials) == 4
    assert store.unfinished() is None

    cli("profiles", "bids", tmp_path / "bids", "--user", "me")
    paths = mne_bids.find_matching_paths(tmp_path / "bids", extensions=".vhdr")
    raws = [mne_bids.read_raw_bids(path, verbose="error") for path in paths]
    assert sorted(text for raw in raws for text in raw.annotations.description if "hand" in text) == sorted(
        labels(store.load())
    )


def test_a_trial_that_a_pause_cuts_short_is_repeated_and_feedback_starts_at_once(session):
    calibration = LiveCalibration(session, UserStore("me"), Plan(trial_count=4, seed=0))
    guide(session, calibration, lambda: cued(calibration))
    assert list(calibration.feedback) == ["left_hand", "right_hand", "rest"]
    calibration.pause()
    guide(session, calibration, lambda: calibration.training.outcomes)
    calibration.resume()
    guide(session, calibration)
    assert sorted(labels(calibration.profile)) == ["left_hand"] * 2 + ["right_hand"] * 2
    assert calibration.profile.left_out == 1


def test_own_cues_are_the_only_cues_and_every_rest_has_its_marker(session):
    store = UserStore("me")
    calibration = LiveCalibration(session, store, Plan(trial_count=2, seed=0))
    source = session.loop.source
    steps = []

    def the_stream_contradicts():
        if calibration.step and not (steps and steps[-1] is calibration.step):
            steps.append(calibration.step)
            source.mark("right_hand", 0)
            source.person.imagining = calibration.step.label

    guide(session, calibration, the_stream_contradicts)
    assert [step.kind for step in steps[:3]] == [StepKind.FREE_REST, StepKind.CLOSE_EYES, StepKind.OPEN_EYES]
    assert labels(calibration.profile) == [step.label for step in steps if step.label != "rest"]
    recording = Recording(next(store.recordings.glob("*.vhdr")))
    assert [cue.label for cue in recording.cues if cue.label != "pause"] == [step.label for step in steps]
    assert recording.paradigm["tasks"][0]["name"] == "left_hand"


def test_a_barely_started_calibration_is_kept_beside_a_working_profile(session, simulated_profile):
    store = UserStore("me")
    working = store.save(simulated_profile)
    calibration = LiveCalibration(session, store, Plan(seed=0))
    guide(session, calibration, lambda: calibration.trials_done)
    calibration.finish()
    guide(session, calibration)
    assert store.stored() == [working, calibration.path]
    assert (calibration.is_current, calibration.news) == (False, [SET_ASIDE_NEWS])


def test_the_simulated_person_cannot_calibrate_under_a_real_persons_name(session, user):
    with pytest.raises(BciError, match="'me' is a real person"):
        LiveCalibration(session, UserStore(user), Plan())
    assert not UserStore(user).recordings.exists()


def test_a_streams_cues_bring_their_classes(session):
    calibration = LiveCalibration(session, UserStore("me"), Plan(follow_markers=True, trial_count=4))
    for label in ("rest", "rest", "feet", "rest", "tongue", "rest", "feet", "rest", "tongue", "rest"):
        session.loop.source.mark(label, 0)
        end = session.sample_count + 4 * 250
        guide(session, calibration, lambda end=end: session.sample_count >= end)
        if calibration.paradigm.classes == ("feet",):
            assert calibration.feedback is None
    guide(session, calibration)
    assert calibration.error == ""
    assert labels(calibration.profile) == ["feet", "tongue", "feet", "tongue"]
