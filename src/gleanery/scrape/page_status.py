"""Judges what a listing's pages, clicks and scrolls brought: items, an end, or a bad page."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gleanery.core.text import truncate
from gleanery.extract.listing.extraction import Row
from gleanery.extract.pagination.controls import is_in_pager
from gleanery.extract.pagination.page_urls import find_url_numbers
from gleanery.fetch.errors import BadPageError
from gleanery.fetch.loader import require_ok
from gleanery.fetch.response import parse_html
from gleanery.html.document import Document
from gleanery.html.frames import FRAME_URL
from gleanery.html.page_status import (
    Expected,
    Judgement,
    PageShape,
    SiteHistory,
    Status,
    find_new_notice,
    judge,
    measure_page,
    says_no_results,
)
from gleanery.html.page_status.phrases import find_phrase, normalise, says
from gleanery.html.text import text_of
from gleanery.html.tree import Element, Leaf

_MAX_NEW_WORDS = 2
"""An emptied page may have gained a link back, but no message."""
_ERROR_KEYS = ("error", "errors", "error_message", "errorMessage", "exception", "detail")
_LONGEST_NOTICE = 200
_LEAVES_ABOVE_SUGGESTIONS = 12


class ListingJudge:
    """Judges the pages of one walk in their order, each against those before it."""

    def __init__(self, *, is_rendered: bool) -> None:
        self._is_rendered = is_rendered
        self._site = SiteHistory()
        self._previous: Document | None = None
        self._previous_size = 0

    def add_good_page(self, document: Document, size: int = 0) -> None:
        """Remember a page that needs no judging, and has `size` items."""
        # With its frames in it, a page shows neither the host's own markup nor a frame's.
        if not document.mentions(FRAME_URL.encode()):
            self._site.add(measure_page(document))
        self._previous, self._previous_size = document, size

    def require_listing(
        self, document: Document, rows: Sequence[Row], url: str, *, is_last: bool = False
    ) -> None:
        """Raise `BadPageError` unless the page has items, or is the listing with none left."""
        known = Expected(
            url, site=self._site, items=item_texts(rows), is_rendered=self._is_rendered
        )
        if rows:
            require_ok(document, known)
            if is_last or len(rows) < self._previous_size:
                self._require_no_notice(document, rows, url)
            self._previous, self._previous_size = document, len(rows)
            return
        # Without the history, in which one empty page would be the look-alike of another.
        shape = require_ok(document, Expected(url, is_rendered=self._is_rendered))
        if self._site.pages_have_end_tags and not (shape.has_end_tag or shape.is_fragment):
            require_ok(document, known)
        if not (says_no_results(document) or self._is_previous_page_emptied(shape)):
            heading = next(iter(shape.headings), shape.title)[:60]
            named = f" (it is headed {heading!r})" if heading else ""
            status: Status = "error" if shape.text else "blank"
            reason = f"it has none of the listing's items{named}"
            raise BadPageError(url, Judgement(status, reason))
        self._require_no_notice(document, rows, url)

    def _require_no_notice(self, document: Document, rows: Sequence[Row], url: str) -> None:
        """A list that stops at an error or a login wall has not ended."""
        items = " ".join(text_of(part) for row in rows for part in row.parts)
        if self._previous and (notice := find_new_notice(document, self._previous, items)):
            raise BadPageError(url, Judgement("error", f"its list stops at {notice!r}"))

    def _is_previous_page_emptied(self, shape: PageShape) -> bool:
        """Whether this is the previous page less its items, as one beyond the end often is."""
        if self._previous is None or not shape.text:
            return False
        before = normalise(f"{self._previous.title} {self._previous.tree.root.text}").split()
        words = set(normalise(f"{shape.title} {shape.text}").split()).difference(before)
        new = {word for word in words if not word.isdigit()}
        has_same_heading = not shape.headings or new.isdisjoint(
            normalise(shape.headings[0]).split()
        )
        return has_same_heading and len(new) <= min(_MAX_NEW_WORDS, len(shape.links))


def require_first_page(
    document: Document, rows: Sequence[Row], url: str, *, is_rendered: bool
) -> None:
    """Raise `BadPageError` for a bad page, but not for a challenge that a browser may yet pass."""
    if any(part.is_named_page and part.number <= 1 for part in find_url_numbers(url)):
        url = document.url  # sites send /page/1 on to the address without the number
    try:
        require_ok(document, Expected(url, items=item_texts(rows), is_rendered=is_rendered))
    except BadPageError as error:
        may_pass = error.judgement.status == "blocked" and document.has_scripts
        if is_rendered or rows or not may_pass:
            raise


def are_suggestions(document: Document, rows: Sequence[Row]) -> bool:
    """Whether the page says that it found nothing, and then offers these in its place."""
    heads = document.tree.elements_of(rows[0].parts[:1]) if rows else []
    if not heads:
        return False
    before = document.tree.leaves[: heads[0].first_leaf][-_LEAVES_ABOVE_SUGGESTIONS:]
    texts = [normalise(leaf.value) for leaf in before if leaf.length and not leaf.holder.hidden]
    start = next((n for n, text in enumerate(texts) if says(text, "no_results")), len(texts))
    return any(says(text, "suggestions") for text in texts[start:])


def item_texts(rows: Sequence[Row]) -> set[str]:
    """What the first items display. A heading that is among it is an item's, not the page's."""
    return {str(cell) for row in rows[:5] for cell in row.cells.values()}


@dataclass(frozen=True)
class ActionEffects:
    """What a click or a scroll set off in the browser's page."""

    navigated: bool = False
    answers: tuple[Mapping[str, Any], ...] = ()
    """The `url`, `status` and `text` of the site's answers to the page's scripts."""
    unparsed: bool = False
    """Whether a script failed on an answer that was not JSON."""
    removed: int = 0
    """How many characters of text left the page."""

    @property
    def made_request(self) -> bool:
        return self.navigated or bool(self.answers)


