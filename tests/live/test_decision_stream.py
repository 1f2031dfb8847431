import pytest
from support.live import failed_profile
from support.signals import microvolts
from support.streams import Amplifier

import bci_app
from bci_app.settings import Settings


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"profile": 3}, "profile"),
        ({"stream": None}, "stream"),
        ({"seconds": "3"}, "seconds"),
        ({"seconds": True}, "seconds"),
        ({"seconds": float("nan")}, "seconds"),
        ({"channels": [1, 2]}, "channels"),
        ({"outputs": {"lsl": True}}, "outputs"),
        ({"record_folder": True}, "record_folder"),
        ({"insist": "no"}, "insist"),
        ({"on_event": 1}, "on_event"),
    ],
)
def test_a_wrong_argument_gets_one_sentence_at_the_call(profile, wrong, named):
    with pytest.raises(bci_app.BciError, match=f"^Expected {named} [^\n]*$"):
        bci_app.decisions(**{"profile": profile, "stream": "any"} | wrong)


def test_a_string_names_unlabelled_channels_and_trouble_is_never_silent(profile, later, tmp_path):
    (tmp_path / "taken").touch()
    with Amplifier(microvolts(later), []) as amplifier:
        names = ",".join(later.ch_names)
        stream = bci_app.decisions(profile, amplifier.name, channels=names, record_folder=tmp_path / "taken")
        with pytest.warns(RuntimeWarning, match="Recording to .* has stopped"):
            assert next(stream).signal == "settling"
        stream.close()
        assert list(Settings.load().channel_names.values()) == [later.ch_names]
        with pytest.raises(bci_app.BciError, match="not working"):
            next(bci_app.decisions(failed_profile(), amplifier.name))
