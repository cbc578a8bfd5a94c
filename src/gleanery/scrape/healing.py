"""Checks a stored Source against the live listing before a run, and mends it with no model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gleanery.core.errors import FetchError, MissingPartError, NoListError
from gleanery.core.records import iso, utc_now
from gleanery.core.urls import is_web, without_fragment
from gleanery.core.values.context import Context
from gleanery.core.version import VERSION
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.extract.listing.reader import pager_of, read_page
from gleanery.extract.repair.memory import Memory
from gleanery.extract.repair.repair import Outcome, Repair
from gleanery.extract.repair.sheet import Sheet
from gleanery.html.document import Document
from gleanery.html.page_status import says_no_results
from gleanery.scrape.link_walk import link_at
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging import first_page
from gleanery.scrape.recipe import ScrapeRequest
from gleanery.scrape.recon import Recon
from gleanery.scrape.resemblance import FirstPage, unlikeness
from gleanery.scrape.structure import BY_ACTION, Overrides, Structure

_MAX_LATER_PAGES = 4


@dataclass
class Checkup:
    structure: Structure
    overrides: Overrides
    document: Document
    repairs: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What is broken and could not be mended."""
    reason: str = "column_lost"
    unseen: list[str] = field(default_factory=list)
    redesigned: bool = False
    is_empty: bool = False
    """Whether the page says that there are no results, and shows none."""
    needs_browser: str | None = None
    """Why the listing's later pages cannot be had, if they cannot."""


class Healer:
    def __init__(
        self, pages: Pages, request: ScrapeRequest, structure: Structure, memory: Memory
    ) -> None:
        self._pages = pages
        self._request = request
        self._structure = structure
        self._memory = memory
        self._declared = {rule.name: rule.type for rule in request.extraction.rules if rule.type}

    def run(self) -> Checkup:
        structure = self._structure.model_copy(deep=True)
        document = self._first_page(structure)
        checkup = Checkup(structure, self._request.overrides, document)
        if self._is_empty(document):
            return replace(checkup, is_empty=True)
        outcome = self._repaired(document, structure)
        if outcome.items_lost and self._may_be_scripted(document):
            outcome = self._in_browser(checkup) or outcome
        outcome.items_lost |= self._shows_only_suggestions(checkup.document, outcome.plan)
        if outcome.failed:
            return self._failed(checkup, outcome)
        self._adopt(checkup, outcome)
        if not self._request.is_file and self._paging_is_in_doubt(checkup):
            self._mend_paging(checkup)
        if checkup.repairs:
            _note_repair(checkup)
        return checkup

    def _first_page(self, structure: Structure) -> Document:
        if self._request.is_file:
            return self._pages.get(self._request.url, keep=True)
        return first_page(self._pages, self._request.url, structure)

    def _context(self, document: Document) -> Context:
        return Context(document.culture, utc_now(), self._request.extraction.date_order)

    def _repaired(self, document: Document, structure: Structure) -> Outcome:
        plan = structure.plan
        fields = tuple(replace(f, type=self._declared.get(f.name, f.type)) for f in plan.fields)
        repair = Repair(
            replace(plan, fields=fields),
            self._memory,
            self._context(document),
            self._request.extraction.needed(fields),
            chosen_by_user=self._request.overrides.item_selector is not None,
        )
        return repair.run(document, lambda: self._later_pages(document, structure))

    def _later_pages(self, document: Document, structure: Structure) -> list[Document]:
        """The next pages, to which old rows may have moved. The run then takes them unfetched."""
        found: list[Document] = []
        seen = {self._request.url, document.url}
        is_free = structure.engine == "http" and not self._request.is_file
        while is_free and len(found) < min(self._memory.pages - 1, _MAX_LATER_PAGES):
            url = read_page(document, self._context(document)).pager.next_url
            if not url or not is_web(url) or without_fragment(url) in seen:
                break
            seen.add(url := without_fragment(url))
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
        return are_few and not Sheet([document], plan, memory).known

    def _is_empty(self, document: Document) -> bool:
        """A redesigned listing may have such words too, in a box beside its items."""
        plan, memory = self._structure.plan, self._memory
        if not says_no_results(document) or extract(document, plan):
            return False
        other = learn_list(document, self._context(document))
        rows = [row.cells for row in extract(document, other)] if other else []
        if other is None or len(rows) * 2 < memory.page_one:
            return True
        known = FirstPage.of_cells(memory.rows[: memory.page_one], plan.fields)
        found = FirstPage.of_cells(rows, other.fields)
        return unlikeness(known, found, is_lenient=True) is not None

    def _may_be_scripted(self, document: Document) -> bool:
        request = self._request
        is_open = request.overrides.engine is None and not request.is_file
        is_plain = self._structure.engine == "http"
        return is_open and is_plain and document.has_scripts and bool(self._memory.rows)

    def _in_browser(self, checkup: Checkup) -> Outcome | None:
        structure = checkup.structure.model_copy(update={"engine": "browser"})
        try:
            document = self._first_page(structure)
        except MissingPartError as error:
            checkup.problems.append(f"The page's scripts may add them. {error}")
            return None
        outcome = self._repaired(document, structure)
        if outcome.items_lost:
            return None
        checkup.structure, checkup.document = structure, document
        checkup.repairs.append("Scripts now add the items, so the recipe uses the browser.")
        return outcome

    def _failed(self, checkup: Checkup, outcome: Outcome) -> Checkup:
        hopeless = (
            "could not be found again"
            if self._memory.rows
            else "no earlier run shows what they held"
        )
        if outcome.items_lost:
            selector, title = self._structure.plan.item_selector, checkup.document.title
            heading = f" The page's title is {title[:60]!r}." if title else ""
            lost = [f"The items ({selector}) went missing, and {hopeless}.{heading}"]
        else:
            selectors = {field.name: field.selector for field in outcome.plan.fields}
            lost = [
                f"{name} {how}, and could not be found again."
                if self._memory.values(name)
                else f"{name} {how} at {selectors[name]}, and no earlier run shows what it held."
                for name, how in outcome.lost.items()
            ]
        checkup.problems[:0] = lost
        checkup.reason = "items_lost" if outcome.items_lost else "column_lost"
        checkup.structure, checkup.repairs = self._structure, []
        return checkup

    def _adopt(self, checkup: Checkup, outcome: Outcome) -> None:
        old, new, structure = self._structure.plan, outcome.plan, checkup.structure
        learned = {field.name: field for field in old.fields}
        structure.navigation.item_selector = new.item_selector
        structure.navigation.item_span = new.item_span
        structure.content_structure.typical_fields = [
            f.with_format(learned[f.name].format) if f.name in self._declared else f
            for f in new.fields
        ]
        checkup.unseen, checkup.redesigned = outcome.unseen, outcome.redesigned
        checkup.repairs += _told(old, new, outcome)

    def _paging_is_in_doubt(self, checkup: Checkup) -> bool:
        structure, document = checkup.structure, checkup.document
        strategy, selector = structure.pagination.strategy, structure.navigation.next_selector
        if self._request.extraction.page_count == 1:
            return False
        if structure.pagination.confidence == "low" or (checkup.redesigned and strategy != "none"):
            return True
        is_by_action = strategy in BY_ACTION
        if selector and (
            document.select(selector) if is_by_action else link_at(document, selector)
        ):
            return False
        if selector and self._memory.pages > 1:
            return True
        if structure.engine != "http" or not document.has_scripts:
            return False
        pager = pager_of(document, extract(document, structure.plan))
        return pager.scripted is not None and not pager.next_url

    def _mend_paging(self, checkup: Checkup) -> None:
        structure, before = checkup.structure, checkup.overrides
        chosen = before.next_selector
        kept = chosen if chosen and checkup.document.select(chosen) else None
        engine = before.engine or (None if structure.engine == "http" else structure.engine)
        items = structure.plan.item_selector
        asked = Overrides(item_selector=items, next_selector=kept, engine=engine)
        try:
            found = Recon(self._pages, self._request.url, asked, None).run()
        except NoListError:  # the walk goes by the stored paging, and its end is checked
            return
        checkup.needs_browser = found.note if found.needs_browser else None
        if found.strategy == "none" or found.confidence == "low":
            return
        paging = found.structure.pagination
        paging.navigation_schema.item_span = structure.navigation.item_span
        paging.navigation_schema.item_selector = items
        paging.ai_analysis.model_used = structure.pagination.ai_analysis.model_used
        if (paging.strategy, paging.navigation_schema) != (
            structure.pagination.strategy,
            structure.navigation,
        ):
            control = paging.navigation_schema.next_selector
            way = paging.strategy.replace("_", " ") + (f" ({control})" if control else "")
            checkup.repairs.append(f"The paging changed, and is now by {way}.")
            structure.pagination, structure.engine = paging, found.engine
            checkup.overrides = before.model_copy(update={"next_selector": kept})


