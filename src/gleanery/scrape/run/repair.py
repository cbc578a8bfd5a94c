"""Checks a stored Source against the live listing before a run, and repairs it with no model."""

from dataclasses import replace

from gleanery.core.errors import FetchError, MissingPartError, NoListError
from gleanery.core.notices import Notice, restate
from gleanery.core.records import iso, utc_now
from gleanery.core.urls import is_web, without_fragment
from gleanery.core.version import VERSION
from gleanery.extract.data.parsing import DataError
from gleanery.extract.listing.analysis import analyse_page, has_only_scripted_pager, learn_list
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.extract.repair.memory import Memory
from gleanery.extract.repair.repair import ListRepair, RepairOutcome
from gleanery.extract.repair.sample import ItemSample
from gleanery.html.document import Document
from gleanery.html.page_status import says_no_results
from gleanery.scrape.data.check import DataCheck, check_data
from gleanery.scrape.data.discovery import describe_api_failure, may_read_own_api, rediscover_api
from gleanery.scrape.ending import RunVerdict, StopCode
from gleanery.scrape.extraction import apply_declared_types
from gleanery.scrape.identity import ListingProfile, find_mismatch
from gleanery.scrape.learning.analyser import analyse_listing
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.by_link import find_link
from gleanery.scrape.paging.strategies import load_first_page
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import SourceCheck
from gleanery.scrape.structure import BY_ACTION, Overrides, Structure

_MAX_LATER_PAGES = 4


class PastRepairError(Exception):
    """The selectors no longer fit the listing, and could not be mended."""

    def __init__(self, verdict: RunVerdict) -> None:
        super().__init__(" ".join(verdict.problems))
        self.verdict = verdict


