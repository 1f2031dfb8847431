from dataclasses import replace

import pytest
from PySide6.QtCore import QRectF, Qt
from support.live import InlineSession, failed_profile

from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.profiles.store import UserStore
from bci_app.control.words import Vocabulary
from bci_app.errors import BciError
from bci_app.gui.active_profile import ActiveProfile
from bci_app.gui.screens.talk import TalkScreen
from bci_app.gui.widgets.talk_phrases import PhraseEditor
from bci_app.gui.widgets.talk_tiles import tile_areas
from bci_app.live.choosing_rounds import Phase
from bci_app.live.last_setup import LastSetup
from bci_app.live.talking_boards import Action, Page, letter_board


@pytest.fixture
def opened(qtbot, profile):
    """Open the screen on the simulated person. Its `run_until` ticks it as the window does."""

    def opened(used=profile):
        if not UserStore("simulated").history():
            UserStore("simulated").save(replace(used, simulated=True))
        session = InlineSession(SourceSpec(speed=20, skill=1))
        active = ActiveProfile(session)
        active.reload()
        screen = TalkScreen(session, active)
        qtbot.addWidget(screen)
        screen.show()
        screen.tick()

        def run_until(condition):
            session.run_until(lambda: screen.tick() or (screen.view.state and condition(screen.view.state)), 3000)
            assert session.of_type(BciError) == []

        screen.run_until = run_until
        return screen

    return opened


def enter(qtbot, field, text):
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def colour_counts(screen, colours):
    image = screen.view.grab().toImage()
    seen = [
        image.pixelColor(x, y).name().upper() for x in range(0, image.width(), 9) for y in range(0, image.height(), 9)
    ]
    return [seen.count(colour) / len(seen) for colour in colours]


def test_a_helper_asks_and_the_tiles_light_up_until_there_is_an_answer(opened, qtbot, profile):
    screen = opened()
    colours = [task.colour for task in profile.paradigm.tasks]
    enter(qtbot, screen.wish, "no")
    enter(qtbot, screen.question, "<b>Cold?</b>")
    screen.run_until(lambda state: state.board.page is Page.QUESTION and state.cue.phase is Phase.LOOKING)
    assert max(colour_counts(screen, colours)) < 0.06
    screen.run_until(lambda state: state.cue.phase is Phase.IMAGINING)
    assert min(colour_counts(screen, colours)) > 0.25
    screen.run_until(lambda state: state.said)
    assert screen.view.accessibleDescription().startswith("<b>Cold?</b> No ")
    assert screen.wish.text() == ""


def test_edited_phrases_are_offered_at_once_and_a_bad_list_is_not_lost(opened, qtbot):
    screen = opened()
    screen.page_buttons[Page.PHRASES].click()
    screen.run_until(lambda state: state.board.page is Page.PHRASES)
    screen.phrases_button.click()
    editor = screen.findChild(PhraseEditor)
    editor.text.setPlainText("Tea\n" + "long " * 30)
    editor.save_button.click()
    assert editor.isVisible()
    assert "line 2" in editor.problem.text()
    editor.text.setPlainText("Tea\nCafé & cake")
    editor.save_button.click()
    screen.run_until(lambda state: [tile.title for tile in state.board.prior] == ["Tea", "Café & cake", "Menu"])


def test_it_resumes_asleep_with_the_persons_own_settings(opened, profile):
    first = opened()
    first.look.setCurrentText("4 s")
    first.start_button.click()
    assert (LastSetup.load().screen, LastSetup.load().user) == ("Talk", "simulated")
    screen = opened()
    assert screen.look.currentText() == "4 s"
    screen.resume()
    screen.run_until(lambda state: state.waking and state.waking.label)
    assert screen.stage.full_screen
    assert max(colour_counts(screen, [profile.paradigm.task(screen.view.state.waking.label).colour])) > 0.005
    assert screen.sleep_button.text() == "Wake"
    screen.sleep_button.click()
    screen.run_until(lambda state: state.cue)


def test_the_full_screen_keeps_it_awake_and_hiding_it_does_not(opened):
    screen = opened()
    screen.start_button.click()
    screen.run_until(lambda state: state.cue)
    screen.full_screen_button.click()
    screen.run_until(lambda state: state.cue.phase is Phase.LOOKING)
    screen.stage.leave_full_screen()
    screen.hide()
    screen.run_until(lambda state: state.waking)


def test_a_profile_that_does_not_work_needs_insisting(opened):
    screen = opened(failed_profile())
    assert not screen.start_button.isEnabled()
    assert not screen.ask_button.isEnabled()
    screen.insist.setChecked(True)
    screen.tick()
    screen.start_button.click()
    screen.run_until(lambda state: state.cue)


def test_letters_stay_where_they_are_and_no_tiles_overlap():
    vocabulary = Vocabulary()
    first, second = (tile_areas(letter_board(text, vocabulary), QRectF(0, 0, 900, 500)) for text in ("", "Zqx"))
    assert {tile: area for tile, area in first.items() if tile.action is not Action.WORD} == second
    areas = list(first.values())
    assert not any(a.intersects(b) for index, a in enumerate(areas) for b in areas[:index])
