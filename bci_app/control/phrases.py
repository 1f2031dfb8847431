"""The phrases that a person can say with one choice."""

from pathlib import Path

from bci_app.errors import BciError
from bci_app.home import write_atomically

# More or longer phrases would no longer fit on one screen in large type.
MAX_PHRASES = 23
MAX_PHRASE_LENGTH = 80
_LARGEST_FILE_BYTES = 100_000

DEFAULT_PHRASES = (
    "I need help.",
    "I am in pain.",
    "Please change my position.",
    "I am thirsty.",
    "I need the toilet.",
    "I am too hot.",
    "I am too cold.",
    "I am tired.",
    "Please stay with me.",
    "That is not what I meant.",
    "Thank you.",
)


def parse_phrases(text: str) -> tuple[str, ...]:
    """Return the phrases in a text that has one on each line. Blank lines and repeats are dropped."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_PHRASE_LENGTH:
            raise BciError(f"The phrase on line {number} is longer than {MAX_PHRASE_LENGTH} characters; shorten it.")
        if any(character < " " or character == "\x7f" for character in line):
            raise BciError(f"The phrase on line {number} holds a control character; type it again, or save as UTF-8.")
    phrases = tuple(dict.fromkeys(filter(None, lines)))
    if not 1 <= len(phrases) <= MAX_PHRASES:
        raise BciError(f"The list needs from 1 to {MAX_PHRASES} phrases, one on each line, and has {len(phrases)}.")
    return phrases


def load_phrases(path: Path) -> tuple[str, ...]:
    """Return the phrases in a UTF-8 file, or the default ones if there is no such file."""
    try:
        if path.stat().st_size > _LARGEST_FILE_BYTES:
            raise BciError(f"The list may have at most {MAX_PHRASES} phrases, and this file is far longer.")
        return parse_phrases(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return DEFAULT_PHRASES
    except UnicodeDecodeError:
        raise BciError(f"{path} is not in UTF-8; save it again with that encoding.") from None
    except OSError as error:
        raise BciError(f"Cannot read {path}: {error.strerror}.") from error
    except BciError as error:
        raise BciError(f"{path}: {error}") from None


def save_phrases(path: Path, text: str) -> tuple[str, ...]:
    """Check a text with one phrase on each line, save it where only its owner can read it, and return the phrases."""
    phrases = parse_phrases(text)
    write_atomically(path, "".join(f"{phrase}\n" for phrase in phrases).encode())
    return phrases