def require_good_answers(effects: ActionEffects, before: Document, after: Document) -> None:
    """Raise `BadPageError` if the site answered with a notice, or the page now shows one."""
    for answer in effects.answers:
        if answer["status"] == 200 and (verdict := _judge_answer(answer, effects.unparsed)):
            raise BadPageError(answer["url"], verdict)
    if not effects.made_request:
        return
    known = {leaf.value for leaf in before.tree.leaves if not leaf.holder.hidden}
    shown = (leaf.value for leaf in after.tree.leaves if leaf.length and not leaf.holder.hidden)
    for text in (text for text in shown if text not in known and len(text) <= _LONGEST_NOTICE):
        found = find_phrase(normalise(text), "phrases")
        if found and found[0] != "not_found" and not says(normalise(text), "no_results"):
            raise BadPageError(after.url, Judgement(found[0], f"it says {truncate(text, 80)!r}"))


def find_alert(before: Document, after: Document) -> str | None:
    """A message of failure that the page has put up since `before`."""
    if not (after.mentions(b"alert") or after.mentions(b"error")):
        return None
    marked = "[role=alert], [class*=error i]"
    known = {element.text for element in before.select_elements(marked) if not element.hidden}
    for element in after.select_elements(marked):
        if not element.hidden and element.length <= _LONGEST_NOTICE and element.text not in known:
            words = normalise(element.text)
            if says(words, "failure") and not says(words, "no_results"):
                return truncate(element.text, 80)
    return None


def require_whole_page(before: Document, had: list[Row], after: Document, has: list[Row]) -> None:
    """The browser closes the tags of a page that is cut off, so only its lost footer tells."""
    footer, rest = _leaves_after_list(before, had), _leaves_after_list(after, has)
    if not rest and any(_is_footer(leaf.holder) for leaf in footer):
        raise BadPageError(after.url, Judgement("cut_off", "it stops within its list"))


def _leaves_after_list(document: Document, rows: list[Row]) -> list[Leaf]:
    tree = document.tree
    last = tree.elements_of(rows[-1].parts) if rows else []
    return tree.leaves[last[-1].last_leaf :] if last else []


def _is_footer(element: Element) -> bool:
    holders = (element, *element.ancestors())
    is_named = any(e.tag == "footer" or "footer" in e.names.lower() for e in holders)
    return is_named and not is_in_pager(element)


def _judge_answer(answer: Mapping[str, Any], is_unparsed: bool) -> Judgement | None:
    text = answer["text"].strip()
    if text[:1] in ("{", "["):
        try:
            return judge_json(json.loads(text))
        except (ValueError, RecursionError):
            return Judgement("cut_off", "its JSON is cut off") if is_unparsed else None
    if not text:  # which is how a feed of HTML fragments says that it has no more
        return Judgement("blank", "it is blank") if is_unparsed else None
    document = parse_html(text, answer["url"])
    if says_no_results(document):
        return None
    verdict = judge(measure_page(document))
    if verdict.status not in ("ok", "blank", "cut_off", "not_found"):
        return verdict
    return Judgement("error", "it is not the data that the page expects") if is_unparsed else None


def judge_json(data: object) -> Judgement | None:
    if not isinstance(data, dict):
        return None
    error = next(filter(None, map(data.get, _ERROR_KEYS)), None)
    message = " ".join(str(part) for part in (error, data.get("message")) if part)
    found = find_phrase(normalise(message), "phrases")
    is_failure = error or found or data.get("status") in ("error", "fail")
    if not is_failure or says(normalise(message), "no_results"):
        return None
    status = found[0] if found and found[0] != "not_found" else "error"
    return Judgement(status, f"the site answers with an error ({truncate(message, 80)!r})")
