"""How a run ends: why its walk stopped, and whether it got everything. Pure.

1. A walk meets what looks like the listing's end, and asks `require_true_end`; or the run reaches
   a limit (`find_limit`). Either gives a `StopReason`.
2. `judge_run` holds that against the failed pages, the total that the listing states, the last
   good run and the detail pages. A run is complete only if none of them speaks against it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from gleanery.core import limits
from gleanery.core.notices import Notice, StoredNotice, restate
from gleanery.core.text import counted
from gleanery.fetch.errors import BadPageError
from gleanery.html.page_status import Judgement
from gleanery.scrape.structure import BY_ACTION

if TYPE_CHECKING:
    from gleanery.extract.listing.plan import Field
    from gleanery.extract.pagination.totals import StatedTotals
    from gleanery.extract.repair.memory import Memory
    from gleanery.scrape.extraction import ExtractionConfig
    from gleanery.scrape.recipes.store import Baseline
    from gleanery.scrape.run.checkpoint import DetailState, ScrapeCheckpoint, Tally
    from gleanery.scrape.run.item_pipeline import ItemPipeline

StopCode = Literal[
    # The listing has no more.
    "no_next_link",
    "no_new_items",
    "duplicate_items",
    "empty_page",
    "loop",
    "no_results",
    "end_of_file",
    "total_reached",
    # The user wanted no more.
    "page_limit",
    "item_limit",
    "date_range",
    # The walk could not go on.
    "page_failed",
    "page_not_found",
    "paging_lost",
    "needs_browser",
    "action_limit",
    "safety_cap",
    # What was read does not pass the checks.
    "shortfall",
    "items_lost",
    "column_lost",
    "details_failed",
    "append_failed",
]
_USER_LIMITS = ("page_limit", "item_limit", "date_range")
_CUT_SHORT = ("paging_lost", "needs_browser", "action_limit", "safety_cap")

NO_RESULTS = "The site says that there are no results."
_MIN_PAGES_OF_REPEATS = 2
_MIN_ROWS_TO_COMPARE = 20
"""Among fewer, a few blanks are chance."""


@dataclass(frozen=True)
class StopReason:
    """Why a walk stopped. `message` is for the user, where the code alone says too little."""

    reason: StopCode
    message: StoredNotice = ""

    @property
    def is_cut_short(self) -> bool:
        """Whether more is known to exist. Pages that failed are listed apart from this."""
        return self.reason in _CUT_SHORT


@dataclass(frozen=True)
class RunVerdict:
    stop_reason: StopCode
    problems: list[str] = field(default_factory=list)
    """Why the run is incomplete."""
    doubts: list[str] = field(default_factory=list)
    """What is worth a look, though it does not make the run incomplete."""

    @property
    def complete(self) -> bool:
        return not self.problems


def require_true_end(
    url: str, finding: str, *, pager_shows: int = 0, page_with_more: int = 0, last_run_had: int = 0
) -> None:
    """Raise `BadPageError` if a sign of more pages speaks against an apparent end.

    `finding` says what looked like the end. Each sign is a page's number, or 0 if there is none.
    """
    if pager_shows:
        sign = f"the pager shows {pager_shows:,} pages"
    elif page_with_more:
        sign = f"page {page_with_more} has more"
    elif last_run_had:
        sign = Notice(f"the last run had {last_run_had:,} pages", "fewer_pages")
    else:
        return
    raise BadPageError(url, Judgement("error", restate(f"{finding}, though {sign}", sign)))


def is_stuck(content: str, repeats: Sequence[str], pages_before: int) -> bool:
    """Whether a page that repeats an earlier one shows that the pager leads no further.

    New items can push a listing along by whole pages, but not by more than it has had. `repeats`
    are the contents of the repeated pages just before this one, which followed `pages_before`.
    """
    return content in repeats or len(repeats) >= pages_before


def find_limit(
    extraction: ExtractionConfig, items: ItemPipeline, pages: int, *, is_last_page: bool
) -> StopReason | None:
    """The limit that a run has reached after so many pages, failed ones included."""
    if items.is_full:
        return StopReason("item_limit")
    if extraction.page_count and pages >= extraction.page_count:
        return StopReason("page_limit")
    if is_last_page:
        return None
    if items.is_past_date_range:
        return StopReason("date_range")
    # As in `is_stuck`, for pages that are each a new mix of known items.
    if items.pages_of_repeats > max(_MIN_PAGES_OF_REPEATS, items.pages_with_new_rows):
        return StopReason("duplicate_items", "The last pages had only items seen before.")
    if not (extraction.page_count or extraction.item_count) and pages >= limits.SAFETY_CAP_PAGES:
        message = Notice(f"Stopped at the safety cap of {pages:,} pages.", "page_cap")
        return StopReason("safety_cap", message)
    return None


def judge_run(state: ScrapeCheckpoint, baseline: Baseline, *, is_rerun: bool) -> RunVerdict:
    """The verdict on a run whose last phase has ended. `baseline` is its recipe's last good run."""
    setup, check, tally, stop = state.setup, state.check, state.tally, state.listing.ending
    assert stop is not None
    if check.needs_browser and stop.reason not in ("page_limit", "item_limit"):
        note = check.browser_note or setup.structure.pagination.ai_analysis.special_notes
        stop = StopReason("needs_browser", note or "More items are loaded by the page's scripts.")
    verdict = judge_walk(stop, state.position.failures, state.listing.stated, tally)
    if failed := state.listing.failed_addresses:
        total = Notice(
            f"{failed:,} of {state.listing.address + 1:,} addresses failed.", "address_failed"
        )
        verdict = RunVerdict(
            "page_failed",
            [*verdict.problems, *state.listing.address_problems, total],
            verdict.doubts,
        )
    verdict = replace(verdict, doubts=[*verdict.doubts, *tally.doubts(setup.extraction)])
    if verdict.complete and state.listing.losses:
        verdict = RunVerdict("column_lost", state.listing.losses, verdict.doubts)
    if verdict.complete and is_rerun and tally.distinct_rows:
        verdict = _compare_with_baseline(verdict, state, baseline)
    return _judge_details(verdict, state.details) if state.details else verdict


