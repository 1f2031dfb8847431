"""Writing a benchmark's full tables."""

from pathlib import Path

import pandas as pd

RESULTS = Path(__file__).parent / "results"


def table(frame, digits=3):
    """Return a DataFrame as a Markdown table, with its index as the first columns."""

    def text(cell):
        if pd.isna(cell):
            return ""
        return f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell)

    header = [*map(str, frame.index.names), *map(str, frame.columns)]
    rows = [header, ["---"] * len(header)]
    for key, *cells in frame.itertuples():
        keys = key if isinstance(key, tuple) else [key]
        rows.append([*map(str, keys), *map(text, cells)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def write_page(name, title, command, text, folder=RESULTS):
    """Write `text` as the page `name`.md, saying which command makes it, and print it."""
    page = f"# {title}\n\n`python -m {command}` writes this page.\n\n{text}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.md").write_text(page, encoding="utf-8")
    print(page)
