"""How an API pages: guessed from one answer, or learned from two requests that a page made."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from gleanery.core.urls import is_web, resolve
from gleanery.extract.data.answers import DataAnswer, find_signs, find_totals, says_more, to_integer
from gleanery.extract.data.keys import CURSOR_PARAMETERS, fold_name, is_named, split_key
from gleanery.extract.data.paths import evaluate, to_text
from gleanery.extract.data.plan import DataPaging
from gleanery.extract.data.requests import DataRequest

Way = dict[str, Any]
"""The fields of `DataPaging` that say how to get the next page."""

_ADDRESS = re.compile(r"(?:https?://|/[^/?\s]*[/?.]|[\w./-]*\?)\S*")
_GRAPHQL_CURSOR = re.compile(r"\bafter\s*:\s*\$(\w+)")
_ROUND_SIZES = (10, 12, 15, 20, 24, 25, 30, 40, 50, 100, 200, 250, 500, 1000)
"""An answer of such a size may be a page, though it does not say so."""
_OFFSET_NAMES = ("offset", "skip", "start", "from", "resultOffset", "startIndex")
_RARER_PAGE_NAMES = ("page[number]", "p")
_MAX_GUESSES = 20


def find_next_request(answer: DataAnswer, paging: DataPaging) -> DataRequest | None:
    request, name = answer.request, paging.parameter or ""
    if paging.kind == "none" or says_more(answer, paging) is False:
        return None
    if paging.kind in ("offset", "page"):
        given = to_integer(request.parameters.get(name))
        position = paging.start if given is None else given
        step = len(answer.records) if paging.kind == "offset" else 1
        return request.with_parameter(name, position + step) if answer.records else None
    is_in_header = paging.kind == "link_header"
    value = answer.next_link if is_in_header else evaluate(paging.next or "@", answer.data)
    if not value or isinstance(value, bool | list | dict):
        return None
    if paging.kind == "cursor":
        return request.with_parameter(name, value)
    url = resolve(answer.url, str(value))
    return request._replace(url=url) if url and is_web(url) else None


def guess_paging(answer: DataAnswer) -> list[DataPaging]:
    """The ways in which the answer may go on, the likeliest first."""
    signs = find_signs(answer)
    if says_more(answer, signs) is False:
        return []
    if answer.next_link:
        ways: list[Way] = [{"kind": "link_header"}]
    elif path := _find_next_url(answer):
        ways = [{"kind": "next_url", "next": path}]
    else:
        ways = [*_guess_cursors(answer, signs), *_guess_counters(answer, signs)]
    return list(dict.fromkeys(signs.model_copy(update=way) for way in ways))[:_MAX_GUESSES]


def learn_paging(first: DataAnswer, second: DataRequest) -> DataPaging | None:
    """The way in which the second request follows from the first answer, if it does."""
    before = first.request.parameters
    changed = {
        name: to_text(value)
        for name, value in second.parameters.items()
        if to_text(value) and to_text(value) != to_text(before.get(name))
    }
    cursors, links = [], [{"kind": "link_header"}] if first.next_link else []
    for leaf in (*first.notes, *first.list_last_values()):
        text = to_text(leaf.value)
        if _ADDRESS.fullmatch(text) and resolve(first.url, text) == second.url:
            links.append({"kind": "next_url", "next": leaf.path})
        names = (name for name, value in changed.items() if value == text)
        cursors += [{"kind": "cursor", "parameter": name, "next": leaf.path} for name in names]
    # A number may be a count or the last record's id, and then its name decides.
    named = [way for way in cursors if is_named(way["parameter"], "cursor")]
    ways = [*named, *_learn_counters(first, changed), *links, *cursors]
    return find_signs(first).model_copy(update=ways[0]) if ways else None


def step_back(second: DataRequest) -> DataRequest | None:
    """The request for page one, which a page that comes with its first rows never makes."""
    for name, value in second.parameters.items():
        number = to_integer(value)
        if number and (
            number == 2 if name.startswith("path.") else number <= 2 and is_named(name, "page")
        ):
            return second.with_parameter(name, number - 1)
        if number and is_named(name, "offset"):
            return second.with_parameter(name, 0)
        if value and is_named(name, "cursor"):
            return second.with_parameter(name, None)
    return None


def _learn_counters(first: DataAnswer, changed: dict[str, str]) -> list[Way]:
    ways: list[Way] = []
    for name, text in changed.items():
        old, new = to_integer(first.request.parameters.get(name)), to_integer(text)
        if new is None or is_named(name, "size"):
            continue
        if new - (old or 0) == len(first.records) > 1:
            ways.insert(0, {"kind": "offset", "parameter": name, "start": old or 0})
        elif new in ((1, 2) if old is None else (old + 1,)):
            # A name that is not known may also be a mere count of the page's requests.
            way = {"kind": "page", "parameter": name, "start": new - 1}
            ways.insert(0 if is_named(name, "page") else len(ways), way)
    return ways


def _find_next_url(answer: DataAnswer) -> str | None:
    for leaf in answer.notes:
        is_next = any("next" in split_key(key) for key in leaf.keys[-2:])
        is_next |= {"more", "url"} <= set(split_key(leaf.keys[-1]))
        if is_next and isinstance(leaf.value, str) and _ADDRESS.fullmatch(leaf.value):
            return leaf.path
    return None


def _guess_cursors(answer: DataAnswer, signs: DataPaging) -> Iterator[Way]:
    request = answer.request
    given = [name for name in request.parameters if is_named(name, "cursor")]
    if variable := _GRAPHQL_CURSOR.search(" ".join(map(str, request.parameters.values()))):
        given.insert(0, _place_in(request, f"variables.{variable[1]}"))
    for leaf in answer.notes:
        key = leaf.keys[-1]
        name = fold_name(key)
        usual = CURSOR_PARAMETERS.get(name, [] if name.endswith("continue") else None)
        is_echo = to_integer(leaf.value) is not None and not name.startswith("next")
        if usual is None or is_echo or not leaf.value or isinstance(leaf.value, bool):
            continue
        bare = re.sub(r"^next_?(.)", lambda found: found[1].lower(), key, flags=re.IGNORECASE)
        for parameter in (*given, *(_place_in(request, one) for one in (*usual, bare, key))):
            yield {"kind": "cursor", "parameter": parameter, "next": leaf.path}
    is_counted = any(is_named(name, "page", "offset") for name in request.parameters)
    if says_more(answer, signs) and not is_counted:
        for leaf in answer.list_last_values():
            if leaf.keys[0] in ("id", "cursor"):
                for parameter in given or ("starting_after", "after"):
                    yield {"kind": "cursor", "parameter": parameter, "next": leaf.path}


def _guess_counters(answer: DataAnswer, signs: DataPaging) -> Iterator[Way]:
    """The parameters that the request has, then those that the answer echoes, then usual ones."""
    request, stated, size = answer.request, find_totals(answer, signs), len(answer.records)
    if not size or stated.pages == 1 or 0 < (stated.items or 0) <= size:
        return
    for kind, first in (("page", 1), ("offset", 0)):
        for name, value in request.parameters.items():
            if is_named(name, kind) and (number := to_integer(value)) is not None:
                yield {"kind": kind, "parameter": name, "start": min(number, first)}
    for kind in ("page", "offset"):
        if (echo := answer.find_note(kind, int)) and echo.value in (0, 1):
            nested = [f"{echo.keys[-2]}[{echo.keys[-1]}]"] if len(echo.keys) > 1 else []
            for name in (echo.keys[-1], *nested, kind):
                yield {"kind": kind, "parameter": _place_in(request, name), "start": echo.value}
    is_promised = stated.items or stated.pages or says_more(answer, signs)
    if is_promised or size in _ROUND_SIZES:
        sign = next((name[:1] for name in request.parameters if name[:1] in ("$", "_")), "")
        # Page 1 is tried before page 2, or an API that counts from 0 would lose a page.
        for start in (0, 1):
            yield {"kind": "page", "parameter": _place_in(request, f"{sign}page"), "start": start}
        names = _OFFSET_NAMES if sign or is_promised else _OFFSET_NAMES[:1]
        for name in dict.fromkeys([*(sign + name for name in names), "$offset"]):
            yield {"kind": "offset", "parameter": _place_in(request, name)}
        for name, start in product(_RARER_PAGE_NAMES if is_promised else (), (0, 1)):
            yield {"kind": "page", "parameter": _place_in(request, name), "start": start}
        yield from _guess_last_id(answer)


def _guess_last_id(answer: DataAnswer) -> Iterator[Way]:
    """A timeline goes on from its last id, in the direction in which its ids run."""
    for leaf in (leaf for leaf in answer.list_last_values() if leaf.keys == ("id",)):
        first, last = to_text(evaluate("id", answer.records[0])), to_text(leaf.value)
        is_descending = (len(last), last) < (len(first), first)
        for name in ("before", "max_id") if is_descending else ("after",):
            yield {
                "kind": "cursor",
                "parameter": _place_in(answer.request, name),
                "next": leaf.path,
            }


def _place_in(request: DataRequest, name: str) -> str:
    return name if request.body is None else f"body.{name}"
