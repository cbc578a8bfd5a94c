"""The venues of a page, with their contact details: those of its events, and the site's owner."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from babel.core import get_global

from gleanery.extract.entities.drafts import Draft, Props, as_text, first_text, values_at
from gleanery.extract.entities.events.titles import Title
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import Span, TextLine, TextPage, split_page_title
from gleanery.extract.entities.vocabulary import (
    CULTURE,
    NOWHERE,
    ROOMS,
    VENUES,
    class_words,
    is_address,
    is_generic,
    is_genre,
    name_key,
    normalize,
    word_set,
)
from gleanery.html.tree import Element

_OWNER_KINDS = frozenset(("Organization", "WebSite", "LocalBusiness", "NGO", "BarOrPub"))
_COPYRIGHT = re.compile(
    r"(?:(?:©|\(c\)|copyright\b)[\s\d,–-]*)++(?:by )?"
    r"([^\n|·•©.,]{3,60}?)(?: all rights|[\n|·•.,]|$)",
    re.I,
)
_LOGO_WORDS = re.compile(
    r"(?i)\b(?:logo|home(?:page)?|startseite|welcome to|willkommen (?:im|bei))\b"
)
_MAX_OWN_VENUES = 3
_MIN_VOTES = 15
# The names of time zones are a fair list of the cities in which galleries have branches.
_CITIES = frozenset(normalize(zone.rpartition("/")[2]) for zone in get_global("zone_territories"))
_VENUE_CLASSES = word_set("venue_classes")
_VENUE_LABEL = re.compile(
    r"(?:venue|location|place|where|ort|wo|veranstaltungsort|spielort|spielstätte|lieu|où|lugar"
    r"|dónde|luogo|dove|local|onde|locatie|waar|plats|sted|paikka|miejsce|místo) ?(?:[:?] *|$)",
    re.I,
)
_AT = re.compile(r"(?:@|at|im|in der|au|en el|presso) +(?=[A-ZÀ-Þ]|the [A-Z])")
_SUPPORT_ACT = re.compile(r"(?:with|mit|avec|support|plus|featuring)\b|w/|\+", re.I)
_AFTER_NAME = re.compile(r" *[,|·•(\n] *| [–—-] ")
_SOCIAL_PROFILE = re.compile(
    r"https?://(?:[\w-]+\.)?(?:instagram|facebook|twitter|x|youtube|tiktok|linkedin|vimeo"
    r"|soundcloud|bandcamp|bsky|threads|pinterest|spotify)\.(?:com|app|net)/(?!share|intent|watch"
    r"|embed|dialog|pin/|p/|events/)."
)
_POSTCODE = re.compile(r"\b(?:\d{4,5}|[A-Z]{1,2}\d\w? \d[A-Z]{2})\b")


def find_venues(page: TextPage, markup: PageMarkup, events: list[Draft]) -> list[Draft]:
    """The venues. Events that name no place are given the site's owner, if that is a venue."""
    hosts: dict[str, Draft] = {}
    for event in events:
        for place in values_at(event.props, "location"):
            props = place if isinstance(place, dict) else {"name": as_text(place).split(",")[0]}
            name = first_text(props, "name")
            if name and not _is_no_venue(name):
                draft = Draft(("Place",), props, event.method, event.confidence - 0.1, event.source)
                hosts.setdefault(name_key(name), draft)
    owner = _find_site_owner(page, markup)
    if owner is None:
        return list(hosts.values())
    own = name_key(owner.name)
    alike = (host for key, host in hosts.items() if own in key or (key in own and len(key) > 3))
    if same := next(alike, None):
        same.props = owner.props | {name: value for name, value in same.props.items() if value}
    elif _is_a_venue(owner.name, events, len(hosts)):
        hosts = {own: owner} | hosts
    if own_place := same or hosts.get(own):
        for event in events:
            event.props["location"] = event.props.get("location") or {"name": own_place.name}
    return list(hosts.values())


