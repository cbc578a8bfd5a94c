"""A listing that has been analysed but not yet scraped, for its user to look at and adjust."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.stopping import interruptible
from gleanery.core.text import clean, shorten
from gleanery.core.values.numbers import scan_number
from gleanery.extract.data.document import read_first_rows
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.ranking import find_likely_groups
from gleanery.extract.listing.selectors import write_item_selector
from gleanery.extract.listing.typed_rows import convert_row
from gleanery.html.document import Document
from gleanery.jobs.kinds import Handler
from gleanery.jobs.outcomes import BaseOutcome
from gleanery.jobs.store import Job
from gleanery.scrape.data.address import analyse_data_address
from gleanery.scrape.data.discovery import discover_api, name_after_keys
from gleanery.scrape.extraction import (
    ExtractionConfig,
    fit_to_fields,
    rename_in_extraction,
    rename_in_structure,
)
from gleanery.scrape.learning.analyser import analyse_listing
from gleanery.scrape.learning.guesses import describe_guesses
from gleanery.scrape.logins import find_source_scope
from gleanery.scrape.pages import open_pages
from gleanery.scrape.recipes import guard, sources, store
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Structure

KIND = "analyse"

Json = dict[str, Any]
_ROWS_SHOWN = 10
_OTHER_LISTS = 5


@dataclass(frozen=True)
class RecipeDraft(BaseOutcome):
    url: str
    name: str | None = None
    """A name for its recipe that is not taken."""
    fields: list[Json] = field(default_factory=list)
    rows: list[Json] = field(default_factory=list)
    items_per_page: int = 0
    pagination: Json | None = None
    other_lists: list[Json] = field(default_factory=list)
    """Each has an `item_selector` with which to analyse the page again."""


class DraftJob(Handler):
    def advance(self) -> bool:
        lease, request = self._lease, ScrapeRequest(**self._lease.job.arguments)
        with (
            closing(open_pages(request, self._settings, lease)) as pages,
            interruptible(lease.stop),
            pages.browser.recorder.recording(),
        ):
            found = analyse_data_address(pages, request) or analyse_listing(pages, request)
            structure = name_after_keys(discover_api(pages, request, found.structure, found))
        document, plan = found.first.document, structure.plan
        context = request.extraction.context_for(document)
        rows = read_first_rows(document, plan, _ROWS_SHOWN)
        state = {
            "structure": structure.model_dump(mode="json"),
            "sample": sources.make_sample(document, plan, found.screenshot).model_dump(mode="json"),
            "source_scope": find_source_scope(lease, request),
            "rows": [convert_row(row.cells, plan.fields, context) for row in rows],
            "other_lists": [] if structure.is_data else _find_other_lists(document, plan),
        }
        with lease.commit() as connection:
            name = store.choose_name(connection, lease.job.user_id, request.url, None)
            lease.save(connection, state | {"name": name})
            notes = [found.note] if found.note else []
            lease.finish(connection, "finished", [*notes, *describe_guesses(found, request)])
        return True


def draft_of(job: Job) -> RecipeDraft:
    draft = RecipeDraft.of(job, url=job.arguments["url"])
    if (state := job.checkpoint) is None:
        return draft
    structure = Structure(**state["structure"])
    return replace(
        draft,
        name=state["name"],
        fields=[{"name": one.name, "type": one.type} for one in structure.fields],
        rows=state["rows"],
        items_per_page=structure.content_structure.items_per_page,
        pagination=structure.pagination.model_dump(),
        other_lists=state["other_lists"],
    )


def save_draft(
    connection: sa.Connection,
    job: Job,
    name: str | None,
    renames: Mapping[str, str],
    extraction: ExtractionConfig,
) -> str:
    """Save the draft as a recipe, and return its id. `extraction` names fields as they were."""
    if job.kind != KIND or job.checkpoint is None:
        raise UsageError(f"Job {job.id} is not an analysis that has completed.")
    structure, request = Structure(**job.checkpoint["structure"]), ScrapeRequest(**job.arguments)
    fields = structure.fields
    fit_to_fields(ExtractionConfig(columns=list(renames)), fields)  # refuses an unknown name
    extraction = fit_to_fields(extraction, fields)
    _refuse_unreadable_types(extraction, job.checkpoint["rows"])
    request.name, request.extraction = name, rename_in_extraction(extraction, fields, renames)
    guard.refuse_guarded(connection, job.user_id, request)
    structure = rename_in_structure(structure, renames)
    sample = sources.SourceSample(**job.checkpoint["sample"])
    request.source_scope = (job.checkpoint or {}).get("source_scope")
    source = sources.add_version(connection, job.user_id, request, structure, sample)
    return str(store.save_recipe(connection, job.user_id, request, source).id)


def _refuse_unreadable_types(extraction: ExtractionConfig, rows: list[Json]) -> None:
    """Such a column would be empty, and its run incomplete."""
    for rule in extraction.rules:
        values = [row[rule.name] for row in rows if row[rule.name] is not None]
        is_text = bool(values) and all(isinstance(value, str) for value in values)
        if is_text and rule.type == "number" and not any(map(scan_number, values)):
            raise UsageError(
                f"{rule.name} cannot be a number: it holds text such as {values[0][:60]!r}."
            )


def _find_other_lists(document: Document, plan: ListPlan) -> list[Json]:
    """The page's next best lists, less those that are parts of a better one."""
    tree, others = document.tree, []
    taken = tree.elements_of(document.select(plan.item_selector))
    for group in find_likely_groups(tree, 4 * _OTHER_LISTS):
        heads = [item[0] for item in group.items]
        if not any(one.contains(heads[0]) or heads[0].contains(one) for one in taken):
            taken += heads
            texts = " · ".join(clean(head.text)[:60] for head in heads[:3])
            selector = write_item_selector(document, heads)
            others.append(
                {"item_selector": selector, "count": len(heads), "text": shorten(texts, 120)}
            )
    return others[:_OTHER_LISTS]
