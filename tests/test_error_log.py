import sys
import threading

from bci_app.error_log import explain, log_path, watch_threads
from bci_app.errors import BciError

SPELLED = "my private words"


def fail():
    try:
        {}[SPELLED]
    except KeyError as error:
        raise ValueError(SPELLED) from error


def test_a_background_error_is_logged_with_its_causes_but_not_its_words():
    told = []
    with watch_threads(told.append):
        thread = threading.Thread(target=fail)
        thread.start()
        thread.join()
    assert told == [f"Something went wrong in the program (ValueError); the details are in {log_path()}."]
    logged = log_path().read_text()
    assert logged.index("in fail") < logged.index("KeyError") < logged.index("ValueError")
    assert SPELLED not in logged
    assert sys.platform == "win32" or log_path().stat().st_mode & 0o077 == 0


def test_a_users_mistake_is_not_logged():
    assert explain(BciError("Plug it in.")) == "Plug it in."
    assert not log_path().exists()


def test_a_log_that_cannot_be_written_hides_no_error(home):
    home.touch()
    assert "(KeyError), and the details could not be written" in explain(KeyError())


def test_the_log_does_not_grow_for_ever(home):
    home.mkdir()
    log_path().write_bytes(b"x" * 1_000_001)
    explain(KeyError())
    assert log_path().stat().st_size < 200
