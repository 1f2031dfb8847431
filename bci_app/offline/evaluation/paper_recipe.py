"""The HN paper's training: braindecode's original trial-wise example, from scratch, with early stopping."""

import copy
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import signal
from torch import Tensor
from torch.nn import functional

from bci_app.acquisition.files.recording import Recording
from bci_app.acquisition.markers import IMAGERY_S
from bci_app.models.shallow.network import HNShallowFBCSPNet

MAX_EPOCHS = 1600
_PATIENCE_SHARE, _VALIDATION_SHARE, _LAST_EPOCHS, _HIGH_PASS_HZ = 0.1, 0.2, 10, 4.0

Trials = tuple[Tensor, Tensor]


def trials_of(recordings: Sequence[Recording], channels: Sequence[str], classes: Sequence[str], device: str) -> Trials:
    """The 4 s after each cue, high-passed causally because HN magnifies any offset."""
    signals, targets = [], []
    for recording in recordings:
        rate_hz = recording.info.rate_hz
        sections = signal.butter(3, _HIGH_PASS_HZ, "highpass", fs=rate_hz, output="sos")
        samples = np.nan_to_num(np.concatenate([chunk.samples for chunk in recording.chunks(channels)]))
        samples, length = signal.sosfilt(sections, samples - samples[0], axis=0), round(IMAGERY_S * rate_hz)
        for cue in (cue for cue in recording.cues if cue.label in classes):
            trial = samples[round(cue.onset_s * rate_hz) :][:length]
            signals.append(np.pad(trial, ((0, length - len(trial)), (0, 0)), "reflect").T)
            targets.append(classes.index(cue.label))
    return torch.tensor(np.array(signals, np.float32), device=device), torch.tensor(targets, device=device)


class PaperTraining:
    """Trains until validation accuracy stalls, goes back to the best epoch, then trains on all trials
    until the validation loss falls to the training loss of that epoch."""

    def __init__(self, like: Trials, class_count: int, rate_hz: float, norm: str, max_epochs: int) -> None:
        stride = round(15 * rate_hz / 250)
        lengths: dict[str, Any] = {
            "filter_time_length": round(rate_hz / 10),
            "pool_time_length": 5 * stride,
            "pool_time_stride": stride,
        }
        _, channel_count, length = like[0].shape
        self._network = HNShallowFBCSPNet(channel_count, class_count, length, norm=norm, **lengths).to(like[0].device)
        self._max_epochs = max_epochs

    def fit(self, trials: Trials, batch_size: int, test: Trials) -> tuple[float, float]:
        """Return test accuracy at the final epoch, and the best of the last ten. Test data steers nothing."""
        self._scale = trials[0].std()
        self._optimiser = torch.optim.Adam(self._network.parameters(), fused=True)
        cut = len(trials[1]) - max(1, round(_VALIDATION_SHARE * len(trials[1])))
        train, validation = (trials[0][:cut], trials[1][:cut]), (trials[0][cut:], trials[1][cut:])
        best, best_epoch, patience = -1.0, 0, max(_LAST_EPOCHS, _PATIENCE_SHARE * self._max_epochs)
        for epoch in range(1, self._max_epochs + 1):
            self._epoch(train, batch_size)
            if (accuracy := self._measure(validation)[0]) >= best:
                best_epoch = epoch if accuracy > best else best_epoch
                best, kept = accuracy, copy.deepcopy((self._network.state_dict(), self._optimiser.state_dict()))
            if epoch - best_epoch >= patience:
                break
        self._network.load_state_dict(kept[0])
        self._optimiser.load_state_dict(kept[1])
        goal, last = self._measure(train)[1], deque[float](maxlen=_LAST_EPOCHS)
        for epoch in range(1, max(best_epoch, _LAST_EPOCHS) + 1):
            self._epoch(trials, batch_size)
            last.append(self._measure(test)[0])
            if epoch >= _LAST_EPOCHS and self._measure(validation)[1] <= goal:
                break
        return last[-1], max(last)

    def _epoch(self, trials: Trials, batch_size: int) -> None:
        self._network.train()
        for batch in torch.randperm(len(trials[1])).split(batch_size):
            self._optimiser.zero_grad()
            functional.cross_entropy(self._network(trials[0][batch] / self._scale), trials[1][batch]).backward()
            self._optimiser.step()

    @torch.no_grad()
    def _measure(self, trials: Trials) -> tuple[float, float]:
        logits = self._network.eval()(trials[0] / self._scale)
        return (logits.argmax(1) == trials[1]).float().mean().item(), functional.cross_entropy(logits, trials[1]).item()
