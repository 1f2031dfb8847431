import numpy as np
import pytest
from scipy.special import softmax
from support.live import guide, troubled_session

from bci_app.calibration.paradigm import Paradigm
from bci_app.calibration.profiles.store import UserStore
from bci_app.calibration.protocol import Protocol
from bci_app.calibration.verdict import Assessment, Verdict
from bci_app.live.calibration_plan import SEARCH_CLASSES, Plan
from bci_app.live.class_search import ClassSearch
from bci_app.live.guided_calibration import LiveCalibration

LABELS = (*SEARCH_CLASSES, "rest")


def searched(looks_like, seed=0):
    """Search with a decoder whose noisy logits favour, for each cue, the labels that it looks like."""
    rng = np.random.default_rng(seed)
    protocol = Protocol(Paradigm.of(SEARCH_CLASSES), seed=seed)
    search = ClassSearch(SEARCH_CLASSES)
    cued = []
    logits = []

    def assess(classes):
        labels = Paradigm.of(classes).labels
        rows = [i for i, label in enumerate(cued) if label in labels]
        shares = softmax(np.array(logits)[np.ix_(rows, [LABELS.index(label) for label in labels])], axis=1)
        targets = [labels.index(cued[i]) for i in rows]
        return Assessment.of(labels, targets, shares, candidates=search.candidate_count)

    for step in protocol:
        if step.is_trial:
            cued.append(step.label)
            logits.append(rng.normal(size=4) + 4 * np.isin(LABELS, looks_like.get(step.label, ())))
        if step.is_trial and set(cued) == set(LABELS):
            search.update(assess, cued)
            if search.remaining != protocol.paradigm.classes:
                protocol.keep_only(search.remaining)
            if search.settled:
                break
    return search, assess(search.best).verdict, cued


def test_a_class_that_looks_like_the_others_is_dropped_and_the_pair_that_works_is_kept():
    search, verdict, cued = searched(
        {"left_hand": ["left_hand"], "feet": ["feet"], "right_hand": ["left_hand", "feet"]}
    )
    assert (search.best, verdict, search.settled) == (("left_hand", "feet"), Verdict.WORKS, True)
    assert len(cued) < 45


def test_someone_whose_movements_all_look_alike_gets_a_switch():
    search, verdict, cued = searched(dict.fromkeys(SEARCH_CLASSES, SEARCH_CLASSES) | {"rest": ["rest"]})
    assert (len(search.best), verdict) == (1, Verdict.WORKS)
    assert min(map(cued.count, SEARCH_CLASSES)) <= 12


@pytest.mark.parametrize("seed", range(3))
def test_without_control_it_ends_and_claims_nothing(seed):
    search, verdict, cued = searched({}, seed)
    assert verdict is not Verdict.WORKS
    assert search.candidate_count == 6
    assert sum(map(cued.count, SEARCH_CLASSES)) <= 53


def test_live_it_ends_with_a_pair_whose_proof_is_divided_among_the_candidates():
    session = troubled_session()
    calibration = LiveCalibration(session, UserStore("me"), Plan(search=True, seed=0))
    guide(session, calibration)
    profile = UserStore("me").load()
    assert (len(profile.classes), profile.verdict) == (2, Verdict.WORKS)
    alone = profile.log.assess(profile.paradigm, 1)
    assert profile.assessment.log_e_value == pytest.approx(alone.log_e_value - np.log(6), abs=1e-3)
    assert calibration.news[-1].startswith("The best was ")
