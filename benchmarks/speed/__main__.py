"""`python -m benchmarks.speed start | recipe PYTHON | listing FOLDER | growth | browser | api`.

`PYTHON` is one that has Scrapy, and `FOLDER` holds saved pages.
"""

import gzip
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.speed.measuring import GLEANERY, cost_of, cpu_seconds_of, seconds_in_turn
from benchmarks.speed.shop import PER_PAGE, shop


def start(folder: Path) -> None:
    imports = [sys.executable, "-c", "import typer, typer.rich_utils"]
    ours, bare = seconds_in_turn([[GLEANERY, "--help"], imports], 15)
    print(f"--help: {ours:.2f} s, {ours / bare:.2f} times the import of Typer with Rich")


def recipe(folder: Path, python: str) -> None:
    with shop() as site:
        url, rows = f"{site}/1000/list/1", folder / "rows.jsonl"
        cost_of(GLEANERY, "scrape", url, "--name", "shop", "--json")
        spider = [python, Path(__file__).with_name("spider.py"), url, rows]
        ours, scrapy = seconds_in_turn([[GLEANERY, "run", "shop", "--json"], spider], 5)
    assert len(rows.read_text().splitlines()) == _stored_rows(folder) == 1000 * PER_PAGE
    print(f"1,000 pages: {ours:.1f} s, {ours / scrapy:.2f} times Scrapy's {scrapy:.1f} s")


def listing(folder: Path, pages: str) -> None:
    from selectolax.lexbor import LexborHTMLParser

    from gleanery import read_listing

    def best_of(count: int, work: Callable[[], object]) -> float:
        times = []
        for _ in range(count):
            begun = time.perf_counter()
            work()
            times.append(time.perf_counter() - begun)
        return min(times)

    ratios, times = [], []
    for path in sorted(Path(pages).rglob("*.htm*")):
        html = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        times.append(best_of(3, partial(read_listing, html, "https://example.org/")))
        ratios.append(times[-1] / best_of(3, partial(LexborHTMLParser, html)))
    print(
        f"{len(times)} pages: a median of {1000 * median(times):.0f} ms and of "
        f"{median(ratios):.1f} times the bare parse; the slowest {max(times):.2f} s"
    )


def growth(folder: Path) -> None:
    costs = {}
    with shop() as site:
        for size in (500, 5000):
            os.environ["GLEANERY_DB"] = str(folder / f"{size}.db")
            hubs = folder / "hubs.txt"
            hubs.write_text("".join(f"{site}/{size}/tree/{n}\n" for n in range(size // 5)))
            cost_of(GLEANERY, "add", hubs)
            works = {
                "scrape": [f"{site}/{size}/list/1", "--name", "shop", "--pages", size],
                "export": ["shop", "-o", folder / "rows.csv"],
                "crawl": [f"{site}/{size}/tree/0", "--max-pages", size, "--concurrency", 8],
                "collect": ["--limit", size, "--topic", "Beekeeping: hives and honey."],
            }
            for verb, arguments in works.items():
                costs[verb, size] = cost_of(GLEANERY, verb, *arguments, "--json")
    for verb in works:
        small, large = costs[verb, 500], costs[verb, 5000]
        print(
            f"{verb}: {small.seconds:.1f} s, then {large.seconds / small.seconds:.1f} times that; "
            f"{max(small.megabytes):.0f} MB, then {max(large.megabytes):.0f} MB"
        )


def browser(folder: Path) -> None:
    with shop() as site:
        cost = cost_of(GLEANERY, "scrape", f"{site}/500/scripted/1", "--name", "shop", "--json")
    assert _stored_rows(folder) == 500 * PER_PAGE
    fifth = len(cost.megabytes) // 5
    fifths = (median(cost.megabytes[n * fifth : (n + 1) * fifth]) for n in range(5))
    print(
        f"500 pages: {cost.seconds:.0f} s; by fifths, {', '.join(f'{mb:.0f}' for mb in fifths)} "
        f"MB; {cost.left_behind} processes left behind"
    )


def api(folder: Path) -> None:
    for pages in (5, 100, 300):
        os.environ["GLEANERY_DB"] = str(folder / f"{pages}.db")
        with shop() as site:
            scrape = [GLEANERY, "scrape", f"{site}/{pages}/app/1", "--json", "--name"]
            cost_of(*scrape, "shop")
            cost_of(*scrape, "clicked", "--engine", "browser")
            rounds = [
                [cpu_seconds_of(GLEANERY, "run", name, "--json") for name in ("shop", "clicked")]
                for _ in range(3)
            ]
        assert _stored_rows(folder) == pages * PER_PAGE
        cost_of(GLEANERY, "export", "clicked", "-o", folder / "clicked.jsonl")
        assert (folder / "clicked.jsonl").read_text() == (folder / "stored.jsonl").read_text()
        plain, clicked = map(median, zip(*rounds, strict=True))
        print(
            f"{pages} pages: {plain:.1f} CPU s, {plain / clicked:.2f} of Chromium's {clicked:.1f}"
        )


def _stored_rows(folder: Path) -> int:
    """A run that stopped early would look quick."""
    exported = folder / "stored.jsonl"
    cost_of(GLEANERY, "export", "shop", "-o", exported)
    return len(exported.read_text().splitlines())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, recipe, listing, growth, browser, api)}
    if not sys.argv[1:] or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        os.environ |= {"GLEANERY_DB": str(Path(name, "workspace.db")), "GLEANERY_DELAY": "0"}
        parts[sys.argv[1]](Path(name), *sys.argv[2:])
