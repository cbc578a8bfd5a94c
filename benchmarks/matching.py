"""Times `gleanery.dedupe` on made-up people at two sizes, each in a process of its own."""

import random
import resource
import sys
import time
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import gleanery
from benchmarks.pairwise import pairwise_f1

_SYLLABLES = [c + v + end for c in "bdfghjklmnprstvz" for v in "aeiou" for end in ("", "n", "r")]


def made_up(count: int) -> tuple[list[dict[str, str]], list[int]]:
    """The records, and who each is. A person has from one to three, with slips and gaps."""
    chance = random.Random(count)

    def word(syllables: int) -> str:
        return "".join(chance.choices(_SYLLABLES, k=syllables)).title()

    given, towns = [word(2) for _ in range(500)], [word(3) for _ in range(300)]
    families = [word(3) for _ in range(count // 5)]
    records: list[dict[str, str]] = []
    people: list[int] = []
    while len(records) < count:
        first, last, person = chance.choice(given), chance.choice(families), len(records)
        facts = {"born": str(chance.randint(1900, 2000)), "town": chance.choice(towns)}
        facts["phone"] = f"+44 20 {chance.randint(1000, 9999)} {chance.randint(1000, 9999)}"
        for _ in range(chance.choice((1, 1, 2, 3))):
            slip = chance.randrange(1, len(last))
            name = chance.choice(
                (f"{first} {last}", f"{last}, {first}", f"{first} {last[:slip]}{last[slip + 1 :]}")
            )
            records.append(
                {"name": name} | {k: v for k, v in facts.items() if chance.random() < 0.8}
            )
            people.append(person)
    return records[:count], people[:count]


def measure(count: int) -> tuple[float, float, float]:
    """Seconds, the peak of memory in megabytes, and pairwise F1."""
    records, people = made_up(count)
    gleanery.dedupe(records[:50])  # so that imports are not timed
    start = time.perf_counter()
    found = gleanery.dedupe(records)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    f1 = pairwise_f1(found, people)
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), f1


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.matching", description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000])
    times = []
    for count in parser.parse_args().sizes:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            seconds, megabytes, f1 = process.submit(measure, count).result()
        times.append(seconds)
        print(
            f"{count:>9,} records {seconds:6.1f} s ({seconds / times[0]:4.1f} times the first) "
            f"{count / seconds:6,.0f} a second {megabytes:6,.0f} MB  F1 {f1:.3f}"
        )


if __name__ == "__main__":
    main()
