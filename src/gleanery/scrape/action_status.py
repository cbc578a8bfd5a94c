"""Judges what a click or a scroll brought, by signs that only the browser has."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gleanery.core.text import cut
from gleanery.extract.listing.extraction import Row
from gleanery.extract.pagination.controls import in_pager
from gleanery.fetch.documents import parsed
from gleanery.fetch.loader import BadPageError
from gleanery.html.document import Document
from gleanery.html.page_status import Judgement, judge, says_no_results, shape_of
from gleanery.html.page_status.wording import find_phrase, plain, says
from gleanery.html.tree import Element, Leaf

_ERROR_KEYS = ("error", "errors", "error_message", "errorMessage", "exception", "detail")
_LONGEST_NOTICE = 200


@dataclass(frozen=True)
class Effects:
    """What an action set off in the page."""

    navigated: bool = False
    answers: tuple[Mapping[str, Any], ...] = ()
    """The `url`, `status` and `text` of the site's answers to the page's scripts."""
    unparsed: bool = False
    """Whether a script failed on an answer that was not JSON."""
    removed: int = 0
    """How many characters of text left the page."""

    @property
    def has_asked(self) -> bool:
        return self.navigated or bool(self.answers)


def require_good_answers(effects: Effects, before: Document, after: Document) -> None:
    """Raise `BadPageError` if the site answered with a notice, or the page now shows one."""
    for answer in effects.answers:
        if answer["status"] == 200 and (verdict := _judge_answer(answer, effects.unparsed)):
            raise BadPageError(answer["url"], verdict)
    if not effects.has_asked:
        return
    known = {leaf.value for leaf in before.tree.leaves if not leaf.holder.hidden}
    shown = (leaf.value for leaf in after.tree.leaves if leaf.length and not leaf.holder.hidden)
    for text in (text for text in shown if text not in known and len(text) <= _LONGEST_NOTICE):
        found = find_phrase(plain(text), "phrases")
        if found and found[0] != "not_found" and not says(plain(text), "no_results"):
            raise BadPageError(after.url, Judgement(found[0], f"it says {cut(text, 80)!r}"))


def require_whole_page(before: Document, had: list[Row], after: Document, has: list[Row]) -> None:
    """The browser closes the tags of a page that is cut off, so only its lost footer tells."""
    footer, rest = _after_list(before, had), _after_list(after, has)
    if not rest and any(_is_footer(leaf.holder) for leaf in footer):
        raise BadPageError(after.url, Judgement("cut_off", "it stops within its list"))


def _after_list(document: Document, rows: list[Row]) -> list[Leaf]:
    tree = document.tree
    last = tree.elements_of(rows[-1].parts) if rows else []
    return tree.leaves[last[-1].last_leaf :] if last else []


def _is_footer(element: Element) -> bool:
    holders = (element, *element.ancestors())
    is_named = any(e.tag == "footer" or "footer" in e.names.lower() for e in holders)
    return is_named and not in_pager(element)


def _judge_answer(answer: Mapping[str, Any], is_unparsed: bool) -> Judgement | None:
    text = answer["text"].strip()
    if text[:1] in ("{", "["):
        try:
            return _judge_data(json.loads(text))
        except (ValueError, RecursionError):
            return Judgement("cut_off", "its JSON is cut off") if is_unparsed else None
    if not text:  # which is how a feed of HTML fragments says that it has no more
        return Judgement("blank", "it is blank") if is_unparsed else None
    document = parsed(text, answer["url"])
    if says_no_results(document):
        return None
    verdict = judge(shape_of(document))
    if verdict.status not in ("ok", "blank", "cut_off", "not_found"):
        return verdict
    return Judgement("error", "it is not the data that the page expects") if is_unparsed else None


def _judge_data(data: object) -> Judgement | None:
    if not isinstance(data, dict):
        return None
    error = next(filter(None, map(data.get, _ERROR_KEYS)), None)
    message = " ".join(str(part) for part in (error, data.get("message")) if part)
    found = find_phrase(plain(message), "phrases")
    is_failure = error or found or data.get("status") in ("error", "fail")
    if not is_failure or says(plain(message), "no_results"):
        return None
    status = found[0] if found and found[0] != "not_found" else "error"
    return Judgement(status, f"the site answers with an error ({cut(message, 80)!r})")
