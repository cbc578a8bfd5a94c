"""A run as its caller sees it: its progress, and how it came out."""

from dataclasses import dataclass, field

from gleanery.core.text import counted


@dataclass(frozen=True)
class Progress:
    pages: int
    items: int
    fraction: float | None
    """How much is done, from 0 to 1, if the page or a limit says how much there is."""
    detail_pages: int = 0

    @property
    def summary(self) -> str:
        text = f"{counted(self.items, 'row')} from {counted(self.pages, 'page')}"
        return f"{text}, {counted(self.detail_pages, 'detail page')}" if self.detail_pages else text


@dataclass(frozen=True)
class Run:
    """The outcome of one run of a recipe."""

    job_id: str
    source_id: str | None
    recipe_id: str | None
    recipe_name: str | None
    dataset_id: str | None
    status: str
    """The dataset's: `complete`, `failed`, `cancelled`, or `in_progress` if interrupted."""
    strategy: str | None
    pages: int
    items: int
    stop_reason: str
    warnings: list[str]
    output: str | None
    """The file that the rows were written to."""
    repairs: list[str] = field(default_factory=list)
    """What was mended, after the site had changed."""
    notes: list[str] = field(default_factory=list)
    """How a prompt was read, and what a model did."""
    detail_pages: int = 0
    """How many detail pages were read, and next, how many failed."""
    detail_errors: int = 0
    earlier_items: int = 0
    """How many of the `items` an appending run took over from earlier ones."""
    unchanged_pages: int = 0
    """How many pages the site said it had not changed, and did not send."""

    @property
    def complete(self) -> bool:
        return self.status == "complete"
