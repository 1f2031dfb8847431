from dataclasses import replace

from PySide6.QtCore import Qt

from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.trial_log import Sitting


def test_keys_steer_the_simulated_person_and_the_bars_explain_each_command(
    simulated_profile, window, wait, click, qtbot
):
    screen = window.control_screen
    window.go_to("Control")
    click(screen.start_button)
    wait(lambda: "Rest a moment" in screen.command.message)
    wait(lambda: screen.command.cue)
    for key, name in ((Qt.Key.Key_Left, "left_hand"), (Qt.Key.Key_Right, "right_hand")):
        qtbot.keyPress(screen.command, key)
        wait(lambda name=name: screen.command.cue and screen.command.cue.task.name == name)
        assert screen.bars.evidence[name] >= simulated_profile.thresholds.release
        qtbot.keyRelease(screen.command, key)
    assert screen.map.live_point
    screen.settings.sensitivity.setValue(0)
    assert screen.bars.threshold == simulated_profile.with_false_rate(0.25).thresholds.start

    click(screen.sleep_button)
    wait(lambda: "Asleep" in screen.banner.text() and screen.command.cue and "To wake" in screen.command.cue.caption)
    click(screen.sleep_button)
    wait(lambda: not window.session.status.asleep)
    click(window.sidebar.stop_button)
    wait(lambda: screen.command.cue is None and "No commands are being sent" in screen.command.message)


def test_a_real_persons_profile_waits_for_their_headset(user, window, click, put_on_headset, wait):
    screen = window.control_screen
    window.go_to("Control")
    screen.settings.chooser.people.textActivated.emit(user)
    window.tick()
    assert "connect their headset" in screen.settings.chooser.warning.text()
    assert not screen.start_button.isVisible()
    put_on_headset()
    click(screen.start_button)
    wait(lambda: screen.busy)


def test_a_profile_that_is_not_working_needs_insisting_on(simulated_profile, window, wait, click):
    muscle = Sitting(simulated_profile.created, replace(simulated_profile.assessment, muscle=True))
    UserStore("simulated").save(replace(simulated_profile, sittings=(muscle,)))
    screen = window.control_screen
    window.go_to("Control")
    window.tick()
    assert screen.start_button.isVisible() and not screen.start_button.isEnabled()
    screen.settings.insist.setChecked(True)
    click(screen.start_button)
    wait(lambda: screen.busy)
