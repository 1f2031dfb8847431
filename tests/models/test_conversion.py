import copy
import json

import pytest
import torch
from sklearn.datasets import load_digits
from torch import nn
from torch.testing import assert_close

from bci_app.errors import BciError
from bci_app.models import GHNAutoAssociator, HabituationNorm, HNShallowFBCSPNet, replace_batch_norm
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
    with pytest.raises(BciError, match="more than weights"):
        HNShallowFBCSPNet.from_checkpoint(tmp_path / "whole.pt")


def test_a_converted_image_network_learns_at_batch_two():
    torch.manual_seed(0)
    images, labels = load_digits(return_X_y=True)
    images = torch.tensor(images, dtype=torch.float32).view(-1, 1, 8, 8) / 16
    labels = torch.tensor(labels)
    convolutions = [layer for n in (1, 8) for layer in (nn.Conv2d(n, 8, 3), nn.BatchNorm2d(8), nn.ReLU())]
    dense = [layer for n in (128, 32) for layer in (nn.Linear(n, 32), nn.BatchNorm1d(32), nn.ReLU())]
    model = replace_batch_norm(nn.Sequential(*convolutions, nn.Flatten(), *dense, nn.Linear(32, 10)))
    optimiser = torch.optim.SGD(model.parameters(), 0.02)
    for batch in torch.randperm(1400).split(2):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
        optimiser.step()
    assert (model.eval()(images[1400:]).argmax(1) == labels[1400:]).float().mean() > 0.7


@pytest.fixture(params=[{"pool_time_length": 74}, {"pool_mode": "max"}, {"conv_nonlin": nn.ELU}], ids=str)
def saved(request, tmp_path):
    """A folder of braindecode's, with an option that the weights' shapes do not show."""
    pytest.importorskip("huggingface_hub")
    torch.manual_seed(0)
    stock = ShallowFBCSPNet(3, 2, 300, **request.param)
    x = 3 * torch.randn(4, 3, 300) + 1
    stock(x)
    stock.save_pretrained(tmp_path)
    return tmp_path, x, stock.eval()(x)


def test_a_stock_folder_is_converted_with_its_options(saved):
    folder, x, expected = saved
    networks = [HNShallowFBCSPNet.from_checkpoint(folder / name) for name in ("", "pytorch_model.bin")]
    for network in [*networks, HNShallowFBCSPNet.from_pretrained(folder)]:
        assert isinstance(network.bnorm, HabituationNorm)
        assert_close(network(x), expected, atol=1e-4, rtol=1e-4)


def test_a_folder_that_does_not_fit_is_refused(tmp_path):
    pytest.importorskip("huggingface_hub")
    HNShallowFBCSPNet(3, 2, 300).save_pretrained(tmp_path)
    with pytest.raises(RuntimeError, match="habituation"):
        HNShallowFBCSPNet.from_pretrained(tmp_path, norm="bn")
    config = json.loads((tmp_path / "config.json").read_bytes())
    for change, cause in [({"n_chans": 4}, "does not fit"), ({"conv_nonlin": "os.getcwd"}, "pass that class")]:
        (tmp_path / "config.json").write_text(json.dumps(config | change))
        with pytest.raises(BciError, match=cause):
            HNShallowFBCSPNet.from_checkpoint(tmp_path)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: HabituationNorm(3.0), "num_features"),
        (lambda: HabituationNorm(3, steps=2.5), "steps"),
        (lambda: HabituationNorm(3, gamma="0.5"), "gamma"),
        (lambda: HabituationNorm(3, average_in_loop="no"), "average_in_loop"),
        (lambda: HNShallowFBCSPNet("22", 2, 500), "n_chans"),
        (lambda: HNShallowFBCSPNet(3, 2, 500, norm=["hn"]), "norm"),
        (lambda: HNShallowFBCSPNet.from_checkpoint(nn.Linear(1, 1)), "got Linear"),
        (lambda: HNShallowFBCSPNet.from_checkpoint("nowhere.pt"), "does not exist"),
        (lambda: HNShallowFBCSPNet.from_checkpoint({"epoch": 3}), "not a ShallowFBCSPNet"),
        (lambda: replace_batch_norm({}), "got dict"),
        (lambda: replace_batch_norm(nn.BatchNorm1d(2), gama=0.1), "got gama"),
        (lambda: GHNAutoAssociator(6).fit([[1, 2], [3, 4]]), "hidden_units"),
        (lambda: GHNAutoAssociator().fit([[1, float("nan")]]), "NaN"),
    ],
)
def test_a_wrong_argument_is_named(mistake, cause):
    with pytest.raises(BciError, match=cause):
        mistake()
