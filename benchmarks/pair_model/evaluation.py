"""Scores the matcher on one labelled table, with and without answers."""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.generated_tables import LabelledTable
from benchmarks.pairwise import count_pairs, pairwise_f1
from gleanery.matching.matcher import Matcher
from gleanery.matching.scoring.trees import Trees

from .examples import Examples, Source
from .fitting import fit_trees
from .tables import read_table

ANSWERS = (20, 100)
BANDS = (0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 1.01)
_FEWEST_IN_A_BAND = 10


class Result(NamedTuple):
    precision: float
    f1: list[float]
    """With no answers, and then with each number in `ANSWERS`. Empty if there are no duplicates."""
    alone: float
    true_shares: list[float | None]
    """Of the pairs in each band of probability, if it has enough of them."""


def leave_out(examples: dict[Source, list[Examples]], folder: Path) -> Result:
    others = [some for source, found in examples.items() if source != folder for some in found]
    return evaluate(read_table(folder), fit_trees(others))


def evaluate(table: LabelledTable, trees: Trees) -> Result:
    real, matcher = table.clusters, Matcher(table.records, sources=table.sources, trees=trees)
    found, pairs = matcher.clusters(), matcher.pairs(BANDS[0])
    alone = list(Counter(found).values()).count(1) / len(found)
    bands = (
        [real[a] == real[b] for a, b, probability in pairs if low <= probability < high]
        for low, high in pairwise(BANDS)
    )
    shares = [mean(band) if len(band) >= _FEWEST_IN_A_BAND else None for band in bands]
    if not count_pairs(real):
        return Result(0, [], alone, shares)
    precision = count_pairs(zip(found, real, strict=True)) / max(count_pairs(found), 1)
    scores = [pairwise_f1(found, real)]
    for number in range(1, max(ANSWERS) + 1):
        if pair := matcher.question():
            matcher.answer(*pair, real[pair[0]] == real[pair[1]])
        if number in ANSWERS:
            scores.append(pairwise_f1(matcher.clusters(), real))
    return Result(precision, scores, alone, shares)
