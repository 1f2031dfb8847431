"""The message being spelled, with undo, and what is likely to come next."""

import json
import os
import re
import string
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bci_app.control.words import Vocabulary, sentences_of
from bci_app.errors import BciError
from bci_app.home import write_atomically

LETTERS = string.ascii_lowercase + "'"
PUNCTUATION = ".,?"
# Each choice takes many rounds, so a long row of words saves more time than it takes to read.
OFFERED_WORDS = 10
# What is left of an offered word's probability for spelling it out: people sometimes overlook it.
_OVERLOOKED = 0.05
# The share of letters that the word list does not foresee, as in names.
_UNFORESEEN = 0.04

_UNFINISHED_WORD = re.compile(r"(?:[A-Za-z][A-Za-z']*)?\Z")
_NEEDS_CAPITAL = re.compile(r"(?:\A|[.?!] |\n)[a-z]|(?<![\w'])i(?=[ '.,?\n])")


@dataclass(frozen=True)
class Prediction:
    """What may come next. All the probabilities together sum to 1.

    Attributes
    ----------
    words : dict of str to float
        The words to offer, likeliest first.
    characters : dict of str to float
        Each of `LETTERS`, and the space that ends the word.
    """

    words: dict[str, float]
    characters: dict[str, float]


def unfinished_word(text: str) -> str:
    """Return the letters at the end of a text."""
    match = _UNFINISHED_WORD.search(text)
    return match[0] if match else ""


def predict(text: str, vocabulary: Vocabulary) -> Prediction:
    """Predict how a text goes on.

    Examples
    --------
    >>> next(iter(predict("I am thirs", Vocabulary()).words))
    'thirsty'
    """
    prefix = unfinished_word(text).lower()
    earlier_words = sentences_of(text[: len(text) - len(prefix)])[-1]
    shares = vocabulary.shares(earlier_words[-1] if earlier_words else "")
    words: dict[str, float] = {}
    # A word that was offered after fewer letters, and passed over, makes room for another.
    for length in range(len(prefix) + 1):
        span = vocabulary.starting_with(prefix[:length])
        likeliest = span.start + np.argsort(-shares[span], kind="stable")[: OFFERED_WORDS + 1]
        offered = [index for index in likeliest if vocabulary.words[index] != prefix[:length]][:OFFERED_WORDS]
        words = {vocabulary.words[index]: float(shares[index]) for index in offered}
        shares[offered] *= _OVERLOOKED
    characters = {letter: float(shares[vocabulary.starting_with(prefix + letter)].sum()) for letter in LETTERS}
    span = vocabulary.starting_with(prefix)
    is_word = vocabulary.words[span.start : span.start + 1] == [prefix]
    characters[" "] = float(shares[span.start]) if is_word else 0.0

    foreseen = sum(words.values()) + sum(characters.values())
    scale = (1 - _UNFORESEEN) / foreseen if foreseen else 0.0
    unforeseen = _UNFORESEEN if foreseen else 1.0
    # A word that is not on the list has to end too, which happens after about one letter in five.
    spare = dict.fromkeys(LETTERS, 0.8 / len(LETTERS)) | {" ": 0.2}
    return Prediction(
        {word: scale * share for word, share in words.items()},
        {character: scale * share + unforeseen * spare[character] for character, share in characters.items()},
    )


class Message:
    """A message as it is spelled.

    The newest change is shown at once, but counts as `confirmed` only when the person makes another choice. Someone
    who has dozed off would need two flukes in a row before anything was typed or learnt.

    Parameters
    ----------
    path : Path, optional
        The private file that keeps the unfinished message, so that stopping or a crash loses nothing.

    Attributes
    ----------
    text : str
        With the newest change.
    confirmed : str
        Without it.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._history: list[str] = []
        self.text = ""
        self.confirmed = ""
        if path and path.exists():
            self._load(path)

    @property
    def confirmed_length(self) -> int:
        """How many characters at the start of `text` are confirmed."""
        return len(os.path.commonprefix([self.text, self.confirmed]))  # noqa: RUF071 (these are not paths)

    def add_character(self, character: str) -> None:
        """Add a letter, digit, space, line break or punctuation mark."""
        if character in PUNCTUATION and not self.text[-1:].isdigit():
            self._change(f"{self.text.rstrip(' ')}{character} ")
        else:
            self._change(self.text + character)

    def complete_word(self, word: str) -> None:
        """Put a whole word and a space in place of the unfinished word."""
        self._change(f"{self.text.removesuffix(unfinished_word(self.text))}{word} ")

    def add_phrase(self, phrase: str) -> None:
        """Add a phrase and a space, after what is there."""
        gap = " " if self.text[-1:].strip() else ""
        self._change(f"{self.text}{gap}{phrase} ")

    def undo(self) -> None:
        """Take back the last addition or, in a message from an earlier sitting, the last character."""
        earlier = self._history.pop() if self._history else self.text[:-1]
        # A mistake that is undone at once is never confirmed.
        self.confirmed = earlier if earlier == self.confirmed else self.text
        self.text = earlier

    def confirm(self) -> None:
        """Accept the newest change."""
        self.confirmed = self.text

    def start(self, text: str = "") -> None:
        """Start a new message, or go back to a finished one."""
        self._history.clear()
        self.text = text
        self.confirmed = text

    def save(self) -> None:
        """Keep the message in its file."""
        if self._path and (self.text or self._path.exists()):
            write_atomically(self._path, json.dumps({"text": self.text, "confirmed": self.confirmed}).encode())

    def _change(self, text: str) -> None:
        self._history.append(self.text)
        self.confirmed = self.text
        self.text = _NEEDS_CAPITAL.sub(lambda match: match[0].upper(), text)

    def _load(self, path: Path) -> None:
        try:
            stored = json.loads(path.read_bytes())
            self.text = str(stored["text"])
            self.confirmed = str(stored["confirmed"])
        except OSError, ValueError, TypeError, KeyError:
            # Not chained: the cause may quote the message, and could reach the log.
            raise BciError(f"The unfinished message in {path} cannot be read; delete that file to go on.") from None
