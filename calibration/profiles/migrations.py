"""Opening what earlier versions stored. A migrated network computes exactly what it did."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from bci_app.acquisition.markers import REST
from bci_app.calibration.evidence import probabilities
from bci_app.calibration.fingerprints import FINGERPRINT_LENGTH
from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.tensor_file import Contents
from bci_app.calibration.rest_model import RestModel
from bci_app.calibration.scoring import Score
from bci_app.calibration.thresholds import Thresholds
from bci_app.calibration.training.memory import Memory
from bci_app.calibration.training.tuned import INTENT, TunedPart
from bci_app.calibration.training.weighing import leads_of
from bci_app.calibration.trial_log import Sitting, TrialLog
from bci_app.calibration.trial_map import TrialMap, output_directions
from bci_app.calibration.verdict import Assessment, log_e_value
from bci_app.models.norms.rules import HabituationRule
from bci_app.models.shallow.frozen import FrozenNetwork
from bci_app.models.shallow.geometry import Geometry

# Every network of version 1 had these outputs, and then intent.
_OUTPUTS_1 = ("left_hand", "right_hand", "both_hands", "feet", "tongue")
_GEOMETRY_1 = Geometry(taps=16, pool_length=18, stride=6)
# Version 1 logged each trial's peak for three dwell times, of which this one is today's.
_DWELL_COLUMN_1 = 1
# It kept the logits of rest end to end; pieces of this many frames stand in for the stretches.
_REST_FRAMES_1 = 100


def upgraded_base(contents: Contents) -> Contents:
    """Return a base model's contents as the present version lays them out."""
    if contents.version > 1:
        return contents
    norm = contents.group("head.bnorm")
    rule = HabituationRule(in_loop=True)
    standard = rule.standardised(norm["running_mean"], norm["running_var"], norm["habituation"])
    scale, shift = standard.weighted(norm["weight"], norm["bias"])
    classifier = contents.arrays["head.final_layer.conv_classifier.weight"][_columns(contents), :, 0, 0]
    arrays = contents.arrays | {"scale": scale, "shift": shift, "classifier": classifier}
    return Contents(arrays, contents.fields | {"intent_filter_count": 0, "geometry": asdict(_GEOMETRY_1)})


def profile_from_version_1(contents: Contents) -> dict[str, Any]:
    """Return the fields of a `Profile`. Version 1 kept no signal and no sittings, so its trials count as one.

    Its thresholds let far too many commands through in unbroken rest, so they are fitted anew for the same rate.
    """
    fields = contents.fields
    paradigm = Paradigm.of(fields["classes"])
    columns = _columns(contents)
    whole = FrozenNetwork(**contents.group("network"), pool_length=fields["pool_length"], stride=fields["stride"])
    network = replace(whole, weights=whole.weights[:, :, columns], offsets=whole.offsets[columns])
    centres = contents.arrays["centres"]
    pretrained = () if fields["from_scratch"] else _OUTPUTS_1[:4]
    tuned = TunedPart(replace(whole, offsets=0 * whole.offsets), _OUTPUTS_1, pretrained, 0, centres)
    rest = _rest_model(contents, network)
    log = _trial_log(contents, paradigm, rest)
    stored_map = contents.group("map")
    layers = tuple(stored_map.pop(name) for name in sorted(stored_map) if name.startswith("layers."))
    return {
        **{name: fields[name] for name in ("rate_hz", "created", "left_out", "from_scratch", "simulated", "norm")},
        **{name: tuple(fields[name]) for name in ("channels", "sources", "people")},
        "paradigm": paradigm,
        "network": network,
        "covariance": contents.arrays["covariance"],
        "rest": rest,
        "thresholds": Thresholds.fit(rest, fields["thresholds"]["false_per_minute"]),
        "margin": None,
        "swapped": 0.0,
        "map": TrialMap(output_directions(columns, centres.shape[1]), layers, **stored_map),
        "memory": Memory(tuned, rounds=len(log.labels)),
        "log": log,
        "sittings": (Sitting(fields["created"], _assessment(log)),),
        "rest_fingerprints": np.empty((0, FINGERPRINT_LENGTH), np.float16),
        "repeated": 0,
        "rhythm_db": None,
        "file_notes": (),
    }


def _columns(contents: Contents) -> list[int]:
    return [*map(_OUTPUTS_1.index, contents.fields["classes"]), len(_OUTPUTS_1)]


def _rest_model(contents: Contents, network: FrozenNetwork) -> RestModel:
    columns = _columns(contents)
    imagery, rest = network.classify(contents.arrays["centres"])
    logits = contents.arrays["rest_logits"][:, columns]
    groups = [contents.fields["classes"].index(label) for label in contents.fields["labels"]]
    leads = leads_of(contents.arrays["log.logits"][:, columns[:INTENT]], groups)
    class_margin = max(0.0, float(leads.sum() / (len(leads) + 1)))
    pieces = np.array_split(logits, max(2, len(logits) // _REST_FRAMES_1))
    return RestModel.fit({REST: pieces}, rest, float(imagery[INTENT] - rest[INTENT]), class_margin)


def _trial_log(contents: Contents, paradigm: Paradigm, rest: RestModel) -> TrialLog:
    stored = contents.group("log")
    count = len(stored["onsets_s"])
    return TrialLog(
        paradigm.classes,
        tuple(contents.fields["labels"]),
        onsets_s=stored["onsets_s"],
        features=stored["features"],
        logits=stored["logits"][:, _columns(contents)],
        rarities=np.array([rest.rarity(peak) for peak in stored["peaks"][:, _DWELL_COLUMN_1]]),
        powers=stored["powers"],
        bands=np.full((count, 2, stored["powers"].shape[1]), np.nan),
        fingerprints=np.full((count, FINGERPRINT_LENGTH), np.nan, np.float16),
    )


def _assessment(log: TrialLog) -> Assessment:
    shares = probabilities(log.logits)
    score = Score.of(log.classes, log.labels, [log.classes[i] for i in shares.argmax(axis=1)])
    return Assessment(score, log_e_value([log.classes.index(label) for label in log.labels], shares))
