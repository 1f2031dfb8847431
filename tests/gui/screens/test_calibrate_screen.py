from dataclasses import replace
from types import SimpleNamespace

from PySide6.QtCore import Qt

from bci_app.calibration.profiles.store import UserStore, users
from bci_app.calibration.protocol import StepKind
from bci_app.calibration.trial_log import Sitting
from bci_app.gui.screens import calibration_run
from bci_app.live.calibration_plan import Plan


def test_a_first_calibration_from_start_up_to_its_result(window, qtbot, wait, click, put_on_headset, monkeypatch):
    screen = window.calibrate_screen
    sounded = []
    monkeypatch.setattr(calibration_run, "play_tone", lambda: sounded.append(screen.calibration.step.kind))
    wait(lambda: "All 16 electrodes look good" in window.connect_screen.quality.text())
    click(window.connect_screen.next_button)
    click(screen.setup.start_button)
    cue = screen.running.cue
    wait(lambda: cue.cue and cue.cue.title == "Close your eyes")
    wait(lambda: cue.cue and cue.cue.title.endswith("hand") and cue.cue.feedback is not None)
    assert screen.calibration.trials_done == 0  # feedback came in the very first trial
    assert sounded == [StepKind.OPEN_EYES]

    qtbot.keyClick(cue, Qt.Key.Key_Space)
    wait(lambda: "Paused" in cue.message and cue.cue is None)
    click(screen.running.pause_button)
    wait(screen.result.isVisible)
    profile = UserStore("simulated").load()
    assert screen.result.headline.text() == "✓ It works" and len(profile.trials) < 40  # it stopped by itself
    assert f"{profile.accuracy:.0%}" in screen.result.summary.text()
    assert screen.result.expectation.text() == str(profile.expectation)

    browser = screen.result.browser
    assert len(browser.map.trials) == profile.assessment.score.count
    place = browser.map.position_of(browser.map.trials[4].point).toPoint()
    qtbot.mouseClick(browser.map, Qt.MouseButton.LeftButton, pos=place)
    assert browser.caption.text().startswith("Trial ") and browser.signal.isVisible()

    click(screen.result.buttons[0])
    assert window.control_screen.isVisible() and window.active.profile.created == profile.created

    put_on_headset()
    window.go_to("Calibrate")
    assert screen.setup.isVisible() and screen.setup.user.currentText() == ""


def test_a_barely_started_switch_of_ones_own_is_set_aside_and_says_so(simulated_profile, window, wait, click):
    screen = window.calibrate_screen
    window.go_to("Calibrate")
    for box in screen.setup.classes.values():
        box.setChecked(False)
    screen.setup.own_classes.setText("singing")
    screen.setup.full_screen.setChecked(True)
    click(screen.setup.start_button)
    wait(lambda: screen.calibration.trials_done >= 2)
    assert screen.running.cue.window().isFullScreen()
    window.stop()
    wait(screen.result.isVisible)
    assert screen.result.headline.text() == "Too few trials to tell"
    assert "stays in use" in screen.result.news.text()
    assert window.active.profile.classes == simulated_profile.classes

    click(next(each for each in screen.result.buttons if each.text() == "Add more trials"))
    assert screen.calibration.paradigm.labels == ("singing", "rest")


def test_closing_in_mid_search_keeps_the_trials(window, wait, click):
    screen = window.calibrate_screen
    window.go_to("Calibrate")
    click(screen.setup.search_button)
    assert screen.calibration.paradigm.classes == ("left_hand", "right_hand", "feet")
    wait(lambda: screen.calibration.trials_done >= 3)
    window.close()
    assert len(UserStore("simulated").load().trials) >= 2


def test_mistakes_in_the_form_are_named_and_start_nothing(user, window, click, put_on_headset):
    setup = window.calibrate_screen.setup

    def refusal(name):
        window.go_to("Calibrate")
        setup.offer_name(name)
        click(setup.start_button)
        assert not window.calibrate_screen.busy
        message = window.message.text()
        window.alert.hide()
        return message

    assert "is a real person" in refusal(user)
    put_on_headset()
    assert "is the simulated person's" in refusal("Simulated")
    assert "Type your name" in refusal(" ")
    for box in setup.classes.values():
        box.setChecked(False)
    assert "Choose something" in refusal("new")
    assert users() == [user]


def test_a_failed_calibration_says_what_it_saw_and_offers_another_way(profile, window):
    muscle = Sitting(profile.created, replace(profile.assessment, muscle=True))
    failed = replace(profile, sittings=(muscle,))
    training = SimpleNamespace(outcomes=[])
    result = window.calibrate_screen.result
    result.show_calibration(SimpleNamespace(profile=failed, plan=Plan(), path=None, news=[], training=training))
    assert result.headline.text() == "Not working yet" and "from muscle" in result.summary.text()
    assert result.findings.text() == str(failed.findings[0]) and "muscle" not in result.notes.text()
    assert "No map yet" in result.scalp.accessibleDescription()
    offered = [each.text() for each in result.buttons]
    assert "Find what works for me" in offered and "Add more trials" not in offered