class SourceChecker:
    """After `run`, `structure` is as page one now needs it, and `document` is that page."""

    document: Document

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
        self._stored = structure
        self._memory = memory
        self._last_landing = last_landing
        self._context = request.extraction.context_for
        self._problems: list[str] = []
        self.structure = structure.model_copy(deep=True)
        self.result = SourceCheck()

    def run(self) -> None:
        stored, request = self._stored, self._request
        if stored.is_data:
            self._check_data_address()
        elif stored.api and may_read_own_api(request) and not request.examples:
            self._check_own_api()
        else:
            self._check_page()
        if repairs := self.result.repairs:
            analysis = self.structure.pagination.ai_analysis
            analysis.special_notes = f"Repaired by the built-in analysis. {' '.join(repairs)}"
            analysis.analyzer_version = VERSION
            # A version from a file was never analysed, and stays out of other users' scrapes.
            analysis.analyzed_at = analysis.analyzed_at and iso(utc_now())

    def _check_data_address(self) -> None:
        try:
            checked = check_data(self._pages, self._request, self._stored, self._memory)
        except DataError as error:
            problem = f"The records of {self._request.url} went missing: {error}."
            raise PastRepairError(RunVerdict("items_lost", [problem])) from error
        if checked.lost:
            problems = [
                f"{name} went missing, and could not be found again." for name in checked.lost
            ]
            raise PastRepairError(RunVerdict("column_lost", problems))
        self._adopt(checked)

    def _check_own_api(self) -> None:
        """If the API fails, the page is read, and may show another."""
        try:
            checked = check_data(self._pages, self._request, self._stored, self._memory)
        except (FetchError, DataError) as error:
            reason = str(error)
        else:
            if not checked.lost:
                self._adopt(checked)
                return
            reason = f"its records have no {', '.join(checked.lost)}"
        notice, self.structure.api = describe_api_failure(reason), None
        try:
            self._check_page()
        except MissingPartError as error:
            problem = f"The site's own API did not give the listing ({reason}). {error}"
            raise PastRepairError(RunVerdict("needs_browser", [restate(problem, error)])) from error
        if self.result.has_no_results:
            self.structure.api = self._stored.api
            return
        self.structure = rediscover_api(self._pages, self._request, self.structure)
        if self.structure.api:
            notice = Notice(f"{notice} It led to data that gives its rows again.")
        self.result.repairs.insert(0, notice)

    def _adopt(self, checked: DataCheck) -> None:
        self.structure, self.document = checked.structure, checked.document
        self.result.repairs += checked.repairs

    def _check_page(self) -> None:
        self.document = self._load_first_page(self.structure)
        if self._has_no_results():
            self.result.has_no_results = True
            return
        outcome = self._repair(self.document, self.structure)
        if outcome.items_lost and self._may_be_scripted():
            outcome = self._repair_in_browser() or outcome
        outcome.items_lost |= self._shows_only_suggestions(outcome.plan)
        if outcome.failed:
            reason: StopCode = "items_lost" if outcome.items_lost else "column_lost"
            raise PastRepairError(RunVerdict(reason, self._describe_loss(outcome) + self._problems))
        self._apply_repair(outcome)
        if not self._request.is_file and self._is_paging_in_doubt():
            self._repair_paging()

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

    def _shows_only_suggestions(self, plan: ListPlan) -> bool:
        """Whether the page says that it found nothing, and offers a few other items."""
        document, memory = self.document, self._memory
        if not (memory.rows and says_no_results(document)):
            return False
        are_few = len(extract(document, plan)) * 2 < memory.page_one
        return are_few and not ItemSample([document], plan, memory).known

    def _has_no_results(self) -> bool:
        """Whether the page says so and shows none. A redesign may have the words in a side box."""
        document, plan, memory = self.document, self._stored.plan, self._memory
        if not says_no_results(document) or extract(document, plan):
            return False
        other = learn_list(document, self._context(document))
        rows = [row.cells for row in extract(document, other)] if other else []
        if other is None or len(rows) * 2 < memory.page_one:
            return True
        known = ListingProfile.of_cells(memory.rows[: memory.page_one], plan.fields)
        found = ListingProfile.of_cells(rows, other.fields)
        return find_mismatch(known, found, is_lenient=True) is not None

    def _may_be_scripted(self) -> bool:
        request = self._request
        may_switch = request.overrides.engine is None and not request.is_file
        is_plain = self._stored.engine == "http"
        return may_switch and is_plain and self.document.has_scripts and bool(self._memory.rows)

    def _repair_in_browser(self) -> RepairOutcome | None:
        structure = self.structure.model_copy(update={"engine": "browser"})
        try:
            document = self._load_first_page(structure)
        except MissingPartError as error:
            self._problems.append(f"The page's scripts may add them. {error}")
            return None
        outcome = self._repair(document, structure)
        if outcome.items_lost:
            return None
        self.structure, self.document = structure, document
        self.result.repairs.append("Scripts now add the items, so the recipe uses the browser.")
        return outcome

    def _describe_loss(self, outcome: RepairOutcome) -> list[str]:
        if outcome.items_lost:
            selector, title = self._stored.plan.item_selector, self.document.title
            heading = f" The page's title is {title[:60]!r}." if title else ""
            why = "no earlier run shows what they held"
            if self._memory.rows:
                why = "could not be found again"
            return [f"The items ({selector}) went missing, and {why}.{heading}"]
        selectors = {field.name: field.selector for field in outcome.plan.fields}
        return [
            f"{name} {how}, and could not be found again."
            if self._memory.values(name)
            else f"{name} {how} at {selectors[name]}, and no earlier run shows what it held."
            for name, how in outcome.lost.items()
        ]

    def _apply_repair(self, outcome: RepairOutcome) -> None:
        old, new, structure = self._stored.plan, outcome.plan, self.structure
        declared = self._request.extraction.declared_types  # these are the user's, not the Source's
        learned = {field.name: field for field in old.fields}
        structure.navigation.item_selector = new.item_selector
        structure.navigation.item_span = new.item_span
        structure.content_structure.typical_fields = [
            f.with_format(learned[f.name].format) if f.name in declared else f for f in new.fields
        ]
        self.result.unseen, self.result.redesigned = outcome.unseen, outcome.redesigned
        self.result.repairs += _describe_repair(old, outcome)

    def _is_paging_in_doubt(self) -> bool:
        structure, document = self.structure, self.document
        strategy, selector = structure.strategy, structure.navigation.next_selector
        if self._request.extraction.page_count == 1:
            return False
        is_redesigned = self.result.redesigned and strategy != "none"
        if structure.pagination.confidence == "low" or is_redesigned:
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
        return has_only_scripted_pager(document, extract(document, structure.plan))

    def _repair_paging(self) -> None:
        structure, before = self.structure, self._request.overrides
        chosen = before.next_selector
        kept = chosen if chosen and self.document.select(chosen) else None
        engine = before.engine or (None if structure.engine == "http" else structure.engine)
        items = structure.plan.item_selector
        asked = Overrides(item_selector=items, next_selector=kept, engine=engine)
        try:
            found = analyse_listing(self._pages, self._request, asked)
        except NoListError:  # the walk goes by the stored paging, and its end is checked
            return
        if found.needs_browser:
            self.result.needs_browser, self.result.browser_note = True, found.note
        if not found.has_confirmed_paging:
            return
        paging = found.structure.pagination
        navigation = paging.navigation_schema
        navigation.item_selector, navigation.item_span = items, structure.navigation.item_span
        paging.ai_analysis.analyzed_at = structure.pagination.ai_analysis.analyzed_at
        paging.ai_analysis.model_used = structure.pagination.ai_analysis.model_used
        if paging.strategy != structure.strategy or navigation != structure.navigation:
            control = navigation.next_selector
            way = paging.strategy.replace("_", " ") + (f" ({control})" if control else "")
            self.result.repairs.append(f"The paging changed, and is now by {way}.")
            structure.pagination, structure.engine = paging, found.engine
            self.result.overrides = before.model_copy(update={"next_selector": kept})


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
