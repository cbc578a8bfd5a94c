"""Fits the weights of a `LinearModel` to labelled candidates.

There are only some dozens of labelled sites, so each fit starts from weights that were set by
judgement (the prior), and moves away from them only as far as the labels demand.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from gleanery.extract.weights import Features

Weights = dict[str, float]


@dataclass(frozen=True)
class Candidates:
    """What one judgement on one page had to choose from, and which of them were right."""

    site: str
    features: Sequence[Features]
    right: Sequence[bool]


def fit_each(pages: Sequence[Candidates], prior: Weights, strength: float = 1.0) -> Weights:
    """Logistic regression, for candidates that are each kept or dropped.

    A page counts as the square root of its candidates, so that one long list does not decide.
    """
    pages = [page for page in pages if page.features]
    x = np.vstack([_matrix(page.features, prior) for page in pages])
    y = np.concatenate([np.array(page.right, float) for page in pages])
    share = np.concatenate([np.full(len(page.right), len(page.right) ** -0.5) for page in pages])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ weights
        return share @ (np.logaddexp(0, odds) - y * odds), x.T @ (share * (expit(odds) - y))

    return _minimize(loss, prior, strength)


def fit_choice(pages: Sequence[Candidates], prior: Weights, strength: float = 1.0) -> Weights:
    """Softmax regression, for candidates of which the best is taken. Several may be right."""
    choices = [(_matrix(p.features, prior), np.array(p.right)) for p in pages if any(p.right)]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = 0.0, np.zeros_like(weights)
        for x, right in choices:
            scores = x @ weights
            of_all, of_right = logsumexp(scores), logsumexp(scores[right])
            total += of_all - of_right
            slope += np.exp(scores - of_all) @ x - np.exp(scores[right] - of_right) @ x[right]
        return total, slope

    return _minimize(loss, prior, strength)


def site_folds(sites: Sequence[str], count: int = 5) -> Iterator[set[str]]:
    """The sites to leave out of each fit. Pages of one site are alike, so they stay together."""
    ordered = sorted(set(sites), key=lambda site: crc32(site.encode()))
    return (set(ordered[fold::count]) for fold in range(min(count, len(ordered))))


def write_weights(path: Path, weights: Mapping[str, float], script: str) -> None:
    lines = [f"{name} = {round(weight, 3)}" for name, weight in weights.items()]
    path.write_text("\n".join([f"# Written by python -m {script}", *lines, ""]), "utf-8")


def _matrix(candidates: Sequence[Features], prior: Weights) -> np.ndarray:
    if unknown := {name for features in candidates for name in features} - prior.keys():
        raise ValueError(f"The prior has no weight for {', '.join(sorted(unknown))}.")
    rows = [{"bias": 1.0, **features} for features in candidates]
    return np.array([[row.get(name, 0.0) for name in prior] for row in rows], float)


def _minimize(
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]], prior: Weights, strength: float
) -> Weights:
    start = np.array(list(prior.values()), float)

    def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = loss(weights)
        moved = weights - start
        return value + strength * moved @ moved / 2, slope + strength * moved

    fitted = minimize(penalised, start, jac=True, method="L-BFGS-B").x
    return dict(zip(prior, map(float, fitted), strict=True))