def _is_a_venue(name: str, events: list[Draft], other_venues: int) -> bool:
    """A site that lists the events of many places is a guide, unless its name says otherwise."""
    key = normalize(name)
    if VENUES.search(key) and (CULTURE.search(key) or events):
        return True
    unplaced = [e for e in events if e.start and _is_no_venue(e.text("location"))]
    return len(unplaced) > len(events) / 2 and other_venues <= _MAX_OWN_VENUES


def _is_no_venue(name: str) -> bool:
    key = normalize(name)
    return key in _CITIES or bool(
        ROOMS.fullmatch(key) or NOWHERE.search(key) or is_address(name) or is_generic(name)
    )


def _without_topic(name: str, host: str) -> str:
    """The title "Kelder Programme" names the site kelder.example as "Kelder"."""
    words = name.split()
    cuts = [(words[:n], words[n:]) for n in range(1, len(words))]
    for own, rest in (*cuts, *((tail, head) for head, tail in cuts)):
        if is_generic(" ".join(rest)) and name_key(" ".join(own)) == host.removeprefix("www"):
            return " ".join(own)
    return name


def _find_site_owner(page: TextPage, markup: PageMarkup) -> Draft | None:
    """The organisation whose site this is, with the contact details in the page's footer."""
    owners = markup.of_kinds(_OWNER_KINDS)
    marked = [thing for thing in owners if thing.role in ("", "publisher", "isPartOf")]
    name = _choose_site_name(page, _stated_site_names(page, marked))
    if name is None:
        return None
    home = "{0.scheme}://{0.netloc}/".format(urlsplit(page.document.url))
    footer = page.document.parser.css("footer, [class*=footer i], [id*=footer i], address")
    props: Props = find_contacts(page, page.tree.elements_of(footer)) | {"url": home}
    for thing in marked:
        if name_key(thing.name) == name_key(name) and "WebSite" not in thing.kinds:
            props |= thing.props
    return Draft(("Place",), props | {"name": name}, "page", 0.6, page.document.title or name)


def _stated_site_names(page: TextPage, marked: list[Draft]) -> list[tuple[str, int]]:
    """The texts in which a site may name itself, each with its number of votes."""
    logos = page.document.parser.css("[class*=logo i] img[alt], img[class*=logo i][alt]")[:1]
    return [
        *((page.document.meta(name), 20) for name in ("og:site_name", "application-name")),
        *((thing.name, 10) for thing in marked[:2]),
        *((part, 10 if part is page.title_parts[-1] else 7) for part in page.title_parts),
        *((logo.attributes["alt"] or "", 7) for logo in logos),
        *((found, 9) for found in _COPYRIGHT.findall(page.text[-2_000:])[:1]),
    ]


def _choose_site_name(page: TextPage, stated: list[tuple[str, int]]) -> str | None:
    """The name that the site gives itself in most places, and that its domain bears out."""
    host = name_key("".join((urlsplit(page.document.url).hostname or "").split(".")[:-1]))
    votes: Counter[str] = Counter()
    names: dict[str, str] = {}
    for text, weight in stated:
        for name in split_page_title(_LOGO_WORDS.sub("", text).replace(": ", " | "))[:3]:
            name = _without_topic(name, host)
            if len(name) < 70 and not is_generic(name) and not re.search(r"\w\.[a-z]{2,3}$", name):
                votes[name_key(name)] += weight
                names.setdefault(name_key(name), name.strip(" ,:"))
    title_end = page.title_parts[-1] if len(page.title_parts) > 1 else None
    for key, name in names.items():
        initials = "".join(word[0] for word in normalize(name).split() if len(word) > 3)
        is_domain = key in host or (len(initials) > 2 and initials in host)
        is_near = len(host) > 6 and host.removeprefix("www") in key
        is_signed = name == title_end and f"\n{name}" in page.text[-1_500:]
        is_venue = bool(VENUES.search(normalize(name)))
        votes[key] += 5 * is_signed + 15 * is_domain + 8 * is_near + 8 * is_venue
    return next((names[key] for key, count in votes.most_common(1) if count >= _MIN_VOTES), None)


