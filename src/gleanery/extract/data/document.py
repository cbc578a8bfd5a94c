"""Lets a page of data stand wherever a listing's page does."""

from collections.abc import Sequence
from typing import Any

from gleanery.extract.data.paths import read_rows
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.plan import ListPlan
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
