"""Finds tokens: parts of a listing's links that change on each visit, such as a session id.

A token can have any name, so the evidence is two visits to one listing. A token is a part that
changed for most items, and without which the links still tell the items apart.

A part is named by its place: `?name`, `;name`, `#`, or a path segment as `/2` or, from the end,
`/-1`. After a segment's number, `<` is its first word and `>` its last. Places are stored.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from gleanery.core.urls import is_web, without_tracking

Places = tuple[str, ...]

_URL = re.compile(r"([^/]*//[^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.DOTALL)
_PATH_PARAMETER = re.compile(r";([^=;/]+)=([^;/]*)")
_WORD = {
    "<": re.compile(r"^[^\W_]+(?=[-_~,.])"),
    ">": re.compile(r"(?<=[-_~,.])[^\W_]+(?=(?:\.[a-z]{2,5})?$)"),
}
_DAY = re.compile(r"(?:19|20)\d\d(?:[-_]?[01]\d(?:[-_]?[0-3]\d)?)?|\d\d?[-.]\d\d?[-.](?:19|20)\d\d")
_RANDOM_RUN = re.compile(r"[A-Za-z0-9]{6,}")
_ORDINARY_WORD = re.compile(r"[A-Z]?[a-z]{1,15}")
_SHORTEST_OPAQUE = 8
_NEARLY_ALL = 0.9


class NamedLink(NamedTuple):
    name: Hashable
    """What the item is called, such as its title and date. Items may share it."""
    url: str


def without_tokens(url: str, places: Sequence[str] = ()) -> str:
    """A key for the link, with no tracking parameter and none of these parts. Do not fetch it."""
    url = without_tracking(url)
    for place in places if is_web(url) else ():
        url = _extract(url, place)[1]
    return url


def find_tokens(
    before: Sequence[NamedLink], after: Sequence[NamedLink], *, is_own_link: bool = True
) -> Places:
    """The places of the tokens in the links of one listing, seen twice.

    In an item's own link a token may be all that tells it apart. That is not so for other links,
    since a picture with a new file name is a new picture.
    """
    sides = [
        [NamedLink(name, without_tracking(url)) for name, url in side if is_web(url)]
        for side in (before, after)
    ]
    pairs = _pair_links(*sides)
    links = [[url for _, url in side] for side in sides]
    found: list[str] = []
    for place in _places_that_differ(pairs):
        may_be_token = is_own_link or place[0] != "/" or _is_redundant(place, links[1])
        if may_be_token and _is_token(place, pairs, links):
            found.append(place)
            pairs = [(_extract(old, place)[1], _extract(new, place)[1]) for old, new in pairs]
            links = [[_extract(url, place)[1] for url in side] for side in links]
    return tuple(found)


def may_have_tokens(urls: Sequence[str]) -> bool:
    """Whether the links of one visit have an opaque or redundant part, which may be a token."""
    links = [without_tracking(url) for url in urls if is_web(url)]
    for place in dict.fromkeys(place for url in links[:10] for place in _places(url)):
        values = [value for url in links if (value := _extract(url, place)[0])]
        if not values:
            continue
        if _holds_for_most(values, _is_opaque):
            return True
        is_likely = place[0] in "?;" or _holds_for_most(values, _looks_random)
        if is_likely and _is_redundant(place, links):
            return True
    return False


def _pair_links(before: list[NamedLink], after: list[NamedLink]) -> list[tuple[str, str]]:
    """The links of the items that both sides have: by name, or by name and unchanged parts."""
    pairs = _pair_by(before, after, lambda seen: seen.name)
    if len(pairs) * 2 > min(len(before), len(after)):
        return pairs
    old, new = ({part for _, url in side for part in _parts(url)} for side in (before, after))
    common = old & new
    return _pair_by(before, after, lambda seen: (seen.name, _parts(seen.url) & common))


def _pair_by(
    before: list[NamedLink], after: list[NamedLink], key: Callable[[NamedLink], Hashable]
) -> list[tuple[str, str]]:
    groups: defaultdict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for number, side in enumerate((before, after)):
        for seen in side:
            groups[key(seen)][number].append(seen.url)
    return [(old[0], new[0]) for old, new in groups.values() if len(old) == len(new) == 1]


def _places_that_differ(pairs: list[tuple[str, str]]) -> list[str]:
    """In the order to try them: the narrowest first, and of those, the most random."""
    values: defaultdict[str, list[str]] = defaultdict(list)
    for old, new in [pair for pair in pairs if pair[0] != pair[1]][:50]:
        for place in dict.fromkeys([*_places(old), *_places(new)]):
            before, after = _extract(old, place)[0], _extract(new, place)[0]
            if before != after:
                values[place].append(after or before)

    def order(place: str) -> tuple[bool, bool]:
        is_segment = place[0] == "/" and place[-1] not in _WORD
        return is_segment, not _holds_for_most(values[place], _looks_random)

    return sorted(values, key=order)


def _is_token(place: str, pairs: list[tuple[str, str]], links: list[list[str]]) -> bool:
    seen = [(_extract(old, place)[0], _extract(new, place)[0]) for old, new in pairs]
    seen = [both for both in seen if any(both)]
    changed = [(old, new) for old, new in seen if old != new]
    values = [value for both in changed for value in both if value]
    if not _may_be_tokens(values, place):
        return False
    if place[0] == "/" and not all(map(all, changed)):  # the links have another form
        return False
    is_opaque = _holds_for_most(values, _is_opaque)
    if len(changed) < 2 and not is_opaque:
        return False
    if not all(_is_redundant(place, side) for side in links):
        # A few items with the same names but new links are simply other items.
        return is_opaque and len(changed) >= max(_NEARLY_ALL * len(seen), min(5, len(links[0])))
    return len(changed) * 2 > len(seen) or _counts_positions(seen, changed)


def _may_be_tokens(values: list[str], place: str) -> bool:
    if not values or _holds_for_most(values, _DAY.fullmatch):  # another day is another item
        return False
    return place[0] not in "/#" or _holds_for_most(values, _is_code)


def _counts_positions(seen: list[tuple[str, str]], changed: list[tuple[str, str]]) -> bool:
    """Whether the values moved from one item to another, as positions in a list do."""
    earlier = {old for old, _ in seen}
    is_numbered = len(earlier) >= 5 and _holds_for_most(list(earlier), re.compile(r"\d").search)
    return is_numbered and _holds_for_most([new for _, new in changed], earlier.__contains__)


def _is_redundant(place: str, links: list[str]) -> bool:
    """Whether the links stay distinct without that part."""
    return len({_extract(url, place)[1] for url in links}) >= _NEARLY_ALL * len(set(links))


def _holds_for_most(values: Sequence[str], test: Callable[[str], object]) -> bool:
    return sum(bool(test(value)) for value in values) * 2 > len(values)


def _looks_random(value: str) -> bool:
    runs = _RANDOM_RUN.findall(value)
    return any(not (_ORDINARY_WORD.fullmatch(run) or _DAY.fullmatch(run)) for run in runs)


def _is_code(value: str) -> bool:
    """A number amid the words of a slug does not count."""
    is_code = len(re.findall(r"[^\W\d_]{3,}", value)) < 2 and re.search(r"\d", value)
    return bool(is_code) or _looks_random(value)


def _is_opaque(value: str) -> bool:
    """Whether it is long and random. Unlike a new serial number, it suggests no new item."""
    changes_of_kind = len(re.findall(r"\d[A-Za-z]|[a-z][A-Z]", value))
    needed = 2 if len(value) > 2 * _SHORTEST_OPAQUE else 1
    return len(value) >= _SHORTEST_OPAQUE and changes_of_kind >= needed and _looks_random(value)


def _parts(url: str) -> frozenset[tuple[str, str]]:
    return frozenset((place, _extract(url, place)[0]) for place in _places(url))


def _split(url: str) -> tuple[str, ...]:
    parts = _URL.fullmatch(url)
    assert parts is not None  # every web address has a `//`
    return parts.groups("")


def _parameter_name(pair: str) -> str:
    """A value with no name, or with one that is itself a code, has the empty name."""
    name, equals, _ = pair.partition("=")
    return name if equals and not (_looks_random(name) and re.search(r"\d", name)) else ""


def _places(url: str) -> Iterator[str]:
    _, path, query, fragment = _split(url)
    if query:
        yield from (f"?{_parameter_name(pair)}" for pair in query.split("&"))
    yield from (f";{name}" for name, _ in _PATH_PARAMETER.findall(path))
    segments = path.split("/")
    for number, segment in enumerate(segments):
        words = [end for end, word in _WORD.items() if word.search(segment)]
        for index in (number, number - len(segments)) if segment else ():
            yield from (f"/{index}{end}" for end in (*words, ""))
    if fragment:
        yield "#"


def _extract(url: str, place: str) -> tuple[str, str]:
    """The value at the place, which may be empty, and the link without it."""
    site, path, query, fragment = _split(url)
    kind, name, value = place[0], place[1:], ""
    if kind == "?":
        pairs = query.split("&")
        value = "&".join(p.removeprefix(f"{name}=") for p in pairs if _parameter_name(p) == name)
        query = "&".join(p for p in pairs if _parameter_name(p) != name)
    elif kind == ";":
        value = dict(_PATH_PARAMETER.findall(path)).get(name, "")
        path = path.replace(f";{name}={value}", "")
    elif kind == "#":
        value, fragment = fragment, ""
    else:
        value, path = _extract_from_path(path, name)
    return value, site + path + (query and f"?{query}") + (fragment and f"#{fragment}")


def _extract_from_path(path: str, name: str) -> tuple[str, str]:
    segments, index = path.split("/"), int(name.rstrip("<>"))
    if not -len(segments) < index < len(segments):
        return "", path
    value, semicolon, parameters = segments[index].partition(";")
    rest = ""
    if word := _WORD.get(name[-1]):
        found = word.search(value)
        value, rest = (found[0], word.sub("", value, 1)) if found else ("", value)
    segments[index] = rest + semicolon + parameters
    return value, "/".join(segments)
