"""The artists of a page: those billed at its events, on its roster, or in a profile."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gleanery.extract.entities.drafts import PERFORMER_KINDS, Draft, Props, as_text, values_at
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import Span, TextPage
from gleanery.extract.entities.venues import find_contacts
from gleanery.extract.entities.vocabulary import (
    EXHIBITIONS,
    MUSIC,
    VENUES,
    class_words,
    is_generic,
    is_genre,
    is_person_name,
    is_placeholder,
    name_key,
    normalize,
    word_pattern,
    word_set,
)
from gleanery.html.tree import HEADINGS

_ROSTER = word_pattern("roster")
_PERFORMER_ROLES = ("performer", "performers", "artist", "byArtist")
_TOP_ROLES = ("", "about")
_LIFE_YEARS = re.compile(
    r"(?:\b(?:b\.|born|geboren|geb\.|née?|nacid[oa]|nat[oa])|\*)[^\d.;\n]{0,40}(?:\d\d?\D{1,12})?"
    r"(?P<born>1[89]\d\d|20[01]\d)\b|\((?:[^\d()]{0,40})(?P<from>1\d{3}) ?[–-][^\d()]{0,30}"
    r"(?P<died>1\d{3}|20\d\d)",
    re.I,
)
_MIN_ROSTER = 4
_PROFILE_LENGTH = 6_000
_PERFORMER_CLASSES = word_set("performer_classes")
_PERFORMER_LABEL = re.compile(
    r"(?:(?:artists?|artistes?|artistas?|artisti|künstler\S{0,7}|line-?up|speakers?|performers?"
    r"|(?:\+ ?)?support|special guests?) ?: *|(?:featuring|feat\.|ft\.|w/|\+(?! ?\d)) *"
    r"|(?P<soft>with|mit|avec|con"
    r"|met|(?:new )?(?:works?|paintings|photographs) by|by) +)",
    re.I,
)
_BETWEEN_NAMES = re.compile(r" *(?:[,;•·|\n]|\+|//?| (?:and|und|et|y|e|en|&) ) *")
_BETWEEN_ACTS = re.compile(r" (?:\+|//?|w/|with|feat\.?|ft\.?|featuring|[|•]) |, ", re.I)
_PRESENTER = re.compile(
    r".*\b(?:presents?|präsentiert|présente|presenta|an evening with)\b:? +", re.I
)
_SUBTITLE = re.compile(r": | [–—|-] | [„“\"«]|(?<=\w\w\w)\. ")
_BY = re.compile(r" (?:by|of|von|par) (?=[^:–|]*$)")
_BRACKETED = re.compile(r" *[(\[][^)\]]*[)\]]")
_NO_ACT = re.compile(
    r"\b(?:\w*party|night|nacht|\w*fest(?:ival)?|karaoke|quiz|trivia|open mic|jam|session|showcase"
    r"|tribute|brunch|market|markt|workshop|tour|guests?|support|more|friends|\w*konzert|concert"
    r"|series|show|20\d\d)\b"
)


def find_artists(
    page: TextPage, markup: PageMarkup, events: list[Draft], venues: list[Draft]
) -> list[Draft]:
    is_about_artists = bool(_ROSTER.search(page.topic))
    found = [
        thing
        for thing in markup.of_kinds(PERFORMER_KINDS)
        if thing.role in _PERFORMER_ROLES
        or (thing.role in _TOP_ROLES and (is_about_artists or "Person" not in thing.kinds))
    ]
    for event in events:
        for one in (*values_at(event.props, "performer"), *values_at(event.props, "performers")):
            is_marked = isinstance(one, dict)
            props = one if is_marked else {"name": as_text(one)}
            method = event.method if is_marked or event.method == "list" else "page"
            confidence = event.confidence if is_marked else 0.5
            found.append(Draft(("Person",), props, method, confidence, event.source))
    profiled = _read_profile(page) if is_about_artists else None
    found += [profiled] if profiled else _read_roster(page, is_about_artists)
    places = {name_key(venue.name) for venue in venues}
    return [d for d in found if name_key(d.name) not in places and not is_placeholder(d.name)]


def _read_profile(page: TextPage) -> Draft | None:
    """The subject of a page in a section of artists."""
    heading = page.heading
    name = heading.text if heading else "".join(page.title_parts[:1])
    is_in_url = name_key(name) in name_key(page.path) and not _ROSTER.search(normalize(name))
    if not name or not (is_in_url or is_person_name(name, page.common_words)) or is_generic(name):
        return None
    start = page.lines.span(heading)[1] if heading else 0
    span = (start, start + _PROFILE_LENGTH)
    texts = [line.text for line in page.without_boilerplate(page.lines.within(*span))]
    runs = page.lines.runs_in(*span)
    links = [link for run in runs if (link := run.holder.link) and not page.is_boilerplate(link)]
    surname = name_key(name.split()[-1])
    urls = filter(None, map(page.link_of, links))
    props: Props = {
        "name": name,
        "description": "\n\n".join([text for text in texts if len(text) > 100][:5]),
        "url": [url for url in urls if surname in name_key("".join(url.split("/")[2:3]))],
        "sameAs": find_contacts(page, links)["sameAs"],
        **_find_life_years("\n".join(texts)[:600]),
    }
    return Draft(("Person",), props, "page", 0.7, "\n".join([name, *texts[:8]]))


def _find_life_years(text: str) -> Props:
    found = _LIFE_YEARS.search(text)
    if found is None:
        return {}
    return {"birthDate": found["born"] or found["from"], "deathDate": found["died"]}


def _read_roster(page: TextPage, is_roster_page: bool) -> list[Draft]:
    """Texts of one style that are mostly names, on a page of artists or under such a heading."""
    alike: defaultdict[object, list[str]] = defaultdict(list)
    for style, text in _roster_texts(page, is_roster_page):
        alike[style].append(text)
    found = []
    for texts in alike.values():
        names = [re.sub(r" *(?:\(.*|,? (?:b\.|\*) ?\d{4}.*)", "", text) for text in texts]
        personal = {name for name in names if is_person_name(name, page.common_words)}
        if len(personal) >= max(_MIN_ROSTER, 0.55 * len(names)):
            found += [
                Draft(("Person",), {"name": name, **_find_life_years(text)}, "list", 0.7, text)
                for name, text in zip(names, texts, strict=True)
                if len(name) > 1 and not _ROSTER.search(normalize(name))
            ]
    return found


def _roster_texts(page: TextPage, is_roster_page: bool) -> Iterator[tuple[object, str]]:
    """Each short line, or each link in a line of links, with the line's style."""
    is_under = False
    for line in page.lines.all:
        text, block = line.text, line.block
        if block.tag in HEADINGS and len(text) < 40 and not is_person_name(text):
            if (is_under := bool(_ROSTER.search(normalize(text)))) or is_generic(text):
                continue
        runs = page.lines.runs_in(line.start, line.end)
        links = list(dict.fromkeys(run.holder.link for run in runs if run.holder.link))
        is_linked = any(_ROSTER.search(normalize(link.get("href")[-200:])) for link in links[:3])
        is_wanted = is_roster_page or is_under or is_linked
        if is_wanted and ((is_linked and is_roster_page) or not page.is_boilerplate(block)):
            texts = map(page.lines.text_of, links) if len(links) > 1 else [text]
            yield from ((line.style, one) for one in texts if len(one) < 90)


