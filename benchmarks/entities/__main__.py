"""Scores gleanery.read_entities on labelled pages."""

import json
from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path

import gleanery
from benchmarks.entities.scoring import Tally

PAGES = Path(__file__).with_name("pages")


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.entities", description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=PAGES, help="other pages, in the same form"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses")
    options = parser.parse_args()

    pages = sorted(options.folder.glob("*.html"))
    if not pages:
        parser.error(f"{options.folder} holds no .html file")
    if unlabelled := [page.name for page in pages if not page.with_suffix(".json").is_file()]:
        parser.error(f"there is no .json file of labels for {', '.join(unlabelled)}")
    tally = Tally()
    for page in pages:
        labels = json.loads(page.with_suffix(".json").read_bytes())
        noon = datetime.fromisoformat(f"{labels['fetched_on']}T12:00Z")
        found = gleanery.read_entities(page.read_bytes(), labels["url"], fetched_at=noon)
        faults = tally.add(labels, found)
        if options.verbose and faults:
            print(page.stem, *faults, sep="\n  ")
    print(f"{len(pages)} pages")
    for name, (figure, basis) in tally.figures().items():
        print(f"{name:<18}{'-' if figure is None else f'{figure:.3f}':>5}  ({basis})")


if __name__ == "__main__":
    main()
