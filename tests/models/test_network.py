import numpy as np
import pytest
import torch
from support.references import LoopHN
from torch.testing import assert_close

from bci_app.models.shallow.frozen import FeatureStream
from bci_app.models.shallow.network import HNShallowFBCSPNet, ShallowFBCSPNet

SHAPES = [
    (2, 22, 1125, {}),
    (30, 3, 1000, {}),  # large enough to be worked through in parts, of which some are computed again
    (3, 2, 99, {}),
    (2, 5, 333, {"filter_time_length": 16, "pool_time_length": 18, "pool_time_stride": 6, "final_conv_length": 1}),
    (2, 4, 400, {"pool_time_length": 35, "pool_time_stride": 10, "n_filters_time": 8}),
    (2, 4, 300, {"pool_mode": "max"}),
]


def randomised(network):
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.add_(0.1 * torch.randn_like(parameter))
    return network.double()


@pytest.mark.parametrize(("batch", "channels", "length", "options"), SHAPES)
@pytest.mark.parametrize("norm", ["hn", "bn"])
def test_equals_stock_braindecode_in_output_and_gradients(batch, channels, length, options, norm):
    torch.manual_seed(0)
    ours = randomised(HNShallowFBCSPNet(channels, 3, length, drop_prob=0, norm=norm, **options))
    stock = ShallowFBCSPNet(channels, 3, length, drop_prob=0, **options)
    if norm == "hn":
        stock.bnorm = LoopHN(40)
    assert not stock.double().load_state_dict(ours.state_dict(), strict=False).missing_keys
    for input_gradient in (False, True, False):
        x = (torch.randn(batch, channels, length).double() + 0.3).requires_grad_(input_gradient)
        outputs = [network(x) for network in (ours, stock)]
        assert_close(*outputs)
        upstream = torch.randn_like(outputs[0])
        wanted = [dict(network.named_parameters()) | ({"x": x} if input_gradient else {}) for network in (ours, stock)]
        gradients = [
            dict(zip(w, torch.autograd.grad(y, [*w.values()], upstream), strict=True))
            for y, w in zip(outputs, wanted, strict=True)
        ]
        assert_close(*gradients)


@pytest.fixture
def trained():
    torch.manual_seed(1)
    network = randomised(HNShallowFBCSPNet(5, 3, 504))
    network(torch.randn(4, 5, 504).double())
    return network.eval()


def test_evaluation_ignores_the_batch_and_earlier_calls(trained):
    x = torch.randn(4, 5, 504).double()
    alone = trained(x[:1])
    trained(50 * x)
    assert_close(trained(x)[:1], alone)


@pytest.mark.parametrize("seed", range(4))
def test_incremental_decoding_equals_whole_windows(trained, seed):
    rng, frozen = np.random.default_rng(seed), trained.freeze()
    signal, stream = rng.normal(size=(900, 5)), FeatureStream(frozen)
    features = np.concatenate([stream.push(piece) for piece in np.split(signal, np.sort(rng.integers(900, size=60)))])
    windows = torch.from_numpy(signal.T).unfold(1, 504, 15).transpose(0, 1)
    np.testing.assert_allclose(frozen.classify(features), trained(windows).detach(), atol=1e-9)


def test_training_works_after_a_first_call_in_inference_mode():
    network, x = HNShallowFBCSPNet(2, 2, 217), torch.randn(2, 2, 217)
    with torch.inference_mode():
        network.eval()(x)
    network.train()(x).sum().backward()
    assert network.conv_time_spat.conv_time.weight.grad.abs().sum() > 0


def test_braindecodes_own_tools_work(trained):
    rebuilt = HNShallowFBCSPNet.from_config(HNShallowFBCSPNet(5, 3, 504, n_filters_time=8).get_config())
    assert (rebuilt.n_filters_time, type(rebuilt.bnorm).__name__) == (8, "HabituationNorm")
    x = torch.randn(2, 5, 510).double()
    expected = trained(x[:, :, 6:])
    trained.to_dense_prediction_model()
    assert_close(trained(x)[:, :, 6], expected)
