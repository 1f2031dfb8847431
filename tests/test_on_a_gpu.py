import copy
import json

import numpy as np
import pytest
import torch
from support.signals import simulated_raw
from torch.testing import assert_close

import bci_app
from bci_app.calibration.training.torch_network import seeded_torch
from bci_app.models import HabituationNorm, HNShallowFBCSPNet, replace_batch_norm

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def output_and_gradients(module, x):
    output = module(x)
    return output, torch.autograd.grad(output.sin().sum(), list(module.parameters()))


@pytest.mark.parametrize(
    ("build", "shape"),
    [
        (lambda: HabituationNorm(3), (2, 3)),
        (lambda: HabituationNorm(3), (4, 3, 60, 60)),
        (lambda: HNShallowFBCSPNet(22, 4, 1125, drop_prob=0), (2, 22, 1125)),
        (lambda: HNShallowFBCSPNet(3, 2, 1000, drop_prob=0), (30, 3, 1000)),
        (lambda: HNShallowFBCSPNet(3, 2, 1000, drop_prob=0, norm="bn"), (30, 3, 1000)),
    ],
)
def test_a_gpu_computes_what_the_cpu_does(build, shape):
    torch.manual_seed(0)
    on_cpu = build().double()
    on_gpu = copy.deepcopy(on_cpu).cuda()
    for training in (True, True, False):
        x = torch.randn(shape).double() + 0.3
        expected = output_and_gradients(on_cpu.train(training), x)
        assert_close(output_and_gradients(on_gpu.train(training), x.cuda()), expected, check_device=False)
        assert_close(on_gpu.state_dict(), on_cpu.state_dict(), check_device=False)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_mixed_precision_stays_close(dtype):
    torch.manual_seed(0)
    plain = HNShallowFBCSPNet(8, 2, 500, drop_prob=0).cuda()
    mixed = copy.deepcopy(plain)
    x = 30 * torch.randn(4, 8, 500).cuda()
    with torch.autocast("cuda", dtype):
        output = mixed(x)
    assert_close(output.float(), plain(x), atol=0.05, rtol=0.05)


def test_a_model_converted_on_a_gpu_keeps_its_outputs():
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Conv1d(2, 4, 3), torch.nn.BatchNorm1d(4)).double().cuda()
    x = torch.randn(8, 2, 20).double().cuda() + 1
    model(x)
    expected = model.eval()(x)
    converted = replace_batch_norm(model)
    assert isinstance(converted[1], HabituationNorm)
    assert_close(converted(x), expected)


def test_a_seed_decides_the_gpus_dropout_and_the_callers_state_comes_back():
    def dropped(seed):
        with seeded_torch(seed, "cuda"):
            return torch.nn.functional.dropout(torch.ones(100, device="cuda"))

    before = torch.cuda.get_rng_state()
    assert torch.equal(dropped(1), dropped(1))
    assert not torch.equal(dropped(1), dropped(2))
    assert torch.equal(torch.cuda.get_rng_state(), before)


@pytest.fixture
def people(tmp_path):
    folder = tmp_path / "people"
    folder.mkdir()
    for person in (1, 2):
        simulated_raw(20, seed=person).save(folder / f"sub-0{person}_raw.fif")
    return folder


def test_pretraining_repeats_and_its_base_calibrates(people, tmp_path, training, later, cli):
    profiles = []
    for name in ("first", "second"):
        base = tmp_path / f"{name}.safetensors"
        cli("pretrain", people, "--steps", 60, "--device", "cuda", "--out", base)
        profiles.append(bci_app.calibrate(training, base=base))
    np.testing.assert_allclose(profiles[0].log.logits, profiles[1].log.logits, atol=1e-4)
    assert bci_app.replay(later, profiles[0]).accuracy > 0.7


def test_the_papers_recipe_repeats(people, tmp_path, cli):
    options = "--recipe", "paper", "--epochs", 3, "--seeds", 3, "--device", "cuda", "--jobs", 1, "--json"
    scores = []
    for name in ("first", "second"):
        results = json.loads(cli("evaluate", people, *options, "--out", tmp_path / name))["results"]
        scores.append([(row["accuracy"], row["best_of_last_10_on_test"]) for row in results])
    assert len(scores[0]) == 6
    assert scores[0] == scores[1]
