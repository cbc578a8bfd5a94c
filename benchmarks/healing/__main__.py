"""Redesigns fictional listings, and measures how Gleanery's recipes heal."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.healing import EXTRAS, LISTINGS, REDESIGNS, run_case
from benchmarks.healing.report import case_lines, summary, targets_met


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.healing", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument(
        "--only", default="", metavar="LISTING[:REDESIGN]", help="`:REDESIGN` takes all listings"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="show faults and warnings")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the pages here")
    options = parser.parse_args()

    listing, _, redesign = options.only.partition(":")
    for name, known in ((listing, LISTINGS), (redesign, REDESIGNS | EXTRAS)):
        if name and name not in known:
            parser.error(f"{name} is not one of {', '.join(known)}")
    results = []
    for name in [listing] if listing else LISTINGS:
        for way in [redesign] if redesign else REDESIGNS | EXTRAS:
            results.append(run_case(name, way, options.seed, keep=options.keep))
            for line in case_lines(results[-1], options.verbose):
                print(line, flush=True)
    print("", *summary(results), sep="\n")
    return 0 if targets_met(results) else 1


if __name__ == "__main__":
    sys.exit(main())
