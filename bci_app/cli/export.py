"""`bci-app export`: write a decoder as ONNX."""

from argparse import Namespace

from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.terminal import show
from bci_app.home import Kind, check_output
from bci_app.offline.onnx_export import export_onnx


def run(arguments: Namespace) -> None:
    """Write a user's decoder as ONNX, with its filter and alignment in a JSON file beside it."""
    path = check_output(arguments.path, Kind.ONNX_MODEL)
    check_output(path.with_suffix(".json"), Kind.ONNX_CHAIN)
    chain = export_onnx(UserStore(arguments.user).load(), path, arguments.rate)
    data = {"model": arguments.path, "chain": str(chain)}
    show(arguments, data, [f"Wrote {arguments.path}, with its filter and alignment in {chain}"])
