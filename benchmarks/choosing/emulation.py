"""Each person's questions, sentences and wake-ups, played through the product's own chooser with their real rounds."""

import os
import tempfile
from pathlib import Path

import numpy as np

from bci_app.acquisition.markers import REST
from bci_app.control.choosing import Chooser
from bci_app.live.choosing_rounds import DEFAULT_LOOK_S, reading_time_s
from bci_app.live.talking_boards import Page
from bci_app.live.talking_conversation import Conversation
from bci_app.live.talking_wish import wanted_tile
from bci_app.live.waking import PAUSE_S, WakeEvidence

from .rounds import UNBROKEN_REST

QUESTIONS = 100
IDLE_CHOICES = 40
WAKE_UPS = 30
REST_HOURS = 24
# Only four people have unbroken rest, so each is played this many times as much.
_UNBROKEN_REST_REPEATS = 10
# The most rounds that always fit in about a minute.
ROUNDS_IN_A_MINUTE = 10
# A sentence that is not finished by then counts with the characters that are right so far.
_SENTENCE_LIMIT_S = 3600.0
# Made up for this benchmark. The word list has learnt nothing from them.
SENTENCES = (
    "please open the window",
    "my left shoulder hurts again",
    "when is the doctor coming",
    "can we watch the match tonight",
    "tell my sister that i miss her",
    "the pillow is too high",
)


class Deck:
    """A person's rounds in random order, each given out once."""

    def __init__(self, person, random):
        self._piles = {
            label: [rounds[index] for index in random.permutation(len(rounds))]
            for label, rounds in person.rounds.items()
        }

    def draw(self, label):
        """Return an unused round in which they did this, or None when there is none left."""
        return self._piles[label].pop() if self._piles[label] else None


def choose(person, options, doing, random, reuse=False, **settings):
    """Play one choice, in which the person does `doing(groups)` in each round.

    Returns the answer, the seconds with every pause, and whether their trials ran out, which gives no answer.
    """
    chooser = Chooser(options, person.profile, seed=int(random.integers(2**32)), **settings)
    deck = Deck(person, random)
    seconds = reading_time_s(len(chooser.options)) - DEFAULT_LOOK_S
    while not chooser.done:
        label = doing(chooser.groups)
        drawn = deck.draw(label)
        if drawn is None and reuse and any(each.believed is not None for each in person.rounds[label]):
            deck = Deck(person, random)
            continue
        if drawn is None:
            return None, seconds, True
        seconds += DEFAULT_LOOK_S + drawn.duration_s
        if drawn.believed is not None:
            chooser.weigh(drawn.believed)
    return chooser.answer, seconds, False


def _wanting(option):
    return lambda groups: next(label for label, group in groups.items() if option in group)


def questions(person, random):
    """Ask yes or no, with no limit on time and with one of a minute, and pick one of 32 equally likely options."""
    row = {}
    tests = {"yes/no": (2, None), "yes/no in ten rounds": (2, ROUNDS_IN_A_MINUTE), "one of 32": (32, None)}
    for name, (count, max_rounds) in tests.items():
        wanted = np.arange(QUESTIONS) % count
        played = [choose(person, range(count), _wanting(each), random, max_rounds=max_rounds) for each in wanted]
        answers, seconds, ran_out = (np.array(column) for column in zip(*played, strict=True))
        right = answers == wanted
        row[f"{name}: right"] = right.mean()
        row[f"{name}: wrong"] = np.mean([answer is not None for answer in answers]) - right.mean()
        row[f"{name}: ran out of trials"] = ran_out.mean()
        row[f"{name}: right within a minute"] = np.mean(right & (seconds <= 60))
        row[f"{name}: seconds"] = np.median(np.where(right, seconds, np.inf))
    return row


def not_trying(person, random):
    """Count the answers to yes or no when the rounds have nothing to do with the groups.

    Here trials are used again once they run out, since stopping early would flatter the result.
    """
    labels = person.profile.paradigm.labels

    def shuffled(groups):
        return labels[random.integers(len(labels))]

    tests = {
        "shuffled labels": (shuffled, {}),
        "shuffled labels, ten rounds": (shuffled, {"max_rounds": ROUNDS_IN_A_MINUTE}),
        "shuffled labels, prior of 99 to 1": (shuffled, {"prior": [99, 1]}),
        "always one class": (lambda groups: labels[0], {}),
        "pauses": (lambda groups: REST, {}),
        UNBROKEN_REST: (lambda groups: UNBROKEN_REST, {}),
    }
    row = {}
    for name, (doing, settings) in tests.items():
        if doing({}) in person.rounds:
            count = IDLE_CHOICES * (_UNBROKEN_REST_REPEATS if name == UNBROKEN_REST else 1)
            answers = [choose(person, range(2), doing, random, reuse=True, **settings)[0] for _ in range(count)]
            row[f"answered by luck: {name}"] = np.mean([answer is not None for answer in answers])
    return row


