"""Each path that users wait for, beside its peer, on one thread. Usage: python -m benchmarks.speed [PART…]"""

import os
import sys
import tempfile

from ..markdown import RESULTS, write_page
from . import commands, history, latency, live_commands, networks, talk
from .timing import HEADER

_BESIDE_A_PEER = (
    networks.training,
    networks.norm,
    networks.update,
    networks.replay,
    networks.maps,
    latency.live,
    latency.under_load,
    commands.whole_command,
    commands.accuracy,
    commands.start_up,
    history.history,
    talk.talk,
)
PARTS = {part.__name__: part for part in (*_BESIDE_A_PEER, commands.scaling, live_commands.live_commands)}


def main(names):
    """Run the named parts, or all, each in an empty data folder, and write a page for each."""
    if unknown := [name for name in names if name not in PARTS]:
        sys.exit(f"{unknown[0]} is not one of the parts {', '.join(PARTS)}.")
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for name in names or PARTS:
        with tempfile.TemporaryDirectory() as home:
            os.environ["BCI_APP_HOME"] = home
            rows = list(PARTS[name]())
        header = HEADER if PARTS[name] in _BESIDE_A_PEER else commands.SCALING_HEADER
        text = "".join(f"{line}\n" for line in (header, *rows))
        write_page(name, f"Speed: {name.replace('_', ' ')}", f"benchmarks.speed {name}", text, RESULTS / "speed")


if __name__ == "__main__":
    main(sys.argv[1:])
