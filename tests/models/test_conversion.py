import copy
import pickle

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from bci_app.models import HabituationNorm, HNShallowFBCSPNet, replace_batch_norm
from bci_app.models.shallow.network import ShallowFBCSPNet


def build():
    shared = nn.BatchNorm1d(6)
    block = nn.Sequential(nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.BatchNorm2d(4, affine=False))
    return nn.Sequential(block, nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(16, 6), shared, nn.Tanh(), shared)


@pytest.fixture
def trained():
    torch.manual_seed(0)
    model, x = build(), torch.randn(8, 2, 40, 40) + 1
    optimiser = torch.optim.SGD(model.parameters(), 0.1)
    for _ in range(10):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(x), torch.arange(8) % 6).backward()
        optimiser.step()
    return model.eval(), x


def test_any_model_converts_with_the_same_outputs_and_round_trips(trained):
    model, x = trained
    converted = replace_batch_norm(copy.deepcopy(model))
    assert sum(isinstance(layer, HabituationNorm) for layer in converted.modules()) == 3
    assert converted[4] is converted[6] and not converted[0][3].weight.requires_grad
    assert_close(converted(x), model(x), atol=1e-3, rtol=1e-3)
    fresh = replace_batch_norm(build())
    fresh.load_state_dict(converted.state_dict())
    assert_close(fresh.train()(x), converted.train()(x))


@pytest.mark.parametrize("mode", ["compile", "autocast"])
def test_training_under_compile_and_autocast(trained, mode):
    plain, x = replace_batch_norm(trained[0][0]).train(), trained[1]
    other = copy.deepcopy(plain)
    run = torch.compile(other, backend="aot_eager", fullgraph=True) if mode == "compile" else other
    tolerance = 1e-3 if mode == "compile" else 0.3
    for _ in range(2):
        with torch.autocast("cpu", enabled=mode == "autocast"):
            output = run(x)
        expected = plain(x)
        assert_close(output.float(), expected, atol=tolerance, rtol=tolerance)
        for each in (output, expected):
            each.float().backward(x[:, :1, 2:, 2:].expand_as(each) - 1)
    assert_close(other[1].habituation, plain[1].habituation, atol=1e-2, rtol=1e-2)
    assert torch.cosine_similarity(other[0].weight.grad.flatten(), plain[0].weight.grad.flatten(), 0) > 0.99


def test_a_checkpoint_keeps_its_predictions_when_tiny_batches_begin(tmp_path):
    torch.manual_seed(0)
    labels = torch.arange(64) % 2
    x = (
        torch.randn(64, 3, 300) * (1 + torch.eye(3)[labels, :, None]) + torch.tensor([3.0, -2, 1])[:, None]
    )  # offsets left in
    stock = ShallowFBCSPNet(3, 2, 300, drop_prob=0)
    optimiser = torch.optim.Adam(stock.parameters())
    for step in range(60):
        optimiser.zero_grad()
        nn.functional.cross_entropy(stock(x.split(16)[step % 4]), labels[:16]).backward()
        optimiser.step()
    for _ in range(30):
        stock(x)
    torch.save(stock.state_dict(), tmp_path / "stock.pt")
    ours, expected = HNShallowFBCSPNet.from_checkpoint(tmp_path / "stock.pt", drop_prob=0), stock.eval()(x)
    assert_close(ours(x), expected, atol=1e-3, rtol=1e-3)
    tuning = torch.cat([ours.train()(batch) for batch in x.split(2)])
    assert (tuning.argmax(1) == expected.argmax(1)).float().mean() >= 0.95


def test_a_checkpoint_that_holds_code_is_refused(tmp_path):
    torch.save(nn.Linear(1, 1), tmp_path / "whole.pt")
    with pytest.raises(pickle.UnpicklingError):
        HNShallowFBCSPNet.from_checkpoint(tmp_path / "whole.pt")
