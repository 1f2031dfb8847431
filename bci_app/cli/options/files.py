"""The command that looks into files."""

from bci_app.cli.options.shared import FILE_OPTIONS, Commands, Files


def declare(command: Commands) -> None:
    """Add this command to the parser."""
    add = command("info", "show what is understood of a recording: channels, rate, gaps and cues", *FILE_OPTIONS)
    add("files", nargs="+", action=Files, metavar="FILE")
