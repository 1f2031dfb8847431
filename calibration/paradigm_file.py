"""Reading a researcher's own paradigm from a TOML file."""

import base64
import io
import os
import tomllib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from bci_app.acquisition.markers import canonical_class, parse_classes
from bci_app.calibration.paradigm import REST_TASK, Blocks, Paradigm, Task, Timing
from bci_app.errors import BciError, CalibrationError, check_type

_MAX_FILE_BYTES = 1 << 16
_MAX_TEXT_LENGTH = 200
# Every profile and recording holds the pictures, so they are kept to some tens of kilobytes.
_PICTURE_PIXELS = 512
_PICTURE_QUALITY = 85
# The lowest and highest value of each number. One decision needs two seconds of signal.
_TIMING_LIMITS = {"imagery_s": (2, 30), "pause_s": (1, 60), "free_rest_s": (10, 600), "closed_eyes_s": (0, 600)}
_BLOCK_LIMITS = {"count": (1, 100), "trials_per_class": (1, 100), "rest_trials": (0, 100), "break_s": (0, 600)}


def read_paradigm(path: str | os.PathLike[str]) -> Paradigm:
    """Read a paradigm: its classes with their cues, its timing, its blocks, and whether it gives feedback.

    Parameters
    ----------
    path : path-like
        A TOML file with one ``[classes.NAME]`` table for each class. Pictures are looked for beside it.

    Returns
    -------
    Paradigm

    Raises
    ------
    BciError
        If the file cannot be read, or has a setting that is unknown or out of range.

    Examples
    --------
    >>> bci_app.read_paradigm("examples/mental_tasks.toml").classes  # doctest: +SKIP
    ('subtraction', 'singing')
    """
    check_type("paradigm", path, str | os.PathLike, "a Paradigm or the path of a TOML file")
    file = Path(path)
    try:
        if file.stat().st_size > _MAX_FILE_BYTES:
            raise CalibrationError(f"it is larger than the {_MAX_FILE_BYTES >> 10} KiB that a paradigm may have.")
        return _paradigm(tomllib.loads(file.read_text(encoding="utf-8-sig")), file.parent)
    except OSError as error:
        raise CalibrationError(f"Cannot read the paradigm {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise CalibrationError(f"{file.name} is not UTF-8 text; save it with that encoding.") from error
    except tomllib.TOMLDecodeError as error:
        raise CalibrationError(f"{file.name} is not valid TOML: {error}.") from error
    except BciError as error:
        reason = str(error)
        raise CalibrationError(f"In {file.name}, {reason[0].lower()}{reason[1:]}") from error


def _paradigm(settings: dict[str, Any], folder: Path) -> Paradigm:
    _check_table("the file", settings, ("classes", "rest", "timing", "blocks", "feedback"))
    classes = settings.get("classes")
    if not classes or not isinstance(classes, dict):
        raise CalibrationError("each class needs a table of its own, such as [classes.subtraction].")
    if any(set(name) & set(",;=") for name in classes):
        raise CalibrationError("a class's name cannot hold a comma, a semicolon or an equals sign.")
    if len(parse_classes(list(classes))) < len(classes):
        raise CalibrationError("two of the classes are the same one, spelled differently.")
    feedback = settings.get("feedback", True)
    check_type("feedback", feedback, bool, "true or false")

    cues = {canonical_class(name): table for name, table in classes.items()}
    plain = Paradigm.of(cues)
    return Paradigm(
        tasks=tuple(_with_cue(task, f"[classes.{task.name}]", cues[task.name], folder) for task in plain.tasks),
        timing=_timing(settings.get("timing", {})),
        blocks=_blocks(settings.get("blocks", {})),
        feedback=feedback,
        rest=_with_cue(REST_TASK, "[rest]", settings.get("rest", {}), folder),
    )


def _with_cue(task: Task, where: str, table: Any, folder: Path) -> Task:
    _check_table(where, table, ("text", "instruction", "picture"))
    for name, value in table.items():
        check_type(f"{name} in {where}", value, str, "text in quotes")
        if len(value) > _MAX_TEXT_LENGTH:
            raise CalibrationError(f"{name} in {where} is longer than {_MAX_TEXT_LENGTH} characters.")
    picture = _picture(folder / table["picture"]) if "picture" in table else ""
    return replace(task, **table | {"picture": picture})


def _picture(path: Path) -> str:
    """Return a small copy of an image, as `Task.picture` holds it."""
    from PIL import Image, ImageOps  # slow to load, and most paradigms have no picture

    content = io.BytesIO()
    try:
        with Image.open(path, formats=("PNG", "JPEG", "WEBP", "GIF", "BMP")) as image:
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except FileNotFoundError as error:
        raise CalibrationError(f"the picture {path} does not exist.") from error
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise CalibrationError(f"the picture {path} cannot be read as PNG, JPEG, WebP, GIF or BMP.") from error
    upright.thumbnail((_PICTURE_PIXELS, _PICTURE_PIXELS))
    upright.save(content, "WEBP", quality=_PICTURE_QUALITY)
    return base64.b64encode(content.getvalue()).decode()


def _timing(table: Any) -> Timing:
    _check_table("[timing]", table, _TIMING_LIMITS)
    lengths_s: dict[str, Any] = {}
    for name, value in table.items():
        if name == "pause_s":
            ends = value if isinstance(value, list) and len(value) == 2 else [value, value]
            lengths_s[name] = tuple(sorted(float(_number(name, end, *_TIMING_LIMITS[name])) for end in ends))
        else:
            lengths_s[name] = float(_number(name, value, *_TIMING_LIMITS[name]))
    return Timing(**lengths_s)


def _blocks(table: Any) -> Blocks:
    _check_table("[blocks]", table, _BLOCK_LIMITS)
    for name, value in table.items():
        _number(name, value, *_BLOCK_LIMITS[name])
        if name != "break_s":
            check_type(name, value, int, "a whole number")
    return Blocks(**table)


def _number(name: str, value: Any, lowest: float, highest: float) -> float:
    check_type(name, value, int | float, "a number")
    if not lowest <= value <= highest:
        raise CalibrationError(f"{name} must be from {lowest} to {highest}, not {value}.")
    return value


def _check_table(where: str, table: Any, known: Collection[str]) -> None:
    """A misspelt setting must not silently give the default."""
    check_type(where, table, dict, "a table")
    if unknown := [name for name in table if name not in known]:
        raise CalibrationError(f"{where} has no setting '{unknown[0]}'; choose from {', '.join(known)}.")
