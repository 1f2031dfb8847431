"""Test amplifiers on loopback."""

import threading
import time
import uuid

import numpy as np
import pylsl

from bci_app.acquisition.lsl.discovery import StreamFinder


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


def finder_of(*names):
    """A search that has found these streams, and is blind to those of tests that run beside this one."""

    class Finder(StreamFinder):
        def found(self):
            return [pair for pair in super().found() if pair[0].name in names]

    finder = Finder()
    until(lambda: {stream.name for stream in finder.streams()} == set(names))
    return finder


def read_seconds(source, seconds):
    """Read at least this much signal from a live source. Return its samples, and its markers as (sample, text)."""
    chunks = []

    def read():
        if chunk := source.read(0.05):
            chunks.append(chunk)

    until(lambda: sum(len(chunk.samples) for chunk in chunks) >= seconds * source.info.rate_hz, step=read)
    markers = [(marker.sample, marker.text) for chunk in chunks for marker in chunk.markers]
    return np.concatenate([chunk.samples for chunk in chunks]), markers


class Amplifier:
    """Sends samples from the moment that someone listens, while `running` is set.

    It is `speed` times faster than life: use 1, or 4 and more, since what lies between looks like a wrong rate.
    `chunk` samples go in a push, `stamp` alters their stamps, and pushes that start in `skip` are lost.
    """

    def __init__(
        self,
        samples,
        labels,
        rate_hz=250.0,
        *,
        name=None,
        source_id=None,
        kind="EEG",
        unit="microvolts",
        wrapped=True,
        speed=20,
        chunk=None,
        stamp=lambda stamps: stamps,
        start_s=None,
        skip=range(0),
        running=True,
    ):
        self.name = name or unique_name()
        self.samples = samples
        self.rate_hz = rate_hz
        self.speed = speed
        self.chunk = chunk or round(rate_hz / 10)
        self.start_s = start_s
        self.sent = 0
        self._stamp = stamp
        self._skip = skip
        info = pylsl.StreamInfo(self.name, kind, samples.shape[1], rate_hz, "double64", source_id or unique_name())
        parent = info.desc().append_child("channels") if wrapped else info.desc()
        for label in labels:
            channel = parent.append_child("channel")
            channel.append_child_value("label", label)
            channel.append_child_value("unit", unit)
            channel.append_child_value("type", "EEG")
        self._outlet = pylsl.StreamOutlet(info)
        self.running = threading.Event()
        if running:
            self.running.set()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._thread.start()

    def _send(self):
        while not self._closed.is_set() and not self._outlet.wait_for_consumers(0.05):
            pass
        due_s = pylsl.local_clock()
        self.start_s = self.start_s or due_s
        while self.sent < len(self.samples):
            due_s += self.chunk / self.rate_hz / self.speed
            if self._closed.wait(max(0, due_s - pylsl.local_clock())):
                return
            if self.running.is_set():
                self._push()

    def _push(self):
        piece = np.ascontiguousarray(self.samples[self.sent : self.sent + self.chunk], float)
        if self.sent not in self._skip:
            stamps = self._stamp(self.start_s + (self.sent + np.arange(len(piece))) / self.rate_hz)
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
