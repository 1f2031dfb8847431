"""A profile's decoder as ONNX, with the filter and the alignment in a JSON file beside it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from bci_app.acquisition.chunks import check_limits
from bci_app.calibration.evidence import WINDOW_FRAMES, label_logits
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.training.tuned import INTENT
from bci_app.errors import OutputError
from bci_app.home import Kind, check_output, write_output
from bci_app.models.shallow.moments import POWER_FLOOR
from bci_app.models.stream.alignment import whitening_of
from bci_app.models.stream.filtering import Resampler, band_pass


def export_onnx(profile: Profile, path: Path, rate_hz: float | None = None) -> Path:
    """Write the model, and return the JSON file's path. `rate_hz` is the amplifier's, if it has changed."""
    if path.suffix != ".onnx":
        raise OutputError(f"The model's name must end in .onnx, unlike {path.name}.")
    rate_hz = rate_hz or profile.rate_hz
    check_limits("The amplifier", len(profile.channels), rate_hz)
    chain_path = check_output(path.with_suffix(".json"), Kind.ONNX_CHAIN)
    write_output(path, Kind.ONNX_MODEL, _model(profile))
    write_output(chain_path, Kind.ONNX_CHAIN, json.dumps(_chain(profile, rate_hz)).encode())
    return chain_path


def _model(profile: Profile) -> bytes:
    try:
        from onnx import TensorProto, helper, numpy_helper
    except ImportError as error:
        raise OutputError(
            'Export needs the onnx package; in the project\'s folder, run pip install ".[onnx]".'
        ) from error
    network = profile.network
    constants = {
        "kernel": (network.kernel * network.scale).transpose(2, 1, 0),
        "shift": network.shift,
        "floor": np.array(POWER_FLOOR),
        "class_weights": label_logits(network.weights[0]),
        "class_offsets": label_logits(network.offsets),
        "intent_weights": network.weights[0][:, [INTENT]],
        "intent_offset": network.offsets[[INTENT]],
    }
    node = helper.make_node
    nodes = [
        node("Conv", ["aligned", "kernel", "shift"], ["normalised"]),
        node("Mul", ["normalised", "normalised"], ["squared"]),
        node("AveragePool", ["squared"], ["power"], kernel_shape=[network.pool_length], strides=[network.stride]),
        node("Max", ["power", "floor"], ["floored"]),
        node("Log", ["floored"], ["frames"]),
        node("ReduceMean", ["frames"], ["features"], axes=[2], keepdims=0),
        node("Gemm", ["features", "class_weights", "class_offsets"], ["class_logits"]),
        node("Softmax", ["class_logits"], ["probabilities"]),
        node("Gemm", ["features", "intent_weights", "intent_offset"], ["intent_logit"]),
        node("Sigmoid", ["intent_logit"], ["intent"]),
    ]
    shapes: dict[str, list[str | int]] = {
        "aligned": ["batch", len(profile.channels), "time"],
        "probabilities": ["batch", len(profile.paradigm.labels)],
        "intent": ["batch", 1],
    }
    signal, *results = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items())
    weights = [numpy_helper.from_array(array.astype(np.float32), name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "bci-app", [signal], results, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()


def _chain(profile: Profile, rate_hz: float) -> dict[str, Any]:
    geometry = profile.network.geometry
    taps, up, down = Resampler(rate_hz).as_polyphase()
    return {
        "channels": profile.channels,
        "classes": profile.paradigm.labels,
        "rate_hz": rate_hz,
        "resample": {"taps": taps.tolist(), "up": up, "down": down},
        "band_pass": band_pass().tolist(),
        "whitening": whitening_of(profile.covariance).tolist(),
        "window": geometry.frame_span + (WINDOW_FRAMES - 1) * geometry.stride,
        "stride": geometry.stride,
        "thresholds": asdict(profile.thresholds),
    }
