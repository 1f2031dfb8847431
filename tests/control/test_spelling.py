import stat
import sys
import time

import pytest

from bci_app.control.phrases import DEFAULT_PHRASES, load_phrases, save_phrases
from bci_app.control.spelling import Message, predict
from bci_app.control.words import Vocabulary
from bci_app.errors import BciError


@pytest.fixture(scope="module")
def english():
    return Vocabulary()


def spelled(characters, path=None):
    message = Message(path)
    for character in characters:
        message.add_character(character)
    return message


@pytest.mark.parametrize("text", ["", "I am th", "Zzq", "It's 5", "water", "Hello.\n"])
def test_a_prediction_is_a_distribution_that_rules_out_no_letter(english, text):
    prediction = predict(text, english)
    assert sum(prediction.words.values()) + sum(prediction.characters.values()) == pytest.approx(1)
    assert min(prediction.characters.values()) > 0.001


def test_common_words_and_letters_come_first(english):
    assert next(iter(predict("", english).words)) == "the"
    assert "water" in predict("I need wa", english).words
    letters = predict("q", english).characters
    assert max(letters, key=letters.get) == "u"


def test_a_word_that_was_passed_over_makes_room(english):
    assert "that" in predict("", english).words
    assert "that" not in predict("t", english).words


def test_a_prediction_takes_less_than_a_frame(english):
    began = time.thread_time()
    for length in range(20):
        predict("please open the window"[:length], english)
    assert (time.thread_time() - began) / 20 < 1 / 60


def test_a_persons_own_words_are_learnt_and_kept_privately(tmp_path):
    path = tmp_path / "talk" / "words.json"
    assert "baclofen" not in predict("b", Vocabulary(path)).words
    Vocabulary(path).learn("More baclofen, please.")
    assert "baclofen" in predict("b", Vocabulary(path)).words
    assert next(iter(predict("Give me more ", Vocabulary(path)).words)) == "baclofen"
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("opened", [Vocabulary, Message])
@pytest.mark.parametrize("content", [b'{"secret', b'["secret"]', b'{"": {"secret": "secret"}}', b"\xff"])
def test_a_damaged_file_is_named_and_never_quoted(tmp_path, opened, content):
    (tmp_path / "kept.json").write_bytes(content)
    with pytest.raises(BciError, match=r"kept\.json cannot be read") as raised:
        opened(tmp_path / "kept.json")
    assert raised.value.__suppress_context__
    assert (tmp_path / "kept.json").read_bytes() == content


def test_capitals_and_spaces_look_after_themselves():
    message = spelled("hi,i'm il")
    message.complete_word("ill")
    for character in ".is it 3.5?":
        message.add_character(character)
    assert message.text == "Hi, I'm ill. Is it 3.5?"


def test_undo_takes_back_one_choice_at_a_time():
    message = spelled("wa")
    message.complete_word("water")
    texts = []
    for _ in range(4):
        message.undo()
        texts.append(message.text)
    assert texts == ["Wa", "W", "", ""]


def test_a_change_is_confirmed_only_by_the_next_choice():
    message = spelled("hex")
    assert (message.confirmed, message.confirmed_length) == ("He", 2)
    message.undo()
    assert (message.text, message.confirmed) == ("He", "He")
    message.undo()
    assert (message.text, message.confirmed) == ("H", "He")


def test_an_unfinished_message_survives_a_restart(tmp_path):
    spelled("hel", tmp_path / "message.json").save()
    message = Message(tmp_path / "message.json")
    assert (message.text, message.confirmed) == ("Hel", "He")
    message.undo()
    assert message.text == "He"


def test_phrases_are_read_as_people_save_them(tmp_path):
    path = tmp_path / "phrases.txt"
    assert load_phrases(path) == DEFAULT_PHRASES
    path.write_bytes("\ufeff Ça va \r\n\r\n<b>Tea</b>\tplease\r\nÇa va".encode())
    assert load_phrases(path) == ("Ça va", "<b>Tea</b> please")
    for encoding in ("utf-16", "utf-16-le", "cp1252"):
        path.write_bytes("Ça va".encode(encoding))
        with pytest.raises(BciError, match="UTF-8"):
            load_phrases(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "has 0"), ("\n".join(map(str, range(24))), "has 24"), ("a\n" + "b" * 81, "line 2"), ("a\bb", "control")],
)
def test_a_refused_list_of_phrases_leaves_the_old_one(tmp_path, text, cause):
    save_phrases(tmp_path / "phrases.txt", "Tea")
    with pytest.raises(BciError, match=cause):
        save_phrases(tmp_path / "phrases.txt", text)
    assert load_phrases(tmp_path / "phrases.txt") == ("Tea",)
