"""Tells a programme from other dated lists: news, posts, jobs and releases."""

import re
from itertools import islice, pairwise
from statistics import mean

from gleanery.extract.entities.cues import EVENTS, NEWS, TICKETS, name_words, plain
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.pairing import Record
from gleanery.html.tree import HEADINGS

ENOUGH = 2.0
_POST = re.compile(
    r"\b(?:comments?|kommentare?|repl(?:y|ies)|min read|posted|views|likes|points|salary"
    r"|full time|apply|in stock|add to (?:cart|basket)|warenkorb|panier|shipping|delivery|ago)\b"
)
_SAMPLE = 25


def eventness(page: Page, records: list[Record]) -> float:
    """The evidence that like records are events. `ENOUGH` is where they are taken for such."""
    sample = records[:: max(1, len(records) // _SAMPLE)]
    days = [tuple(part or 1 for part in r.anchors[0].mention.first) for r in records]
    today = page.today.timetuple()[:3]
    texts = [plain(page.text[r.span[0] : min(r.span[1], r.span[0] + 1500)]) for r in sample]
    mentions = [record.anchors[0].mention for record in sample]
    # An assumed year is chosen to be near, so it says little about the future.
    ahead = mean(
        (m.first > today if m.first.day else 0) * (0.5 if r.anchors[0].is_year_assumed else 1)
        for m, r in zip(mentions, sample, strict=True)
    )
    steps = [(a < b) - (a > b) for a, b in pairwise(days) if a != b]
    runs = mean(bool(m.last or m.is_end) for m in mentions)
    order = mean(steps) if len(steps) > 1 else 0
    return (
        _by_setting(page, records[0])
        + 2.0 * ahead
        + 1.5 * runs
        + 1.5 * mean(_has_round_time(page, record) for record in sample)
        + 1.2 * mean(bool(TICKETS.search(text)) for text in texts)
        + 0.5 * mean(m.weekday is not None for m in mentions)
        + (0.7 * order if order > 0 else 1.2 * order * (1 - runs))
        - 1.5 * mean(bool(_POST.search(text)) for text in texts)
    )


def _has_round_time(page: Page, record: Record) -> float:
    """Events start on the quarter hour, and posts at any minute."""
    clocks = [clock for clock in page.clocks_in(*record.span) if clock.role != "other"]
    return 0 if not clocks else 1 if clocks[0].at.minute % 5 == 0 else -1.5


def _by_setting(page: Page, record: Record) -> float:
    """What the page, the section and the record's own markup say they are about."""
    element = record.title.element
    near = [record.anchors[0].holder, element, *islice(element.ancestors(), 8)]
    classes = [" ".join(name_words(e)) for e in near if e.tag not in ("body", "html")]
    link = plain(element.link.get("href").split("//")[-1].partition("/")[2]) if element.link else ""
    heading = _section_heading(page, record)
    return (
        1.2 * _leaning(page.topic)
        + 1.3 * next(filter(None, map(_leaning, classes)), 0)
        + 0.8 * _leaning(link[:40])
        + 1.2 * _leaning(heading)
    )


def _leaning(text: str) -> int:
    return bool(EVENTS.search(text)) - bool(NEWS.search(text))


def _section_heading(page: Page, record: Record) -> str:
    at = page.lines.number_at(min(record.title.start, record.anchors[0].start))
    for line in reversed(page.lines.all[max(0, at - 6) : at]):
        if line.block.tag in HEADINGS and line.end - line.start < 50:
            return plain(page.text[line.start : line.end])
    return ""
