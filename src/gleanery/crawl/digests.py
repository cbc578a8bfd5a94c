"""All that a crawl takes from one page. A reader process imports this, so it stays light."""

from typing import NamedTuple

from gleanery.crawl.page_reading import Links, content_hash, read_links
from gleanery.crawl.search_term import SearchTerm
from gleanery.curate.extraction.stored_pages import compress_html
from gleanery.html.document import Document
from gleanery.html.markdown import to_markdown
from gleanery.html.metadata import refresh_target
from gleanery.html.page_status import PageShape, measure_page
from gleanery.html.page_status.completeness import find_sign_of_scripts as sign_of_scripts


class Digest(NamedTuple):
    title: str
    markdown: str
    language: str
    content_hash: str
    links: Links
    html: bytes
    """Compressed."""
    shape: PageShape
    moves_to: str | None
    sign_of_scripts: str | None


class Sent(NamedTuple):
    """A page as its server sent it, and what is needed to read it."""

    body: bytes
    url: str
    charset: str | None
    is_xhtml: bool
    key: str
    search: SearchTerm | None

    def parsed(self) -> Document:
        how = {"xhtml": self.is_xhtml, "has_columns": False}
        return Document(self.body, self.url, encoding=self.charset, **how)


def digest_of_sent(sent: Sent) -> Digest:
    document = sent.parsed()
    digest = digest_of(document, sent.key, sent.search)
    if digest.moves_to or digest.shape.is_cut_off:  # a browser would close the open tags
        return digest
    return digest._replace(sign_of_scripts=sign_of_scripts(document))


def digest_of(document: Document, key: str, search: SearchTerm | None) -> Digest:
    links, references = read_links(document, key, search)
    markdown = to_markdown(document.html, document.base)
    return Digest(
        document.title,
        markdown,
        document.culture.language,
        content_hash(document, markdown, references, links.session),
        links,
        compress_html(document),
        measure_page(document),
        refresh_target(document),
        None,
    )
