"""A source as it was read, whatever form it came in."""

from dataclasses import dataclass, replace

from gleanery.extract.articles.pdf import Pdf
from gleanery.extract.links.feeds import Feed
from gleanery.extract.links.kinds import Kind, is_paper, kind_of
from gleanery.extract.links.lines import lines_of
from gleanery.extract.links.links import Link, each_once, links_in
from gleanery.extract.links.plain_text import as_page
from gleanery.extract.links.preprocessing import Stats, stats_of, stats_of_page
from gleanery.html.document import Document
from gleanery.html.metadata import Metadata

_OPENING = 3_000
_OF_MAIL = "a[href*=unsubscribe i]"


@dataclass(frozen=True)
class Hub:
    title: str
    kind: Kind
    links: list[Link]
    stats: Stats
    opening: str
    """The start of its text."""


def hub_of_page(document: Document, source: str) -> Hub:
    """`source` is the address that led to the document."""
    url, lines, metadata = document.url, lines_of(document), Metadata(document)
    links = each_once(links_in(lines, url), url, source)
    text, title = "\n".join(line.text for line in lines), metadata.title
    hub = Hub(title, "other", [], stats_of_page(document), text[:_OPENING])
    if is_paper(metadata, url, lines, links):
        return replace(hub, kind="paper_page")
    kind = kind_of(f"{title} {document.title}", url, lines, links)
    is_mail = kind in ("other", "resource_list") and document.parser.css_first(_OF_MAIL)
    return replace(hub, kind="newsletter" if is_mail else kind, links=links)


def hub_of_feed(feed: Feed, size: int, url: str, source: str) -> Hub:
    links = each_once(feed.links, url, source)
    kind = kind_of(feed.title, url, [], [])
    kept = "\n".join(f"{link.text} {link.url} {link.context}" for link in links)
    kind = kind if kind == "newsletter" else "blog_aggregator"
    return Hub(feed.title, kind, links, stats_of(size, kept), kept[:_OPENING])


def hub_of_pdf(pdf: Pdf, size: int, url: str, source: str) -> Hub:
    stats, text = stats_of(size, pdf.text), pdf.text[:_OPENING]
    if pdf.abstract:
        return Hub(pdf.title, "paper_page", [], stats, text)
    lines = lines_of(as_page(pdf.markdown, url))
    links = each_once(links_in(lines, url), url, source)
    return Hub(pdf.title, kind_of(pdf.title, url, lines, links), links, stats, text)
