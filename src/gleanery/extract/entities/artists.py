"""The artists of a page: those billed at its events, on its roster, or portrayed by it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gleanery.extract.entities.contacts import contacts_in
from gleanery.extract.entities.cues import any_of, is_placeholder, is_stock, name_key, plain
from gleanery.extract.entities.draft import PERFORMER_KINDS, Draft, Props, as_text, values_at
from gleanery.extract.entities.markup import Markup
from gleanery.extract.entities.names import is_personal
from gleanery.extract.entities.page import Page
from gleanery.html.headings import outbound_url
from gleanery.html.tree import HEADINGS

_ROSTER = any_of(
    r"""artists? artistes? artistas? artisti? k(?:u|ue)nstler\w* kunstenaars? konstnarer kunstnere
    taiteilijat artysci umelci roster line_?up represented"""
)
_BILLED_AS = ("performer", "performers", "artist", "byArtist")
_LIFE = re.compile(
    r"(?:\b(?:b\.|born|geboren|geb\.|née?|nacid[oa]|nat[oa])|\*)[^\d.;\n]{0,40}(?:\d\d?\D{1,12})?"
    r"(?P<born>1[89]\d\d|20[01]\d)\b|\((?:[^\d()]{0,40})(?P<from>1\d{3}) ?[–-][^\d()]{0,30}"
    r"(?P<died>1\d{3}|20\d\d)",
    re.I,
)
_FEWEST = 4


def artists_of(page: Page, markup: Markup, events: list[Draft], venues: list[Draft]) -> list[Draft]:
    is_about_artists = bool(_ROSTER.search(page.topic))
    found = [
        thing
        for thing in markup.of_kinds(PERFORMER_KINDS)
        if markup.role(thing) in _BILLED_AS
        or (markup.role(thing) in ("", "about") and (is_about_artists or _is_a_group(thing)))
    ]
    for event in events:
        for one in (*values_at(event.props, "performer"), *values_at(event.props, "performers")):
            props = one if isinstance(one, dict) else {"name": as_text(one)}
            is_marked = isinstance(one, dict)
            method = event.method if is_marked or event.method == "list" else "page"
            confidence = event.confidence if is_marked else 0.5
            found.append(Draft(("Person",), props, method, confidence, event.source))
    portrayed = list(_portrayed(page)) if is_about_artists else []
    found += portrayed or _rostered(page)
    places = {name_key(venue.name) for venue in venues}
    return [d for d in found if name_key(d.name) not in places and not is_placeholder(d.name)]


def _is_a_group(thing: Draft) -> bool:
    return "Person" not in thing.kinds


def _portrayed(page: Page) -> Iterator[Draft]:
    """The subject of a page in a section of artists."""
    heading = page.heading
    names = [heading.text] if heading else page.title_parts[:1]
    name = names[0] if names else ""
    is_in_address = name_key(name) in name_key(page.path) and not _ROSTER.search(plain(name))
    if not name or not (is_in_address or is_personal(name, page.common_words)) or is_stock(name):
        return
    start = page.lines.span(heading)[1] if heading else 0
    lines = [
        one for one in page.lines.within(start, start + 6_000) if not page.is_furniture(one.block)
    ]
    texts = [page.text[line.start : line.end] for line in lines]
    bio = "\n\n".join([text for text in texts if len(text) > 100][:5])
    links = [run.holder.link for run in page.lines.runs_in(start, start + 6_000) if run.holder.link]
    links = [link for link in links if not page.is_furniture(link)]
    surname = name_key(name.split()[-1])
    urls = [url for link in links if (url := outbound_url(page.document, link))]
    props: Props = {
        "name": name,
        "description": bio,
        "url": [url for url in urls if surname in name_key("".join(url.split("/")[2:3]))],
        "sameAs": contacts_in(page, links)["sameAs"],
        **_life_in("\n".join(texts)[:600]),
    }
    yield Draft(("Person",), props, "page", 0.7, "\n".join([name, *texts[:8]]))


def _life_in(text: str) -> Props:
    found = _LIFE.search(text)
    return (
        {"birthDate": found["born"] or found["from"], "deathDate": found["died"]} if found else {}
    )


def _rostered(page: Page) -> list[Draft]:
    """Like texts that are mostly names, on a page of artists or under such a heading."""
    alike: defaultdict[object, list[str]] = defaultdict(list)
    for style, text in _roster_texts(page):
        alike[style].append(text)
    found = []
    for texts in alike.values():
        names = [re.sub(r" *(?:\(.*|,? (?:b\.|\*) ?\d{4}.*)", "", text) for text in texts]
        personal = {name for name in names if is_personal(name, page.common_words)}
        if len(personal) >= max(_FEWEST, 0.55 * len(names)):
            found += [
                Draft(("Person",), {"name": name, **_life_in(text)}, "list", 0.7, text)
                for name, text in zip(names, texts, strict=True)
                if len(name) > 1 and not _ROSTER.search(plain(name))
            ]
    return found


def _roster_texts(page: Page) -> Iterator[tuple[object, str]]:
    """Each short line, or each link of a line of links, with what is equal for like ones."""
    is_roster_page, is_under = bool(_ROSTER.search(page.topic)), False
    for line in page.lines.all:
        text, block = page.text[line.start : line.end], line.block
        if block.tag in HEADINGS and len(text) < 40 and not is_personal(text):
            if (is_under := bool(_ROSTER.search(plain(text)))) or is_stock(text):
                continue
        runs = page.lines.runs_in(line.start, line.end)
        links = list(dict.fromkeys(run.holder.link for run in runs if run.holder.link))
        is_linked = any(_ROSTER.search(plain(link.get("href")[-200:])) for link in links[:3])
        is_wanted = is_roster_page or is_under or is_linked
        if is_wanted and ((is_linked and is_roster_page) or not page.is_furniture(block)):
            texts = map(page.lines.text_of, links) if len(links) > 1 else [text]
            yield from (((block.path, block.marks[:1]), one) for one in texts if len(one) < 90)
