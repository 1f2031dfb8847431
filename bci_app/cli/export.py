"""bci-app export"""

from argparse import Namespace
from pathlib import Path

from bci_app.calibration.profiles.store import UserStore
from bci_app.cli.terminal import show
from bci_app.offline.onnx_export import export_onnx


def run(arguments: Namespace) -> None:
    chain = export_onnx(UserStore(arguments.user).load(), Path(arguments.path), arguments.rate)
    data = {"model": arguments.path, "chain": str(chain)}
    show(arguments, data, [f"Wrote {arguments.path}, with its filter and alignment in {chain}"])
