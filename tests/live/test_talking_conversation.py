import pytest

from bci_app.calibration.profiles.store import UserStore
from bci_app.live import talking_boards as boards
from bci_app.live.talking_boards import Action, Page, Tile
from bci_app.live.talking_conversation import Conversation, talk_folder
from bci_app.live.talking_wish import wanted_tile


@pytest.fixture
def conversation(tmp_path):
    return Conversation(tmp_path / "talk")


def pick(conversation, *titles):
    """Choose tiles by what is written on them, and only among those on show."""
    for title in titles:
        conversation.choose(next(tile for tile in conversation.board().prior if tile.title == title))


def say(conversation, wish):
    titles = []
    conversation.said = ""
    while not conversation.said:
        board = conversation.board()
        tile = wanted_tile(wish, conversation, board)
        assert tile in board.prior
        assert len(titles) < 100
        titles.append(tile.title)
        conversation.choose(tile)
    return titles


@pytest.mark.parametrize("page", [Page.YES_NO, Page.PHRASES, Page.LETTERS, Page.FINISH], ids=str)
def test_every_page_is_one_choice_from_the_menu_and_back(conversation, page):
    pick(conversation, page)
    assert conversation.page is page
    board = conversation.board()
    assert {tile for row in board.rows for tile in row} - {None} == set(board.prior)
    assert min(board.prior.values()) > 0
    pick(conversation, "Menu")
    assert conversation.page is Page.MENU


@pytest.mark.parametrize(
    ("wish", "said"),
    [
        ("YES", "Yes"),
        ("i am thirsty", "I am thirsty."),
        ("I need water, please.", "I need water, please."),
        ("zoë's room 12 ,ok?", "Zo's room 12, ok?"),
    ],
)
def test_anything_can_be_said_by_choices_alone(conversation, wish, said):
    say(conversation, wish)
    assert (conversation.said, conversation.page, conversation.message.text) == (said, Page.MENU, "")


def test_a_mistake_is_undone_and_never_learnt(conversation, tmp_path):
    pick(conversation, "Letters", "Q", "X", "Space")
    assert say(conversation, "the") == ["Undo", "Undo", "Undo", "the", "Done"]
    assert (tmp_path / "talk" / "words.json").read_text() == '{"": {"the": 1}}'


def test_a_message_is_quicker_the_second_time_even_after_a_restart(conversation, tmp_path):
    assert len(say(conversation, "call marisol")) > 8
    assert say(Conversation(tmp_path / "talk"), "call marisol") == ["Letters", "call", "marisol", "Done"]


def test_only_the_predicted_words_ever_change_place(conversation):
    pick(conversation, "Letters")
    before = conversation.board().rows
    pick(conversation, "Z", "Q")
    after = conversation.board().rows
    assert after[2:] == before[2:]
    assert after[:2] == ((None,) * 5,) * 2


def test_closing_takes_two_choices(conversation):
    pick(conversation, "Finish")
    assert not conversation.finished
    pick(conversation, "Close Talk")
    assert conversation.finished


def test_dozing_off_keeps_the_message_but_does_not_confirm_its_last_letter(conversation):
    pick(conversation, "Letters", "H", "X")
    conversation.choose(None)
    assert (conversation.asleep, conversation.page) == (True, Page.LETTERS)
    assert (conversation.message.text, conversation.message.confirmed) == ("Hx", "H")


def test_a_helpers_question_leaves_the_message_as_it_was(conversation):
    pick(conversation, "Letters", "H")
    conversation.ask("Are you cold?")
    assert set(conversation.board().prior) == {boards.YES, boards.NO}
    pick(conversation, "No")
    assert (conversation.question, conversation.said) == ("Are you cold?", "No")
    assert (conversation.page, conversation.message.text) == (Page.MENU, "H")


def test_an_unanswered_question_shows_no_earlier_answer(conversation):
    say(conversation, "yes")
    conversation.ask("Are you cold?")
    conversation.choose(None)
    assert (conversation.said, conversation.notice, conversation.page) == ("", "I could not tell.", Page.MENU)


def test_an_old_answer_leaves_the_screen_when_a_new_one_is_begun(conversation):
    say(conversation, "yes")
    pick(conversation, "Yes or no")
    assert conversation.said == ""


def test_a_message_that_was_finished_too_early_is_taken_back_and_unlearnt(conversation, tmp_path):
    pick(conversation, "Letters", "Z", "Q", "Done")
    assert conversation.written == "Zq "
    pick(conversation, "Take back")
    assert (conversation.page, conversation.message.text, conversation.written) == (Page.LETTERS, "Zq", "Zq")
    assert (tmp_path / "talk" / "words.json").read_text() == "{}"
    pick(conversation, "Menu", "Take back")
    assert conversation.notice == "There is nothing to take back."


def test_a_phrase_can_be_added_and_taken_back_without_hands(tmp_path):
    conversation = Conversation(tmp_path, types_phrases=True)
    pick(conversation, "Letters", "T", "V", "Keep as phrase", "Done", "Phrases", "Tv")
    assert (conversation.said, conversation.message.confirmed) == ("Tv", "Tv ")
    pick(conversation, "Take back")
    assert (conversation.said, conversation.notice, conversation.message.confirmed) == ("", "Taken back: Tv", "")
    assert Conversation(tmp_path).phrases[-1] == "Tv"


def test_a_disk_that_cannot_be_written_does_not_stop_the_talking(conversation, tmp_path):
    (tmp_path / "talk").write_text("a file where the folder should be")
    pick(conversation, "Letters", "the", "Done")
    assert conversation.said == "The"
    assert conversation.notice.startswith("Cannot write")


def test_what_was_spelled_lies_in_the_persons_folder_and_goes_with_it(home):
    store = UserStore("me")
    conversation = Conversation(talk_folder(store))
    say(conversation, "xylo")
    conversation.choose(Tile(Action.WORD, "xylo"))
    pick(conversation, "Letters", "Keep as phrase")
    holding = [path for path in home.rglob("*") if path.is_file() and b"ylo" in path.read_bytes()]
    assert sorted(holding) == [store.folder / "talk" / name for name in ("message.json", "phrases.txt", "words.json")]
    store.delete()
    assert not [path for path in home.rglob("*") if path.is_file()]