def find_event_venue(page: TextPage, span: Span, title: Title) -> Props | None:
    """The place that the text about an event names."""
    return next(filter(None, _place_candidates(page, span, title)), None)


def _place_candidates(page: TextPage, span: Span, title: Title) -> Iterator[Props | None]:
    """Best first: after a label, in an element with a venue's class, on a line near the title."""
    lines = page.without_boilerplate(page.lines.within(*span)[:120])
    for text, following in pairwise([*(line.text for line in lines), ""]):
        if label := _VENUE_LABEL.match(text):
            yield _parse_place(text[label.end() :] or following)
    for run in page.lines.runs_in(*span)[:200]:
        for element in run.holder.with_ancestors(2):
            is_named = element.length < 200 and _VENUE_CLASSES.intersection(class_words(element))
            if is_named and not element.contains(title.element):
                if not page.clocks_in(run.start, run.end):
                    yield _parse_place(page.lines.between(run.start, page.lines.span(element)[1]))
    yield from (_place_beside_title(page, line, title) for line in lines)


def _place_beside_title(page: TextPage, line: TextLine, title: Title) -> Props | None:
    is_beside = abs(line.start - title.start) < 300 and not line.start <= title.start < line.end
    if not is_beside or len(line.text) >= 80 or page.mentions_in(line.start, line.end):
        return None
    if _SUPPORT_ACT.match(line.text) or page.has_class_word(line.start + 1, "support"):
        return None
    place = _parse_place(line.text)
    return place if place and (_AT.match(line.text) or _is_venue_name(place["name"])) else None


def _is_venue_name(name: str) -> bool:
    words = name.split()
    is_proper = sum(word[0].isupper() for word in words) > len(words) / 2
    is_room = re.match(r"\d|(?i:gallery|galleries) ", name)
    return is_proper and not is_room and 1 < len(words) < 7 and bool(VENUES.search(normalize(name)))


def _parse_place(text: str) -> Props | None:
    text = text[label.end() :] if (label := _VENUE_LABEL.match(text) or _AT.match(text)) else text
    name, *rest = _AFTER_NAME.split(text.strip(" \n@:|·•–-"), maxsplit=1)
    is_name = 2 < len(name) < 80 and not is_generic(name) and not is_genre(name)
    is_label = name.endswith(":") or re.search(r"\d[:.]\d\d", name)
    if not is_name or is_label or is_address(name) or NOWHERE.search(normalize(name)):
        return None
    address = ", ".join(filter(is_address, rest[0].split("\n"))) if rest else ""
    return {"@type": ["Place"], "name": name, "address": address.strip("()")}


def find_contacts(page: TextPage, parts: Sequence[Element]) -> Props:
    """The address, phone numbers, emails and social profiles in these parts of the page."""
    parts = parts[:20]
    outer = [part for part in parts if not any(o.contains(part) for o in parts if o is not part)]
    links = [e.get("href") for part in outer for e in page.tree.within(part) if e.link is e]
    lines = [line for part in outer for line in page.lines.text_of(part).split("\n")[:200]]
    return {
        "address": _find_address(lines),
        "telephone": [unquote(link) for link in links if re.match(r"tel:\D*(?:\d\D*){6}", link)],
        "email": [unquote(link) for link in links if re.match(r"mailto:[^@?]+@", link)],
        "sameAs": [link for link in links if _SOCIAL_PROFILE.match(link)],
    }


def _find_address(lines: list[str]) -> str:
    for line, following in pairwise([*lines, ""]):
        if len(line) < 100 and is_address(line) and "©" not in line:
            is_continued = len(following) < 50 and _POSTCODE.search(following)
            if is_continued and "," not in line[:-1]:
                return f"{line.rstrip(',')}, {following}"
            return line
    return ""
