"""Logistic regression that stays near given weights unless the data insist."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Array = NDArray[np.float64]


def corrections(values: Array, odds: Array, labels: Array, trust: Array, spreads: Array) -> Array:
    """The likeliest changes to the weights, each normal with its spread.

    `odds` is what each example scores with no change, and `trust` is how much it counts.
    """
    scaled = values * spreads

    def loss(change: Array) -> float:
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
