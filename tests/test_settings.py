import pytest

from bci_app import BciError
from bci_app.settings import Settings


def test_a_change_keeps_the_other_settings():
    Settings.change(user="me")
    Settings.change(local_network=True)
    assert Settings.load() == Settings(local_network=True, user="me")


@pytest.mark.parametrize(
    "text", ["", "3", '{"local_network": "no"}', '{"channel_names": {"cap": "C3"}}', '{"keys": {"feet": 1}}']
)
def test_damaged_settings_are_named(home, text):
    home.mkdir()
    (home / "settings.json").write_text(text)
    with pytest.raises(BciError, match=r"settings\.json is damaged"):
        Settings.load()
