"""Marks the words in which two texts differ."""

import re
from itertools import groupby

_WORD = re.compile(r"(\w+)")


def marked(text: str, other: str) -> list[tuple[str, bool]]:
    """The text in runs, each with whether the other lacks it. Order and case do not count."""
    known = set(_WORD.findall(other.casefold()))
    parts = _WORD.split(text)  # words at the odd places, and between them what parts them
    lacks = [bool(place % 2) and part.casefold() not in known for place, part in enumerate(parts)]
    for place in range(2, len(parts) - 1, 2):
        lacks[place] = lacks[place - 1] and lacks[place + 1]
    runs = groupby(zip(parts, lacks, strict=True), key=lambda pair: pair[1])
    return [("".join(part for part, _ in run), is_new) for is_new, run in runs]
