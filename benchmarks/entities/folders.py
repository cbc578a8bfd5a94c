"""Reads a folder of labelled pages for the fitting scripts, in either of its two forms."""

import json
from pathlib import Path

from benchmarks.saved_pages import SavedPage, read_saved_pages


def read_labelled_pages(folder: Path) -> list[SavedPage]:
    """It has a `cases.jsonl`, or else a NAME.json beside each NAME.html."""
    if (folder / "cases.jsonl").is_file():
        return read_saved_pages(folder)
    files = sorted(folder.glob("*.html"))
    labels = (json.loads(file.with_suffix(".json").read_bytes()) for file in files)
    return [SavedPage(file.read_bytes(), one) for file, one in zip(files, labels, strict=True)]
