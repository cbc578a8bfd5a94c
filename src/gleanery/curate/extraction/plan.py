"""What an extraction should read, how far it has come, and which pages need reading again."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from gleanery.core.entities.types import EntityType
from gleanery.core.notices import Notice
from gleanery.core.text import counted
from gleanery.curate.extraction.stored_pages import GONE
from gleanery.extract.entities.version import READER_VERSION
from gleanery.jobs.outcomes import Completion


class ExtractionPlan(BaseModel):
    types: list[str]
    model: str | None = None
    again: bool = False
    """Whether to read pages on which nothing has changed, too."""
    secrets: dict[str, str] | None = None
    """For a crawl with credentials: what to hide in its pages, and what to show in its place."""


class ExtractionState(BaseModel):
    position: int = 0
    """The position, among the crawl's URLs, of the last page that is done."""
    done: int = 0
    failed: int = 0
    last_error: str | None = None
    is_capped: bool = False
    ungrounded: int = 0
    """Entities that the model gave, and the page does not have."""

    def verdict(self, crawl_id: str) -> Completion:
        warnings: list[str] = []
        if self.failed:
            message = f"Extraction failed on {counted(self.failed, 'page')}. {self.last_error}"
            warnings.append(Notice(message, "extraction_failed", crawl=crawl_id))
        if self.ungrounded:
            warnings.append(
                f"Dropped {counted(self.ungrounded, 'name')} that the model gave and the pages "
                "do not have."
            )
        shortfall = "spending_cap" if self.is_capped else "extraction_failed"
        return Completion(not self.failed, shortfall if self.failed else "extracted", warnings)


def make_stamp(page: sa.Row[Any], entity_type: EntityType, model: str | None) -> dict[str, Any]:
    """What a page is read with for one type. It is stored in `pages.extracted_with`."""
    return {
        "content": GONE if GONE in page.headers else page.content_hash,
        "type": entity_type.fingerprint,
        "reader": READER_VERSION,
        "model": model,
    }


def find_due_types(
    page: sa.Row[Any], types: Sequence[EntityType], plan: ExtractionPlan
) -> list[EntityType]:
    """The types for which the page has not been read with its content, the reader or the model."""
    stamps = page.extracted_with or {}
    return [
        entity_type
        for entity_type in types
        if plan.again
        or not _is_current(
            stamps.get(entity_type.name, {}), make_stamp(page, entity_type, plan.model)
        )
    ]


def _is_current(stored: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """A reading by a model is not replaced by one without, unless the page or type changed."""
    if stored.get("model") and not wanted["model"]:
        return all(stored.get(name) == wanted[name] for name in ("content", "type"))
    return stored == wanted
