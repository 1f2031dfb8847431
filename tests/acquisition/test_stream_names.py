import pytest

from bci_app import BciError
from bci_app.acquisition.channels import PRESETS
from bci_app.acquisition.stream_names import ChannelChoice, remember_names, remembered_names
from bci_app.settings import Settings

BLANK = [""] * 8


def chosen(labels=BLANK, channels=None, rename=None):
    choice = ChannelChoice("cap", labels, (), channels, rename)
    choice.confirm()
    return dict(zip(choice.columns, choice.names, strict=True))


def test_a_preset_is_remembered_as_its_channels_and_can_then_be_selected_from():
    assert chosen(channels="cyton") == chosen() == dict(enumerate(PRESETS["cyton"]))
    assert chosen(channels="C4,C3") == {3: "C4", 2: "C3"}
    assert remembered_names("cap", 8) == PRESETS["cyton"]


def test_new_names_replace_remembered_ones_even_in_another_order():
    assert chosen(channels="C3,Cz,C4") == {0: "C3", 1: "Cz", 2: "C4"}
    assert chosen(channels="C4,Cz,C3") == chosen() == {0: "C4", 1: "Cz", 2: "C3"}
    assert chosen(channels="-,C4,Cz") == chosen() == chosen(channels="-,C4,Cz") == {1: "C4", 2: "Cz"}


def test_a_selection_a_typing_mistake_and_names_that_were_never_used_are_not_remembered():
    assert chosen(PRESETS["unicorn"], "C3,C4") == {1: "C3", 3: "C4"}
    assert chosen(PRESETS["unicorn"], rename="motor-3") == {0: "C3", 1: "Cz", 2: "C4"}
    chosen(channels="C3,Cx,C4")
    ChannelChoice("cap", BLANK, (), "motor-3", None)
    with pytest.raises(BciError, match="8 channels, but 16"):
        remember_names("cap", 8, "cyton-daisy")
    assert Settings.load().channel_names == {}


def test_a_streams_own_labels_win_unless_they_were_overridden():
    chosen(channels="cyton")
    assert tuple(chosen(PRESETS["unicorn"]).values()) == PRESETS["unicorn"]
    remember_names("cap", 8, "motor-8", override=True)
    assert tuple(chosen(PRESETS["unicorn"]).values()) == PRESETS["motor-8"]
    remember_names("cap", 8, "")
    assert remembered_names("cap", 8) == ()


def test_names_that_the_first_version_stored_are_used_unless_they_are_a_presets_letters():
    Settings.change(channel_names={"cap (8 channels)": ["-", "c3", "C4"]})
    assert chosen() == {1: "C3", 2: "C4"}
    Settings.change(channel_names={"cap (8 channels)": list("cyton")})
    assert chosen()[0] == "Channel 1"
