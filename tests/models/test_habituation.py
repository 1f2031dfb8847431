import numpy as np
import pytest
import torch
from support.references import LoopHN
from torch.testing import assert_close

from bci_app.models import HabituationNorm


@pytest.mark.parametrize("shape", [(6, 3), (2, 3, 7), (2, 3, 4, 5), (3, 3, 2, 4, 2), (4, 3, 60, 60)])
@pytest.mark.parametrize(
    "options", [{}, {"gamma": 0.3, "phi": 0.6, "steps": 7}, {"steps": 1}, {"average_in_loop": True}]
)
def test_equals_the_papers_loop_over_successive_batches(shape, options):
    torch.manual_seed(0)
    ours, paper = HabituationNorm(3, **options).double(), LoopHN(3, **options).double()
    for name in ("weight", "bias"):
        getattr(paper, name).data = getattr(ours, name).data.normal_().clone()
    for batch in range(5):
        x, upstream = (torch.randn(shape, dtype=torch.double) * 2 + batch).requires_grad_(), torch.randn(shape).double()
        outputs = [layer(x) for layer in (ours, paper)]
        assert_close(*outputs)
        assert_close(ours.habituation, paper.habituation)
        pairs = zip(outputs, (ours, paper), strict=True)
        assert_close(*(torch.autograd.grad(y, [x, layer.weight, layer.bias], upstream) for y, layer in pairs))


def test_evaluation_ignores_the_batch_and_earlier_calls():
    torch.manual_seed(0)
    layer, x = HabituationNorm(4), torch.randn(5, 4, 9)
    layer(x + 2)
    alone = layer.eval()(x[:1])
    layer(100 * x)
    assert_close(layer(x)[:1], alone)


def test_evaluation_matches_training_on_a_steady_signal():
    torch.manual_seed(0)
    layer, x = HabituationNorm(4), torch.randn(8, 4, 50) + torch.arange(4.0)[:, None]
    for _ in range(200):
        trained = layer(x)
    assert_close(layer.eval()(x), trained, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("shape", [(4,), (2, 5), (1, 4, 1, 1, 1, 1)])
def test_a_wrong_shape_is_named(shape):
    with pytest.raises(ValueError, match="4 channels"):
        HabituationNorm(4)(torch.zeros(shape))


def test_small_input_has_right_first_and_second_derivatives():
    torch.manual_seed(0)

    def layer(x, weight, bias):
        norm = HabituationNorm(3, dtype=torch.float64)
        norm.habituation += torch.tensor([0.3, -0.2, 1.0])
        return torch.func.functional_call(norm, {"weight": weight, "bias": bias}, x)

    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in ((2, 3, 4), 3, 3)]
    assert torch.autograd.gradcheck(layer, inputs)
    assert torch.autograd.gradgradcheck(layer, inputs)


def test_small_input_works_with_torchs_other_ways_to_differentiate():
    torch.manual_seed(0)
    x = torch.randn(2, 3, 4)
    plain = torch.autograd.functional.jacobian(HabituationNorm(3), x)
    torch.testing.assert_close(torch.autograd.functional.jacobian(HabituationNorm(3), x, vectorize=True), plain)


@pytest.mark.parametrize("length", [4, 512])
def test_numpy_options_and_inference_mode_change_nothing(length):
    x = torch.randn(8, 8, length)
    expected = HabituationNorm(8, gamma=0.4, steps=3, average_in_loop=True)(x)
    layer = HabituationNorm(8, np.float64(1e-5), gamma=np.float64(0.4), steps=np.int64(3), average_in_loop=True)
    with torch.inference_mode():
        torch.testing.assert_close(layer(x), expected)


def test_half_precision_gradients_stay_finite():
    torch.manual_seed(0)
    x = (torch.randn(4, 6, 1000) + 1).half().requires_grad_()
    HabituationNorm(6).half()(x).float().pow(3).sum().backward()
    assert x.grad.isfinite().all()
