"""The links that a page offers, each resource once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gleanery.core.limits import MAX_URL_LENGTH
from gleanery.core.sentences import shorten
from gleanery.core.urls import is_web, same_site
from gleanery.core.urls.resources import find_resource
from gleanery.extract.links.context import Surroundings, is_label
from gleanery.extract.links.furniture import is_chore, is_menu_entry
from gleanery.extract.links.lines import Anchor, Line

_LONGEST_TEXT = 1_000
_MENU_ENTRY_WORDS = 3


class Link(NamedTuple):
    url: str
    key: str
    text: str
    context: str


def link_to(url: str, text: str, context: str) -> Link:
    return Link(*find_resource(url), shorten(text, _LONGEST_TEXT), context)


def links_in(lines: Sequence[Line], page: str) -> Iterator[Link]:
    places = {n: Surroundings(lines, n) for n, line in enumerate(lines) if line.anchors}
    menus = {anchor for run in _runs(lines, places, page) for anchor in _menu_among(run, page)}
    for index, place in places.items():
        for anchor in lines[index].anchors:
            if not is_web(anchor.url):
                continue
            link = link_to(anchor.url, anchor.text, place.context_of(anchor))
            is_menu = not place.is_prose and (
                anchor in menus or is_menu_entry(link.url, anchor.text, page)
            )
            if not (is_menu or is_chore(link.url, anchor.text, page)):
                yield link


def each_once(links: Iterable[Link], *pages: str) -> list[Link]:
    """The first link to each resource that names it, less those back to the page itself."""
    own = {find_resource(page).key for page in pages}
    chosen: dict[str, Link] = {}
    for link in links:
        if link.key not in own and len(link.url) <= MAX_URL_LENGTH:
            first = chosen.setdefault(link.key, link)
            if _naming(link) > _naming(first):
                chosen[link.key] = link
    return list(chosen.values())


def _naming(link: Link) -> int:
    return bool(link.text) + (not is_label(link.text))


def _runs(
    lines: Sequence[Line], places: dict[int, Surroundings], page: str
) -> Iterator[list[Anchor]]:
    """Short links within the site that follow one another with no text between."""
    run: list[Anchor] = []
    for index, line in enumerate(lines):
        is_bare = index in places and not places[index].is_prose
        if not is_bare or (index and line.joint < lines[index - 1].joint - 1):
            yield run
            run = []
        for anchor in line.anchors if is_bare else ():
            is_short = len(anchor.text.split()) <= _MENU_ENTRY_WORDS
            if is_short and is_web(anchor.url) and same_site(anchor.url, page):
                run.append(anchor)
            else:
                yield run
                run = []
    yield run


def _menu_among(run: list[Anchor], page: str) -> list[Anchor]:
    """A menu that no markup names shows by the entries that every site has."""
    usual = sum(is_menu_entry(anchor.url, anchor.text, page) for anchor in run)
    return run if usual >= max(2, len(run) / 4) else []
