"""bci-app streams"""

from argparse import Namespace
from dataclasses import asdict

from bci_app.acquisition.lsl.discovery import list_streams, search_advice
from bci_app.acquisition.lsl.library import own_configuration
from bci_app.cli.terminal import show, tell
from bci_app.settings import Settings


def run(arguments: Namespace) -> None:
    if arguments.network:
        Settings.change(local_network=arguments.network == "on")
        if own := own_configuration():
            tell(f"Your own LSL settings in {own} take precedence over this switch.")
    streams = list_streams()
    lines = [
        f"{s.name}: {'markers' if s.is_markers else f'{s.channel_count} channels at {s.rate_hz:g} Hz'}, "
        f"type '{s.type}', source ID '{s.source_id}', on {s.host}"
        for s in streams
    ]
    show(arguments, [asdict(s) for s in streams], lines or [f"No LSL streams were found; {search_advice()}."])
