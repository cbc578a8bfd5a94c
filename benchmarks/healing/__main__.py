"""Redesigns fictional listings, and measures how Gleanery's recipes heal."""

import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.healing.cases import Result, run_case
from benchmarks.healing.catalog import LISTINGS
from benchmarks.healing.scenario import EXTRAS, REDESIGNS

TARGET = 0.95
ROW = "{:<20}{:>6}{:>7}{:>10}{:>9}{:>7}{:>8}"


def targets_met(results: list[Result]) -> bool:
    """The extras count only where nothing else was run."""
    counts = _headline(results)
    return not counts["WRONG"] and counts["RIGHT"] >= TARGET * counts.total() > 0


def case_lines(result: Result, verbose: bool) -> Iterator[str]:
    if verbose or result.outcome != "RIGHT":
        repaired = ", repaired" if result.repaired else ""
        yield f"{result.listing}:{result.redesign} {result.outcome}{repaired}"
    if verbose:
        yield from (f"    {fault}" for fault in result.faults)
        yield from (f"    warning: {warning}" for warning in result.warnings)


def summary(results: list[Result]) -> Iterator[str]:
    yield ROW.format("", "cases", "RIGHT", "repaired", "STOPPED", "WRONG", "UNREAD")
    for name, label in REDESIGNS.items():
        yield from _row(label, [r for r in results if r.redesign == name])
    yield from _row("Together", [r for r in results if r.redesign in REDESIGNS])
    if any(result.redesign in EXTRAS for result in results):
        yield "\nHarder extras"
    for name, label in EXTRAS.items():
        yield from _row(label, [r for r in results if r.redesign == name])

    unmapped = Counter(f"{r.listing}.{column}" for r in results for column in r.unmapped)
    yield f"\nUnmapped columns: {unmapped.total()} of {sum(r.columns for r in results)}"
    yield from (f"    {column}, in {count} cases" for column, count in unmapped.items())
    counts = _headline(results)
    yield (
        f"{counts['RIGHT']} of {counts.total()} RIGHT "
        f"({counts['RIGHT'] / max(counts.total(), 1):.1%}) and {counts['WRONG']} WRONG. "
        f"The targets, {TARGET:.0%} and none, are {'met' if targets_met(results) else 'NOT met'}."
    )


def _headline(results: list[Result]) -> Counter[str]:
    counted = [result for result in results if result.redesign in REDESIGNS] or results
    return Counter(result.outcome for result in counted if result.outcome != "UNREAD")


def _row(label: str, results: list[Result]) -> Iterator[str]:
    counts = Counter(result.outcome for result in results)
    repaired = sum(result.repaired for result in results if result.outcome == "RIGHT")
    others = (counts[outcome] for outcome in ("STOPPED", "WRONG", "UNREAD"))
    if results:
        yield ROW.format(label, len(results), counts["RIGHT"], repaired, *others)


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
