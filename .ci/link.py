"""Link the four outer folders into bci_app/, where they install, so that editors, mypy and import-linter find them.

Run it once in a fresh clone. Git ignores the links, and as they point at folders they never go stale.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

for name in ("acquisition", "assets", "calibration", "models"):
    link = ROOT / "bci_app" / name
    if link.exists():
        continue
    if sys.platform == "win32":
        # A junction, unlike a symbolic link, needs no administrator.
        subprocess.run(["cmd", "/c", "mklink", "/J", link, ROOT / name], check=True)
    else:
        link.symlink_to(Path("..", name))
