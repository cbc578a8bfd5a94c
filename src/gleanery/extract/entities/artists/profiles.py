"""Candidates that a whole page or site is about: a profile's subject, and the site's owner."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from gleanery.extract.entities.artists.names import TRADES, phrases
from gleanery.extract.entities.artists.setting import ROSTER, NameMention, Setting
from gleanery.extract.entities.drafts import PERFORMER_KINDS, Props
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues import find_contacts
from gleanery.extract.entities.vocabulary import is_placeholder, name_key, normalize

_SITE_WORDS = phrases("site_words") | TRADES
_PERFORMER_ROLES = ("artist", "byArtist")
_EVENT_ROLES = ("performer", "performers")
_TOP_ROLES = ("", "about")
_LIFE_YEARS = re.compile(
    r"(?:\b(?:b\.|born|geboren|geb\.|née?|nacid[oa]|nat[oa])|\*)[^\d.;\n]{0,40}(?:\d\d?\D{1,12})?"
    r"(?P<born>1[89]\d\d|20[01]\d)\b|\((?:[^\d()]{0,40})(?P<from>1\d{3}) ?[–-][^\d()]{0,30}"
    r"(?P<died>1\d{3}|20\d\d)",
    re.I,
)
_COPYRIGHT = re.compile(r"©(?: ?(?:copyright|by|\d{4}|[-–,]))* ?([^\d.,|©™®–]{3,40})", re.I)
_OFFICIAL = re.compile(r"(?i)\b(?:official|offizielle) (?:web|site|home)|site officiel")
_PROFILE_LENGTH = 6_000


def find_marked_subjects(setting: Setting, markup: PageMarkup) -> Iterator[NameMention]:
    """The people and groups of the markup, other than those of the page's events."""
    topic = name_key(setting.page.topic)
    for thing in markup.of_kinds(PERFORMER_KINDS):
        is_group, is_top = "Person" not in thing.kinds, thing.role in _TOP_ROLES
        has_trade = not TRADES.isdisjoint(normalize(thing.text("jobTitle")).split())
        is_performer = thing.role in _PERFORMER_ROLES or (
            thing.role in _EVENT_ROLES and not setting.shows
        )
        if is_performer or (is_top and (is_group or has_trade or setting.is_about_artists)):
            if not is_placeholder(thing.name):
                is_aside = is_top and bool(setting.shows) and name_key(thing.name) not in topic
                features: dict[str, float] = {"marked": True, "marked_aside": is_aside}
                yield NameMention(
                    thing.name, features, thing.source, None, thing.method, thing.props
                )


def find_subject(setting: Setting) -> Iterator[NameMention]:
    """The heading of a page that may be an artist's profile."""
    page = setting.page
    name = setting.heading.partition(" (")[0]
    if len(name) > 60 or is_placeholder(name) or ROSTER.search(normalize(name)):
        return
    start = page.lines.span(page.heading)[1] if page.heading else 0
    opening = page.text[start : start + 400]
    has_life = bool(_LIFE_YEARS.search(opening))
    has_trade = not TRADES.isdisjoint(normalize(opening).split())
    if setting.is_about_artists or (has_life and has_trade):
        features: dict[str, float] = {
            "subject": True,
            "subject_in_section": bool(ROSTER.search(page.path)),
            "subject_in_address": name_key(name) in name_key(page.path),
            "subject_has_life": has_life or has_trade,
        }
        props, source = _read_profile(page, name, start)
        yield NameMention(name, features, source, props=props)


def find_owners(setting: Setting) -> Iterator[NameMention]:
    """The names that the site gives itself, in its title and its copyright line."""
    page = setting.page
    host = name_key(urlsplit(page.document.url).hostname or "")
    titles = [page.document.meta("og:site_name")[:100], *page.title_parts[:6]]
    logo = page.lines.text[: page.lines.runs[0].end][:60] if page.lines.runs else ""
    holders = _COPYRIGHT.findall(page.text[-1_500:])[-1:]
    own_menu, host_menu = setting.menu
    described = f"{page.document.title[:400]} {page.document.meta('description')[:400]}"
    has_trade = not TRADES.isdisjoint(normalize(described).split())
    culture = max(setting.subjects.art, setting.subjects.music)
    parts = (part for text in (*titles, *holders, logo) for part in re.split(r", |: ", text))
    for name in dict.fromkeys(map(_strip_site_words, parts)):
        words = normalize(name).split()
        is_in_host = len(key := name_key(name)) > 3 and key in host
        is_in_host = is_in_host or (len(words) > 1 and len(words[-1]) > 3 and words[-1] in host)
        is_holder = any(key in name_key(holder) for holder in holders)
        is_logo = name_key(logo) == key and key in name_key(described)
        if (is_in_host or is_holder or is_logo) and len(words) < 6 and not is_placeholder(name):
            features: dict[str, float] = {
                "owner": True,
                "owner_in_host": is_in_host,
                "owner_in_copyright": is_holder,
                "owner_official": bool(_OFFICIAL.search(described)),
                "owner_has_trade": has_trade,
                "owner_menu": min(own_menu, 3),
                "owner_host_menu": min(host_menu, 2),
                "owner_of_culture": culture,
                "owner_without_culture": not (culture or has_trade),
            }
            props = {"url": page.document.link("/")} if is_in_host else {}
            yield NameMention(name, features, page.document.title or name, props=props)


def find_life_years(text: str) -> Props:
    found = _LIFE_YEARS.search(text)
    if found is None:
        return {}
    return {"birthDate": found["born"] or found["from"], "deathDate": found["died"]}


def _strip_site_words(text: str) -> str:
    """As in "Ada Reyl Studio" or "The official site of Ada Reyl"."""
    words = text.split()
    own = [n for n, word in enumerate(words) if normalize(word) not in _SITE_WORDS]
    if not own:
        return ""
    has_article = own[0] == 1 and words[0].lower() == "the"
    return " ".join(words[own[0] - has_article : own[-1] + 1])


def _read_profile(page: TextPage, name: str, start: int) -> tuple[Props, str]:
    """What the text from `start` on says of its subject, and an excerpt of it."""
    span = (start, start + _PROFILE_LENGTH)
    texts = [line.text for line in page.without_boilerplate(page.lines.within(*span))]
    runs = page.lines.runs_in(*span)
    links = [link for run in runs if (link := run.holder.link) and not page.is_boilerplate(link)]
    surname = name_key(name.split()[-1])
    urls = filter(None, map(page.link_of, links))
    heading = page.heading.text if page.heading else ""
    props: Props = {
        "description": "\n\n".join([text for text in texts if len(text) > 100][:5]),
        "url": [url for url in urls if surname in name_key("".join(url.split("/")[2:3]))],
        "sameAs": find_contacts(page, links)["sameAs"],
        **find_life_years("\n".join([heading, *texts])[:600]),
    }
    return props, "\n".join([name, *texts[:8]])
