"""The names that a site may go by, each with the features by which one is chosen."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log1p
from urllib.parse import unquote, urlsplit

from gleanery.extract.entities.drafts import VENUE_KINDS, Draft
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import TextPage, split_page_title
from gleanery.extract.entities.venues.domains import (
    MAX_NAME,
    WEB_ADDRESS,
    domain_features,
    domain_keys,
    domain_labels,
    spellings_of_domain,
    without_topic,
)
from gleanery.extract.entities.venues.names import (
    WORDS,
    Terms,
    has_place_word,
    has_venue_word,
    is_any_of,
    is_bare_room,
    is_locality,
    is_proper_name,
    is_same_venue,
    is_street,
    phrase,
    spelling_key,
    without_legal_form,
)
from gleanery.extract.entities.venues.places import (
    LABEL,
    NamedPlace,
    address_lines,
    place_before_address,
)
from gleanery.extract.entities.vocabulary import is_generic, name_key, normalize
from gleanery.extract.weights import Features
from gleanery.html.tree import Element

_OWNER_KINDS = VENUE_KINDS | {
    "Organization", "WebSite", "LocalBusiness", "NGO", "BarOrPub", "Library", "CivicStructure",
}  # fmt: skip
_COPYRIGHT_SIGN = re.compile(
    r"(?:©|\([cC]\)|Copyright\b)(?:[\s\d,.–©-]|\([cC]\)|(?i:copyright|by|present)\b)*+"
)
_HOLDER = re.compile(r"(?:[^\n|·•©.,]|(?<=\b\w)\.|(?<=\bSt)\.){3,70}")
_RIGHTS = re.compile(r"(?i)[™®]| (?:all rights?|alle rechte|tous droits|todos los|powered by).*")
_TRAILING_YEARS = re.compile(r"[ ,]+(?:19|20)\d\d(?: ?[-–] ?\d{2,4})?$")
_PADDING = re.compile(rf"\b{phrase('name_padding')}\b")
_SLOGAN_BREAK = re.compile(r": |, |：|(?<=[\u3040-\u9fff])-|(?<=\w{3})[.!] ")
_LOGO_NAMES = ("logo", "brand", "site-title", "site-name", "sitename", "sitetitle")
_SITE_WIDE = (
    "site_name_tag", "marked_site", "marked_owner", "title_alone", "title_end", "logo", "copyright",
    "address_block", "is_domain", "within_domain", "holds_domain", "akin_to_domain",
)  # fmt: skip
_GOVERNING_BODIES, _PARENT_BODIES = (
    Terms(WORDS["lists"][name]) for name in ("governing_bodies", "parent_bodies")
)
_MAX_TEXT = 200
_MAX_LOGO = 140
_LOGO_TAGS = frozenset(("a", "img", "div", "h1", "h2", "p", "span"))
_TOP_ELEMENTS = 400
_FOOT_LINES = 50


@dataclass(frozen=True)
class SiteName:
    name: str
    features: Features

    @property
    def is_of_a_section(self) -> bool:
        """Whether only this page bears the name, so that the site's footer is someone else's."""
        return not any(map(self.features.get, _SITE_WIDE))


def marked_owners(markup: PageMarkup) -> list[Draft]:
    """What the markup may say of the site's owner."""
    things = markup.of_kinds(_OWNER_KINDS)
    own = [thing for thing in things if thing.role in ("", "publisher", "isPartOf", "about")]
    return own if len({thing.name for thing in own}) < 4 else []  # or else it is a directory


def find_site_names(
    page: TextPage, markup: PageMarkup, events: list[Draft], places: Sequence[NamedPlace]
) -> list[SiteName]:
    """`places` are those of the events."""
    labels = domain_labels(page.document.url)
    domains = domain_keys(labels)
    sources: defaultdict[str, set[str]] = defaultdict(set)
    spellings: dict[str, str] = {}

    def add(source: str, name: str) -> None:
        sources[key := spelling_key(name)].add(source)
        known = spellings.setdefault(key, name)
        if _legibility(name) > _legibility(known):
            spellings[key] = name

    for source, text in _stated_names(page, markup):
        for number, name in enumerate(_names_in(text[:_MAX_TEXT])):
            add("after_name" if number else source, without_topic(name, domains))
    for name in spellings_of_domain(page, domains):
        add("in_text", name)
    for name, cue in [*dict.fromkeys((place.name, place.cue) for place in places)][:20]:
        if is_any_of(name, list(spellings.values())) or spelling_key(name) in domains:
            add("event_place", name)
            if cue == "address":
                add("address_block", name)
    if labels and "xn--" not in labels[0] and sources.keys().isdisjoint(domains):
        add("domain_only", labels[0].replace("-", " ").title())
    subjects = {name_key(event.name) for event in events[:50]}
    foot = {line.text.casefold() for line in page.lines.all[-_FOOT_LINES:]}
    slug = name_key(unquote(urlsplit(page.document.url).path.rstrip("/").rpartition("/")[2][:200]))
    has_house = any(map(has_venue_word, spellings.values()))
    found = []
    for key, name in spellings.items():
        kin = [k for k, other in spellings.items() if k != key and is_same_venue(name, other)]
        is_slug = name_key(name) == slug and key not in domains
        features = {
            **dict.fromkeys(sources[key], 1.0),
            **domain_features(name, domains),
            **_form_features(name, key in domains),
            "other_spellings": log1p(len({source for k in kin for source in sources[k]})),
            "mentions": log1p(page.text[:50_000].count(name)),
            "only_in_text": sources[key] == {"in_text"},
            "venue_in_title": "title_start" in sources[key] and _is_title_of_house(name, subjects),
            "signs_page": name.casefold() in foot,
            "parent_body": has_house and not has_venue_word(name) and _PARENT_BODIES.occur_in(name),
            "names_the_page": is_slug and not has_place_word(name),
            "is_event": name_key(name) in subjects,
        }
        found.append(SiteName(name, features))
    # What only this page's title has is its subject.
    return [one for one in found if one.features["venue_in_title"] or not one.is_of_a_section]


