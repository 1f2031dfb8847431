"""Compare bci-app with CSP and LDA in MOABB, from one day to another.

python examples/moabb_comparison.py

It needs pip install ".[moabb]", and downloads BCI Competition IV 2a.
"""

from mne.decoding import CSP
from moabb.datasets import BNCI2014_001
from moabb.evaluations import CrossSessionEvaluation
from moabb.paradigms import LeftRightImagery
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline

from bci_app import MotorImageryClassifier
from bci_app.offline.evaluation.statistics import Lead


def compare(dataset, folder=None):
    """Print each person's area under the ROC curve with each decoder, and their paired difference."""
    pipelines = {
        "bci-app": make_pipeline(MotorImageryClassifier()),
        "CSP + LDA": make_pipeline(CSP(4, reg=0.01), LinearDiscriminantAnalysis()),
    }
    evaluation = CrossSessionEvaluation(
        paradigm=LeftRightImagery(),
        datasets=[dataset],
        hdf5_path=folder,
        return_epochs=True,  # tells the estimator the channels and the rate
        mne_labels=True,  # and which movement each label is
    )
    scores = evaluation.process(pipelines).pivot_table("score", index="subject", columns="pipeline", observed=True)
    print(scores.round(2))
    print(f"bci-app against CSP + LDA, in points: {Lead.of(scores['bci-app'], scores['CSP + LDA'])}")
    return scores


if __name__ == "__main__":
    compare(BNCI2014_001())
