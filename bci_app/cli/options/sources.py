"""The commands that find and publish signals."""

from bci_app.cli.options.shared import FILE_OPTIONS, Commands


def declare(command: Commands) -> None:
    """Add these commands to the parser."""
    add = command("streams", "list LSL streams")
    add("--network", choices=("on", "off"), help="open LSL to the local network, or close it; this is remembered")

    options = ("--classes", "--skill", "--seconds", "--seed", *FILE_OPTIONS)
    add = command("simulate", "publish the simulated person, or a recording, over LSL", *options)
    add("file", nargs="?", metavar="FILE")
    add("--name", help="the stream's name (default: the file's, or 'Simulated person')")
