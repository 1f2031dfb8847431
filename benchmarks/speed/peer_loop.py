"""The peers of live control: a bare LSL relay, and a lean mne-lsl and braindecode loop. Usage: peer_loop STREAM KIND"""

import sys

import numpy as np
from mne_lsl.lsl import StreamInfo, StreamInlet, StreamOutlet, resolve_streams

# Samples at 250 Hz: a decision every 60 ms on the last 2 s, as ours.
STEP = 15
WINDOW = 500


def decoder(channels):
    """Return a function from one step's samples to probabilities. The relay never imports torch."""
    import torch
    from braindecode.models import ShallowFBCSPNet
    from scipy import signal

    torch.set_grad_enabled(False)
    network = ShallowFBCSPNet(channels, 2, WINDOW).eval()
    window = torch.zeros(1, channels, WINDOW)
    sections = signal.butter(4, (8, 30), "bandpass", fs=250, output="sos")
    state = np.zeros((len(sections), 2, channels))

    def decode(samples):
        nonlocal state, window
        filtered, state = signal.sosfilt(sections, samples, axis=0, zi=state)
        window = torch.cat([window[:, :, STEP:], torch.from_numpy(filtered.T[None]).float()], dim=2)
        return network(window).softmax(1)[0].numpy()

    return decode


if __name__ == "__main__":
    info = resolve_streams(10, name=sys.argv[1])[0]
    decode = decoder(info.n_channels) if sys.argv[2] == "braindecode" else lambda samples: samples[-1, :2].copy()
    outlet = StreamOutlet(StreamInfo("bci-app-probabilities", "Probabilities", 2, 0, "float32", "peer"))
    inlet = StreamInlet(info)
    inlet.open_stream(5)
    while True:
        samples, _ = inlet.pull_chunk(5, STEP)
        if len(samples) == STEP:
            outlet.push_sample(decode(samples))
