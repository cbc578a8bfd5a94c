"""Times search and paging on a large dataset: `python -m benchmarks.search [ITEMS] [DB]`.

The rows' vectors are random, so that none need be computed. The query is embedded for real.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.curation import SYLLABLES
from gleanery import Workspace
from gleanery.ai.embedding import open_embedder
from gleanery.core.records import LOCAL_USER, utc_now
from gleanery.core.settings import Settings
from gleanery.datasets import catalog
from gleanery.datasets.items import NewItem, store_items
from gleanery.store.vectors import text_hash, write_vectors

FIELDS = {"title": "string", "maker": "string", "price": "number", "date": "date"}
QUERY = "small ships at sea KX-4711"
FILTERS: dict[str, Callable[[dict[str, Any]], bool]] = {
    "": lambda row: True,
    "price < 500": lambda row: row["price"] < 500,
    "price < 1": lambda row: row["price"] < 1,
    "maker = maker 7 and date >= 2025-07-01": lambda row: (
        row["maker"] == "Maker 7" and row["date"] >= "2025-07-01"
    ),
    "title contains kan": lambda row: "kan" in row["title"],
}


def made_up(count: int) -> list[dict[str, Any]]:
    chance = random.Random(1)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(5_000)]
    words += ["small", "ships", "sea"] * 200
    return [
        {
            "title": f"{' '.join(chance.choices(words, k=6))} KX-{number}",
            "maker": f"Maker {chance.randrange(50)}",
            "price": round(chance.uniform(0, 1000), 2),
            "date": f"2025-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
        }
        for number in range(count)
    ]


def stored(workspace: Workspace, rows: list[dict[str, Any]]) -> str:
    fields = [{"name": name, "type": type} for name, type in FIELDS.items()]
    items = [
        NewItem(n // 50, n % 50, str(n), row, {}, utc_now(), f"https://a.example/{n}", "")
        for n, row in enumerate(rows)
    ]
    with workspace._database.write() as connection:
        dataset = catalog.create_dataset(connection, LOCAL_USER, None, fields, "")
        store_items(connection, dataset, items)
        catalog.update_dataset(connection, dataset, status="complete", total_items=len(rows))
    return dataset


def milliseconds(*works: Callable[[], object]) -> list[float]:
    """The median of each, timed in turn, so that all meet the same load."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(25):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(1000 * (time.perf_counter() - start))
    return list(map(statistics.median, times))


def main(count: int, location: str | None) -> None:
    rows, embedder = made_up(count), open_embedder(Settings())
    assert embedder is not None
    matrix = np.random.default_rng(1).normal(size=(count, 384)).astype(np.float32)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)

    def bare_scan() -> object:
        return np.argpartition(-(matrix @ embedder.embed([QUERY])[0]), 10)[:10]

    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace.open(location or Path(folder, "workspace.db")) as workspace,
    ):
        dataset = stored(workspace, rows)
        hashes = (text_hash(f"{row['title']}. {row['maker']}") for row in rows)
        with workspace._database.write() as connection:
            write_vectors(connection, embedder.name, dict(zip(hashes, matrix, strict=True)))
        start = time.perf_counter()
        workspace.search(QUERY, dataset)
        print(f"first search: {time.perf_counter() - start:.1f} s")
        cosines = matrix @ embedder.embed([QUERY])[0]
        for where, holds in FILTERS.items():
            search = partial(workspace.search, QUERY, dataset, where=where)
            bare, warm = milliseconds(bare_scan, search)
            true = sorted((n for n in range(count) if holds(rows[n])), key=lambda n: -cosines[n])
            hits = search(mode="meaning")["items"]
            found = {int(hit["source_url"].rpartition("/")[2]) for hit in hits}
            print(
                f"{where or 'no filter'} ({len(true):,} rows): {warm:.1f} ms, {warm / bare:.2f} "
                f"times a bare scan ({bare:.1f} ms); recall {len(found & set(true[:10])) / 10:.2f}"
            )
        for sort in (None, "-price"):
            page = partial(workspace.items, dataset, sort=sort, limit=100)
            first, last = milliseconds(page, partial(page, offset=count - 100))
            print(f"first page by {sort or 'place'}: {first:.1f} ms; last {last / first:.2f} times")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000, next(iter(sys.argv[2:]), None))
