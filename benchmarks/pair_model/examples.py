"""Turns a labelled table into a weighted sample of pairs and their features."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from gleanery.matching.columns.table import Table
from gleanery.matching.scoring.features import Features
from gleanery.matching.scoring.scores import Scores
from gleanery.matching.scoring.trees import Trees

from .tables import Case, cut_cases, generate_cases, read_table

Source = Path | str
"""A labelled table's folder, or a family of generated tables."""

_PAIRS_FOR_EACH_WEIGHT = 1000
_FEWEST_PAIRS = 250


class Examples(NamedTuple):
    features: Features
    same: NDArray[np.bool_]
    weights: NDArray[np.float64]


def collect_examples(source: Source) -> list[Examples]:
    cases = (
        cut_cases(source.name, read_table(source))
        if isinstance(source, Path)
        else generate_cases(source)
    )
    return [examples for case in cases if (examples := draw_examples(case))]


def draw_examples(case: Case) -> Examples | None:
    table = Table(case.table.records, sources=case.table.sources)
    scores = Scores(table, Trees((), 0, ()))  # no trees are needed for the features
    batches = list(scores.features().batches())
    if not batches or table.label is None:
        return None
    places = np.concatenate([places for places, _ in batches])
    features = {name: np.concatenate([f[name] for _, f in batches]) for name in batches[0][1]}
    a, b = scores.evidence.a[places], scores.evidence.b[places]
    clusters = np.array(case.table.clusters)[[members[0] for members in table.members]]
    same = clusters[a] == clusters[b]
    odds = np.maximum(features["odds starting"], features["odds settled"])
    # A cluster of a hundred must not count five thousand times.
    partners = np.bincount(np.append(a, b), np.tile(same | (odds > 0), 2), table.size)
    weights = np.maximum(partners[a], partners[b]).clip(1) ** -0.5
    # Each table counts by its weight, however many of its pairs are in question.
    in_question = weights @ np.where(same, 1, expit(odds)) + 3 + 0.05 * table.size
    weights *= case.weight / in_question
    # Where rows that say the same are labelled apart, there is nothing to learn but noise.
    is_same_text = (features["label unmatched more"] == 0) & (features["label words"] > 0.7)
    is_unopposed = (features["against in all"] == 0) & (features["namesakes high"] < 0.2)
    weights[~same & is_same_text & is_unopposed & (features["odds settled"] > 3)] *= 0.15
    worth = weights * np.where(same, 1, expit(odds + 3).clip(0.04))
    count = max(_PAIRS_FOR_EACH_WEIGHT * case.weight, _FEWEST_PAIRS)
    chances = np.minimum(worth * count / worth.sum(), 1)
    drawn = np.random.default_rng(0).random(len(a)) < chances
    kept = {name: values[drawn] for name, values in features.items()}
    return Examples(kept, same[drawn], (weights / chances)[drawn])
