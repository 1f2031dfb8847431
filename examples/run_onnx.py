"""Run an exported decoder with onnxruntime and no torch.

Usage: python examples/run_onnx.py decoder.onnx signal.npy
The signal is (samples, channels) in microvolts, in the order and at the rate that decoder.json gives.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from scipy import signal

model = Path(sys.argv[1])
samples = np.load(sys.argv[2])
chain = json.loads(model.with_suffix(".json").read_text(encoding="utf-8"))

# Resample to the network's 100 Hz. Taking away the first sample keeps an amplifier's offset from ringing.
resampling = chain["resample"]
length = math.ceil(len(samples) * resampling["up"] / resampling["down"])
resampled = signal.upfirdn(resampling["taps"], samples - samples[0], resampling["up"], resampling["down"], axis=0)

# Keep the mu and beta rhythms, then align the channels as they were at calibration.
filtered = signal.sosfilt(chain["band_pass"], resampled[:length], axis=0)
aligned = (filtered @ chain["whitening"]).astype(np.float32)

session = onnxruntime.InferenceSession(model)
for end in range(chain["window"], len(aligned) + 1, chain["stride"]):
    probabilities, intent = session.run(None, {"aligned": aligned[end - chain["window"] : end].T[None]})
    shares = dict(zip(chain["classes"], probabilities[0].tolist(), strict=True))
    print(json.dumps({"time_s": end / 100, "probabilities": shares, "intent": intent.item()}))