def dozing(person, random):
    """Rest on the letter board until Talk sleeps, and see whether anything was shown or could have been typed."""
    if REST not in person.rounds:
        return {}
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        conversation = Conversation(Path(folder))
        for _ in range(IDLE_CHOICES):
            conversation.message.start()
            conversation.open(Page.LETTERS)
            written = conversation.written
            seconds = 0.0
            while not conversation.asleep:
                prior = conversation.board().prior
                tile, taken_s, _ = choose(person, list(prior), lambda groups: REST, random, reuse=True, prior=prior)
                conversation.choose(tile)
                seconds += taken_s
            outcomes.append((bool(conversation.message.text), conversation.written != written, seconds))
    shown, typed, seconds = np.mean(outcomes, axis=0)
    return {"dozing: something is shown": shown, "dozing: something is typed": typed, "seconds until asleep": seconds}


def wake_up(person, random):
    """Return the seconds that following the cues takes, and whether it passed before their trials ran out."""
    evidence = WakeEvidence(person.profile.paradigm.labels)
    deck = Deck(person, random)
    seconds = 0.0
    while not evidence.passed:
        cue = evidence.cues[random.integers(len(evidence.cues))]
        if (drawn := deck.draw(cue)) is None:
            return seconds, False
        seconds += PAUSE_S + drawn.duration_s
        if drawn.believed is not None:
            evidence.add(cue, drawn.believed, drawn.intent, PAUSE_S + drawn.duration_s)
    return seconds, True


def false_wakes(person, label, random):
    """Count the passes while their rest is played in a loop, with fresh cues."""
    labels = person.profile.paradigm.labels
    rounds = [each for each in person.rounds[label] if each.believed is not None]
    evidence = WakeEvidence(labels)
    seconds = 0.0
    passes = 0
    while rounds and seconds < REST_HOURS * 3600:
        for each, cue in zip(rounds, random.integers(len(evidence.cues), size=len(rounds)), strict=True):
            seconds += PAUSE_S + each.duration_s
            evidence.add(evidence.cues[cue], each.believed, each.intent, PAUSE_S + each.duration_s)
            if evidence.passed:
                passes += 1
                evidence = WakeEvidence(labels)
    return passes


def waking(person, random):
    """Time the wake-up challenge, and count how often rest passes it."""
    if REST not in person.rounds:
        return {}
    tries = [wake_up(person, random) for _ in range(WAKE_UPS)]
    row = {"wake-up: seconds": np.median([seconds if passed else np.inf for seconds, passed in tries])}
    for name, label in {"pauses": REST, UNBROKEN_REST: UNBROKEN_REST}.items():
        if label in person.rounds:
            repeats = _UNBROKEN_REST_REPEATS if label == UNBROKEN_REST else 1
            passes = np.mean([false_wakes(person, label, random) for _ in range(repeats)])
            row[f"false wakes in eight hours: {name}"] = passes * 8 / REST_HOURS
    return row


def spelling(person, random):
    """Spell each sentence on the letter board, up to and with Done. Mistakes are undone, and wake-ups are counted."""
    characters = 0
    total_s = 0.0
    for sentence in SENTENCES:
        with tempfile.TemporaryDirectory() as folder:
            right, seconds = _spell(person, sentence, Conversation(Path(folder)), random)
        characters += right
        total_s += seconds
    return {"characters a minute": 60 * characters / total_s}


def _spell(person, sentence, conversation, random):
    conversation.open(Page.LETTERS)
    seconds = 0.0
    while seconds < _SENTENCE_LIMIT_S and not conversation.said and not conversation.finished:
        if conversation.asleep:
            # A data set with no rest cannot play the challenge, so it is charged a slow one.
            taken_s, passed = wake_up(person, random) if REST in person.rounds else (180.0, True)
            conversation.asleep = not passed
        else:
            board = conversation.board()
            wanted = wanted_tile(sentence, conversation, board)
            tile, taken_s, _ = choose(person, list(board.prior), _wanting(wanted), random, prior=board.prior)
            conversation.choose(tile)
        seconds += taken_s
    text = (conversation.said or conversation.message.text).lower()
    return len(os.path.commonprefix([text, sentence])), seconds  # noqa: RUF071 (these are not paths)


def measure(person, seed):
    """Return every figure for one person."""
    labels = person.profile.paradigm.labels
    right = [
        np.mean([each.believed.argmax() == side for each in person.rounds[label] if each.believed is not None] or [0])
        for side, label in enumerate(labels)
    ]
    row = {"works": person.works, "rounds right": np.mean(right)}
    for part in (questions, not_trying, dozing, waking, spelling):
        row |= part(person, np.random.default_rng(seed))
    return row
