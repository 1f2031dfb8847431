"""Weights keep their outputs, whichever reading of HN they were saved under. Version 0.1 wrote the fixtures."""

from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch import nn
from torch.testing import assert_close

from bci_app.models import HabituationNorm, HNShallowFBCSPNet, replace_batch_norm
from bci_app.models.norms.conversion import averaged_after_loop

FOLDER = Path(__file__).parents[1] / "fixtures" / "version-1" / "weights"
OUTPUTS = load_file(FOLDER / "outputs.safetensors")
X = OUTPUTS["input"]


def network(**options):
    return HNShallowFBCSPNet(2, 2, 120, n_filters_time=3, n_filters_spat=3, filter_time_length=5, **options).eval()


def converted(**options):
    return replace_batch_norm(nn.Sequential(nn.Conv1d(2, 3, 118), nn.BatchNorm1d(3)), **options).eval()


def test_the_averaging_goes_after_the_loop_unless_asked():
    assert not any(layer.average_in_loop for layer in (HabituationNorm(3), network().bnorm, converted()[1]))
    assert network(average_in_loop=True).bnorm.average_in_loop


@pytest.mark.parametrize(
    ("name", "build", "options"),
    [
        ("network", network, {}),
        ("in_loop", converted, {}),
        ("in_loop", converted, {"average_in_loop": True}),
        ("after_loop", converted, {"average_in_loop": False}),
    ],
)
def test_an_old_state_dictionary_keeps_its_outputs_also_when_saved_again(name, build, options):
    model = build(**options)
    model.load_state_dict(torch.load(FOLDER / f"{name}.pt"))
    assert_close(model(X), OUTPUTS[name])
    again = build()
    again.load_state_dict(model.state_dict())
    assert_close(again(X), OUTPUTS[name])


@pytest.mark.parametrize(
    ("name", "build"), [("network", network), ("in_loop", converted), ("after_loop", converted), ("network_bn", None)]
)
def test_an_old_pickled_module_keeps_its_outputs(name, build):
    model = torch.load(FOLDER / f"{name}_module.pt", weights_only=False)
    assert_close(model(X), OUTPUTS[name])
    again = build() if build else network(norm="frozen_bn")
    again.load_state_dict(model.state_dict())
    assert_close(again(X), OUTPUTS[name])


def test_an_old_pretrained_folder_keeps_its_outputs_also_when_saved_again(tmp_path):
    pytest.importorskip("huggingface_hub")
    model = HNShallowFBCSPNet.from_pretrained(FOLDER / "pretrained")
    assert_close(model(X), OUTPUTS["network"])
    model.save_pretrained(tmp_path)
    assert_close(HNShallowFBCSPNet.from_pretrained(tmp_path)(X), OUTPUTS["network"])


def test_weights_that_contradict_the_option_are_refused():
    with pytest.raises(ValueError, match="trained with average_in_loop=False"):
        converted(average_in_loop=True).load_state_dict(converted().state_dict())


def test_loading_other_layers_alone_leaves_the_reading():
    model = converted()
    model.load_state_dict({"0.bias": torch.zeros(3)}, strict=False)
    assert not model[1].average_in_loop


def test_an_old_state_converts_to_the_new_reading_with_the_same_outputs():
    old = {name: tensor.numpy() for name, tensor in torch.load(FOLDER / "network.pt").items()}
    new = averaged_after_loop(averaged_after_loop(old))
    model = network()
    model.load_state_dict({name: torch.tensor(array) for name, array in new.items()})
    assert not model.bnorm.average_in_loop
    assert_close(model(X), OUTPUTS["network"])
