import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog


def drop(window, path):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    event = QDropEvent(
        QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    )
    window.dropEvent(event)


def test_a_dropped_file_is_scored_played_and_exported(user, window, later, tmp_path, wait, click, monkeypatch):
    screen = window.replay_screen
    results = screen.results
    path = tmp_path / "later_raw.fif"
    later.save(path)
    window.go_to("Replay")
    screen.decoder.setCurrentText(user)
    drop(window, path)
    click(screen.task.cancel_button)
    assert not screen.busy and screen.result is None
    drop(window, path)
    result = wait(lambda: screen.result)
    figures = {figure.name: figure.value for figure in results.figures.figures}
    assert figures["Trials right"] == f"{result.accuracy:.0%}"
    assert figures["Commands right"] == f"{result.commands.right} of 12"
    assert np.array_equal(np.transpose(results.kappa.curve.getData()), result.kappa_over_time)

    player = results.player
    results.map.choose(5)
    onset_s = result.trials[5].onset_s
    times_s = player.traces.curve.getData()[0]
    assert player.time_s == onset_s and times_s.min() <= onset_s <= times_s.max() <= times_s.min() + 30.1
    player.speed.setCurrentText("16×")
    click(player.play_button)
    wait(lambda: player.time_s > onset_s + 1)
    window.stop()

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, __, name: (str(tmp_path / name), ""))
    click(screen.trials_button)
    wait(lambda: not screen.busy)
    assert len((tmp_path / "trials.csv").read_text(encoding="utf-8").splitlines()) == 13

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "paper.pdf"), "PDF (*.pdf)"))
    click(screen.figures_button)
    wait(lambda: not screen.busy)
    assert screen.saved.text() == "Saved 5 figures in paper."
    assert [file.read_bytes()[:4] for file in (tmp_path / "paper").glob("*.pdf")] == [b"%PDF"] * 5

    before = path.read_bytes()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    click(screen.report_button)
    wait(window.alert.isVisible)
    assert path.read_bytes() == before and path.name in window.message.text()


def test_a_missing_file_is_named_as_plain_text(window, tmp_path, wait):
    drop(window, tmp_path / "<b>missing.edf")
    wait(window.alert.isVisible)
    assert "<b>missing.edf does not exist" in window.message.text()


def test_unknown_markers_are_asked_about_and_then_scored(user, window, later, tmp_path, wait, click):
    screen = window.replay_screen
    coded = later.copy()
    coded.annotations.rename({"left_hand": "11", "right_hand": "22"})
    coded.save(tmp_path / "coded_raw.fif")
    window.go_to("Replay")
    screen.decoder.setCurrentText(user)
    drop(window, tmp_path / "coded_raw.fif")
    wait(lambda: screen.help.isVisible() and screen.help.surveys)
    for marker, meaning in (("11", "left_hand"), ("22", "right_hand")):
        box = screen.help.marker_map.boxes[marker]
        box.setCurrentIndex(box.findData(meaning))
        box.activated.emit(box.currentIndex())
        wait(lambda: not screen.help.busy)
    click(screen.help.accept_button)
    result = wait(lambda: screen.result)
    assert result.all_trials.count == 12 and result.accuracy > 0.8
