"""Test amplifiers on loopback."""

import threading
import time
import uuid

import numpy as np
import pylsl


def unique_name():
    return f"test-{uuid.uuid4().hex[:8]}"


def until(condition, timeout_s=30, step=lambda: time.sleep(0.01)):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        step()
    return result


def open_inlet(name):
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", name, timeout=10)[0], recover=False)
    inlet.open_stream(5)
    return inlet


class Amplifier:
    """Sends samples from the moment that someone listens, `speed` times faster than life."""

    def __init__(
        self, samples, labels, rate_hz=250.0, *, name=None, kind="EEG", unit="microvolts", wrapped=True, **options
    ):
        self.name, self.samples, self.rate_hz = name or unique_name(), samples, rate_hz
        self.speed, self.chunk = options.get("speed", 20), options.get("chunk", round(rate_hz / 10))
        self._stamp, self._skip = options.get("stamp", lambda stamps: stamps), options.get("skip", range(0))
        info = pylsl.StreamInfo(
            self.name, kind, samples.shape[1], rate_hz, "double64", options.get("source_id", unique_name())
        )
        parent = info.desc().append_child("channels") if wrapped else info.desc()
        for label in labels:
            parent.append_child("channel").append_child_value("label", label).append_child_value(
                "unit", unit
            ).append_child_value("type", "EEG")
        self._outlet, self.sent = pylsl.StreamOutlet(info), 0
        self.running, self._closed = threading.Event(), threading.Event()
        self.running.set()
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._thread.start()

    def _send(self):
        while not self._closed.is_set() and not self._outlet.wait_for_consumers(0.05):
            pass
        start = due = pylsl.local_clock()
        while self.sent < len(self.samples):
            due += self.chunk / self.rate_hz / self.speed
            if self._closed.wait(max(0, due - pylsl.local_clock())):
                return
            if self.running.is_set():
                piece = np.ascontiguousarray(self.samples[self.sent : self.sent + self.chunk], float)
                if self.sent not in self._skip:
                    stamps = self._stamp(start + (self.sent + np.arange(len(piece))) / self.rate_hz)
                    self._outlet.push_chunk(piece, stamps.tolist() if len(piece) > 1 else stamps[0])
                self.sent += len(piece)

    def close(self):
        self._closed.set()
        self._thread.join()
        self._outlet = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
