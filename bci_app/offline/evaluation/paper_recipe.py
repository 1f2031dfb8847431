"""The HN paper's training: braindecode's original trial-wise example, from scratch, with early stopping."""

import copy
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from bci_app.models.shallow.network import HNShallowFBCSPNet
from bci_app.offline.evaluation.trial_arrays import Trials

# These four are the paper's.
MAX_EPOCHS = 1600
_PATIENCE_SHARE = 0.1
_VALIDATION_SHARE = 0.2
_LAST_EPOCHS = 10
# ShallowFBCSPNet's own lengths, which are 25, 15 and 75 samples at 250 Hz.
_FILTER_S = 0.1
_STRIDE_S = 0.06
_STRIDES_PER_POOL = 5


class _Batch(NamedTuple):
    signals: Tensor
    targets: Tensor


class PaperTraining:
    """One network, trained in the paper's two phases.

    It trains until validation accuracy stalls and goes back to the best epoch. Then it trains on
    all trials until the validation loss falls to the training loss of that epoch.

    Parameters
    ----------
    test : Trials
        What to score. They steer nothing.
    classes : sequence of str
    norm : str
        ``"hn"``, ``"bn"`` or ``"frozen_bn"``.
    max_epochs : int
        For the first phase.
    device : str
    """

    def __init__(self, test: Trials, classes: Sequence[str], norm: str, max_epochs: int, device: str) -> None:
        self._test = test
        self._classes = list(classes)
        self._max_epochs = max_epochs
        self._device = device
        _, channel_count, length = test.signals.shape
        stride = round(_STRIDE_S * test.rate_hz)
        self._network = HNShallowFBCSPNet(
            channel_count,
            len(classes),
            length,
            norm=norm,
            filter_time_length=round(_FILTER_S * test.rate_hz),
            pool_time_length=_STRIDES_PER_POOL * stride,
            pool_time_stride=stride,
        ).to(device)

    def fit(self, trials: Trials, batch_size: int) -> tuple[float, float]:
        """Train further, and return the test accuracy at the final epoch and the best of the last ten."""
        trials = Trials.joined([self._test[:0], trials])  # at the test's rate
        scale = float(trials.signals.std())
        cut = len(trials) - max(1, round(_VALIDATION_SHARE * len(trials)))
        train = self._batch(trials[:cut], scale)
        validation = self._batch(trials[cut:], scale)
        everything = self._batch(trials, scale)
        test = self._batch(self._test, scale)
        optimiser = torch.optim.Adam(self._network.parameters(), fused=True)

        best_epoch = self._train_until_stalled(optimiser, train, validation, batch_size)
        _, goal = self._accuracy_and_loss(train)
        last = deque[float](maxlen=_LAST_EPOCHS)
        for epoch in range(1, max(best_epoch, _LAST_EPOCHS) + 1):
            self._epoch(optimiser, everything, batch_size)
            last.append(self._accuracy_and_loss(test)[0])
            if epoch >= _LAST_EPOCHS and self._accuracy_and_loss(validation)[1] <= goal:
                break
        return last[-1], max(last)

    def _train_until_stalled(
        self, optimiser: torch.optim.Optimizer, train: _Batch, validation: _Batch, batch_size: int
    ) -> int:
        """Leave the network at its best validation accuracy, and return the epoch that first reached it."""
        patience = max(_LAST_EPOCHS, _PATIENCE_SHARE * self._max_epochs)
        best_accuracy = -1.0
        best_epoch = 0
        for epoch in range(1, self._max_epochs + 1):
            self._epoch(optimiser, train, batch_size)
            accuracy, _ = self._accuracy_and_loss(validation)
            if accuracy > best_accuracy:
                best_epoch = epoch
            if accuracy >= best_accuracy:
                best_accuracy = accuracy
                weights = copy.deepcopy(self._network.state_dict())
                moments = copy.deepcopy(optimiser.state_dict())
            if epoch - best_epoch >= patience:
                break
        self._network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
        return best_epoch

    def _batch(self, trials: Trials, scale: float) -> _Batch:
        signals = torch.tensor(trials.signals / scale, dtype=torch.float32, device=self._device)
        return _Batch(signals, torch.tensor([self._classes.index(name) for name in trials.labels], device=self._device))

    def _epoch(self, optimiser: torch.optim.Optimizer, trials: _Batch, batch_size: int) -> None:
        self._network.train()
        for chosen in torch.randperm(len(trials.targets)).split(batch_size):
            optimiser.zero_grad()
            functional.cross_entropy(self._network(trials.signals[chosen]), trials.targets[chosen]).backward()
            optimiser.step()

    @torch.no_grad()
    def _accuracy_and_loss(self, trials: _Batch) -> tuple[float, float]:
        logits = self._network.eval()(trials.signals)
        accuracy = (logits.argmax(1) == trials.targets).float().mean()
        return accuracy.item(), functional.cross_entropy(logits, trials.targets).item()
