"""The venues of a page: those that host its events, and the one whose site it is."""

import re
from collections import Counter
from urllib.parse import urlsplit

from babel.core import get_global

from gleanery.extract.entities.contacts import contacts_in
from gleanery.extract.entities.cues import (
    CULTURE,
    NOWHERE,
    ROOMS,
    VENUES,
    is_address,
    is_stock,
    name_key,
    plain,
)
from gleanery.extract.entities.draft import Draft, Props, as_text, texts_at, values_at
from gleanery.extract.entities.markup import Markup
from gleanery.extract.entities.page import Page, split_title

_OWNERS = frozenset(("Organization", "WebSite", "LocalBusiness", "NGO", "BarOrPub"))
_COPYRIGHT = re.compile(
    r"(?:(?:©|\(c\)|copyright\b)[\s\d,–-]*)++(?:by )?"
    r"([^\n|·•©.,]{3,60}?)(?: all rights|[\n|·•.,]|$)",
    re.I,
)
_LOGO_WORDS = re.compile(
    r"(?i)\b(?:logo|home(?:page)?|startseite|welcome to|willkommen (?:im|bei))\b"
)
_MOST_OWN_VENUES = 3
# The names of time zones are a fair list of the cities in which galleries have branches.
_CITIES = frozenset(plain(zone.rpartition("/")[2]) for zone in get_global("zone_territories"))


def venues_of(page: Page, markup: Markup, events: list[Draft]) -> list[Draft]:
    """Events that name no place are given the site's own, if that is a venue."""
    hosts: dict[str, Draft] = {}
    for event in events:
        for place in values_at(event.props, "location"):
            props = place if isinstance(place, dict) else {"name": as_text(place).split(",")[0]}
            name = next(iter(texts_at(props, "name")), "")
            if name and not _is_no_venue(name):
                draft = Draft(("Place",), props, event.method, event.confidence - 0.1, event.source)
                hosts.setdefault(name_key(name), draft)
    owner = _owner(page, markup)
    if owner is None:
        return list(hosts.values())
    own = name_key(owner.name)
    twin = next(
        (d for key, d in hosts.items() if own in key or (key in own and len(key) > 3)), None
    )
    if twin:
        twin.props = owner.props | {name: value for name, value in twin.props.items() if value}
    elif _is_a_venue(owner.name, events, len(hosts)):
        hosts = {own: owner} | hosts
    if own_place := twin or hosts.get(own):
        for event in events:
            event.props["location"] = event.props.get("location") or {"name": own_place.name}
    return list(hosts.values())


def _is_a_venue(name: str, events: list[Draft], other_venues: int) -> bool:
    """A site that lists the events of many places is a guide, unless its name says otherwise."""
    key = plain(name)
    if VENUES.search(key) and (CULTURE.search(key) or events):
        return True
    unplaced = [e for e in events if e.text("startDate") and _is_no_venue(e.text("location"))]
    return len(unplaced) > len(events) / 2 and other_venues <= _MOST_OWN_VENUES


def _is_no_venue(name: str) -> bool:
    key = plain(name)
    return key in _CITIES or bool(
        ROOMS.fullmatch(key) or NOWHERE.search(key) or is_address(name) or is_stock(name)
    )


def _without_topic(name: str, host: str) -> str:
    """The title "Kelder Programme" names the site kelder.example as "Kelder"."""
    words = name.split()
    cuts = [(words[:n], words[n:]) for n in range(1, len(words))]
    for own, rest in (*cuts, *((tail, head) for head, tail in cuts)):
        if is_stock(" ".join(rest)) and name_key(" ".join(own)) == host.removeprefix("www"):
            return " ".join(own)
    return name


def _owner(page: Page, markup: Markup) -> Draft | None:
    """The name that the site gives itself in most places, and that its domain bears out."""
    marked = [
        t for t in markup.of_kinds(_OWNERS) if markup.role(t) in ("", "publisher", "isPartOf")
    ]
    logos = page.document.parser.css("[class*=logo i] img[alt], img[class*=logo i][alt]")[:1]
    stated = [
        *((page.document.meta(name), 2.0) for name in ("og:site_name", "application-name")),
        *((thing.name, 1.0) for thing in marked[:2]),
        *((part, 1.0 if part is page.title_parts[-1] else 0.7) for part in page.title_parts),
        *((logo.attributes["alt"] or "", 0.7) for logo in logos),
        *((found, 0.9) for found in _COPYRIGHT.findall(page.text[-2_000:])[:1]),
    ]
    host = name_key("".join((urlsplit(page.document.url).hostname or "").split(".")[:-1]))
    votes: Counter[str] = Counter()
    names: dict[str, str] = {}
    for text, weight in stated:
        for name in split_title(_LOGO_WORDS.sub("", text).replace(": ", " | "))[:3]:
            name = _without_topic(name, host)
            if len(name) < 70 and not is_stock(name) and not re.search(r"\w\.[a-z]{2,3}$", name):
                votes[name_key(name)] += round(10 * weight)
                names.setdefault(name_key(name), name.strip(" ,:"))
    for key, name in names.items():
        initials = "".join(word[0] for word in plain(name).split() if len(word) > 3)
        is_domain = key in host or (len(initials) > 2 and initials in host)
        is_near = len(host) > 6 and host.removeprefix("www") in key
        is_signed = page.title_parts[1:][-1:] == [name] and f"\n{name}" in page.text[-1_500:]
        votes[key] += (
            5 * is_signed + 15 * is_domain + 8 * is_near + 8 * bool(VENUES.search(plain(name)))
        )
    if not votes or (best := votes.most_common(1)[0])[1] < 15:
        return None
    home = "{0.scheme}://{0.netloc}/".format(urlsplit(page.document.url))
    footer = page.document.parser.css("footer, [class*=footer i], [id*=footer i], address")
    props: Props = contacts_in(page, page.tree.elements_of(footer)) | {"url": home}
    for thing in marked:
        if name_key(thing.name) == best[0] and "WebSite" not in thing.kinds:
            props |= thing.props
    source = page.document.title or names[best[0]]
    return Draft(("Place",), props | {"name": names[best[0]]}, "page", 0.6, source)
