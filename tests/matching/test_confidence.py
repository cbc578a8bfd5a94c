"""How sure each record's place is, and which pairs are in doubt."""

import pytest

from gleanery.matching.clustering import Confidence, Pair

CLUSTERS = [0, 0, 0, 0, 0, 1, 2]
BRIDGE, NEAR_MISS = Pair(2, 3, 0.6), Pair(1, 5, 0.4)
PAIRS = [Pair(0, 1, 0.99), Pair(0, 2, 0.98), Pair(1, 2, 0.7), Pair(3, 4, 0.97), Pair(0, 5, 0.2)]
PAIRS += [BRIDGE, NEAR_MISS]


def probabilities(confidence):
    return [placement.probability for placement in confidence.placements]


def test_a_record_is_as_sure_as_the_weakest_pair_that_ties_it_to_its_cluster():
    found = probabilities(Confidence(CLUSTERS, PAIRS, {}))
    assert found == pytest.approx([0.98, 0.98, 0.98, 0.6, 0.6, 0.6, 1])


def test_doubts_are_the_weak_joins_and_one_pair_for_each_two_clusters():
    assert sorted(Confidence(CLUSTERS, PAIRS, {}).doubtful_pairs()) == [NEAR_MISS, BRIDGE]


def test_answers_leave_no_doubt():
    confidence = Confidence(CLUSTERS, PAIRS, {(2, 4): True, (0, 5): False})
    assert confidence.doubtful_pairs() == []
    assert probabilities(confidence) == pytest.approx([0.98, 0.98, 1, 0.97, 1, 1, 1])
