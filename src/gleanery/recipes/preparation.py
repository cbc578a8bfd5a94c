"""The first step of a scrape: reuse or learn the Source, and fit the request to its fields."""

import difflib
from dataclasses import replace

from gleanery.core.errors import UsageError
from gleanery.core.records import utc_now
from gleanery.core.text import storable
from gleanery.core.values.context import Context
from gleanery.jobs.leases import Lease
from gleanery.reading.extraction import extract
from gleanery.reading.listing import pager_of
from gleanery.reading.markdown import to_markdown
from gleanery.reading.plan import Field
from gleanery.reading.typed import typed_row
from gleanery.recipes import sources
from gleanery.recipes.gathering import default_for
from gleanery.recipes.pages import Pages
from gleanery.recipes.paging import first_page
from gleanery.recipes.recipe import Extraction, ScrapeRequest
from gleanery.recipes.recon import Findings, Recon
from gleanery.recipes.sources import EXCERPT_LENGTH, Sample, SourceVersion
from gleanery.recipes.structure import Structure

_SAMPLE_ITEMS = 5


def find_source(
    lease: Lease, pages: Pages, request: ScrapeRequest
) -> tuple[SourceVersion, Findings | None, list[str]]:
    """The Source to run, with recon's findings if it ran, and any warnings."""
    warnings = []
    with lease.database.read() as connection:
        known = sources.reusable_version(connection, request.url, request.overrides)
    if known and not (request.relearn or request.is_file):
        change = _what_changed(pages, request.url, known.structure)
        if change is None:
            return known, None, []
        warnings.append(f"{change}, so the page was analysed again.")
    findings = Recon(pages, request.url, request.overrides, request.extraction.date_order).run()
    structure, sample, user = findings.structure, _sample(findings), lease.job.user_id
    with lease.commit() as connection:
        source = sources.add_version(connection, user, request.url, request.overrides, structure)
        sources.add_sample(connection, user, source, sample)
    return source, findings, warnings


def fitted(extraction: Extraction, learned: list[Field]) -> tuple[Extraction, list[Field]]:
    """The extraction with its date field chosen, and the fields with the types that it declares."""
    span = extraction.date_range
    asked = [*(extraction.columns or ()), *(rule.name for rule in extraction.rules)]
    names = [field.name for field in learned]
    for name in filter(
        None, [*asked, extraction.deduplicate_field, span.date_field if span else None]
    ):
        if name not in names:
            near = difflib.get_close_matches(name.lower(), names, n=1)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise UsageError(
                f"The listing has no field {name!r}.{hint} It has: {', '.join(names)}."
            )
    rules = {rule.name: rule for rule in extraction.rules}
    fields = []
    for field in learned:
        if rule := rules.get(field.name):
            field = replace(field, type=rule.type or field.type)
            if rule.default is not None:
                default_for(field, rule.default)
        fields.append(field)
    if span:
        dates = [field.name for field in fields if field.type == "date" and not field.multiple]
        chosen = span.date_field or (
            "date" if "date" in dates else dates[0] if len(dates) == 1 else None
        )
        if chosen not in dates:
            choice = (
                f"Name one with --date-field: {', '.join(dates)}."
                if dates
                else "None reads as dates; --type FIELD=date reads the values that do."
            )
            raise UsageError(f"A date range needs one field of dates. {choice}")
        span = span.model_copy(update={"date_field": chosen})
    return extraction.model_copy(update={"date_range": span}), fields


def _what_changed(pages: Pages, url: str, structure: Structure) -> str | None:
    """How page one no longer fits the stored structure, if it does not."""
    plan = structure.plan
    by_http = structure.engine == "http"
    document = first_page(pages, url, structure)
    rows = extract(document, plan)
    found = {name for row in rows for name in row.cells}
    lost = [f.name for f in plan.fields if f.usual and f.type != "currency" and f.name not in found]
    if lost or not rows:
        return f"The stored selectors found no {', '.join(lost) if rows else 'items'}"
    was_whole = by_http and structure.pagination.strategy == "none"
    if was_whole and document.has_scripts and pager_of(document, rows).scripted:
        return "The page has a control for more items"
    return None


def _sample(findings: Findings) -> Sample:
    document, plan = findings.first.document, findings.plan
    rows = extract(document, plan)[:_SAMPLE_ITEMS]
    context = Context(document.culture, utc_now())
    html = storable("".join(row.html for row in rows) or document.html[:50_000])
    return Sample(
        markdown_excerpt=to_markdown(html, document.base)[:EXCERPT_LENGTH],
        html_excerpt=html[:EXCERPT_LENGTH],
        sample_items=[typed_row(row.cells, plan.fields, context) for row in rows],
        screenshot=findings.screenshot,
    )
