"""The decoders that people use today, on the same causally filtered trials, each with a grid to tune on."""

from functools import cache, lru_cache
from itertools import product

import numpy as np
from pyriemann.spatialfilters import CSP
from pyriemann.tangentspace import TangentSpace
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from bci_app.acquisition.markers import REST
from bci_app.calibration.conditioning import Conditioner
from bci_app.calibration.spans import spans_of
from bci_app.models.stream.alignment import matrix_power

from .bases import physionet_runs
from .data import FOLDS, MONTAGES, TASKS, cases, first_cues, recording

WINDOWS = (350, 250)  # samples: 0.5 to 4 s after the cue, or 0.5 to 3 s
POOLED = "pooled tangent space"


def filtered(opened, channels):
    condition = Conditioner(len(channels), opened.info.rate_hz)
    return np.concatenate([piece for chunk in opened.chunks(channels) for piece, _ in condition(chunk)])


def covariances(stretches):
    return np.array([stretch.T @ stretch / len(stretch) for stretch in stretches], float)


def shrunk(matrices, amount):
    size = matrices.shape[1]
    return matrices + amount * np.trace(matrices, axis1=1, axis2=2)[:, None, None] / size * np.eye(size)


@lru_cache(64)
def trials(opened, montage, classes, window):
    signal = filtered(opened, MONTAGES[montage])
    spans = [span for span in spans_of(opened.cues, opened.duration_s) if span.label in classes]
    return covariances(signal[span.start : span.stop][:window] for span in spans), np.array([s.label for s in spans])


def joined(parts):
    return tuple(np.concatenate(each) for each in zip(*parts, strict=True))


def from_scratch(train, labels, test):
    """Yield (peer, setting, predictions)."""
    if len(labels) <= len(set(labels)) or len(set(labels)) < 2:
        return
    for amount in (1e-3, 2e-2):
        seen, unseen = shrunk(train, amount), shrunk(test, amount)
        for count in (2, 4, 6):
            csp = CSP(min(count, train.shape[1])).fit(seen, labels)
            model = LinearDiscriminantAnalysis("lsqr", "auto").fit(csp.transform(seen), labels)
            yield "CSP + LDA", (amount, count), model.predict(csp.transform(unseen))
        space = TangentSpace().fit(seen)
        seen, unseen = space.transform(seen), space.transform(unseen)
        for strength in (0.1, 1, 10):
            model = LogisticRegression(C=strength, class_weight="balanced").fit(seen, labels)
            yield "tangent space", (amount, strength), model.predict(unseen)


def tangent_vectors(matrices, centres):
    """Each matrix in the tangent space at its centre."""
    roots = np.array([matrix_power(centre, -0.5) for centre in centres])
    values, vectors = np.linalg.eigh(roots @ matrices @ roots)
    rows, columns = np.triu_indices(matrices.shape[1])
    logs = (vectors * np.log(values)[:, None]) @ vectors.transpose(0, 2, 1)
    return logs[:, rows, columns] * np.where(rows == columns, 1, np.sqrt(2))


def centre_of(matrices):
    return TangentSpace().fit(matrices).reference_


@cache
def pool(fold, montage, classes, window):
    """The base model's people and runs, each person re-centred."""
    by_person = {}
    for person, _, run in physionet_runs():
        if person % FOLDS != fold and set(MONTAGES[montage]) <= set(run.channels):
            signal = run.signal[:, [run.channels.index(name) for name in MONTAGES[montage]]]
            for label in set(classes) & set(run.spans):
                matrices = covariances(signal[span.start : span.stop][:window] for span in run.spans[label])
                by_person.setdefault(person, []).append((shrunk(matrices, 1e-3), np.full(len(matrices), label)))
    people = [joined(parts) for parts in by_person.values()]
    return joined((tangent_vectors(matrices, [centre_of(matrices)]), labels) for matrices, labels in people)


@cache
def pooled_model(*key, strength):
    return LogisticRegression(C=strength, class_weight="balanced", warm_start=True, tol=1e-3).fit(*pool(*key))


def pooled(key, train, labels, tests, rest):
    """Re-centred on the calibration, or following the test run as it arrives, as our alignment does."""
    known = shrunk(train if len(train) else rest, 1e-3)
    centre, (others, their_labels) = centre_of(known), pool(*key)
    fixed, following = [], []
    for matrices in (shrunk(test, 1e-3) for test in tests):
        fixed.append(tangent_vectors(matrices, [centre]))
        prior = min(len(known), 8)
        running = np.cumsum(fixed[-1], axis=0) / (prior + 1 + np.arange(len(matrices)))[:, None]
        following.append(fixed[-1] - running)
    own = tangent_vectors(known, [centre])[: len(train)]
    for strength, weight in product((0.003, 0.03), (5, 30)):
        model = pooled_model(*key, strength=strength)
        if len(train):
            start, model = model, LogisticRegression(**model.get_params())
            model.coef_, model.intercept_ = start.coef_.copy(), start.intercept_.copy()
            weights = np.concatenate([np.ones(len(others)), np.full(len(own), weight)])
            model.fit(np.concatenate([others, own]), np.concatenate([their_labels, labels]), weights)
        for name, vectors in (("fixed", fixed), ("following", following)):
            yield POOLED, (strength, weight, name), model.predict(np.concatenate(vectors))


def score_person(person, task, counts):
    rows, classes = [], TASKS[task][0]
    for (montage, runs, test_runs), window in product(cases(person, task), WINDOWS):
        tests = [trials(recording(person, run), montage, classes, window) for run in test_runs]
        test, truth = joined(tests)
        rest = trials(recording(person, runs[0]), montage, (REST,), window)[0][:1]
        for count in counts:
            parts = [
                [each[:taken] for each in trials(recording(person, run), montage, classes, window)]
                for run, taken in first_cues(person, runs, classes, count).items()
            ]
            train, labels = joined(parts or [(test[:0], truth[:0])])
            key = person % FOLDS, montage, classes, window
            results = [*from_scratch(train, labels, test), *pooled(key, train, labels, [t for t, _ in tests], rest)]
            rows += [
                {"task": task, "person": person, "montage": montage, "trials": count, "decoder": peer}
                | {"setting": str((window, *setting)), "accuracy": np.mean(predicted == truth)}
                for peer, setting, predicted in results
            ]
    return rows
