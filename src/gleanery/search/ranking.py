"""Joins the scores of meaning and of words, and picks the best."""

from typing import Literal, cast, get_args

import numpy as np
from numpy.typing import NDArray

from gleanery.core.errors import UsageError

Mode = Literal["hybrid", "meaning", "keywords"]
Scores = NDArray[np.float32]

_TRUST_IN_WORDS = np.float32(0.95)


def checked_mode(mode: object) -> Mode:
    if mode in get_args(Mode):
        return cast(Mode, mode)
    raise UsageError(f"There is no search mode {mode!r}. Use {', '.join(get_args(Mode))}.")


def joined(meaning: Scores, words: Scores) -> Scores:
    """Either is enough for a high score. One word of several counts for little.

    Ranks are not fused, since a model number's siblings would then outvote it.
    """
    return np.asarray(meaning + (1 - meaning) * _TRUST_IN_WORDS * words * words, np.float32)


def best(scores: Scores, among: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
    """The places of the highest scores, best first. Of equals, the earlier comes first."""
    places = np.flatnonzero(among)
    kept = scores[places]
    if 0 < count < len(places):
        is_high = kept >= np.partition(kept, -count)[-count]
        places, kept = places[is_high], kept[is_high]
    return places[np.argsort(-kept, kind="stable")[:count]]