def told_of_page(page: int, old: ListPlan, outcome: Outcome) -> list[str]:
    """What a later page needed, or what it lost."""
    if outcome.items_lost:
        return [f"The items on page {page} could not be told from other content."]
    lost = [
        f"{name} {how} on page {page}, and could not be found again."
        for name, how in outcome.lost.items()
    ]
    return lost or [f"On page {page}: {one}" for one in _told(old, outcome.plan, outcome)]


def _told(old: ListPlan, new: ListPlan, outcome: Outcome) -> list[str]:
    told = []
    if (old.item_selector, old.item_span) != (new.item_selector, new.item_span):
        told.append(f"The items moved from {old.item_selector} to {new.item_selector}.")
    before, after = ({field.name: field for field in plan.fields} for plan in (old, new))
    for name, how in outcome.repaired.items():
        told.append(
            f"{name} {how} at {_where(before[name])}, and was found at {_where(after[name])}."
        )
    if dropped := _dropped(old.fields, new.fields):
        told.append(f"Gone from the page, but not among the recipe's fields: {dropped}.")
    return told


def _dropped(old: Sequence[Field], new: Sequence[Field]) -> str:
    kept = {field.name for field in new}
    return ", ".join(field.name for field in old if field.name not in kept)


def _where(field: Field) -> str:
    return field.selector + (f" ({field.attribute})" if field.attribute else "")


def _note_repair(checkup: Checkup) -> None:
    analysis = checkup.structure.pagination.ai_analysis
    analysis.special_notes = f"Repaired by the built-in analysis. {' '.join(checkup.repairs)}"
    analysis.analyzer_version = VERSION
    # A version that came from a file was never analysed, and stays out of other users' scrapes.
    analysis.analyzed_at = analysis.analyzed_at and iso(utc_now())
