"""Finds a page's notices: the places where it says that something is cancelled or postponed."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from gleanery.core.entities.status import (
    PARTICIPLES,
    SCHEDULED,
    StatusNotice,
    in_any_language,
    may_state_a_status,
    read_notice,
)
from gleanery.core.text import clean
from gleanery.extract.entities.events.titles import is_badge
from gleanery.extract.entities.page import Span, TextLine, TextPage
from gleanery.extract.entities.vocabulary import (
    normalize,
    word_set,
)
from gleanery.html.tree import Element, split_words

_SENTENCE_END = re.compile(r"(?<=[^\d\s]{4})[.!?](?= )|(?<=\d{4})\.(?= )|[!?。！]")
_PART_END = re.compile(r"[|·•(\[,*]|\s[-–—/]\s")
_WORD_BREAK = re.compile(r"[\d_]+|(?<=[a-z])(?=[A-Z])")
_HIDDEN_CLASSES = word_set("hidden_classes")
_STATE_WORDS = word_set("state_words")
_NOT_A_STATE = word_set("not_a_state")
_STATE_ATTRIBUTES = re.compile(r"data-(?:[\w-]*-)?(?:event)?(?:status|state)")
_SCREEN_READER_CLASS = re.compile(r"sr-only|screen-reader|visually-?hidden")
_BEFORE_A_DATE = frozenset(("", "is", "on", "am", "ist", "ist der", "le", "el", "il", "op"))
_LONGEST_OWN_LINE = 160
_BATCH = 20


class PlacedNotice(NamedTuple):
    notice: StatusNotice
    start: int
    """Where its sentence begins."""
    at: int
    """Where its status word is."""
    element: Element
    line: TextLine


def find_text_notices(page: TextPage, names: list[Span]) -> Iterator[PlacedNotice]:
    """The notices in the text. `names` are the spans of events' names, whose words do not count."""
    for line in page.status_lines:
        own = [(start, end) for start, end in names if line.start <= start < line.end]
        for word in in_any_language(*PARTICIPLES).finditer(page.text, line.start, line.end):
            holder = page.lines.holder_at(word.start())
            if any(start <= word.start() < end for start, end in own) or _is_hidden(holder):
                continue
            ends = _SENTENCE_END.finditer(page.text, line.start, word.start())
            start = max((end.end() for end in ends), default=line.start)
            wordings = _wordings(page, line, start, word.span(), own)
            notice = next(filter(None, map(read_notice, wordings)), None)
            if notice and not _answers_another_label(page, line):
                yield PlacedNotice(notice, start, word.start(), holder, line)


def read_attribute_notice(element: Element) -> StatusNotice | None:
    """What an element says without showing text: by a class, an attribute or a picture."""
    if not _may_name_a_status(element.attributes.items()):
        is_unseen = element.hidden and element.length < 40
        is_read_aloud = is_unseen and _SCREEN_READER_CLASS.search(element.get("class"))
        return read_notice(clean(element.node.text())) if is_read_aloud else None
    if element.hidden or _is_hidden(element):
        return None
    texts = [element.get("alt")] if element.tag == "img" else []
    for name, value in element.attributes.items():
        if _STATE_ATTRIBUTES.fullmatch(name):
            texts.append(_state_in(value or ""))
        elif name.startswith("data-") and (value or "").lower() in ("true", "1", "yes"):
            texts.append(_state_in(name))
    texts += map(_state_in, element.get("class").split()[:40])
    notices = (notice for text in texts if (notice := read_notice(text)))
    return next((n for n in notices if n.status != SCHEDULED and not n.rest), None)


def read_section_notice(heading: str) -> StatusNotice | None:
    """The status of all that stands under a heading such as "Cancelled events"."""
    rest, count = in_any_language("events").subn("", heading)
    notice = read_notice(rest.strip()) if count else None
    return notice if notice and notice.status != SCHEDULED and not notice.rest else None


def is_new_date(page: TextPage, at: int) -> bool:
    """Whether the date at this place is labelled as the one that now holds."""
    before = page.text[max(0, at - 30) : at]
    labels = [*in_any_language("new_date").finditer(before)]
    return bool(labels) and normalize(before[labels[-1].end() :]) in _BEFORE_A_DATE


