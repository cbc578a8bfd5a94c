"""Finds the parts of links that change from one fetch to the next, and so name no item.

No name gives such a token away. The evidence is two sightings of one listing: a token is a part
that changed for most items, and without which the links still tell the items apart.

A part is known by its place: `?name`, `;name`, `#`, or a path segment as `/2` and, from the end,
`/-1`. After a segment's number, `<` is its first word and `>` its last.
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
_LONG = 8
_MOST = 0.9


class Sighting(NamedTuple):
    name: Hashable
    """What the item is called, such as its title and date. Items may share it."""
    url: str


def without_tokens(url: str, places: Sequence[str] = ()) -> str:
    """A key for the link, with no tracking parameter and none of these parts. It is no address."""
    url = without_tracking(url)
    for place in places if is_web(url) else ():
        url = _cut(url, place)[1]
    return url


def find_tokens(
    before: Sequence[Sighting], after: Sequence[Sighting], *, is_own_link: bool = True
) -> Places:
    """The places of the tokens in the links of one listing, seen twice.

    An item's own link may be nothing but a token. A picture with a new file name is a new picture.
    """
    sides = [
        [Sighting(name, without_tracking(url)) for name, url in side if is_web(url)]
        for side in (before, after)
    ]
    pairs = _same_items(*sides)
    links = [[url for _, url in side] for side in sides]
    found: list[str] = []
    for place in _places_that_differ(pairs):
        may_go = is_own_link or place[0] != "/" or _is_spare(place, links[1])
        if may_go and _is_token(place, pairs, links):
            found.append(place)
            pairs = [(_cut(old, place)[1], _cut(new, place)[1]) for old, new in pairs]
            links = [[_cut(url, place)[1] for url in side] for side in links]
    return tuple(found)


def may_have_tokens(urls: Sequence[str]) -> bool:
    """Whether one sighting leaves that open: the links have a part that they could do without."""
    links = [without_tracking(url) for url in urls if is_web(url)]
    for place in dict.fromkeys(place for url in links[:10] for place in _places(url)):
        values = [value for url in links if (value := _cut(url, place)[0])]
        if not values:
            continue
        if _most(values, _is_opaque):
            return True
        is_likely = place[0] in "?;" or _most(values, _looks_random)
        if is_likely and _is_spare(place, links):
            return True
    return False


def _same_items(before: list[Sighting], after: list[Sighting]) -> list[tuple[str, str]]:
    """The links of the items that both sides have: by name, or by name and unchanged parts."""
    pairs = _matched(before, after, lambda seen: seen.name)
    if len(pairs) * 2 > min(len(before), len(after)):
        return pairs
    old, new = ({part for _, url in side for part in _parts(url)} for side in (before, after))
    common = old & new
    return _matched(before, after, lambda seen: (seen.name, _parts(seen.url) & common))


def _matched(
    before: list[Sighting], after: list[Sighting], key: Callable[[Sighting], Hashable]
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
            before, after = _cut(old, place)[0], _cut(new, place)[0]
            if before != after:
                values[place].append(after or before)

    def order(place: str) -> tuple[bool, bool]:
        is_segment = place[0] == "/" and place[-1] not in _WORD
        return is_segment, not _most(values[place], _looks_random)

    return sorted(values, key=order)


def _is_token(place: str, pairs: list[tuple[str, str]], links: list[list[str]]) -> bool:
    seen = [(_cut(old, place)[0], _cut(new, place)[0]) for old, new in pairs]
    seen = [both for both in seen if any(both)]
    changed = [(old, new) for old, new in seen if old != new]
    values = [value for both in changed for value in both if value]
    if not values or _most(values, _DAY.fullmatch):  # another day is another item
        return False
    if place[0] in "/#" and not _most(values, _is_no_word):
        return False
    if place[0] == "/" and not all(map(all, changed)):  # the links have another form
        return False
    is_opaque = _most(values, _is_opaque)
    if len(changed) < 2 and not is_opaque:
        return False
    if not all(_is_spare(place, side) for side in links):
        # A few namesakes with links of their own are just other items.
        return is_opaque and len(changed) >= max(_MOST * len(seen), min(5, len(links[0])))
    return len(changed) * 2 > len(seen) or _counts_positions(seen, changed)


def _counts_positions(seen: list[tuple[str, str]], changed: list[tuple[str, str]]) -> bool:
    """Whether items handed their values on to one another, as places in a list are."""
    earlier = {old for old, _ in seen}
    is_numbered = len(earlier) >= 5 and _most(list(earlier), re.compile(r"\d").search)
    return is_numbered and _most([new for _, new in changed], earlier.__contains__)


def _is_spare(place: str, links: list[str]) -> bool:
    return len({_cut(url, place)[1] for url in links}) >= _MOST * len(set(links))


def _most(values: Sequence[str], test: Callable[[str], object]) -> bool:
    return sum(bool(test(value)) for value in values) * 2 > len(values)


def _looks_random(value: str) -> bool:
    runs = _RANDOM_RUN.findall(value)
    return any(not (_ORDINARY_WORD.fullmatch(run) or _DAY.fullmatch(run)) for run in runs)


def _is_no_word(value: str) -> bool:
    """A number amid the words of a slug does not count."""
    is_code = len(re.findall(r"[^\W\d_]{3,}", value)) < 2 and re.search(r"\d", value)
    return bool(is_code) or _looks_random(value)


def _is_opaque(value: str) -> bool:
    """Unlike a serial number, such a value is no sign that the item is a new one."""
    changes_of_kind = len(re.findall(r"\d[A-Za-z]|[a-z][A-Z]", value))
    return (
        len(value) >= _LONG
        and changes_of_kind >= 1 + (len(value) > 2 * _LONG)
        and _looks_random(value)
    )


def _parts(url: str) -> frozenset[tuple[str, str]]:
    return frozenset((place, _cut(url, place)[0]) for place in _places(url))


def _split(url: str) -> tuple[str, ...]:
    parts = _URL.fullmatch(url)
    assert parts is not None  # every web address has a `//`
    return parts.groups("")


def _name_of(pair: str) -> str:
    """A value with no name, or with one that is itself a code, has the empty name."""
    name, equals, _ = pair.partition("=")
    return name if equals and not (_looks_random(name) and re.search(r"\d", name)) else ""


def _places(url: str) -> Iterator[str]:
    _, path, query, fragment = _split(url)
    if query:
        yield from (f"?{_name_of(pair)}" for pair in query.split("&"))
    yield from (f";{name}" for name, _ in _PATH_PARAMETER.findall(path))
    segments = path.split("/")
    for number, segment in enumerate(segments):
        words = [end for end, word in _WORD.items() if word.search(segment)]
        for index in (number, number - len(segments)) if segment else ():
            yield from (f"/{index}{end}" for end in (*words, ""))
    if fragment:
        yield "#"


def _cut(url: str, place: str) -> tuple[str, str]:
    """The value at the place, which may be empty, and the link without it."""
    site, path, query, fragment = _split(url)
    kind, name, value = place[0], place[1:], ""
    if kind == "?":
        pairs = query.split("&")
        value = "&".join(p.removeprefix(f"{name}=") for p in pairs if _name_of(p) == name)
        query = "&".join(p for p in pairs if _name_of(p) != name)
    elif kind == ";":
        value = dict(_PATH_PARAMETER.findall(path)).get(name, "")
        path = path.replace(f";{name}={value}", "")
    elif kind == "#":
        value, fragment = fragment, ""
    else:
        value, path = _cut_from_path(path, name)
    return value, site + path + "?" * bool(query) + query + "#" * bool(fragment) + fragment


def _cut_from_path(path: str, name: str) -> tuple[str, str]:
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
