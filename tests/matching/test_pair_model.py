import json
from collections import Counter
from random import Random

import numpy as np
import pytest

from benchmarks.generated_tables import FAMILIES
from benchmarks.matching import made_up
from benchmarks.pair_model.examples import Examples, draw_examples
from benchmarks.pair_model.fitting import fit_trees
from benchmarks.pair_model.tables import Case
from benchmarks.pairwise import count_pairs
from gleanery import dedupe
from gleanery.matching.matcher import Matcher
from gleanery.matching.scoring.trees import Trees


def test_the_shipped_model_uses_only_features_that_are_still_made():
    """A renamed signal would silently count as 0, so it needs a new fit."""
    tables = [make(Random(seed), 40) for make in FAMILIES.values() for seed in range(4)]
    examples = filter(None, (draw_examples(Case("", table, 1)) for table in tables))
    made = {name for some in examples for name in some.features}
    assert set(Trees.load().features) <= made


def test_fitted_trees_give_the_rates_in_their_examples():
    chance = np.random.default_rng(0)
    x = chance.integers(0, 3, 30_000).astype(np.float32) / 2
    same = chance.random(len(x)) < 0.1 + 0.8 * x
    trees = fit_trees([Examples({"words cosine": x}, same, np.full(len(x), 0.01))])
    odds = trees.log_odds({"words cosine": np.array([0, 0.5, 1], np.float32)}, 3)
    assert 1 / (1 + np.exp(-odds)) == pytest.approx([0.1, 0.5, 0.9], abs=0.02)


def test_columns_that_all_name_the_parent_count_once():
    chance, rows = Random(2), []
    for parent in "Alder Brisco Calloway Dunmore Elgin Foxley Garth Holm Ivel Jessop".split():
        shared = {f"detail {letter}": f"{parent}{letter} unit" for letter in "abcdefghijklmnopqrst"}
        for site in chance.sample("Ash Beck Cove Dale Firth Glen Heath Isle Knoll".split(), 5):
            rows.append({"site name": f"{parent} Childcare {site}"} | shared)
    assert dedupe([*rows, rows[7]]) == [*range(50), 7]


@pytest.mark.parametrize("seed", range(3))
def test_a_thing_with_many_rows_is_not_lost(seed):
    table = FAMILIES["payees"](Random(f"unseen {seed}"), 500)
    found = dedupe(table.records)
    hits = count_pairs(zip(found, table.clusters, strict=True))
    assert hits >= 0.6 * count_pairs(table.clusters)
    assert hits >= 0.9 * count_pairs(found)


@pytest.mark.parametrize("seed", range(3))
def test_most_of_a_register_of_look_alikes_is_left_alone(seed):
    table = FAMILIES["registers"](Random(f"unseen {seed}"), 500)
    assert list(Counter(dedupe(table.records)).values()).count(1) >= 470


def test_a_new_record_scores_as_it_would_in_a_whole_run():
    records = made_up(400)[0]
    Random(1).shuffle(records)
    state = json.loads(json.dumps(Matcher(records[:380]).state()))
    whole, partial = (
        {(a, b): p for a, b, p in matcher.pairs(0) if b >= 380}
        for matcher in (Matcher(records), Matcher(records, fresh=range(380, 400), state=state))
    )
    likely = [pair for pair, probability in whole.items() if probability > 0.5]
    assert likely
    assert [partial[pair] for pair in likely] == pytest.approx([whole[p] for p in likely], abs=0.1)
