"""A profile's decoder as ONNX, with the filter and the alignment in a JSON file beside it."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from bci_app.acquisition.chunks import check_limits
from bci_app.calibration.evidence import WINDOW_FRAMES, outputs_of
from bci_app.calibration.faults import FRAME_SPAN
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.training.base_model import INTENT, STRIDE
from bci_app.errors import OutputError
from bci_app.home import write_atomically
from bci_app.models.shallow.moments import POWER_FLOOR
from bci_app.models.stream.alignment import whitening_of
from bci_app.models.stream.filtering import Resampler, band_pass


def export_onnx(profile: Profile, path: Path, rate_hz: float | None = None) -> Path:
    """Write the model, and return the JSON file's path. `rate_hz` is the amplifier's, if it has changed."""
    try:
        from onnx import TensorProto, helper, numpy_helper
    except ImportError as error:
        raise OutputError(
            'Export needs the onnx package; in the project\'s folder, run pip install ".[onnx]".'
        ) from error
    if path.suffix != ".onnx":
        raise OutputError(f"The model's name must end in .onnx, unlike {path.name}.")
    network, outputs, rate_hz = profile.network, outputs_of(profile.classes), rate_hz or profile.rate_hz
    check_limits("The amplifier", len(profile.channels), rate_hz)
    constants = {
        "kernel": (network.kernel * network.scale).transpose(2, 1, 0),
        "shift": network.shift,
        "floor": np.array(POWER_FLOOR),
        "class_weights": network.weights[0][:, outputs],
        "class_offsets": network.offsets[outputs],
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
        "probabilities": ["batch", len(outputs)],
        "intent": ["batch", 1],
    }
    signal, *results = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items())
    weights = [numpy_helper.from_array(array.astype(np.float32), name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "bci-app", [signal], results, weights)
    write_atomically(
        path, helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()
    )

    taps, up, down = Resampler(rate_hz).as_polyphase()
    chain = {
        "channels": profile.channels,
        "classes": profile.classes,
        "rate_hz": rate_hz,
        "resample": {"taps": taps.tolist(), "up": up, "down": down},
        "band_pass": band_pass().tolist(),
        "whitening": whitening_of(profile.covariance).tolist(),
        "window": FRAME_SPAN + (WINDOW_FRAMES - 1) * STRIDE,
        "stride": STRIDE,
        "thresholds": asdict(profile.thresholds),
    }
    write_atomically(path.with_suffix(".json"), json.dumps(chain).encode())
    return path.with_suffix(".json")
