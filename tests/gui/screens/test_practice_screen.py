from dataclasses import replace

from bci_app.calibration.profiles.store import UserStore


def test_the_check_ends_in_a_summary_that_belongs_to_its_profile(simulated_profile, window, wait, click):
    screen = window.practice_screen
    wait(window.connect_screen.check_button.isVisible)
    click(window.connect_screen.check_button)
    click(screen.check_button)
    practice = screen.practice
    wait(lambda: screen.field.state and screen.field.state.target)
    wait(screen.figures.isVisible)
    assert screen.figures.figures[0].value == f"{practice.summary.hits} of {practice.summary.attempts}"
    assert practice.summary.lines[0] in screen.text.text()

    UserStore("twin").save(replace(simulated_profile))
    window.active.choose("twin")
    window.tick()
    assert not screen.figures.isVisible()


def test_practice_ends_when_nobody_can_see_it(simulated_profile, window, wait, click):
    screen = window.practice_screen
    window.go_to("Practice")
    click(screen.start_button)
    wait(lambda: screen.field.state)
    window.go_to("Replay")
    wait(lambda: not screen.busy and not window.session.in_use)
