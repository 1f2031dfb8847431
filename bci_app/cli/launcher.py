"""``bci-app launcher``: add the window to the desktop's programs."""

import os
import plistlib
import re
import shlex
import shutil
import sys
from argparse import Namespace
from importlib import resources
from pathlib import Path

import platformdirs

from bci_app.cli.terminal import show
from bci_app.errors import BciError

# Tells our launchers from other files of the same name.
_SIGNATURE = "Made by bci-app launcher."
_MAC_SCRIPT = Path("Contents", "MacOS", "bci-app")


def run(arguments: Namespace) -> None:
    """Write or remove the launcher. It starts this very Python, with the data folder that is in use now."""
    place, script = _place()
    try:
        if place.exists() and not (script.is_file() and _SIGNATURE.encode() in script.read_bytes()):
            raise BciError(f"{place} is not bci-app's launcher; move it away first.")
        if arguments.remove:
            _remove(place)
        else:
            _write(place, script, arguments.resume)
    except OSError as error:
        raise BciError(f"Cannot change {place}: {error.strerror}.") from error
    line = f"There is now no launcher at {place}." if arguments.remove else f"Start bci-app from {place}."
    show(arguments, {"launcher": str(place)}, [line])


def _place() -> tuple[Path, Path]:
    """Return the launcher, and the file in it that holds the command. Only on macOS do they differ."""
    if sys.platform == "darwin":
        bundle = Path.home() / "Applications" / "bci-app.app"
        return bundle, bundle / _MAC_SCRIPT
    if sys.platform == "win32":
        file = platformdirs.user_desktop_path() / "bci-app.cmd"
    else:
        file = platformdirs.user_data_path() / "applications" / "bci-app.desktop"
    return file, file


def _remove(place: Path) -> None:
    if place.is_dir():
        shutil.rmtree(place)
    place.unlink(missing_ok=True)


def _write(place: Path, script: Path, resume: bool) -> None:
    command = [sys.executable, "-P", "-m", "bci_app", *(["--resume"] if resume else [])]
    home = os.environ.get("BCI_APP_HOME")
    variables = [f"BCI_APP_HOME={Path(home).absolute()}"] if home else []
    script.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "darwin":
        text = f"#!/bin/sh\n# {_SIGNATURE}\nexec {shlex.join(['env', *variables, *command])}\n"
        about = {"CFBundleName": "bci-app", "CFBundleExecutable": script.name, "CFBundlePackageType": "APPL"}
        (place / "Contents" / "Info.plist").write_bytes(plistlib.dumps(about))
    elif sys.platform == "win32":
        text = _batch_file(variables, command)
    else:
        text = _desktop_entry(["env", *variables, *command])
    script.write_text(text, encoding="utf-8")
    script.chmod(0o755)


def _batch_file(variables: list[str], command: list[str]) -> str:
    def quoted(word: str) -> str:
        return '"' + word.replace("%", "%%") + '"'

    # The second line makes the shell read the rest as UTF-8.
    lines = ["@echo off", "chcp 65001 >nul", f"rem {_SIGNATURE}"]
    lines += [f"set {quoted(variable)}" for variable in variables]
    lines.append(f'start "bci-app" /min {" ".join(map(quoted, command))}')
    return "\n".join(lines) + "\n"


def _desktop_entry(command: list[str]) -> str:
    def quoted(word: str) -> str:
        # The Desktop Entry Specification escapes an argument once for the command line, and once more for the file.
        escaped = re.sub(r'(["`$\\])', r"\\\1", word)
        return '"' + escaped.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'

    lines = [
        f"# {_SIGNATURE}",
        "[Desktop Entry]",
        "Type=Application",
        "Name=bci-app",
        "Comment=Turn an EEG headset into a controller",
        f"Exec={' '.join(map(quoted, command))}",
        f"Icon={resources.files('bci_app.assets') / 'icon.svg'}",
        "Terminal=false",
        "Categories=Science;",
    ]
    return "\n".join(lines) + "\n"
