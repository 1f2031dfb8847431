"""Predicting words: how common each is in English, and which ones this person uses."""

import json
import re
from bisect import bisect_left
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from bci_app.acquisition.chunks import Samples
from bci_app.errors import BciError
from bci_app.home import write_atomically

WORD = re.compile(r"[a-z][a-z']*")
# The word list counts as this many words of the person's own. A word that they used once is then among the top 50.
_LIST_WEIGHT = 300.0
# After a given word, all that is known otherwise counts as this many pairs. A pair that was used once is then offered.
_UNPAIRED_WEIGHT = 4.0


@cache
def _english() -> dict[str, float]:
    """Return about 28,000 English words, each with its share of running text."""
    import wordfreq  # only the letter board needs it

    listed = wordfreq.get_frequency_dict("en", "small")
    words = {word: share for word, share in listed.items() if WORD.fullmatch(word) and (word[1:] or word in "ai")}
    total = sum(words.values())
    return {word: share / total for word, share in words.items()}


class Vocabulary:
    """English words and one person's own, with how likely each is to come next.

    Parameters
    ----------
    path : Path, optional
        The private file that keeps how often the person used each word after each other. Without it nothing is kept.

    Attributes
    ----------
    words : list of str
        In alphabetical order and lower case.

    Examples
    --------
    >>> vocabulary = Vocabulary()
    >>> vocabulary.words[vocabulary.shares("thank").argmax()]
    'the'
    >>> vocabulary.learn("Thank you")
    >>> vocabulary.words[vocabulary.shares("thank").argmax()]
    'you'
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._followers = _read_pairs(path) if path else {}
        self._index()

    def starting_with(self, prefix: str) -> slice:
        """Return where the words with this beginning lie in `words`."""
        return slice(bisect_left(self.words, prefix), bisect_left(self.words, prefix + "~"))  # ~ sorts after z

    def shares(self, previous: str) -> Samples:
        """Return each word's probability after the word `previous`, which is empty at the start of a sentence."""
        weights = _UNPAIRED_WEIGHT * self._unpaired_shares
        for word, count in self._followers.get(previous, {}).items():
            weights[bisect_left(self.words, word)] += count
        return weights / weights.sum()

    def learn(self, message: str) -> None:
        """Count the words of a finished message, and save the counts."""
        self._count(message, 1)

    def forget(self, message: str) -> None:
        """Undo `learn`, for a message that was taken back."""
        self._count(message, -1)

    def _count(self, message: str, change: int) -> None:
        for sentence in sentences_of(message):
            for previous, word in zip(["", *sentence], sentence, strict=False):
                self._followers.setdefault(previous, Counter())[word] += change
        # Unary plus drops the counts that are no longer positive.
        self._followers = {previous: +followers for previous, followers in self._followers.items() if +followers}
        self._index()
        if self._path:
            # Sorted, so that the file does not keep the order in which things were said.
            write_atomically(self._path, json.dumps(self._followers, sort_keys=True).encode())

    def _index(self) -> None:
        own: Counter[str] = Counter()
        for followers in self._followers.values():
            own.update(followers)
        english = _english()
        self.words = sorted([*english, *(word for word in own if word not in english)])
        weights = np.array([_LIST_WEIGHT * english.get(word, 0.0) + own.get(word, 0) for word in self.words])
        self._unpaired_shares = weights / weights.sum()


def sentences_of(text: str) -> list[list[str]]:
    """Split text into sentences, each a list of words in lower case."""
    return [WORD.findall(sentence) for sentence in re.split(r"[.?!\n]", text.lower())]


def _read_pairs(path: Path) -> dict[str, Counter[str]]:
    try:
        stored = json.loads(path.read_bytes())
        return {
            previous: Counter({word: max(0, int(count)) for word, count in followers.items()})
            for previous, followers in stored.items()
        }
    except FileNotFoundError:
        return {}
    except OSError, ValueError, TypeError, AttributeError, OverflowError:
        # Not chained: the cause may quote the person's words, and could reach the log.
        raise BciError(f"The learnt words in {path} cannot be read; delete that file to start afresh.") from None
