"""Where sentences end."""

import re
from collections.abc import Iterator, Sequence

Span = tuple[int, int]

_END = re.compile(r"[.!?…][\"'”’)\]]*+(?:\[\d+\])*+ (?=[^a-z,;:–—|-])|[。！？]")
_GOES_ON = re.compile(
    r"(?:^|[\s(.-])(?:[A-Z]|Dr|Mr|Mrs|Ms|Prof|St|Jr|Sr|vs|cf|al|e\.g|i\.e|Fig|No|Vol|vol|pp|Inc"
    r"|Ltd|Proc|Conf|ed|eds|approx|ca|bzw|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|^\d{1,3})\.$"
)


def sentence_spans(text: str, whole: Sequence[Span] = ()) -> Iterator[Span]:
    """No sentence ends inside one of the spans of `whole`, which are in order."""
    start, at = 0, 0
    for end in _END.finditer(text):
        while at < len(whole) and whole[at][1] <= end.end():
            at += 1
        is_inside = at < len(whole) and whole[at][0] < end.end()
        if not (is_inside or _GOES_ON.search(text[max(start, end.start() - 8) : end.start() + 1])):
            yield start, end.end()
            start = end.end()
    if start < len(text):
        yield start, len(text)


def opening(text: str, room: int) -> str:
    """As many whole sentences as fit, or else the start of the first."""
    ends = [end for _, end in sentence_spans(text[: room + 2]) if end <= room]
    return text[: ends[-1]].strip() if ends else shortened(text, room)


def first_sentence(text: str, room: int) -> str:
    _, end = next(sentence_spans(text[: room + 2]), (0, 0))
    return shortened(text[:end].strip(), room)


def shortened(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    cut = text.rfind(" ", room // 2, room)
    return text[: cut if cut > 0 else room - 1].rstrip(" ,;:") + "…"
