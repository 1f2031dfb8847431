"""The learning side of a calibration: keep stretches, train on them, and assemble the decoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bci_app.acquisition.channels import PRESETS, positions
from bci_app.acquisition.markers import REST
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.rest_model import RestModel
from bci_app.calibration.training.centring import carried_centres, centres_of
from bci_app.calibration.training.fine_tuning import FineTuner
from bci_app.calibration.training.memory import Memory, Stretch, make_room
from bci_app.calibration.training.own_filters import fit_own_filters
from bci_app.calibration.training.recipe import Recipe
from bci_app.calibration.training.sides import SideCheck, mirrors_of
from bci_app.calibration.training.tuned import INTENT, TunedPart, off_visual_cortex
from bci_app.calibration.training.weighing import Trust, weigh
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.stream.filtering import Samples

# With fewer stretches in any group, leaving one out leaves nothing to fit.
_FEWEST_FOR_OWN_FILTERS = 3
# Tangent vectors grow with the square of the channels, and electrodes far from motor cortex add mostly noise.
_MOST_OWN_CHANNELS = 32
# Fine-tuning starts again from the mirrored base once a swap is this likely, and goes back if it is as unlikely.
_SURELY_SWAPPED = 0.6
# It then catches up on at most this many trials, which takes under a second.
_MOST_ROUNDS_AGAIN = 30
# Until the record holds this many stretches, imagery and rest are taken to keep this share of their separation.
_RECORD_FOR_SEPARATION = 8
_UNSEEN_SHARE = 0.65


@dataclass(frozen=True, eq=False)
class Fit:
    """The decoder as it stands.

    Attributes
    ----------
    network : FrozenNetwork
        The tuned filters, then the person's own, with an output for each class and one for intent.
    rest : RestModel
    margin : float
        The mean lead, in log-odds, of the right label on trials that it had not seen.
    swapped : float
        The probability that left and right are the other way round from the network that the sitting started with.
    tuned : TunedPart
    """

    network: FrozenNetwork
    rest: RestModel
    margin: float
    swapped: float
    tuned: TunedPart

    def record(self, features: Samples) -> dict[str, float]:
        """Return `Stretch.record` for a stretch's mean features."""
        tuned = self.tuned
        weights = tuned.network.weights[0]
        features = features[: len(weights)]
        logits = (features - tuned.centres[0]) @ weights
        logits[INTENT] = (features - tuned.centres.mean(axis=0)) @ weights[:, INTENT]
        return dict(zip((*tuned.classes, REST), logits.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class _Answer:
    """How the network tells some groups apart: own filters, their weighted classifier, and the trust."""

    kernel: Samples
    weights: Samples
    trust: Trust


class Learner:
    """Learns one person from aligned stretches.

    The decoder answers two questions, which class and whether any, in the same way: the fine-tuned base and
    filters fitted to this person alone each get the weight that their record has earned.

    Parameters
    ----------
    channels : sequence of str
    memory : Memory
        Where to start.
    recipe : Recipe
    """

    def __init__(self, channels: Sequence[str], memory: Memory, recipe: Recipe) -> None:
        self._new_tuner = partial(FineTuner, channels, recipe=recipe)
        self._tuner = self._new_tuner(memory.tuned, rounds=memory.rounds)
        if memory.checkpoint:
            self._tuner.resume(memory.checkpoint)
        self._start = memory.tuned
        self._stretches = [Stretch(stretch.label, stretch.aligned, stretch.record) for stretch in memory.stretches]
        self._sides = SideCheck(memory.tuned)
        self._swapped = False
        # With earlier sittings' stretches, a swap would mean that those contradict today's.
        self._may_start_again = not memory.stretches
        distances = np.linalg.norm(positions(channels)[:, None] - positions(PRESETS["motor-3"]), axis=2).min(axis=1)
        nearest = np.sort(np.argsort(distances, kind="stable")[:_MOST_OWN_CHANNELS])
        self._class_columns = tuple(nearest.tolist())
        self._intent_columns = tuple(nearest[off_visual_cortex([channels[i] for i in nearest])].tolist())

    @property
    def rounds(self) -> int:
        """How many trials it has trained on, in all sittings."""
        return self._tuner.rounds

    def add(self, stretch: Stretch) -> None:
        """Keep a stretch to learn from."""
        self._stretches.append(stretch)
        make_room(self._stretches)
        if stretch.label != REST:
            self._sides.add(stretch)

    def train(self, paradigm: Paradigm) -> None:
        """Take one trial's worth of fine-tuning steps."""
        rounds = 1
        swapped = self._sides.probability(paradigm)
        if self._may_start_again and (1 - swapped if self._swapped else swapped) > _SURELY_SWAPPED:
            self._swapped = not self._swapped
            rounds = min(self.rounds + 1, _MOST_ROUNDS_AGAIN)
            self._tuner = self._new_tuner(self._sides.start_again(self._swapped))
        signals: dict[str, list[Samples]] = {}
        labels = (*paradigm.classes, REST)
        for stretch in self._stretches:
            if stretch.label in labels:
                signals.setdefault(stretch.label, []).append(stretch.aligned)
        self._tuner.add_classes(paradigm.classes)
        for _ in range(rounds):
            self._tuner.train(signals, mirrors_of(paradigm))

    def fit(self, paradigm: Paradigm, per_label: int) -> Fit:
        """Assemble the decoder, with offsets from the last `per_label` stretches of each label."""
        classes = paradigm.classes
        self._tuner.add_classes(classes)
        tuned = self._tuner.result()
        which = self._which_class(classes, tuned)
        whether = self._whether_any(classes, tuned)
        network = _joined(tuned, classes, which, whether)

        features: dict[str, list[Samples]] = {label: [] for label in (*classes, REST)}
        for label, recent in features.items():
            stretches = [stretch for stretch in self._stretches if stretch.label == label]
            recent += [network.log_power(stretch.aligned) for stretch in stretches[-per_label:]]
        centres = centres_of(features, network, self._start)
        weights = network.weights[0]
        offsets = -centres[0] @ weights
        offsets[INTENT] = -centres.mean(axis=0) @ weights[:, INTENT]
        network = replace(network, offsets=offsets.astype(np.float32))

        logits = {label: [network.classify(each) for each in recent] for label, recent in features.items()}
        # Stretches that were trained on lie further apart than new ones will, so the record sets the separation.
        seen_separation = float((centres[0] - centres[1]) @ weights[:, INTENT])
        record_share = whether.trust.count / (whether.trust.count + _RECORD_FOR_SEPARATION)
        separation = record_share * 2 * whether.trust.margin + (1 - record_share) * _UNSEEN_SHARE * seen_separation
        rest_mean = centres[1] @ weights + offsets
        rest_mean[INTENT] = -separation / 2
        rest = RestModel.fit(logits, rest_mean, separation, which.trust.margin)
        tuned = replace(tuned, centres=centres[:, : tuned.centres.shape[1]])
        trust = (whether if paradigm.is_switch else which).trust
        return Fit(network, rest, trust.margin, self._sides.probability(paradigm), tuned)

    def memory(self, fit: Fit) -> Memory:
        """Return what a profile keeps, rounded as its file will be."""
        rounded = (
            Stretch(each.label, each.aligned.clip(-1e4, 1e4).astype(np.float16).astype(np.float32), each.record)
            for each in self._stretches
        )
        # The stretches will tell a later sitting this person's centres, so its prior stays the one that this had.
        tuned = replace(fit.tuned, centres=carried_centres(self._start, fit.tuned.network))
        return Memory(tuned, self._tuner.rounds, tuple(rounded), self._tuner.checkpoint())

    def _which_class(self, classes: Sequence[str], tuned: TunedPart) -> _Answer:
        if len(classes) < 2:
            return _Answer(tuned.network.kernel[:, :, :0], np.zeros((0, len(classes))), Trust())
        trials = [stretch for stretch in self._stretches if stretch.label in classes]
        # Rest should favour no class. That keeps the depth of the imagery, which varies by day, out of the class.
        rests = [stretch for stretch in self._stretches if stretch.label == REST][-len(trials) :] if trials else []
        groups = [classes.index(trial.label) for trial in trials] + [-1] * len(rests)
        records = np.array([[trial.record.get(name, 0.0) for name in classes] for trial in trials])
        return _answer(tuned, trials + rests, groups, records.reshape(-1, len(classes)), self._class_columns)

    def _whether_any(self, classes: Sequence[str], tuned: TunedPart) -> _Answer:
        stretches = [stretch for stretch in self._stretches if stretch.label in (*classes, REST)]
        stretches.sort(key=lambda stretch: not stretch.record)
        groups = [int(stretch.label == REST) for stretch in stretches]
        intents = np.array([stretch.record[REST] for stretch in stretches if stretch.record])
        return _answer(tuned, stretches, groups, np.outer(intents, [0.5, -0.5]), self._intent_columns)


def _answer(
    tuned: TunedPart,
    stretches: list[Stretch],
    groups: list[int],
    records: Samples,
    columns: tuple[int, ...],
) -> _Answer:
    """Fit own filters and weigh them against the tuned part. The first stretches are those with `records`."""
    count, group_count = records.shape
    if min(groups.count(group) for group in range(group_count)) < _FEWEST_FOR_OWN_FILTERS:
        trust = weigh(records, np.zeros_like(records), groups[:count])
        return _Answer(tuned.network.kernel[:, :, :0], np.zeros((0, group_count)), trust)
    own = fit_own_filters(stretches, groups, columns, tuned.network.geometry.taps)
    trust = weigh(records, own.left_out_scores[:count], groups[:count])
    return _Answer(own.kernel, trust.own * own.weights, trust)


def _joined(tuned: TunedPart, classes: Sequence[str], which: _Answer, whether: _Answer) -> FrozenNetwork:
    """Lay the tuned filters and the own filters side by side in one network."""
    weights = tuned.network.weights[0]
    class_weights = weights[:, [tuned.classes.index(name) for name in classes]] * which.trust.tuned
    intent_weights = weights[:, [INTENT]] * whether.trust.tuned
    own_intent_weights = whether.weights @ [[1], [-1]]
    joined_weights = np.block(
        [
            [class_weights, intent_weights],
            [which.weights, np.zeros((len(which.weights), 1))],
            [np.zeros((len(whether.weights), len(classes))), own_intent_weights],
        ]
    )
    own_count = len(joined_weights) - len(weights)
    return replace(
        tuned.network,
        kernel=np.concatenate([tuned.network.kernel, which.kernel, whether.kernel], axis=2),
        scale=np.pad(tuned.network.scale, (0, own_count), constant_values=1),
        shift=np.pad(tuned.network.shift, (0, own_count)),
        weights=joined_weights[None].astype(np.float32),
        offsets=np.zeros(len(classes) + 1, np.float32),
    )
