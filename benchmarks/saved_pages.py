"""Reads a folder of labelled pages, on which the readers' weights are fitted.

`cases.jsonl` has one object for each page: its `url`, the `file` that holds it gzipped, perhaps
its `site` and `encoding`, and the labels that the fitting script names.
"""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


@dataclass(frozen=True)
class SavedPage:
    html: bytes
    labels: dict[str, Any]

    @property
    def url(self) -> str:
        return str(self.labels["url"])

    @property
    def site(self) -> str:
        return str(self.labels.get("site") or urlsplit(self.url).hostname).removeprefix("www.")


def read_saved_pages(folder: Path) -> list[SavedPage]:
    cases = map(json.loads, (folder / "cases.jsonl").read_bytes().splitlines())
    return [SavedPage(gzip.decompress((folder / c["file"]).read_bytes()), c) for c in cases]
