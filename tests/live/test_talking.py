from contextlib import closing
from dataclasses import replace

import pytest
from support.desktop import key_window, virtual_desktop
from support.live import troubled_session
from support.signals import simulated_raw
from support.streams import until

import bci_app
from bci_app.acquisition.chunks import Chunk
from bci_app.acquisition.health import Health
from bci_app.calibration.profiles.store import UserStore
from bci_app.control.controller import Decision
from bci_app.errors import BciError
from bci_app.live import talking
from bci_app.live.choosing import ChoiceSettings
from bci_app.live.choosing_rounds import Phase
from bci_app.live.messages import Link
from bci_app.live.talking import AskQuestion, OpenPage, StartTalking, TalkState, Wish
from bci_app.live.talking_boards import Page
from bci_app.live.talking_conversation import talk_folder
from bci_app.live.talking_typist import Typist


class Editor:
    """Another program's text field, in place of the process that presses keys."""

    exit_status = None

    def __init__(self, text=""):
        self.text = text
        self.closed = False

    def type_text(self, keys):
        for key in keys:
            self.text = self.text[:-1] if key == "\b" else self.text + key

    def close(self):
        self.closed = True


@pytest.fixture
def editor(monkeypatch):
    editor = Editor()
    monkeypatch.setattr(talking, "KeyOutput", lambda keys: editor)
    return editor


@pytest.fixture
def start(profile):
    def start(confidence=0.95, **options):
        session = troubled_session()
        settings = ChoiceSettings(confidence, look_s=1.0, max_rounds=60, seed=0)
        folder = talk_folder(UserStore("simulated"))
        session.send(StartTalking(replace(profile, simulated=True), folder, settings, **options))
        session.run_until(lambda: state(session))
        return session

    return start


def state(session):
    return session.latest(TalkState)


def say(session, wish):
    count = state(session).said_count
    session.send(Wish(wish))
    session.run_until(lambda: state(session).said_count > count, most_polls=3000)
    return state(session).said


def test_without_hands_someone_wakes_talk_spells_and_answers(start, editor, home):
    session = start(typing=True, asleep=True)
    assert session.status.asleep
    assert say(session, "I know") == "I know"
    assert say(session, "no") == "No"
    assert editor.text == "I know No "
    assert not any(decision.command for decision in session.of_type(Decision))
    assert {path.name for path in home.rglob("*") if path.is_file()} == {"message.json", "words.json"}
    editor.exit_status = 0  # Esc
    session.poll()
    assert (session.in_use, editor.closed, session.of_type(BciError)) == (False, True, [])


def test_an_answer_is_typed_into_a_real_window(start, monkeypatch):
    with (
        virtual_desktop() as display,
        key_window(display, monkeypatch) as window,
        closing(start(typing=True)) as session,
    ):
        session.send(OpenPage(Page.YES_NO))
        say(session, "no")
        until(lambda: "-space" in window.events())
        assert [event for event in window.events() if event[0] == "+" and "Shift" not in event] == [
            "+N",
            "+o",
            "+space",
        ]


def test_someone_who_dozes_off_types_nothing_more_and_talk_sleeps(start, editor):
    session = start(confidence=0.999, typing=True)  # so that the test hardly depends on luck
    session.send(OpenPage(Page.LETTERS))
    session.send(Wish("the end"))
    session.run_until(lambda: state(session).message, most_polls=3000)
    session.send(Wish(""))
    session.run_until(lambda: session.status.asleep, most_polls=3000)
    assert (state(session).message, state(session).confirmed_length, editor.text) == ("The ", 0, "")
    assert state(session).notice == "I could not tell."


def test_a_stall_drops_the_round_but_keeps_those_before_it(start):
    session = start()
    session.send(AskQuestion("Cold?"))
    session.send(Wish("yes"))
    session.run_until(
        lambda: state(session).cue.number == 3 and state(session).cue.phase is Phase.IMAGINING, most_polls=3000
    )
    session.loop.source.state = Health(silence_s=2.0, age_s=2.0)
    session.run_until(lambda: session.status.link is Link.STALLED, most_polls=3000)
    assert (state(session).signal, state(session).cue.phase) == ("missing", Phase.WAITING)
    session.loop.source.state = Health()
    session.run_until(lambda: state(session).cue.phase is Phase.LOOKING, most_polls=3000)
    assert state(session).cue.number == 3
    session.run_until(lambda: state(session).said, most_polls=3000)
    assert (state(session).question, state(session).said) == ("Cold?", "Yes")


def test_typing_waits_for_a_wake_up_after_a_dropout(start, editor):
    session = start(typing=True)
    session.loop.source.unplugged = True
    session.run_until(lambda: session.status.link is Link.LOST, most_polls=3000)
    session.run_until(lambda: session.status.link is Link.LIVE and state(session).signal == "ok", most_polls=3000)
    assert session.status.asleep
    assert state(session).cue is None


def test_a_real_signal_is_never_marked_with_what_was_chosen(profile, tmp_path):
    session = troubled_session({"simulated": False})
    session.send(StartTalking(profile, tmp_path))
    session.send(Wish("yes"))
    session.run_until(lambda: state(session) and state(session).cue.number == 3, most_polls=3000)
    assert not any(chunk.markers for chunk in session.of_type(Chunk))


def test_the_simulated_person_cannot_talk_for_a_real_one(profile, user):
    for used, cause in [(profile, "real person's"), (replace(profile, simulated=True), "needs another name")]:
        session = troubled_session()
        session.send(StartTalking(used, talk_folder(UserStore(user))))
        session.poll()
        assert cause in str(session.of_type(BciError)[0])
        assert not session.in_use


def test_the_typist_corrects_its_own_text_and_nobody_elses():
    editor = Editor("Dear Sir, ")
    typist = Typist(editor)
    for text, expected in [("i", "i"), ("I am", "I am"), ("I", "I"), ("I\nb", "I\nb"), ("", "I\n"), ("ok", "I\nok")]:
        typist.follow(text)
        assert editor.text == f"Dear Sir, {expected}"
    typist.lose_place()
    typist.follow("")
    assert editor.text == "Dear Sir, I\nok"


@pytest.mark.parametrize("classes", [["right_hand"], ["left_hand", "right_hand", "feet"]], ids=["switch", "three"])
def test_other_paradigms_wake_talk_and_answer_but_not_by_resting(classes, tmp_path):
    made = bci_app.calibrate(simulated_raw(12, seed=1, skill=1, classes=classes), classes=classes)
    session = troubled_session()
    settings = ChoiceSettings(0.999, look_s=1.0, max_rounds=30, seed=0)
    session.send(StartTalking(replace(made, simulated=True), tmp_path, settings))
    session.send(AskQuestion())
    session.run_until(lambda: session.status.asleep, most_polls=3000)
    assert state(session).said == ""
    assert say(session, "yes") == "Yes"
