"""MkDocs hooks. They write the API reference, and bring in the README and whatever else the pages link to.

Links are written so that they work in the repository. Here they are turned into links within the site.
"""

import ast
import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[1]
_LINK = re.compile(r"(?<=\]\()([^)#:\s]+)(?=[#)])")
_PUBLIC_PACKAGES = {"bci_app": "bci_app/__init__.pyi", "bci_app.models": "models/__init__.pyi"}
# What the public functions take and return, beyond the names that the packages offer.
_OTHER_TYPES = (
    "bci_app.offline.replay_result.ReplayResult",
    "bci_app.offline.replay_result.Timeline",
    "bci_app.offline.command_scores.CommandScore",
    "bci_app.calibration.trials.Trial",
    "bci_app.calibration.scoring.Score",
    "bci_app.calibration.verdict.Verdict",
    "bci_app.calibration.paradigm.Paradigm",
    "bci_app.calibration.paradigm.Task",
    "bci_app.calibration.paradigm.Timing",
    "bci_app.calibration.paradigm.Blocks",
    "bci_app.control.controller.Decision",
)


def on_files(files, config):
    """Add the reference, the README, the changelog and every file outside docs/ that a page links to."""
    waiting = ["README.md", "CHANGELOG.md", *(f"docs/{file.src_uri}" for file in files.documentation_pages())]
    done = set()
    while waiting:
        path = waiting.pop()
        if path in done or not (ROOT / path).is_file():
            continue
        done.add(path)
        if not path.startswith("docs/"):
            where = {"abs_src_path": str(ROOT / path), "inclusion": InclusionLevel.NOT_IN_NAV}
            files.append(File.generated(config, _site_path(path), **where))
        if path.endswith(".md"):
            waiting += [_resolved(path, link) for link in _LINK.findall((ROOT / path).read_text(encoding="utf-8"))]
    files.append(File.generated(config, "reference.md", content=_reference()))
    return files


def on_page_markdown(markdown, page, **_):
    """Point each link at the place in the site that its file has."""
    if page.file.abs_src_path is None:
        return markdown
    path = Path(page.file.abs_src_path).relative_to(ROOT).as_posix()
    folder = posixpath.dirname(page.file.src_uri) or "."
    return _LINK.sub(lambda link: posixpath.relpath(_site_path(_resolved(path, link[0])), folder), markdown)


def _resolved(page, link):
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link))


def _site_path(path):
    return "index.md" if path == "README.md" else path.removeprefix("docs/")


def _reference():
    sections = {}
    for package, stub in _PUBLIC_PACKAGES.items():
        imports = ast.parse((ROOT / stub).read_text(encoding="utf-8")).body
        names = [f"{package}.{line.module}.{alias.name}" for line in imports for alias in line.names]
        sections[f"`{package}`"] = sorted(names, key=lambda name: name.rpartition(".")[2].lower())
    sections["Results and other values"] = [
        name for name in _OTHER_TYPES if not any(name in s for s in sections.values())
    ]
    lines = ["# API reference", "This page is made from the docstrings. [Python](python.md) shows the names in use."]
    for title, names in sections.items():
        lines += [f"## {title}", *(f"::: {name}" for name in names)]
    return "\n\n".join(lines)
