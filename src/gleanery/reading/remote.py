"""Fetches a page, a PDF or a text through the loader, and reads it."""

from contextlib import closing
from functools import lru_cache

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.extract.content.pdf import CUT_OFF, UnreadablePdfError, is_cut_off, is_pdf
from gleanery.extract.content.pdf_markdown import read_pdf_page
from gleanery.extract.content.reader import MainContent, Page, read_plain_text
from gleanery.extract.links.lines import markdown_to_document
from gleanery.fetch.errors import BadPageError
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl import Firecrawl
from gleanery.fetch.loader import Loader
from gleanery.fetch.options import build_execution, check_engine, find_endpoint
from gleanery.fetch.response import Response, is_plain_text
from gleanery.html.document import Document, decode
from gleanery.html.page_status import Expected, Judgement
from gleanery.reading.options import PageOptions
from gleanery.store.pacing import SharedPacer

_MIN_CONTENT = 200
"""A page with less text, and with signs that scripts build it, is opened in the browser."""


def read_url(context: WorkspaceContext, options: PageOptions) -> Page:
    if options.encoding:
        raise UsageError("An encoding is for a file. A site states its own.")
    settings = context.settings.overridden(**options.pace, proxy=options.proxy)
    source = str(options.source)
    url, access = context.parse_url(source, options.headers, options.cookies, settings.proxy)
    check_engine(options.engine, settings, access)
    execution = build_execution(settings, obey_robots=not options.ignore_robots)
    fetcher = Fetcher(execution.options(access, settings), SharedPacer(context.database))
    is_remote = options.engine == "firecrawl"
    firecrawl = Firecrawl(fetcher, find_endpoint(settings)) if is_remote else None
    with closing(Loader(fetcher, firecrawl)) as loader:
        page = _load(loader, url, options)
    access.check_arrival(page.url)
    return page


def _load(loader: Loader, url: str, options: PageOptions) -> Page:
    content_of = lru_cache(maxsize=1)(MainContent.of_whole_page)
    texts: dict[Document, str] = {}

    def read_other(response: Response) -> Document | Page | None:
        if is_pdf(response.body):
            return _read_pdf(response)
        if not is_plain_text(response):
            return None
        text = decode(response.body, response.charset)
        document = markdown_to_document(text, response.url)  # to be judged, as it may be an error
        texts[document] = text
        return document

    def lacks_content(document: Document) -> bool:
        length = sum(block.length for block in content_of(document).blocks)
        return options.engine is None and length < _MIN_CONTENT

    loaded, _ = loader.load(
        Expected(url), options.engine or "http", read_other=read_other, lacks_content=lacks_content
    )
    if not isinstance(loaded, Document):
        return loaded
    if loaded in texts:
        return read_plain_text(texts[loaded], loaded.url)
    return content_of(loaded).as_page()


def _read_pdf(response: Response) -> Page:
    if is_cut_off(response.body):  # the loader tries again
        raise BadPageError(response.url, Judgement("cut_off", CUT_OFF))
    try:
        return read_pdf_page(response.body, response.url)
    except UnreadablePdfError as error:
        raise UnreadablePdfError(f"Cannot read {response.url}: {error}.") from error
