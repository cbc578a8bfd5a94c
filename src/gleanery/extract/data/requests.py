"""A request for data, and the parameters that paging changes in it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, unquote_plus, urlsplit

from gleanery.extract.data.parsing import DataError, looks_like_json, parse_json

_BODY, _PATH = "body", "path"
_NUMBERED_SEGMENT = re.compile(r"(\D{0,20}?)(\d{1,9})(\.\w+)?")


class DataRequest(NamedTuple):
    """A parameter is named by where it is.

    `page` is in the query, `body.page` in the body, and `path.3` is the number in the third segment
    of the path. Dots lead on into JSON, as in `body.variables.after`.
    """

    url: str
    body: str | None = None

    @property
    def parameters(self) -> dict[str, Any]:
        parts = urlsplit(self.url)
        found = dict(_list_pairs(parts.query, ""))
        for place, segment in enumerate(parts.path.split("/")):
            if number := _NUMBERED_SEGMENT.fullmatch(segment):
                found[f"{_PATH}.{place}"] = number[2]
        if self.body:
            is_json = looks_like_json(self.body)
            found |= (
                _list_json(self.body, _BODY) if is_json else _list_pairs(self.body, f"{_BODY}.")
            )
        return found

    def with_parameter(self, name: str, value: str | int | None) -> "DataRequest":
        """The same request with that value. None takes the parameter out."""
        where, _, rest = name.partition(".")
        parts = urlsplit(self.url)
        if where == _BODY and self.body is not None:
            is_json = looks_like_json(self.body)
            return self._replace(body=(_set_json if is_json else _set_pair)(self.body, rest, value))
        if where == _PATH and name in self.parameters:
            segments = parts.path.split("/")
            segments[int(rest)] = _NUMBERED_SEGMENT.sub(rf"\g<1>{value}\3", segments[int(rest)])
            return self._replace(url=parts._replace(path="/".join(segments)).geturl())
        return self._replace(url=parts._replace(query=_set_pair(parts.query, name, value)).geturl())


def _split_pairs(query: str) -> list[tuple[str, str, str]]:
    """Each pair as it is written, with its name and its value."""
    pairs = [(pair, *pair.partition("=")) for pair in query.split("&") if pair]
    return [(pair, unquote_plus(name), unquote_plus(value)) for pair, name, _, value in pairs]


def _list_pairs(query: str, prefix: str) -> Iterator[tuple[str, Any]]:
    for _, name, value in _split_pairs(query):
        if value.startswith("{"):
            yield from _list_json(value, prefix + name)
        else:
            yield prefix + name, value


def _list_json(text: str, name: str) -> Iterator[tuple[str, Any]]:
    try:
        pending = [(name, parse_json(text))]
    except DataError:  # as a GraphQL query is not
        pending = [(name, text)]
    for name, value in pending:
        if isinstance(value, dict | list):
            held = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [(f"{name}.{key}", inner) for key, inner in held]
        else:
            yield name, value


def _set_pair(query: str, name: str, value: str | int | None) -> str:
    pairs, (outer, _, inner) = _split_pairs(query), name.partition(".")
    holder = next((old for _, own, old in pairs if own == outer and old.startswith("{")), None)
    if inner and holder:
        name, value = outer, _set_json(holder, inner, value)
    new = "" if value is None else f"{quote(name, safe='$')}={quote(str(value), safe='')}"
    written = [new if own == name else pair for pair, own, _ in pairs]
    return "&".join(filter(None, written if new in written else [*written, new]))


def _set_json(text: str, name: str, value: str | int | None) -> str:
    """A number stays a text where it was one."""
    data = holder = parse_json(text)
    *outer, last = name.split(".")
    try:
        for key in outer:
            holder = holder[int(key)] if isinstance(holder, list) else holder.setdefault(key, {})
        place: Any = int(last) if isinstance(holder, list) else last
        old = holder[place] if isinstance(holder, list) else holder.get(place)
    except (ValueError, LookupError, AttributeError) as error:
        raise DataError(f"the request has no place for {name}") from error
    if value is None and isinstance(holder, dict):
        holder.pop(place, None)
    else:
        holder[place] = str(value) if isinstance(old, str) else value
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))
