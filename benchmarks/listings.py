"""Scores gleanery.read_listing on a folder of labelled pages.

Beside each NAME.html stands NAME.json:

    {"url": "https://shop.example/books",
     "next_url": "https://shop.example/books?page=2",
     "items": [{"title": "Dune", "link": "https://shop.example/dune", "price": 9.5}]}

An item is found if a row has its `title`, and its `link` if one is given. Any other labelled field
is right if that row has the same value under the same name. `next_url` is null on a last page.
Leave out `items` or `next_url` to leave that unscored.
"""

import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import gleanery

Row = dict[str, Any]
_IDENTITY = ("title", "link")


class Score(NamedTuple):
    measure: str
    value: float
    misses: list[str]


def score_page(page: Path) -> Iterator[Score]:
    labels = json.loads(page.with_suffix(".json").read_bytes())
    listing = gleanery.read_listing(page.read_bytes(), labels["url"])
    if "items" in labels:
        yield from score_items(labels["items"], listing.items)
    if "next_url" in labels:
        is_right = listing.next_url == labels["next_url"]
        misses = [] if is_right else [f"next_url is {listing.next_url}, not {labels['next_url']}"]
        yield Score("Next link right", float(is_right), misses)


def score_items(expected: list[Row], found: list[Row]) -> Iterator[Score]:
    spare, lacking, wrong, fields = list(found), [], [], 0
    for item in expected:
        identity = [name for name in _IDENTITY if name in item]
        row = next((r for r in spare if all(r.get(name) == item[name] for name in identity)), None)
        if row is None:
            lacking.append(f"lacks {item['title']!r}")
            continue
        spare.remove(row)
        for name in sorted(item.keys() - identity):
            fields += 1
            if row.get(name) != item[name]:
                wrong.append(f"{item['title']!r} has {name} {row.get(name)!r}, not {item[name]!r}")
    hits, total = len(expected) - len(lacking), len(expected) + len(found)
    extra = [f"adds {row.get('title')!r}" for row in spare]
    yield Score("Item F1", 2 * hits / total if total else 1.0, lacking + extra)
    if fields:
        yield Score("Other fields right", 1 - len(wrong) / fields, wrong)


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m benchmarks.listings", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses")
    options = parser.parse_args(arguments)
    pages = sorted(options.folder.glob("*.html"))
    if not pages:
        parser.error(f"{options.folder} holds no .html file")
    if unlabelled := [page.name for page in pages if not page.with_suffix(".json").is_file()]:
        parser.error(f"there is no .json file of labels for {', '.join(unlabelled)}")
    values = defaultdict(list)
    for page in pages:
        for score in score_page(page):
            values[score.measure].append(score.value)
            if options.verbose:
                for miss in score.misses:
                    print(f"{page.name}: {miss}")
    for measure, by_page in values.items():
        print(f"{measure}: {mean(by_page):.3f}, a mean over {len(by_page)} of {len(pages)} pages")


if __name__ == "__main__":
    main()
