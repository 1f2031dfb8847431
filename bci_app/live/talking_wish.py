"""Which tile somebody would pick to say a given thing. The simulated person and the benchmark choose this way."""

import string

from bci_app.control.spelling import LETTERS, PUNCTUATION, Message, unfinished_word
from bci_app.control.words import WORD
from bci_app.live import talking_boards as boards
from bci_app.live.talking_boards import Action, Board, Page, Tile
from bci_app.live.talking_conversation import Conversation


def wanted_tile(wish: str, conversation: Conversation, board: Board) -> Tile:
    """Return the next tile on the way to saying `wish`: yes, no, a phrase, or else a text to spell."""
    phrases = {_plain(phrase).rstrip(PUNCTUATION): phrase for phrase in conversation.phrases}
    key = _plain(wish).rstrip(PUNCTUATION)
    if key in ("yes", "no") or board.page is Page.QUESTION:
        page = Page.QUESTION if board.page is Page.QUESTION else Page.YES_NO
        tile = boards.YES if key == "yes" else boards.NO
    elif key in phrases:
        page = Page.PHRASES
        tile = Tile(Action.SAY, phrases[key])
    else:
        page = Page.LETTERS
        tile = tile_to_spell(wish, conversation.message.text, board)
    if board.page is page:
        return tile
    return Tile(Action.OPEN, page) if board.page is Page.MENU else boards.MENU


def tile_to_spell(wish: str, text: str, board: Board) -> Tile:
    """Return the tile of the letter board that brings `text` nearer to `wish`, or undoes a mistake in it."""
    wish = _as_spelled(wish)
    text = text.lower()
    if text.strip() == wish:
        return boards.DONE
    # A punctuation mark takes the place of the space before it.
    if text.endswith(" ") and any(wish.startswith(text[:-1] + mark) for mark in PUNCTUATION):
        return Tile(Action.CHARACTER, wish[len(text) - 1])
    if not wish.startswith(text):
        return boards.UNDO
    word = WORD.match(wish, len(text) - len(unfinished_word(text)))
    if word and Tile(Action.WORD, word[0]) in board.prior:
        return Tile(Action.WORD, word[0])
    return Tile(Action.CHARACTER, wish[len(text)])


def _as_spelled(wish: str) -> str:
    """Return a wish as the letter board would write it, without the characters that the board lacks."""
    message = Message()
    for character in _plain(wish):
        is_second_space = character == " " and message.text[-1:] in ("", " ")
        if character in f"{LETTERS}{PUNCTUATION}{string.digits} " and not is_second_space:
            message.add_character(character)
    return message.text.lower().strip()


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
