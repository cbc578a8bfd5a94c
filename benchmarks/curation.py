"""Times each stage of curation in a workspace: `python -m benchmarks.curation [RECORDS] [DB]`.

Every made-up artist is in the file twice. A plain insert of as many rows gives the machine's pace.
"""

import json
import os
import random
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from gleanery import Workspace

SYLLABLES = [a + b for a in "bdfghklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "el", "or")]


def artists(count: int) -> list[dict[str, Any]]:
    chance = random.Random(1)
    rows: list[dict[str, Any]] = []
    for _ in range(count // 2):
        given, family = ("".join(chance.choices(SYLLABLES, k=k)).title() for k in (2, 4))
        born = chance.randrange(1880, 2000)
        rows.append(
            {"name": f"{given} {family}", "born": born, "bio": f"Paints, since {born + 20}."}
        )
        rows.append({"name": f"{family}, {given}", "born": born, "website": f"{family}.example"})
    return rows


def plain_insert(path: Path, rows: list[dict[str, Any]]) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE rows (id TEXT PRIMARY KEY, fields TEXT)")
        values = ((str(n), json.dumps(row)) for n, row in enumerate(rows))
        connection.executemany("INSERT INTO rows VALUES (?, ?)", values)


def main(count: int, location: str | None) -> None:
    os.environ["GLEANERY_EMBEDDER"] = "none"
    rows = artists(count)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "artists.json").write_text(json.dumps(rows))
        with Workspace.open(location or folder / "workspace.db") as workspace:
            stages: dict[str, Callable[[], int]] = {
                "plain insert": lambda: plain_insert(folder / "plain.db", rows) or len(rows),
                "import": lambda: workspace.import_file(folder / "artists.json", "artists")["rows"],
                "approve": lambda: workspace.approve(type="artists")["count"],
                "similarity": lambda: workspace.find_duplicates("artists").compared,
                "merge above 0.85": lambda: workspace.merge_above(0.85)["count"],
                "commit": lambda: workspace.commit()["count"],
            }
            first = None
            for stage, work in stages.items():
                start = time.perf_counter()
                done = work()
                seconds = time.perf_counter() - start
                first = first or seconds
                print(
                    f"{stage:18}{done:9,}{seconds:8.2f} s{done / seconds:11,.0f} a second"
                    f"{seconds / first:8.0f} times the first"
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000, sys.argv[2] if sys.argv[2:] else None)
