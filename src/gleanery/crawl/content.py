"""A crawl's pages as clean Markdown, to export or search. They are read when asked for.

Importing this loads numpy and the reader, which is slow.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.text import counted
from gleanery.crawl.store import IS_FETCHED, describe_shortfall, find_crawl, read_page
from gleanery.curate.extraction.stored_pages import FEED_ENGINE, decompress_html
from gleanery.datasets.schemas import SearchableRow
from gleanery.datasets.views import Frame, Mask, TableView, texts_to_embed
from gleanery.extract.content.reader import MainContent, Page
from gleanery.files.exporters.table import ExportColumn, ExportTable
from gleanery.html.document import Document
from gleanery.html.markdown import split_passages
from gleanery.store.database import Database
from gleanery.store.schema import discovered_urls, embeddings, pages
from gleanery.store.vectors import text_hash

_COLUMNS = (
    ExportColumn("url", "url", role="link"),
    ExportColumn("title"),
    ExportColumn("authors", multiple=True),
    ExportColumn("date", "date"),
    ExportColumn("markdown", role="document"),
)
_PASSAGE_FIELDS = (
    {"name": "title", "type": "string"},
    {"name": "passage", "type": "string"},
    {"name": "url", "type": "url"},
    {"name": "authors", "type": "names"},  # to filter by, and not to embed with each passage
    {"name": "date", "type": "date"},
)
_PASSAGE_TOKENS = 160
"""The local embedder reads only the start of a longer text."""
_urls = discovered_urls.c


def _select_pages(crawl_id: str, *columns: Any) -> sa.Select[Any]:
    stored = discovered_urls.join(pages, pages.c.url_hash == _urls.page_hash)
    is_page = IS_FETCHED & (pages.c.engine != FEED_ENGINE)
    return sa.select(*columns).select_from(stored).where(_urls.job_id == crawl_id, is_page)


def read_pages(database: Database, crawl_id: str) -> Iterator[Page]:
    """In the order in which they were found. No transaction stays open while one is read."""
    query = _select_pages(crawl_id, pages.c.url_hash).order_by(_urls.depth, _urls.position)
    with database.read() as connection:
        keys = dict.fromkeys(connection.scalars(query))
    for key in keys:
        with database.read() as connection:
            row = read_page(connection, key)
        if row is not None:  # or it has been deleted since
            document = Document(decompress_html(row.html), row.url)
            yield MainContent.of_whole_page(document).as_page()


def as_table(database: Database, crawl_id: str) -> ExportTable:
    def rows() -> Iterator[dict[str, Any]]:
        empty = []
        for page in read_pages(database, crawl_id):
            empty += [] if page.markdown else [page.url]
            yield {column.name: getattr(page, column.name) or None for column in _COLUMNS}
        warning = (
            empty and f"There is no text on {counted(len(empty), 'page')}, such as {empty[0]}."
        )
        if warning and warning not in table.warnings:
            table.warnings.append(warning)

    table = ExportTable(_COLUMNS, rows)
    return table


def _passages(page: Page) -> Iterator[dict[str, Any]]:
    facts = {"title": page.title, "url": page.url, "authors": page.authors, "date": page.date}
    for passage in split_passages(page.markdown, _PASSAGE_TOKENS):
        yield facts | {"passage": passage}


class CrawlView(TableView[dict[str, Any]]):
    """The passages of a crawl's pages. A search gives each page once, with its best passage."""

    def __init__(self, database: Database, crawl_id: str, shortfall: list[str]) -> None:
        self.embed_arguments = {"crawl_id": crawl_id, "name": f"crawl {crawl_id}"}
        self.warnings = shortfall
        rows, numbers = [], []
        for number, page in enumerate(read_pages(database, crawl_id)):
            for at, passage in enumerate(_passages(page)):
                rows.append((f"{crawl_id}-{number}-{at}", passage))
                numbers.append(number)
        self.frame = Frame(_PASSAGE_FIELDS, rows)
        self._page_numbers = np.array(numbers, np.intp)

    def best_of_each_page(self, scores: np.ndarray, among: Mask) -> Mask:
        ranked = np.flatnonzero(among)[np.argsort(-scores[among], kind="stable")]
        _, firsts = np.unique(self._page_numbers[ranked], return_index=True)
        best = np.zeros(len(self), np.bool_)
        best[ranked[firsts]] = True
        return best

    def records(self, positions: Sequence[int]) -> list[dict[str, Any]]:
        return [{name: cells[at] for name, cells in self.frame.cells.items()} for at in positions]

    def search_rows(self, positions: Sequence[int]) -> list[SearchableRow]:
        return [
            SearchableRow(
                id=id, extracted_data=row, source_url=row["url"], dataset_id=None, entity_type=None
            )
            for id, row in zip(self.ids(positions), self.records(positions), strict=True)
        ]


def crawl_view(context: WorkspaceContext, crawl: str) -> CrawlView:
    """From the cache, unless a page has been added or fetched again."""
    with context.database.read() as connection:
        crawl_id = find_crawl(connection, context.user, crawl)
        facts = _select_pages(crawl_id, sa.func.count(), sa.func.max(pages.c.fetched_at))
        shortfall = describe_shortfall(connection, crawl_id)
        revision = (*connection.execute(facts).one(), shortfall)
    load = partial(CrawlView, context.database, crawl_id, shortfall)
    return context.row_cache.get(("crawl", crawl_id), revision, load)


def find_vector_hashes(database: Database, crawl_id: str) -> set[str]:
    """The hashes under which a search may have stored vectors of the crawl's passages."""
    found: set[str] = set()
    for page in read_pages(database, crawl_id):
        frame = Frame(_PASSAGE_FIELDS, (("", passage) for passage in _passages(page)))
        hashes = set(map(text_hash, texts_to_embed(frame)))
        # Pages are embedded in order, so the first tells whether the rest need to be read.
        if hashes and not found:
            stored = sa.select(embeddings.c.model).where(embeddings.c.text_hash.in_(hashes))
            with database.read() as connection:
                if connection.scalar(stored.limit(1)) is None:
                    break
        found |= hashes
    return found
