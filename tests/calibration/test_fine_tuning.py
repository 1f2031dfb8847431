"""Fine-tuning runs in NumPy with gradients that are written out, so torch's autograd is its reference."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn import functional

from bci_app.acquisition.channels import PRESETS
from bci_app.calibration.training.adam import Adam
from bci_app.calibration.training.base_model import shipped_base
from bci_app.calibration.training.fine_tuning import FineTuner
from bci_app.calibration.training.recipe import Recipe
from bci_app.calibration.training.torch_network import thaw
from bci_app.models.norms.running import RunningNorm
from bci_app.models.shallow.crop_features import crop_features

CHANNELS = PRESETS["motor-3"]


@pytest.mark.parametrize("norm", ["hn", "bn", "frozen_bn"])
@pytest.mark.parametrize("seed", range(3))
def test_features_gradients_and_state_equal_the_torch_networks(norm, seed):
    rng = np.random.default_rng(seed)
    frozen = shipped_base().on_channels(CHANNELS).network
    network = thaw(frozen, norm).train()
    running = RunningNorm(norm, frozen.scale, frozen.shift)
    kernel = frozen.kernel.transpose(2, 0, 1)
    for _ in range(3):
        # Offsets give the habituation something to follow.
        crops = rng.normal(rng.normal(size=3), 1, (rng.integers(1, 7), rng.integers(33, 300), 3)).astype(np.float32)
        weights = torch.tensor(kernel, requires_grad=True)
        expected = network.log_power(torch.tensor(crops).mT, weights.mT).mean(2)
        upstream = rng.normal(size=expected.shape).astype(np.float32)
        expected.backward(torch.tensor(upstream))
        features, backward = crop_features(crops, kernel.reshape(len(kernel), -1), running, frozen.geometry)
        assert_allclose(features, expected.detach(), atol=1e-3)
        assert_allclose(backward(upstream), weights.grad.flatten(1), atol=1e-3 * weights.grad.abs().max().item())
    assert_allclose(running.frozen(), torch.stack(network.bnorm.frozen()).detach(), atol=1e-5)


def test_a_silent_crop_has_finite_features_and_no_gradient():
    frozen = shipped_base().on_channels(CHANNELS).network
    kernel = frozen.kernel.reshape(-1, len(frozen.scale)).T
    norm = RunningNorm("hn", frozen.scale, 0 * frozen.shift)
    features, backward = crop_features(np.zeros((2, 100, 3), np.float32), kernel, norm, frozen.geometry)
    assert_allclose(features, np.log(1e-6), rtol=1e-5)
    assert not backward(np.ones_like(features)).any()


def test_adam_equals_torchs():
    rng = np.random.default_rng(0)
    ours = Adam(rng.normal(size=(4, 5)), 0.01)
    weights = torch.tensor(ours.weights, requires_grad=True)
    theirs = torch.optim.Adam([weights], 0.01)
    for size in (1, 1e-8, 0, 100) * 10:
        gradient = rng.normal(0, size, (4, 5)).astype(np.float32)
        ours.step(gradient)
        weights.grad = torch.tensor(gradient)
        theirs.step()
    assert_allclose(ours.weights, weights.detach(), atol=1e-5)


def test_a_step_follows_the_gradient_of_the_pairs_softplus_loss():
    rng = np.random.default_rng(0)
    start = shipped_base().on_channels(CHANNELS)
    tuner = FineTuner(CHANNELS, start, Recipe(batch_size=4))
    signals = {label: [rng.normal(size=(300, 3)).astype(np.float32)] for label in ("left_hand", "right_hand", "rest")}
    pairs = [tuner._draw_pair(signals, {}) for _ in range(2)]
    kernel = torch.tensor(start.network.kernel.transpose(2, 0, 1), requires_grad=True)
    classifier = torch.tensor(tuner._classifier.weights, requires_grad=True)
    crops = torch.tensor(np.concatenate([crops for crops, _ in pairs]))
    features = thaw(start.network).train().log_power(crops.mT, kernel.mT).mean(2)
    directions = classifier * torch.tensor(np.array([mask for _, mask in pairs]))
    functional.softplus((directions * features.view(2, 2, -1).diff(dim=1)).sum((1, 2))).mean().backward()

    tuner._step(pairs)
    # After one step, Adam's running mean is a tenth of the gradient.
    assert_allclose(10 * tuner._kernel.state[1], kernel.grad.flatten(1), atol=1e-5)
    assert_allclose(10 * tuner._classifier.state[1], classifier.grad, atol=1e-5)
