"""Tells a listing from an article, whose sections and related posts repeat like items."""

import re
from statistics import median

from gleanery.extract.listing.analysis import ListingAnalysis
from gleanery.extract.listing.extraction import elements_of_rows
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.document import Document
from gleanery.html.structured_data import read_json_ld, top_things
from gleanery.html.tree import HEADINGS, Element

_ENTRY_HEADING = re.compile(r"^\W*\d|\d{4}|[?？]$")
"""Numbered, dated or a question: the entries of a top ten, a changelog or a FAQ are items."""
_ARTICLE_TYPE = re.compile(r"Article|BlogPosting")
_MOST_SECTIONS = 12
"""More may be a glossary, unless the page says that it is an article."""
_MOST_RELATED_POSTS = 6
_SHORTEST_PARAGRAPH = 80
_SHORTEST_ARTICLE = 1500


def is_part_of_article(page: ListingAnalysis) -> bool:
    items = [elements_of_rows(page.document, [row]) for row in page.rows]
    if not items or not all(items) or page.pager.next_url or items[0][0].tag == "tr":
        return False
    is_declared = says_it_is_an_article(page.document)
    if is_declared or len(items) <= _MOST_SECTIONS:
        if _are_sections(page.document, items, is_declared):
            return True
    has_prices = any("price" in row.cells for row in page.rows)
    if not is_declared or len(items) > _MOST_RELATED_POSTS or has_prices:
        return False
    parts = {part for item in items for part in item}
    around = _count_running_text_outside(page.document, parts)
    return around >= max(_SHORTEST_ARTICLE, 3 * sum(part.length for part in parts))


def says_it_is_an_article(document: Document) -> bool:
    """`og:type` is no sign: many sites give `article` for every page."""
    types = (str(thing.get("@type")) for thing in top_things(read_json_ld(document)))
    return bool(document.meta("article:published_time")) or any(map(_ARTICLE_TYPE.search, types))


def _are_sections(document: Document, items: list[list[Element]], is_declared: bool) -> bool:
    """Whether most are a plain heading over running text, with no link or card of their own."""
    if not is_declared and all(len(i) == 1 and i[0].tag != "section" and i[0].marks for i in items):
        return False
    lengths = []
    for item in items:
        inside = [element for part in item for element in document.tree.within(part)]
        opening = next((element for element in inside if element.own_text), item[0])
        heading = next((e for e in opening.with_ancestors(3) if e.tag in HEADINGS), None)
        lines = [e.length for e in inside if e.tag in ("p", "li") and e.length]
        # A short first line is a date, a role or a price.
        is_prose = lines and lines[0] >= _SHORTEST_PARAGRAPH / 2
        is_plain = heading and not _ENTRY_HEADING.search(heading.text)
        has_link = any(_stands_alone(element) for element in inside if element.tag == "a")
        lengths.append(sum(lines) if is_prose and is_plain and not has_link else 0)
    return median(lengths) >= 2 * _SHORTEST_PARAGRAPH


def _stands_alone(link: Element) -> bool:
    """Whether it is a title or a "Read more", and not a link within a sentence."""
    line = next((e for e in link.ancestors() if e.length > link.length), link)
    is_in_sentence = line.own_text and line.tag not in HEADINGS
    return bool(link.length) and not is_in_sentence and not link.get("href").startswith("#")


def _count_running_text_outside(document: Document, parts: set[Element]) -> int:
    weights = ContentWeights(document.tree)
    paragraphs = (e for e in document.select_elements("p") if e.length >= _SHORTEST_PARAGRAPH)
    outside = (e for e in paragraphs if not e.hidden and parts.isdisjoint(e.with_ancestors()))
    return sum(e.length for e in outside if weights.weight(e) >= 0.5)
