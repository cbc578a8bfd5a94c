"""Pages through a listing by Firecrawl's clicks and scrolls, always from page one.

Firecrawl runs a whole batch of actions in one request. Its snapshots are read afterwards.
"""

from dataclasses import dataclass, field, replace

from gleanery.core import loop
from gleanery.core.errors import FetchError
from gleanery.core.notices import Notice, restate
from gleanery.core.text import counted
from gleanery.core.urls import is_web, resolve, same_site
from gleanery.extract.listing.analysis import find_pager
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.pagination.controls import Control, find_control_selector
from gleanery.fetch.errors import (
    GONE_STATUSES,
    ActionsRefusedError,
    TransientError,
    error_for_status,
)
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl import (
    MAX_ACTIONS,
    MAX_WAIT_MS,
    Capture,
    CssQuery,
    PagingActions,
    ScriptRequest,
    StepReport,
)
from gleanery.html.css import translate
from gleanery.scrape.ending import StopReason
from gleanery.scrape.firecrawl_pages import FirecrawlPages
from gleanery.scrape.page_status import ListingJudge
from gleanery.scrape.paging.walk import ListingPage, ListSnapshot, Walk, read_snapshot
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import BY_ACTION, Structure

NO_ACTIONS = Notice(
    "This Firecrawl does not click or scroll, as a self-hosted one cannot.", "firecrawl_no_actions"
)
_MAX_BATCHES = 3
_MAX_IDLE_MOVES = 3
_NO_MORE = StopReason("no_new_items")


@dataclass(frozen=True)
class ActionPlan:
    """What a batch looks for and clicks, in our own selectors."""

    listing: ListPlan
    selector: str | None = None
    first_number: int | None = None
    """Page one's number, if it is the page numbers that are clicked."""

    @classmethod
    def of(cls, structure: Structure) -> "ActionPlan":
        navigation = structure.navigation
        by_number = structure.strategy == "spa" and not navigation.next_selector
        number = navigation.start_page if by_number else None
        return cls(structure.plan, navigation.next_selector, number)

    @property
    def moves(self) -> PagingActions:
        control = CssQuery(*translate(self.selector)) if self.selector else None
        return PagingActions(
            CssQuery(*translate(self.listing.item_selector)), control, self.first_number
        )


@dataclass
class ActionBatch:
    plan: ActionPlan
    views: list[ListSnapshot] = field(default_factory=list)
    """Page one, and then each view that brought items."""
    actions: list[str] = field(default_factory=list)
    """What brought each view: open, click or scroll."""
    stop: StopReason | FetchError = _NO_MORE
    found_no_control: bool = False
    """Whether it ended with nothing left to click, rather than with a click that was in vain."""


def walk(pages: FirecrawlPages, request: ScrapeRequest, structure: Structure) -> Walk:
    url, is_chosen = request.url, request.overrides.next_selector is not None
    try:
        batch = run_batch(pages, url, ActionPlan.of(structure), trust_selector=is_chosen)
    except ActionsRefusedError:
        return (yield from _walk_without_actions(pages, url, structure))
    except FetchError:
        if pages.has(url):  # page one is paid for
            yield _read_first_page(pages, url, structure)
        raise
    finally:
        pages.forget_actions(url)
    for view in batch.views:
        yield ListingPage(view.document, view.rows if structure.strategy == "spa" else view.fresh)
    if isinstance(batch.stop, FetchError):
        raise batch.stop
    return batch.stop


def prefetch_first_page(pages: FirecrawlPages, url: str, structure: Structure) -> None:
    """Take page one from the batch that the walk will need in any case, which saves a credit."""
    if pages.has(url) or structure.strategy not in (*BY_ACTION, "none"):
        return
    try:
        captures = pages.run_actions(url, ActionPlan.of(structure).moves)
    except ActionsRefusedError:
        return  # the walk meets it again, and reports it
    pages.keep(url, captures[0].parse())


def may_have_scripted_pager(pages: FirecrawlPages, url: str, structure: Structure) -> bool:
    prefetch_first_page(pages, url, structure)
    document = pages.get_listing(url, structure.plan, keep=True)
    pager = find_pager(document, extract(document, structure.plan))
    return not pager.next_url and (document.has_scripts or pager.scripted is not None)


def run_batch(
    pages: FirecrawlPages, url: str, plan: ActionPlan, *, trust_selector: bool
) -> ActionBatch:
    """Run the actions, and again if they end at a control that the plan did not name."""
    for _ in range(_MAX_BATCHES):
        batch = ActionBatch(plan)
        captures = pages.run_actions(url, plan.moves)
        try:
            batch.stop = _read_captures(pages.fetcher, captures, batch)
        except FetchError as error:
            batch.stop = error
        control = None if trust_selector else _find_untried_control(batch)
        if control is None:
            return batch
        plan = _add_control(batch, control)
        if plan == batch.plan:
            break
    note = Notice(
        f"Page {len(batch.views)} has a control for more items that could not be clicked through "
        "Firecrawl.",
        "firecrawl_cannot_click",
    )
    return replace(batch, stop=StopReason("needs_browser", note))


