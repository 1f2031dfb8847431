"""Runs the command line, for ``python -m bci_app``."""

import sys

from bci_app.cli import main

if __name__ == "__main__":
    sys.exit(main())