def add_performers(page: TextPage, event: Draft) -> None:
    """Give an event whose markup names no performer those that its text bills."""
    if not event.text("performer") and not event.text("performers"):
        span = event.about or event.span or (0, 0)
        at = event.span[0] if event.span else 0
        is_music = "MusicEvent" in event.kinds
        billing = event.text("headline")  # the text's title may go on to name more acts
        title = billing if billing.startswith(event.name) else event.name
        names = find_performers(page, title, span, at, is_run=event.is_run, is_music=is_music)
        venue = name_key(event.text("location"))
        event.props["performer"] = [name for name in names if name_key(name) != venue]


def find_performers(
    page: TextPage, title: str, span: Span, at: int, *, is_run: bool, is_music: bool = False
) -> list[str]:
    """`at` is where the title stands within the `span` of text that is about the event."""
    start, end = max(span[0], at - 200), min(span[1], at + 500)
    setting = f"{page.topic} {normalize(page.text[start : min(span[1], at + 1_500)])}"
    is_music = is_music or len({*MUSIC.findall(setting)}) > len({*EXHIBITIONS.findall(setting)})
    beside = _labelled_names(page, start, end, is_music)
    named = _acts_in(title) if is_music else []
    if not is_music and is_run:
        named = _exhibitors_in(page, title)
        is_whole = bool(beside or _SUBTITLE.search(title))
        around = [] if is_whole else _names_next_to_title(page, start, end, at)
        # Where both the title and the line beside it look like names, capitals tell the artist.
        if around and (not named or (around[0].isupper() and not title.isupper())):
            named = around
    return list(dict.fromkeys([*named, *beside]))


