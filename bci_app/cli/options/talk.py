"""The command that asks a question."""

from bci_app.cli.options.shared import Commands, at_least


def declare(command: Commands) -> None:
    """Add this command to the parser."""
    options = ("--stream", "--channels", "--rename-channels", "--seed")
    add = command("ask", "put a question to the person who wears the headset", *options, required=("--user",))
    add("question", metavar="QUESTION")
    add("options", nargs="+", metavar="OPTION", help="two or more possible answers")
    add("--confidence", type=float, default=0.95, metavar="P", help="how sure an answer must be (default 0.95)")
    add("--max-rounds", type=at_least(int, 1), metavar="N", help="give up after this many rounds")
    add("--look", type=float, default=2.0, metavar="SECONDS", help="time to find one's answer each round (default 2)")
    add("--want", metavar="OPTION", help="in place of --stream: the simulated person answers this")
    add("--insist", action="store_true", help="use a profile whose verdict is 'not working'")
