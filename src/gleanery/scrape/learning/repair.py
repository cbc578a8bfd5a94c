"""Checks a stored Source against the live listing before a run, and repairs it with no model."""

from dataclasses import dataclass, field, replace

from gleanery.core.errors import FetchError, MissingPartError, NoListError
from gleanery.core.records import iso, utc_now
from gleanery.core.urls import is_web, without_fragment
from gleanery.core.version import VERSION
from gleanery.extract.listing.analysis import analyse_page, find_pager, learn_list
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.extract.repair.memory import Memory
from gleanery.extract.repair.repair import ListRepair, RepairOutcome
from gleanery.extract.repair.sample import ItemSample
from gleanery.html.document import Document
from gleanery.html.page_status import says_no_results
from gleanery.scrape.ending import StopCode
from gleanery.scrape.extraction import apply_declared_types
from gleanery.scrape.identity import ListingProfile, find_mismatch
from gleanery.scrape.learning.analyser import analyse_listing
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.by_link import find_link
from gleanery.scrape.paging.strategies import load_first_page
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import BY_ACTION, Overrides, Structure

_MAX_LATER_PAGES = 4


@dataclass
class SourceCheck:
    """The Source as page one now needs it, and what it took to get there."""

    structure: Structure
    overrides: Overrides
    document: Document
    repairs: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What is broken and could not be mended."""
    stop_reason: StopCode = "column_lost"
    unseen: list[str] = field(default_factory=list)
    """The columns that page one lacks, so that they could not be tried."""
    redesigned: bool = False
    has_no_results: bool = False
    browser_note: str | None = None
    """Why the listing's later pages cannot be had, if they cannot."""


class SourceChecker:
    def __init__(
        self,
        pages: Pages,
        request: ScrapeRequest,
        structure: Structure,
        memory: Memory,
        last_landing: str | None = None,
    ) -> None:
        """`memory` is of the last good run, and `last_landing` where its page one was."""
        self._pages = pages
        self._request = request
        self._structure = structure
        self._memory = memory
        self._last_landing = last_landing
        self._context = request.extraction.context_for

    def run(self) -> SourceCheck:
        structure = self._structure.model_copy(deep=True)
        document = self._load_first_page(structure)
        check = SourceCheck(structure, self._request.overrides, document)
        if self._has_no_results(document):
            return replace(check, has_no_results=True)
        outcome = self._repair(document, structure)
        if outcome.items_lost and self._may_be_scripted(document):
            outcome = self._repair_in_browser(check) or outcome
        outcome.items_lost |= self._shows_only_suggestions(check.document, outcome.plan)
        if outcome.failed:
            return self._report_losses(check, outcome)
        self._apply_repair(check, outcome)
        if not self._request.is_file and self._is_paging_in_doubt(check):
            self._repair_paging(check)
        if check.repairs:
            _annotate_repair(check)
        return check

    def _load_first_page(self, structure: Structure) -> Document:
        if self._request.is_file:
            return self._pages.get(self._request.url, keep=True)
        return load_first_page(self._pages, self._request.url, structure, self._last_landing)

    def _repair(self, document: Document, structure: Structure) -> RepairOutcome:
        fields = tuple(apply_declared_types(self._request.extraction, structure.fields))
        repair = ListRepair(
            replace(structure.plan, fields=fields),
            self._memory,
            self._context(document),
            self._request.extraction.needed_cells(fields),
            chosen_by_user=self._request.overrides.item_selector is not None,
        )
        return repair.run(document, lambda: self._load_later_pages(document, structure))

    def _load_later_pages(self, document: Document, structure: Structure) -> list[Document]:
        """The next pages, to which old rows may have moved. They are kept for the walk."""
        found: list[Document] = []
        seen = {self._request.url, document.url}
        is_cheap = structure.engine == "http" and not self._request.is_file
        while is_cheap and len(found) < min(self._memory.pages - 1, _MAX_LATER_PAGES):
            url = analyse_page(document, self._context(document)).pager.next_url
            url = without_fragment(url) if url and is_web(url) else None
            if url is None or url in seen:
                break
            seen.add(url)
            try:
                document = self._pages.get(url, keep=True)
            except FetchError:  # kept too, so the walk meets it and reports it
                break
            found.append(document)
        return found

    def _shows_only_suggestions(self, document: Document, plan: ListPlan) -> bool:
        """Whether the page says that it found nothing, and offers a few other items."""
        memory = self._memory
        if not (memory.rows and says_no_results(document)):
            return False
        are_few = len(extract(document, plan)) * 2 < memory.page_one
        return are_few and not ItemSample([document], plan, memory).known

    def _has_no_results(self, document: Document) -> bool:
        """Whether the page says so and shows none. A redesign may have the words in a side box."""
        plan, memory = self._structure.plan, self._memory
        if not says_no_results(document) or extract(document, plan):
            return False
        other = learn_list(document, self._context(document))
        rows = [row.cells for row in extract(document, other)] if other else []
        if other is None or len(rows) * 2 < memory.page_one:
            return True
        known = ListingProfile.of_cells(memory.rows[: memory.page_one], plan.fields)
        found = ListingProfile.of_cells(rows, other.fields)
        return find_mismatch(known, found, is_lenient=True) is not None

    def _may_be_scripted(self, document: Document) -> bool:
        request = self._request
        may_switch = request.overrides.engine is None and not request.is_file
        is_plain = self._structure.engine == "http"
        return may_switch and is_plain and document.has_scripts and bool(self._memory.rows)

    def _repair_in_browser(self, check: SourceCheck) -> RepairOutcome | None:
        structure = check.structure.model_copy(update={"engine": "browser"})
        try:
            document = self._load_first_page(structure)
        except MissingPartError as error:
            check.problems.append(f"The page's scripts may add them. {error}")
            return None
        outcome = self._repair(document, structure)
        if outcome.items_lost:
            return None
        check.structure, check.document = structure, document
        check.repairs.append("Scripts now add the items, so the recipe uses the browser.")
        return outcome

    def _report_losses(self, check: SourceCheck, outcome: RepairOutcome) -> SourceCheck:
        if outcome.items_lost:
            selector, title = self._structure.plan.item_selector, check.document.title
            heading = f" The page's title is {title[:60]!r}." if title else ""
            why = "no earlier run shows what they held"
            if self._memory.rows:
                why = "could not be found again"
            lost = [f"The items ({selector}) went missing, and {why}.{heading}"]
        else:
            selectors = {field.name: field.selector for field in outcome.plan.fields}
            lost = [
                f"{name} {how}, and could not be found again."
                if self._memory.values(name)
                else f"{name} {how} at {selectors[name]}, and no earlier run shows what it held."
                for name, how in outcome.lost.items()
            ]
        check.problems[:0] = lost
        check.stop_reason = "items_lost" if outcome.items_lost else "column_lost"
        check.structure, check.repairs = self._structure, []
        return check

    def _apply_repair(self, check: SourceCheck, outcome: RepairOutcome) -> None:
        old, new, structure = self._structure.plan, outcome.plan, check.structure
        declared = self._request.extraction.declared_types  # these are the user's, not the Source's
        learned = {field.name: field for field in old.fields}
        structure.navigation.item_selector = new.item_selector
        structure.navigation.item_span = new.item_span
        structure.content_structure.typical_fields = [
            f.with_format(learned[f.name].format) if f.name in declared else f for f in new.fields
        ]
        check.unseen, check.redesigned = outcome.unseen, outcome.redesigned
        check.repairs += _describe_repair(old, outcome)

    def _is_paging_in_doubt(self, check: SourceCheck) -> bool:
        structure, document = check.structure, check.document
        strategy, selector = structure.strategy, structure.navigation.next_selector
        if self._request.extraction.page_count == 1:
            return False
        if structure.pagination.confidence == "low" or (check.redesigned and strategy != "none"):
            return True
        if selector:
            is_clicked = strategy in BY_ACTION
            control = document.select(selector) if is_clicked else find_link(document, selector)
            if control:
                return False
            if self._memory.pages > 1:
                return True
        if structure.engine != "http" or not document.has_scripts:
            return False
        pager = find_pager(document, extract(document, structure.plan))
        return pager.scripted is not None and not pager.next_url

    def _repair_paging(self, check: SourceCheck) -> None:
        structure, before = check.structure, check.overrides
        chosen = before.next_selector
        kept = chosen if chosen and check.document.select(chosen) else None
        engine = before.engine or (None if structure.engine == "http" else structure.engine)
        items = structure.plan.item_selector
        asked = Overrides(item_selector=items, next_selector=kept, engine=engine)
        try:
            found = analyse_listing(self._pages, self._request, asked)
        except NoListError:  # the walk goes by the stored paging, and its end is checked
            return
        check.browser_note = found.note if found.needs_browser else None
        if not found.has_confirmed_paging:
            return
        paging = found.structure.pagination
        navigation = paging.navigation_schema
        navigation.item_selector, navigation.item_span = items, structure.navigation.item_span
        paging.ai_analysis.model_used = structure.pagination.ai_analysis.model_used
        if paging.strategy != structure.strategy or navigation != structure.navigation:
            control = navigation.next_selector
            way = paging.strategy.replace("_", " ") + (f" ({control})" if control else "")
            check.repairs.append(f"The paging changed, and is now by {way}.")
            structure.pagination, structure.engine = paging, found.engine
            check.overrides = before.model_copy(update={"next_selector": kept})