def judge_walk(
    stop: StopReason, failures: list[str], stated: StatedTotals, tally: Tally
) -> RunVerdict:
    """The verdict on the walk of one address."""
    shortfall = _find_shortfall(stated, tally)
    is_total_met = bool(stated.items or stated.pages) and not shortfall
    # The last page may link to one beyond the end, and a listing may shrink.
    is_excusable = (stop.reason, len(failures)) in (("page_not_found", 1), ("paging_lost", 0))
    if is_excusable and is_total_met:
        return RunVerdict("total_reached")
    notes = [stop.message] if stop.message else []
    missing = [shortfall] if shortfall and stop.reason not in _USER_LIMITS else []
    if stop.is_cut_short:
        return RunVerdict(stop.reason, [stop.message, *failures, *missing])
    if failures:
        return RunVerdict("page_failed", [*failures, *missing], notes)
    return RunVerdict("shortfall" if missing else stop.reason, missing, notes)


def _find_shortfall(stated: StatedTotals, tally: Tally) -> str | None:
    """How the run falls short of the total that the listing states, if it does."""
    found, read = (
        tally.distinct_rows - tally.earlier.distinct_rows,
        tally.pages - tally.earlier.pages,
    )
    if stated.items:
        if found >= stated.items:
            return None
        text = f"The page says {stated.wording!r}, but {found:,} items were found."
        if repeats := (tally.left_out - tally.earlier.left_out)["duplicate"]:
            rows = counted(repeats, "repeated row")
            return Notice(f"{text} {rows} went uncounted.", "total_not_reached_with_repeats")
        return Notice(text, "total_not_reached")
    if stated.pages and read < stated.pages:
        pages = counted(stated.pages, "page")
        return Notice(f"The page states {pages}, but {read:,} were read.", "total_not_reached")
    return None


def _compare_with_baseline(
    verdict: RunVerdict, state: ScrapeCheckpoint, baseline: Baseline
) -> RunVerdict:
    earlier, now = baseline.memory, state.listing.memory
    if lost := list(_find_lost_columns(state, baseline)):
        return RunVerdict("column_lost", lost, verdict.doubts)
    # A listing may shrink, but hardly to exactly one full page.
    is_one_full_page = now.pages == 1 and now.page_one >= earlier.page_one
    is_sudden = state.check.redesigned or earlier.total > 2 * now.total
    is_explained = verdict.stop_reason in _USER_LIMITS or state.listing.stated.items
    if earlier.pages > 1 and is_one_full_page and is_sudden and not is_explained:
        problem = (
            f"The pager went missing: the last run had {earlier.pages:,} pages, and this had 1."
        )
        return RunVerdict("paging_lost", [problem], verdict.doubts)
    return replace(verdict, doubts=[*verdict.doubts, *_find_drops(earlier, now, state.columns)])


def _find_lost_columns(state: ScrapeCheckpoint, baseline: Baseline) -> Iterator[str]:
    """The columns that were full in the last good run, and broke beyond page one."""
    check, earlier, now = state.check, baseline.memory, state.listing.memory
    # Pages that have addresses were each checked as they came.
    blank_pages = state.tally.blank_pages if state.setup.structure.strategy in BY_ACTION else {}
    has_enough_rows = min(earlier.total, now.total) >= _MIN_ROWS_TO_COMPARE
    for name in (column.name for column in state.columns if column.type != "currency"):
        before, after = earlier.fill(name), now.fill(name)
        least_expected = before - 0.1 if check.redesigned else 0.5
        if name in blank_pages and before >= 0.9 and name not in baseline.gappy:
            yield f"{name} went missing on page {blank_pages[name]}."
        elif before >= 0.95 and after < least_expected and has_enough_rows:
            yield f"{name} went missing in {1 - after:.0%} of the rows."
        elif name in check.unseen and not after and earlier.filled.get(name, 0) > 2:
            yield f"{name} went missing, and could not be found again."


def _find_drops(earlier: Memory, now: Memory, columns: Sequence[Field]) -> Iterator[str]:
    """Falls in the number of rows or values, which may be true changes on the site."""
    if now.total * 2 <= earlier.total:
        yield f"The listing has {counted(now.total, 'row')}, down from {earlier.total:,}."
    for name in (column.name for column in columns):
        before, after = earlier.fill(name), now.fill(name)
        if before and not after:
            yield f"{name} is empty, though {before:.0%} of the rows had it last time."
        elif after < before - 0.3 and now.total >= 5:
            yield f"{name} is filled in {after:.0%} of the rows, down from {before:.0%}."


def _judge_details(verdict: RunVerdict, details: DetailState) -> RunVerdict:
    if verdict.complete and details.has_missed_pages:
        return RunVerdict("details_failed", details.warnings(), verdict.doubts)
    if verdict.complete and details.lost:
        return RunVerdict("column_lost", details.warnings(), verdict.doubts)
    return replace(verdict, doubts=[*verdict.doubts, *details.warnings()])
