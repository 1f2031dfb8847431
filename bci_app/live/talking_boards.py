"""Talk's pages: which tiles each has, where they lie, and how likely each is to be wanted."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from bci_app.control.spelling import LETTERS, OFFERED_WORDS, PUNCTUATION, predict, unfinished_word
from bci_app.control.words import Vocabulary


class Page(StrEnum):
    """One screenful of tiles."""

    MENU = "Menu"
    YES_NO = "Yes or no"
    PHRASES = "Phrases"
    LETTERS = "Letters"
    FINISH = "Finish"  # asks once more, since someone without hands could not start Talk again
    QUESTION = "Question"  # a helper's, which allows only yes and no


class Action(Enum):
    """What choosing a tile does."""

    OPEN = auto()  # the page that it names
    SAY = auto()
    CHARACTER = auto()
    WORD = auto()
    UNDO = auto()
    DONE = auto()
    KEEP = auto()
    TAKE_BACK = auto()
    SLEEP = auto()
    FINISH = auto()


@dataclass(frozen=True)
class Tile:
    """One option on a page."""

    action: Action
    text: str

    @property
    def title(self) -> str:
        """What is written on it."""
        if self.action is Action.CHARACTER:
            return {" ": "Space", "\n": "Enter"}.get(self.text, self.text.upper())
        if self.action is Action.WORD and self.text.split("'")[0] == "i":
            return self.text.capitalize()
        return str(self.text)


YES = Tile(Action.SAY, "Yes")
NO = Tile(Action.SAY, "No")
MENU = Tile(Action.OPEN, Page.MENU)
SPACE = Tile(Action.CHARACTER, " ")
ENTER = Tile(Action.CHARACTER, "\n")
UNDO = Tile(Action.UNDO, "Undo")
DONE = Tile(Action.DONE, "Done")
KEEP = Tile(Action.KEEP, "Keep as phrase")
TAKE_BACK = Tile(Action.TAKE_BACK, "Take back")
SLEEP = Tile(Action.SLEEP, "Sleep")
FINISH = Tile(Action.FINISH, "Close Talk")

# These weights only decide which tiles take fewer rounds. They are guesses at how often each is wanted.
_MENU_WEIGHTS = {
    Tile(Action.OPEN, Page.YES_NO): 0.3,
    Tile(Action.OPEN, Page.PHRASES): 0.3,
    Tile(Action.OPEN, Page.LETTERS): 0.3,
    TAKE_BACK: 0.03,
    SLEEP: 0.05,
    Tile(Action.OPEN, Page.FINISH): 0.02,
}
_BACK_WEIGHT = 0.06
_COMMAND_WEIGHTS = {UNDO: 0.03, ENTER: 0.002, DONE: 0.01, KEEP: 0.002, SLEEP: 0.005, MENU: 0.005}
_DONE_AFTER_WORD_WEIGHT = 0.1
_PUNCTUATION_WEIGHT = 0.005
_DIGIT_WEIGHT = 0.001


@dataclass(frozen=True)
class Board:
    """A page as it stands for one choice.

    Attributes
    ----------
    page : Page
    rows : tuple of tuple of (Tile or None)
        From the top. None is an empty place, which keeps the others still.
    prior : dict of Tile to float
        How likely each tile is to be wanted, in any unit.
    """

    page: Page
    rows: tuple[tuple[Tile | None, ...], ...]
    prior: dict[Tile, float]


def menu_board() -> Board:
    """Return the page that leads to the others."""
    return Board(Page.MENU, _in_rows(list(_MENU_WEIGHTS), 3), _MENU_WEIGHTS)


def yes_no_board() -> Board:
    """Return yes, no and the way back."""
    return Board(Page.YES_NO, ((YES, NO), (MENU,)), {YES: 0.5, NO: 0.5, MENU: _BACK_WEIGHT})


def question_board() -> Board:
    """Return yes and no alone, which is the quickest choice."""
    return Board(Page.QUESTION, ((YES, NO),), {YES: 0.5, NO: 0.5})


def finish_board() -> Board:
    """Return the page that asks whether to close Talk."""
    return Board(Page.FINISH, ((FINISH, MENU),), {FINISH: 0.5, MENU: 0.5})


def phrase_board(phrases: Sequence[str]) -> Board:
    """Return the phrases, with the way back after them."""
    prior = {Tile(Action.SAY, phrase): 1 / len(phrases) for phrase in phrases} | {MENU: _BACK_WEIGHT}
    return Board(Page.PHRASES, _in_rows(list(prior), 3 if len(prior) <= 15 else 4), prior)


def letter_board(text: str, vocabulary: Vocabulary) -> Board:
    """Return the predicted words, the letters, the digits and the commands, weighed by what may follow `text`."""
    prediction = predict(text, vocabulary)
    words = {Tile(Action.WORD, word): share for word, share in prediction.words.items()}
    weights = {letter: prediction.characters[letter] for letter in LETTERS}
    weights |= dict.fromkeys(PUNCTUATION, _PUNCTUATION_WEIGHT) | dict.fromkeys(string.digits, _DIGIT_WEIGHT)
    characters = {Tile(Action.CHARACTER, character): weight for character, weight in weights.items()}
    commands = {SPACE: prediction.characters[" "]} | _COMMAND_WEIGHTS
    if text and not unfinished_word(text):
        commands[DONE] = _DONE_AFTER_WORD_WEIGHT
    places: list[Tile | None] = [*words, *[None] * (OFFERED_WORDS - len(words))]
    rows = (*_in_rows(places, OFFERED_WORDS // 2), *_in_rows(list(characters), 10), tuple(commands))
    return Board(Page.LETTERS, rows, words | characters | commands)


def _in_rows(tiles: Sequence[Tile | None], width: int) -> tuple[tuple[Tile | None, ...], ...]:
    padded = [*tiles, *[None] * (-len(tiles) % width)]
    return tuple(tuple(padded[start : start + width]) for start in range(0, len(padded), width))
