"""What a job stores about its extraction: what is wanted, and how far it has come."""

from pydantic import BaseModel

from gleanery.core.text import counted
from gleanery.jobs.outcomes import Verdict


class Plan(BaseModel):
    types: list[str]
    model: str | None = None
    again: bool = False
    """Whether to read pages on which nothing has changed, too."""
    secrets: dict[str, str] | None = None
    """For a crawl with credentials: what to hide in its pages, and what to show in its place."""


class ExtractionState(BaseModel):
    position: int = 0
    """Of the last page that is done, among the crawl's addresses."""
    done: int = 0
    failed: int = 0
    last_error: str | None = None
    is_capped: bool = False
    ungrounded: int = 0
    """Entities that the model gave, and the page does not have."""

    def verdict(self, crawl_id: str) -> Verdict:
        warnings = []
        if self.failed:
            warnings.append(
                f"Extraction failed on {counted(self.failed, 'page')}. {self.last_error} "
                f"`gleanery crawls retry {crawl_id}` tries again."
            )
        if self.ungrounded:
            warnings.append(
                f"Dropped {counted(self.ungrounded, 'name')} that the model gave and the pages "
                "do not have."
            )
        shortfall = "spending_cap" if self.is_capped else "extraction_failed"
        return Verdict(not self.failed, shortfall if self.failed else "extracted", warnings)