def _acts_in(title: str) -> list[str]:
    billed = _SUBTITLE.split(_BRACKETED.sub("", _PRESENTER.sub("", title)))[0]
    return [act.strip() for act in _BETWEEN_ACTS.split(billed) if _is_an_act(act.strip())]


def _is_an_act(name: str) -> bool:
    is_brief = 1 < len(name) < 50 and name.count(" ") < 6
    return is_brief and not (is_genre(name) or is_generic(name) or _NO_ACT.search(normalize(name)))


def _exhibitors_in(page: TextPage, title: str) -> list[str]:
    """As in "Ada Reyl: Salt", "Salt – Ada Reyl" or "Salt by Ada Reyl"."""
    parts = [part for half in _BY.split(title) for part in _SUBTITLE.split(half)]
    for part in (parts[-1],) if _BY.search(title) else (parts[0], parts[-1]):
        names = _BETWEEN_NAMES.split(re.sub("['’]s$", "", _BRACKETED.sub("", part).strip()))
        if all(is_person_name(name, page.common_words) for name in names):
            return names
    return []


def _names_next_to_title(page: TextPage, start: int, end: int, at: int) -> list[str]:
    """A line just above or below the title that is nothing but names."""
    own = page.lines.number_at(at + 1)
    for line in (*page.lines.all[own + 1 : own + 2], *page.lines.all[max(0, own - 1) : own]):
        names = _BETWEEN_NAMES.split(line.text[:300])
        is_inside = start <= line.start + 1 and line.start < end
        if is_inside and all(is_person_name(name, page.common_words) for name in names):
            return names
    return []


def _labelled_names(page: TextPage, start: int, end: int, is_music: bool) -> list[str]:
    """The names after a label such as "Support:", or in an element with such a class."""
    names = []
    for line in page.lines.within(start, end):
        text = line.text
        label = _PERFORMER_LABEL.match(text)
        holder = page.lines.around(line.start + 1, line.end)
        near = [e for e in holder.with_ancestors(2) if e.length < len(text) + 150]
        is_classed = any(_PERFORMER_CLASSES.intersection(class_words(e)[-3:]) for e in near)
        if len(text) > 400 or not (label or is_classed) or page.is_boilerplate(holder):
            continue
        listed = _BRACKETED.sub("", text[label.end() :] if label else text)
        for name in (_BETWEEN_ACTS if is_music else _BETWEEN_NAMES).split(listed):
            name = name.strip(" .")
            is_sure = is_music or not (label and label["soft"])
            is_act = is_sure and _is_an_act(name) and not VENUES.search(normalize(name))
            if (is_act and name[0].isupper()) or is_person_name(name, page.common_words):
                names.append(name)
    return names