def elements_that_may_state(page: TextPage) -> list[Element]:
    """One test of all the page's attributes nearly always leaves only its hidden elements."""
    elements = page.tree.elements
    pairs = {pair for element in elements for pair in element.attributes.items()}
    pairs = {pair for pair in pairs if pair[0] in ("class", "alt") or pair[0][:5] == "data-"}
    if not _may_name_a_status(pairs):
        return [element for element in elements if element.hidden]
    telling = set(_telling_pairs(list(pairs)))
    return [e for e in elements if e.hidden or not telling.isdisjoint(e.attributes.items())]


def _telling_pairs(pairs: list[tuple[str, str | None]]) -> list[tuple[str, str | None]]:
    """Those that may name a status. They are few, so the others are ruled out many at a time."""
    batches = (pairs[at : at + _BATCH] for at in range(0, len(pairs), _BATCH))
    left = (pair for batch in batches if _may_name_a_status(batch) for pair in batch)
    return [pair for pair in left if _may_name_a_status([pair])]


def _may_name_a_status(attributes: Collection[tuple[str, str | None]]) -> bool:
    texts = [f"{name} {(value or '')[:40]}" for name, value in attributes if name[:5] == "data-"]
    texts += [value[:400] for name, value in attributes if value and name in ("class", "alt")]
    return bool(texts) and may_state_a_status(_WORD_BREAK.sub(" ", " ".join(texts)))


def _state_in(name: str) -> str:
    """The status word of a name such as `event--cancelled`, but not of `hide-cancelled`."""
    parts = split_words(name[:80])
    specific = [part for part in parts if part not in _STATE_WORDS]
    return specific[-1] if specific and _NOT_A_STATE.isdisjoint(parts) else ""


def _wordings(
    page: TextPage, line: TextLine, start: int, word: Span, names: list[Span]
) -> Iterator[str]:
    """Texts to read a notice from: the sentence without names and dates, then a badge or clause."""
    dated = [(day.start, day.end) for day in page.mentions_in(line.start, line.end)]
    dated += [(clock.start, clock.end) for clock in page.clocks_in(line.start, line.end)]
    known = sorted([*names, *dated])
    stop = min(line.end, word[1] + 200)
    follows = next((s for s, _ in known if word[1] <= s <= word[1] + 1), None)
    if any(mention.is_end for mention in page.mentions_in(word[1], word[1] + 2)):
        follows = None  # "postponed until 6 May"
    tail = page.text[word[0] : follows or stop]
    head = _text_without(page.text, start, word[0], known)
    yield _text_without(page.text, start, word[0], names) + tail
    yield head + tail
    holder = page.lines.holder_at(word[0])
    is_brief = len(line.text) < _LONGEST_OWN_LINE
    if not (names or (dated and is_brief)):
        is_listed = re.search(r"[|·•] ?$", head) or (holder.marks and not line.block.own_text)
        if not (is_brief and is_listed and ":" not in head):
            return
    if is_badge(page, holder) and not in_any_language("unless").search(head):
        yield page.lines.text_of(holder)
    elif len(parts := _PART_END.split(head)) > 1 and not _is_conditional(head):
        yield parts[-1] + tail


def _is_conditional(head: str) -> bool:
    opening = head.lstrip()[:14]
    return bool(in_any_language("unless").search(opening)) and head.rstrip().find(",") > 0


def _text_without(text: str, start: int, end: int, spans: list[Span]) -> str:
    kept = []
    for first, last in spans:
        if start < last and first < end:
            kept.append(text[start : max(start, first)])
            start = last
    return " ".join([*kept, text[start:end]])


def _is_hidden(element: Element) -> bool:
    """Whether a style hides it. Templates hold the badge of every status, and show only one."""
    if element.hidden and element.parent and element.parent.length > 80 > element.length:
        if not element.parent.hidden:
            return True
    for one in element.with_ancestors(2):
        classes = one.get("class").split()
        is_responsive = any(":" in name or re.match(r"d-\w\w-", name) for name in classes)
        if one.length < 80 and not _HIDDEN_CLASSES.isdisjoint(classes) and not is_responsive:
            return True
    return element.tag == "label"


def _answers_another_label(page: TextPage, line: TextLine) -> bool:
    """Whether the line is the value of a label above it, as in "Interval: cancelled"."""
    if not line.start:
        return False
    above = page.lines.line_at(line.start - 1)
    is_label = len(above.text) < 30 and (above.text.endswith(":") or above.block.tag == "dt")
    if not is_label or page.mentions_in(above.start, above.end) or len(line.text) > 20:
        return False
    return not in_any_language("fillers").search(above.text)
