"""The real window, driven by a script.

Usage: window replay FILE | people | screen NAME USER | live STREAM USER SECONDS [train | practice]
"""

import json
import os
import sys
import threading
import time

import psutil
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication

import bci_app
from bci_app.acquisition.sources import SourceSpec
from bci_app.calibration.profiles.store import UserStore
from bci_app.gui.main_window import MainWindow
from bci_app.gui.theme import LIGHT, apply_theme
from bci_app.live import guided_practice
from bci_app.live.controlling import StartControl

from .inputs import simulated
from .timed_practice import StartTimedPractice


class PaintCounter(QObject):
    """Counts how often a widget is painted."""

    count = 0

    def eventFilter(self, watched, event):
        """Count the event if it is a paint, and let it through."""
        self.count += event.type() == QEvent.Type.Paint
        return False


def until(condition):
    """Run the window until `condition` holds."""
    timer = QTimer(interval=5)
    timer.timeout.connect(lambda: condition() and QApplication.exit())
    timer.start()
    QApplication.exec()
    timer.stop()


def fine_tune_for_ever(raw):
    """Load this process as a calibration does."""
    while True:
        bci_app.calibrate(raw)


def start_practice(window, user):
    """Start the Practice screen, with its decisions sent over LSL, and return the practice."""
    guided_practice.StartPractice = StartTimedPractice
    window.active.choose(user)
    window.go_to("Practice")
    window.practice_screen.start()
    return window.practice_screen.practice


def live(window, stream, user, seconds, load=None):
    """Control with the traces on screen, or practise, then print the frame rate, memory and counts as JSON."""
    if load == "train":
        raw = simulated(40, 64)
        bci_app.calibrate(raw, 2)
        threading.Thread(target=fine_tune_for_ever, args=(raw,), daemon=True).start()
    session = window.session
    counter = PaintCounter()
    session.connect(SourceSpec(stream))
    until(lambda: session.sample_count)
    if load == "practice":
        training = start_practice(window, user).training
    else:
        session.send(StartControl(UserStore(user).load(), bci_app.OutputSettings(lsl=True)))
    window.connect_screen.traces.viewport().installEventFilter(counter)
    started = time.monotonic()
    me = psutil.Process()
    memory = []
    for share in (0.1, 0.5, 1):
        until(lambda share=share: time.monotonic() > started + share * float(seconds))
        memory.append(sum(process.memory_info().rss for process in (me, *me.children())) / 1e6)
    rate = counter.count / float(seconds)
    until(lambda: session.status.link != "connected")
    report = {"frames_per_s": rate, "megabytes": memory, "samples": session.sample_count}
    if load == "practice":
        report["trials"] = sum(not outcome.left_out for outcome in training.outcomes)
    print(json.dumps(report), flush=True)


def main(mode, *arguments):
    """Open the window and do what the mode says. Except live, print the seconds that it took."""
    application = QApplication([])
    apply_theme(application, LIGHT)
    MainWindow._start_up = lambda self: None
    window = MainWindow()
    window.show()
    started = time.perf_counter()
    if mode == "live":
        live(window, *arguments)
    else:
        if mode == "screen":
            window.active.choose(arguments[1])
        for screen in {"replay": ["Replay"], "screen": arguments[:1], "people": window.screens}[mode]:
            window.go_to(screen)
            window.tick()
            QApplication.processEvents()
            window.repaint()
        if mode == "replay":
            window.replay_screen.decoder.setCurrentText("22")
            window.replay_screen.open(arguments)
            until(lambda: window.replay_screen.result)
            window.repaint()
        print(time.perf_counter() - started)
    window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(0)  # without waiting for the endless training
