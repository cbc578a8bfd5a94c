"""Fits boosted trees to examples, and puts them in the form that the matcher reads."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from gleanery.matching.scoring.trees import Node, Trees

from .examples import Examples

SETTINGS = {
    "max_iter": 200,
    "learning_rate": 0.08,
    "max_depth": 5,
    "max_leaf_nodes": 20,
    "min_samples_leaf": 50,
    "l2_regularization": 20.0,
    "max_features": 0.2,
}
_TABLE_IN_PAIRS = 300  # the weight of 1 counts as so many pairs, against the regularisation
_BINS = 40

# Whatever one table suggests, more of these may only speak against a pair, or only for it.
_AGAINST = re.compile(
    r"against|fields differing|clash|veto|behind|namesakes|unshared|rivals|table .*namesakes"
    r"|(label|model) (.*(differ|conflict|in one|unlike|lookalike|inside|is all)|unmatched|extra"
    r"|word replaced|word added|near word|changes|other name|.*is another"
    r"|spelling|stretch|numerals|generation|group|variant)"
)
_FOR = re.compile(
    r"odds|words|terms|for |lead|fields agreeing|identical|same name|partners shared"
    r"|table (matched|undisputed|identical|close|partners)"
    r"|(label|model) (.*agrees|words|letters|rarity|length|within)"
)


def fit_trees(examples: Sequence[Examples]) -> Trees:
    names = sorted({name for some in examples for name in some.features})
    same = np.concatenate([some.same for some in examples])
    # Binned here, because scikit-learn takes minutes over weighted quantiles.
    binned, edges = np.zeros((len(same), len(names)), np.float32, order="F"), []
    for place, name in enumerate(names):
        values = np.concatenate(
            [some.features.get(name, np.zeros(len(some.same), np.float32)) for some in examples]
        )
        edges.append(_find_edges(values))
        binned[:, place] = edges[-1].searchsorted(values)
    model = HistGradientBoostingClassifier(
        monotonic_cst=[-1 if _AGAINST.match(n) else int(bool(_FOR.match(n))) for n in names],
        early_stopping=False,
        random_state=0,
        **SETTINGS,
    )
    model.fit(binned, same, np.concatenate([some.weights for some in examples]) * _TABLE_IN_PAIRS)

    def export(nodes: Any, at: int) -> Node:
        node = nodes[at]
        if node["is_leaf"]:
            return round(float(node["value"]), 4)
        feature = int(node["feature_idx"])
        threshold = round(float(edges[feature][int(node["num_threshold"])]), 4)
        return [feature, threshold, export(nodes, node["left"]), export(nodes, node["right"])]

    # scikit-learn has no public way to read these trees.
    trees = [export(tree.nodes, 0) for (tree,) in model._predictors]
    return Trees(names, round(model._baseline_prediction.item(), 4), trees)


def _find_edges(values: Any) -> Any:
    """Halfway between quantiles of the values other than 0, since most features are mostly 0."""
    stated = values[values != 0][::3]
    levels = np.quantile(stated, np.linspace(0, 1, _BINS), method="lower") if len(stated) else []
    levels = np.unique(np.append(levels, 0).round(3))
    return ((levels[1:] + levels[:-1]) / 2).round(4).astype(np.float32)