def describe_page_repair(page: int, old: ListPlan, outcome: RepairOutcome) -> list[str]:
    """What a later page needed, or what it lost."""
    if outcome.items_lost:
        return [f"The items on page {page} could not be told from other content."]
    lost = [
        f"{name} {how} on page {page}, and could not be found again."
        for name, how in outcome.lost.items()
    ]
    return lost or [f"On page {page}: {one}" for one in _describe_repair(old, outcome)]


def _describe_repair(old: ListPlan, outcome: RepairOutcome) -> list[str]:
    new, messages = outcome.plan, []
    if (old.item_selector, old.item_span) != (new.item_selector, new.item_span):
        messages.append(f"The items moved from {old.item_selector} to {new.item_selector}.")
    before, after = ({field.name: field for field in plan.fields} for plan in (old, new))
    for name, how in outcome.repaired.items():
        old_place, new_place = _describe_place(before[name]), _describe_place(after[name])
        messages.append(f"{name} {how} at {old_place}, and was found at {new_place}.")
    if dropped := ", ".join(name for name in before if name not in after):
        messages.append(f"Gone from the page, but not among the recipe's fields: {dropped}.")
    return messages


def _describe_place(field: Field) -> str:
    return field.selector + (f" ({field.attribute})" if field.attribute else "")


def _annotate_repair(check: SourceCheck) -> None:
    analysis = check.structure.pagination.ai_analysis
    analysis.special_notes = f"Repaired by the built-in analysis. {' '.join(check.repairs)}"
    analysis.analyzer_version = VERSION
    # A version that came from a file was never analysed, and stays out of other users' scrapes.
    analysis.analyzed_at = analysis.analyzed_at and iso(utc_now())
