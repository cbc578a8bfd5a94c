"""Corrects a table's odds by a user's answers, so that pairs like the answered ones follow."""

import numpy as np
from scipy.special import expit

from gleanery.matching.arrays import Doubles, Flags, Ints
from gleanery.matching.scoring.estimate import Odds
from gleanery.matching.scoring.scores import Scores

# How far a table may be expected to differ from the pair model, in log-odds for a unit of each.
_GENERAL_SPREADS = (0.5, 0.1, 0.5, 1.0)
_AGAINST_SPREAD, _FOR_SPREAD = 1.1, 0.25  # tables differ most in what parts two rows


def fit_corrections(
    values: Doubles, odds: Doubles, labels: Doubles, trust: Doubles, spreads: Doubles
) -> Doubles:
    """The likeliest changes to the weights, each normal with its spread.

    `odds` is what each example scores with no change, and `trust` is how much it counts.
    """
    scaled = values * spreads

    def loss(change: Doubles) -> float:
        z = odds + scaled @ change
        return float(trust @ (np.logaddexp(0, z) - labels * z) + change @ change / 2)

    change = np.zeros(len(spreads))
    now = loss(change)
    for _ in range(20):
        chances = expit(odds + scaled @ change)
        slope = scaled.T @ (trust * (chances - labels)) + change
        curve = (scaled.T * (trust * chances * (1 - chances))) @ scaled + np.eye(len(change))
        step = np.linalg.solve(curve, slope)
        for length in 0.5 ** np.arange(10):
            tried = change - length * step
            if (then := loss(tried)) < now:
                break
        if then > now - 1e-3:
            break
        change, now = tried, then
    return change * spreads


def correct_odds(scores: Scores, places: Ints, same: Flags) -> Odds:
    """The odds of every pair, given these answers on the pairs at `places`."""
    odds, evidence = scores.odds, scores.evidence
    general = _general_terms(scores)
    values = np.hstack([general[places], evidence.values[places].toarray()])
    spreads = np.append(_GENERAL_SPREADS, _signal_spreads(scores))
    # An answer that nothing in the records explains should not upset every weight.
    given = odds[places]
    trust = 1 / (1 + (np.maximum(np.where(same, -given, given), 0) / 3) ** 2)
    change = fit_corrections(values, given, same.astype(float), trust, spreads)
    of_general, of_signals = np.split(change, [general.shape[1]])
    return np.asarray(odds + general @ of_general + evidence.values @ of_signals.astype(np.float32))


def _general_terms(scores: Scores) -> Doubles:
    """For each pair: 1, the model's own odds, the rows' likeness, and whether sources differ."""
    table, evidence = scores.table, scores.evidence
    other_source = table.sources[evidence.a] != table.sources[evidence.b]
    return np.column_stack(
        [np.ones(len(evidence.a)), scores.odds.clip(-6, 6), evidence.cosines - 0.5, other_source]
    )


def _signal_spreads(scores: Scores) -> Doubles:
    """A graded signal, such as a rarity, may swing the odds no further than a yes or no."""
    values = scores.evidence.values
    reach = np.ravel(abs(values[:: values.shape[0] // 50_000 + 1]).max(axis=0).toarray())
    spreads = np.where(scores.comparison.weights < 0, _AGAINST_SPREAD, _FOR_SPREAD)
    return np.asarray(spreads / reach.clip(1))