def _walk_without_actions(pages: FirecrawlPages, url: str, structure: Structure) -> Walk:
    page = _read_first_page(pages, url, structure)
    yield page
    if structure.strategy in BY_ACTION or find_pager(page.document, page.rows).scripted:
        note = restate(f"More items are loaded by the page's scripts. {NO_ACTIONS}", NO_ACTIONS)
        return StopReason("needs_browser", note)
    return StopReason("no_next_link")


def _read_first_page(pages: FirecrawlPages, url: str, structure: Structure) -> ListingPage:
    document = pages.get_listing(url, structure.plan)
    if rows := extract(document, structure.plan):
        return ListingPage(document, rows)
    raise FetchError(url, "it has none of the listing's items")


def _read_captures(fetcher: Fetcher, captures: list[Capture], batch: ActionBatch) -> StopReason:
    """Add to the batch each snapshot that brought items. Raises `FetchError` at a failed step."""
    idle_moves = 0
    for capture in captures:
        report = capture.report
        assert report is not None
        before = batch.views[-1].keys if batch.views else []
        view = read_snapshot(capture.parse(), batch.plan.listing, before)
        _require_good_step(fetcher, capture.url, report, view, is_first=not batch.views)
        if view.fresh:
            if any(view.content == earlier.content for earlier in batch.views):
                return StopReason("duplicate_items")
            batch.views.append(view)
            batch.actions.append(report.outcome)
            idle_moves = 0
        elif report.outcome in ("click", "scroll"):
            idle_moves += 1  # the script saw a change that is none, such as a countdown in a row
        if idle_moves == _MAX_IDLE_MOVES or (report.outcome == "end" and not view.fresh):
            if not view.rows:  # a page with no items is the end only if it is a good page
                judge = ListingJudge(is_rendered=True)
                judge.add_good_page(batch.views[-1].document)
                judge.require_listing(view.document, [], view.document.url)
            batch.found_no_control = report.outcome == "end" and not report.clicked
            return _NO_MORE
        if report.outcome == "end":
            note = Notice("Items were still coming when Firecrawl stopped.", "firecrawl_limit")
            return StopReason("action_limit", note)
        if report.outcome == "halt":
            break
    note = Notice(
        f"Stopped after {counted(len(batch.views), 'page')}, and the listing may have more: one "
        f"request to Firecrawl holds at most {MAX_ACTIONS} actions and {MAX_WAIT_MS // 1000} s of "
        "waiting, and another would start from page one.",
        "firecrawl_limit",
    )
    return StopReason("action_limit", note)


def _require_good_step(
    fetcher: Fetcher, url: str, report: StepReport, view: ListSnapshot, *, is_first: bool
) -> None:
    """Raise if the step failed, or made a request that robots.txt forbids."""
    if report.outcome == "error":
        raise FetchError(url, f"the paging script failed in Firecrawl ({report.error[:200]!r})")
    requests = [r for r in report.requests if is_web(r.url) and resolve(url, r.url) == r.url]
    for request in requests:
        if request.action != "open" and same_site(request.url, url):
            fetcher.wait(loop.submit(fetcher.permit(request.url)))
    failure = next(filter(None, (_find_failure(request, url) for request in requests)), None)
    if is_first and not view.rows:
        raise failure or FetchError(url, "it has none of the listing's items")
    # A lone new row beside a failure is the page's error message.
    if failure and not is_first and len(view.fresh) <= 1:
        raise failure


def _find_failure(request: ScriptRequest, page_url: str) -> FetchError | None:
    is_own = same_site(request.url, page_url)
    if not request.status:
        cause = "no answer in time" if request.status is None else "the request broke off"
        return TransientError(request.url, cause) if is_own else None
    if request.action == "scroll" and request.status in GONE_STATUSES:
        return None  # feeds commonly end so
    failure = error_for_status(request.url, request.status, {})
    # Another site's refusal is usually a tracker's, but its outage may be an API's.
    return failure if is_own or isinstance(failure, TransientError) else None


def _find_untried_control(batch: ActionBatch) -> Control | None:
    """A control that the last page still has: a stale selector must not pass for the end."""
    if batch.stop != _NO_MORE or not batch.found_no_control:
        return None
    last, selector = batch.views[-1], batch.plan.selector
    pager = find_pager(last.document, last.rows)
    control = pager.scripted or pager.next_link
    if control is None or selector is None:
        return control
    named = last.document.tree.elements_of(last.document.select(selector))
    is_named = any(e.contains(control.element) or control.element.contains(e) for e in named)
    return None if is_named else control


def _add_control(batch: ActionBatch, control: Control) -> ActionPlan:
    """The batch's plan, widened to click that control too."""
    plan = batch.plan
    if control.number is not None:
        first = batch.views[0]
        number = find_pager(first.document, first.rows).current_number
        return replace(plan, first_number=1 if number is None else number)
    selector = find_control_selector(batch.views[-1].document, control)
    return replace(plan, selector=", ".join(filter(None, (plan.selector, selector))) or None)
