"""Whether a crawl that has run its course is complete, and what it doubts."""

import sqlalchemy as sa

from gleanery.core.notices import Notice
from gleanery.core.text import counted
from gleanery.crawl.queries import counts_of
from gleanery.crawl.request import Checkpoint, CrawlRequest
from gleanery.crawl.scope import NOT_INCLUDED
from gleanery.jobs.outcomes import Completion
from gleanery.store.schema import discovered_urls

_FEWEST_REFUSALS = 5


def verdict_of(
    connection: sa.Connection, job_id: str, request: CrawlRequest, state: Checkpoint
) -> Completion:
    counts = counts_of(connection, job_id)
    warnings, shortfalls = [*request.notices, *state.sitemaps.problems], []
    is_mostly_refused = state.refusals >= max(_FEWEST_REFUSALS, (state.fetches + 1) / 2)
    if state.pause:
        shortfalls.append("refused")
        warnings.append(Notice(f"{state.pause}.", "crawl_paused", crawl=job_id))
    elif state.ending == "refused" or is_mostly_refused:
        shortfalls.append("refused")
        refused = f"{state.refusals:,} of {counted(state.fetches, 'request')}"
        message = f"The site refused {refused}, the last being {state.last_refusal}."
        warnings.append(Notice(message, "crawl_refused", crawl=job_id))
    elif counts["failed"]:
        shortfalls += ["pages_failed"] * bool(state.lost)
        cause = f" The last was {state.last_loss}." * bool(state.lost)
        message = f"{counted(counts['failed'], 'page')} failed.{cause}"
        warnings.append(Notice(message, "pages_failed", crawl=job_id))
    shortfalls += ["sitemap_failed"] * state.sitemaps.has_lost_pages
    if state.unfilled:
        shortfalls += ["needs_browser"] * (counts["pages"] == 1)
        warnings.append(
            f"Scripts may fill in {counted(state.unfilled, 'page')}, which the browser could not "
            f"load. {state.why_unfilled}"
        )
    if counts["pages"] == 1 and _has_left_out(connection, job_id):
        warnings.append(
            Notice("No link on the first page matches an include pattern.", "nothing_included")
        )
    extracted = state.extraction.verdict(job_id)
    shortfalls += [extracted.stop_reason] * (not extracted.complete)
    reason = shortfalls[0] if shortfalls else str(state.ending)
    return Completion(not shortfalls, reason, warnings + extracted.warnings)


def _has_left_out(connection: sa.Connection, job_id: str) -> bool:
    known = discovered_urls.c
    left_out = sa.exists().where(known.job_id == job_id, known.error == NOT_INCLUDED)
    return bool(connection.scalar(sa.select(left_out)))
