"""What each choice in Talk leads to. It knows no signal, clock or window."""

from pathlib import Path

from bci_app.calibration.profiles.store import UserStore
from bci_app.control.phrases import load_phrases, save_phrases
from bci_app.control.spelling import Message
from bci_app.control.words import Vocabulary
from bci_app.errors import BciError
from bci_app.live import talking_boards as boards
from bci_app.live.talking_boards import Action, Board, Page, Tile

COULD_NOT_TELL = "I could not tell."


def talk_folder(store: UserStore) -> Path:
    """Return where a person's words, phrases and unfinished message are kept. It goes when they are deleted."""
    return store.folder / "talk"


def phrases_path(folder: Path) -> Path:
    """Return the file of phrases in a `talk_folder`."""
    return folder / "phrases.txt"


class Conversation:
    """One person's pages, message and last words.

    Every page can be reached from every other by choices alone. After something is said, the menu follows, where a
    fluke says nothing. A choice that ends without an answer puts the conversation to sleep.

    Parameters
    ----------
    folder : Path
        The person's `talk_folder`.
    types_phrases : bool
        Whether phrases, and yes and no, are added to the message too, so that they can be typed.

    Attributes
    ----------
    page : Page
    message : Message
    question : str
        The helper's question that is being answered, or that `said` answers.
    said : str
        The last answer, phrase or finished message.
    notice : str
        A sentence about the last choice, or empty.
    asleep : bool
    finished : bool
    """

    def __init__(self, folder: Path, types_phrases: bool = False) -> None:
        self._phrases_path = phrases_path(folder)
        self._vocabulary = Vocabulary(folder / "words.json")
        self._types_phrases = types_phrases
        self._text_after_phrase: str | None = None
        self._finished_messages: list[str] = []
        self._said_a_message = False
        self.phrases = load_phrases(self._phrases_path)
        self.message = Message(folder / "message.json")
        self.page = Page.MENU
        self.question = ""
        self.said = ""
        self.notice = ""
        self.asleep = False
        self.finished = False

    @property
    def written(self) -> str:
        """All that may be typed: this sitting's finished messages, and the confirmed part of the present one."""
        finished = (f"{text} " if text[-1:].strip() else text for text in self._finished_messages)
        return "".join(finished) + self.message.confirmed

    def board(self) -> Board:
        """Return the tiles for the next choice."""
        match self.page:
            case Page.MENU:
                return boards.menu_board()
            case Page.YES_NO:
                return boards.yes_no_board()
            case Page.QUESTION:
                return boards.question_board()
            case Page.PHRASES:
                return boards.phrase_board(self.phrases)
            case Page.LETTERS:
                return boards.letter_board(self.message.text, self._vocabulary)
            case Page.FINISH:
                return boards.finish_board()

    def ask(self, question: str) -> None:
        """Put a helper's question. An unfinished message is kept."""
        self.open(Page.QUESTION)
        self.question = question

    def open(self, page: Page) -> None:
        """Wake, and go to a page."""
        self.page = page
        self.asleep = False
        self.notice = ""
        # An old answer must not be taken for the answer to the next question.
        if page in (Page.YES_NO, Page.QUESTION):
            self.question = ""
            self.said = ""

    def sleep(self) -> None:
        """Stop offering choices until the person wakes Talk again. An open question is dropped."""
        self.asleep = True
        if self.page in (Page.QUESTION, Page.YES_NO, Page.FINISH):
            self.page = Page.MENU

    def reload_phrases(self) -> None:
        """Read the phrases again, after they were edited."""
        self.phrases = load_phrases(self._phrases_path)

    def choose(self, tile: Tile | None) -> None:
        """Act on the answer to a choice, which is None if the chooser could not tell."""
        self.notice = ""
        if tile is None:
            self.notice = COULD_NOT_TELL
            self.sleep()
            return
        try:
            self._act(tile)
            self.message.save()
        except BciError as error:
            # A full disk must not take the person's voice away.
            self.notice = str(error)

    def _act(self, tile: Tile) -> None:
        if tile.action is not Action.UNDO:
            self.message.confirm()
        match tile.action:
            case Action.OPEN:
                self.open(Page(tile.text))
            case Action.SAY:
                self._say_phrase(tile.text)
            case Action.CHARACTER:
                self.message.add_character(tile.text)
            case Action.WORD:
                self.message.complete_word(tile.text)
            case Action.UNDO:
                self.message.undo()
            case Action.DONE:
                self._finish_message()
            case Action.KEEP:
                self._keep_as_phrase()
            case Action.TAKE_BACK:
                self._take_back()
            case Action.SLEEP:
                self.sleep()
            case Action.FINISH:
                self.finished = True

    def _say_phrase(self, phrase: str) -> None:
        if self.page is Page.QUESTION:
            self._say(phrase, self.question)
            return
        self._say(phrase)
        if self._types_phrases:
            self.message.add_phrase(phrase)
            self.message.confirm()
            self._text_after_phrase = self.message.text

    def _say(self, text: str, question: str = "") -> None:
        self.question = question
        self.said = text
        self.page = Page.MENU
        self._text_after_phrase = None
        self._said_a_message = False

    def _finish_message(self) -> None:
        text = self.message.text
        self._say(" ".join(text.split()))
        self._finished_messages.append(text)
        self._said_a_message = True
        self.message.start()
        self._vocabulary.learn(text)

    def _keep_as_phrase(self) -> None:
        phrase = " ".join(self.message.text.split())
        if not phrase:
            raise BciError("Spell the phrase first, and then keep it.")
        self.phrases = save_phrases(self._phrases_path, "\n".join([*self.phrases, phrase]))
        self.notice = "It is now among the phrases."

    def _take_back(self) -> None:
        if not self.said:
            raise BciError("There is nothing to take back.")
        self.notice = f"Taken back: {self.said}"
        was_typed = self._text_after_phrase == self.message.text
        can_go_on = self._said_a_message and not self.message.text
        self._say("")
        if was_typed:
            self.message.undo()
            self.message.confirm()
        elif can_go_on:
            # A message is many minutes of work, so a Done that came too early must not cost it.
            self.message.start(self._finished_messages.pop())
            self.page = Page.LETTERS
            self._vocabulary.forget(self.message.text)
