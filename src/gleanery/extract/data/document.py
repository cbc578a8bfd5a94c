"""Lets a page of data stand wherever a listing's page does."""

from collections.abc import Sequence
from html import escape
from typing import Any

from gleanery.extract.data.columns import find_fields
from gleanery.extract.data.paths import read_cells, read_rows
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.plan import ListPlan, Roles, texts_of
from gleanery.html.document import Document


class DataDocument(Document):
    """It has records in place of markup."""

    def __init__(self, records: Sequence[Any], url: str) -> None:
        super().__init__("", url)
        self.records = records


def read_first_rows(document: Document, plan: ListPlan, count: int) -> list[Row]:
    """By the fields' paths for a page of data, and else by their selectors."""
    if isinstance(document, DataDocument):
        return read_rows(document.records[:count], plan.fields, document.url)
    return extract(document, plan)[:count]


def make_record_page(record: Any, url: str) -> Document:
    """One record as a page of labelled values, which is what the reader of detail pages knows."""
    fields = find_fields([record])
    cells, title = read_cells(record, fields, url), Roles.of(fields).title
    heading = escape(" ".join(texts_of(cells.pop(title, None))))
    texts = {name: ", ".join(filter(None, texts_of(cell))) for name, cell in cells.items()}
    facts = "".join(
        f"<dt>{name.replace('_', ' ')}</dt><dd>{escape(text)}</dd>" for name, text in texts.items()
    )
    body = f"<main><h1>{heading}</h1><dl>{facts}</dl></main>"
    return Document(f'<html lang="en"><title>{heading}</title><body>{body}</body></html>', url)