def _is_title_of_house(name: str, events: set[str]) -> bool:
    """Whether the page is a venue's within a larger site, as a college's gallery is."""
    is_event = any(name_key(name) in event for event in events)
    words = name.split()
    is_house = has_venue_word(" ".join(words[-2:])) or (len(words) < 4 and has_venue_word(name))
    return (
        is_house and is_proper_name(name) and not (is_event or is_bare_room(name) or "at" in words)
    )


def _legibility(name: str) -> tuple[bool, int, bool]:
    """A domain's spelling has lost its spaces and accents, and a logo's its small letters."""
    is_mixed_case = not (name.isupper() or name.islower())
    has_accents = any(letter.isalpha() and not letter.isascii() for letter in name)
    return has_accents, name.removeprefix("The ").count(" "), is_mixed_case


def _stated_names(page: TextPage, markup: PageMarkup) -> Iterator[tuple[str, str]]:
    """The texts in which a site may name itself, each with its source."""
    meta, parts = page.document.meta, page.title_parts
    yield "site_name_tag", meta("og:site_name") or meta("application-name")
    for thing in marked_owners(markup)[:6]:
        yield "marked_site" if "WebSite" in thing.kinds else "marked_owner", thing.name
    is_home = page.is_home
    heading = page.heading.text if page.heading else ""
    named = [part for part in parts if not is_generic(part)]
    for part in named[:5]:
        if len(named) == 1:
            is_subject = len(parts) == 1 and not is_home and heading and heading in part
            yield "title_start" if is_subject else "title_alone", part
        elif part is named[0 if is_home else -1]:
            yield "title_end", part
        else:
            yield "title_start", part
    yield "logo", _logo_text(page)
    foot = page.text[-2_500:]
    for sign in [*_COPYRIGHT_SIGN.finditer(foot)][-1:]:
        before = foot[: sign.start()].rpartition("\n")[2]
        after = _HOLDER.match(foot, sign.end())
        for found in (after[0] if after else "", before if len(before) < MAX_NAME else ""):
            yield "copyright", _TRAILING_YEARS.sub("", _RIGHTS.sub("", found).strip())
    for line in address_lines(page.lines.all[-_FOOT_LINES:]):
        if not LABEL.match(line.text) and (place := place_before_address(page, line)):
            yield "address_block", place.name


def _logo_text(page: TextPage) -> str:
    """What the first logo or link to the home page says, in its text or for screen readers."""
    home = "{0.scheme}://{0.netloc}".format(urlsplit(page.document.url))
    homes = ("/", home, f"{home}/")
    for element in page.tree.elements[1:_TOP_ELEMENTS]:
        attributes = element.attributes
        if element.length > _MAX_LOGO or element.tag not in _LOGO_TAGS or not attributes:
            continue
        if attributes.get("href") in homes or _is_logo(element):
            inside = page.tree.within(element)[:15]
            texts = [page.lines.text_of(element).partition("\n")[0]]
            texts += [
                e.get(name)[:_MAX_TEXT] for name in ("alt", "aria-label", "title") for e in inside
            ]
            if text := next(filter(_names_in, texts), None):
                return text
    return ""


def _is_logo(element: Element) -> bool:
    get = element.attributes.get
    names = f"{get('class')} {get('id')} {(get('src') or '')[-60:]}".lower()
    return any(map(names.__contains__, _LOGO_NAMES))


@lru_cache(maxsize=1024)
def _names_in(text: str) -> tuple[str, ...]:
    """The parts of "Welcome to Kelder: live music | Home" that could be a name."""
    text = _PADDING.sub("", _RIGHTS.sub("", _COPYRIGHT_SIGN.sub("", text)))
    parts = (one for part in split_page_title(text)[:3] for one in _SLOGAN_BREAK.split(part)[:2])
    names = (_without_body(without_legal_form(part.strip(" ,:.!-–|'’"))) for part in parts)
    brief = (name for name in names if 1 < len(name) < MAX_NAME and not WEB_ADDRESS.search(name))
    return tuple(name for name in brief if not (is_generic(name) or is_locality(name)))


def _without_body(name: str) -> str:
    """The "Fondazione Teatro Lume" runs the Teatro Lume, but a "Fondazione Lume" is the venue."""
    words = name.split()
    for count in (3, 2, 1):
        rest = " ".join(words[count:])
        if " " in rest and normalize(" ".join(words[:count])) in _GOVERNING_BODIES:
            return rest if has_venue_word(rest) and rest[0].isupper() else name
    return name


def _form_features(name: str, is_domain: bool) -> Features:
    words = name.split()
    return {
        "venue_word": has_venue_word(name),
        "place_word": has_place_word(name),
        "extra_words": max(0, len(words) - 4),
        "slogan": len(words) > 2 and not is_proper_name(name),
        "generic_edge": len(words) > 1
        and any(len(w) > 3 and is_generic(w) for w in (words[0], words[-1])),
        "room_or_street": not is_domain and (is_bare_room(name) or is_street(name)),
    }
