"""Splits text into sentences, and shortens it at the end of a sentence or a word."""

import re
from collections.abc import Iterator, Sequence

Span = tuple[int, int]

_END = re.compile(r"[.!?…][\"'”’)\]]*+(?:\[\d+\])*+ (?=[^a-z,;:–—|-])|[。！？]")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.-])(?:[A-Z]|Dr|Mr|Mrs|Ms|Prof|St|Jr|Sr|vs|cf|al|e\.g|i\.e|Fig|No|Vol|vol|pp|Inc"
    r"|Ltd|Proc|Conf|ed|eds|approx|ca|bzw|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|^\d{1,3})\.$"
)


def sentence_spans(text: str, whole: Sequence[Span] = ()) -> Iterator[Span]:
    """Where each sentence starts and ends. None ends inside a span of `whole`, which is sorted."""
    start, at = 0, 0
    for end in _END.finditer(text):
        while at < len(whole) and whole[at][1] <= end.end():
            at += 1
        is_inside = at < len(whole) and whole[at][0] < end.end()
        if not (
            is_inside or _ABBREVIATION.search(text[max(start, end.start() - 8) : end.start() + 1])
        ):
            yield start, end.end()
            start = end.end()
    if start < len(text):
        yield start, len(text)


def first_sentences(text: str, length: int) -> str:
    """As many whole sentences as fit, or else the start of the first."""
    ends = [end for _, end in sentence_spans(text[: length + 2]) if end <= length]
    return text[: ends[-1]].strip() if ends else shorten(text, length)


def first_sentence(text: str, length: int) -> str:
    _, end = next(sentence_spans(text[: length + 2]), (0, 0))
    return shorten(text[:end].strip(), length)


def shorten(text: str, length: int) -> str:
    """At most `length` characters, cut between words if that is possible."""
    if len(text) <= length:
        return text
    cut = text.rfind(" ", length // 2, length)
    return text[: cut if cut > 0 else length - 1].rstrip(" ,;:") + "…"
