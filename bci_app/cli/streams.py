"""``bci-app streams``: list what there is to connect to."""

from argparse import Namespace
from dataclasses import asdict

from bci_app.acquisition.boards import Board, list_boards
from bci_app.acquisition.lsl.discovery import StreamSummary, list_streams, search_advice
from bci_app.acquisition.lsl.library import own_configuration
from bci_app.cli.terminal import show, tell
from bci_app.settings import Settings


def run(arguments: Namespace) -> None:
    """Set the network switch if asked to, and list the streams or the boards."""
    if arguments.network:
        Settings.change(local_network=arguments.network == "on")
        if own := own_configuration():
            tell(f"Your own LSL settings in {own} take precedence over this switch.")
    if arguments.boards:
        boards = list_boards()
        show(arguments, [asdict(board) for board in boards], [_board_line(board) for board in boards])
        return
    streams = list_streams()
    lines = [_stream_line(stream) for stream in streams] or [f"No LSL streams were found; {search_advice()}."]
    show(arguments, [asdict(stream) for stream in streams], lines)


def _stream_line(stream: StreamSummary) -> str:
    content = "markers" if stream.is_markers else f"{stream.channel_count} channels at {stream.rate_hz:g} Hz"
    return f"{stream.name}: {content}, type '{stream.type}', source ID '{stream.source_id}', on {stream.host}"


def _board_line(board: Board) -> str:
    address = board.address("PORT" if board.needs else "")
    return f"{address}: {board.channel_count} channels at {board.rate_hz:g} Hz"
