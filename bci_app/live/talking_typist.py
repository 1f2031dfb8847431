"""Typing a changing text into whichever program has the focus."""

import os

from bci_app.control.outputs.keys import KeyOutput


class Typist:
    """Keeps another program's text in step with ours, and never deletes more than it typed.

    Parameters
    ----------
    keys : KeyOutput
    """

    def __init__(self, keys: KeyOutput) -> None:
        self.keys = keys
        self._typed = ""
        self._deletable = 0

    def follow(self, text: str) -> None:
        """Press the keys that turn what was typed so far into `text`."""
        kept = len(os.path.commonprefix([self._typed, text]))  # noqa: RUF071 (these are not paths)
        deleted = min(len(self._typed) - kept, self._deletable)
        added = text[kept:]
        if deleted or added:
            self.keys.type_text("\b" * deleted + added)
        self._typed = text
        # Enter may have sent a message or left a field, and Backspace would then delete something else.
        self._deletable = len(added.rpartition("\n")[2]) if "\n" in added else self._deletable - deleted + len(added)

    def lose_place(self) -> None:
        """Delete nothing that was typed so far, since another window may have the focus by now."""
        self._deletable = 0
