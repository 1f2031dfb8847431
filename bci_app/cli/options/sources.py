"""The commands that find and publish signals."""

from bci_app.cli.options.shared import FILE_OPTIONS, Commands, Files


def declare(command: Commands) -> None:
    """Add these commands to the parser."""
    add = command("streams", "list LSL streams")
    add("--network", choices=("on", "off"), help="open LSL to the local network, or close it; this is remembered")
    add("--boards", action="store_true", help="list the boards that connect directly, through BrainFlow")

    options = ("--classes", "--skill", "--seconds", "--seed", *FILE_OPTIONS)
    add = command("simulate", "publish the simulated person, or a recording, over LSL", *options)
    add("file", nargs="?", action=Files, metavar="FILE")
    add("--name", help="the stream's name (default: the file's, or 'Simulated person')")

    add = command("launcher", "add bci-app to the desktop's programs, so that it starts without a terminal")
    add("--resume", action="store_true", help="let it start with the last headset, profile and screen")
    add("--remove", action="store_true", help="take the launcher away again")
