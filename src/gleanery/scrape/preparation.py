"""The first step of a run: settle which selectors it goes by, and open its dataset."""

from contextlib import closing
from dataclasses import dataclass, field

import sqlalchemy as sa

from gleanery.core.errors import FetchError, NoListError
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.core.stopping import interruptible
from gleanery.datasets import catalog
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Cells, ListPlan
from gleanery.extract.repair.memory import MAX_ROWS, Memory, clipped
from gleanery.fetch.documents import page_of
from gleanery.fetch.execution import Engine
from gleanery.html.document import Document
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import model_for
from gleanery.scrape import recipe_book, saving, sources
from gleanery.scrape.assisted.recon import assisted_recon
from gleanery.scrape.baseline import baseline_for, baseline_of, selectors_digest
from gleanery.scrape.checkpoint import Checkpoint
from gleanery.scrape.details.state import DetailState, link_field
from gleanery.scrape.findings import Findings
from gleanery.scrape.fitting import fitted, with_types_held
from gleanery.scrape.gathering import Gatherer, Tally
from gleanery.scrape.healing import Checkup, Healer
from gleanery.scrape.identity import have_items_in_common, may_hold_tokens, with_tokens
from gleanery.scrape.pages import Pages
from gleanery.scrape.recipe import ScrapeRequest
from gleanery.scrape.recon import Recon
from gleanery.scrape.renaming import renamed_structure
from gleanery.scrape.resemblance import FirstPage, unlikeness
from gleanery.scrape.samples import sample_of
from gleanery.scrape.sources import SourceVersion
from gleanery.scrape.structure import Structure
from gleanery.scrape.walk import Ending, Position

REPAIRED = "The site has changed. Repaired the recipe"


@dataclass
class _Choice:
    source: SourceVersion
    document: Document
    """Page one."""
    checkup: Checkup | None = None
    needs_browser: bool = False
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Preparation:
    def __init__(
        self, lease: Lease, pages: Pages, request: ScrapeRequest, settings: Settings
    ) -> None:
        self._settings = settings
        self._lease = lease
        self._pages = pages
        self._request = request
        self._user = lease.job.user_id
        self._started_at = utc_now()

    def of_scrape(self) -> Checkpoint:
        """Reuse, mend or learn the Source, and save the recipe."""
        with interruptible(self._lease.stop):
            choice = self._choose_source()
        learned = list(choice.source.structure.plan.fields)
        extraction = fitted(self._request.extraction, learned)[0]
        self._request = self._request.model_copy(update={"extraction": extraction})
        with self._lease.database.read() as connection:
            row = saving.recipe_for(connection, self._user, self._request)
            memory = baseline_of(connection, row.id).memory if row else Memory()
        keyed = self._keyed(choice.source.structure, choice.document, memory, choice.warnings)
        with self._lease.commit() as connection:
            self._request = saving.sparing_guarded(connection, self._user, self._request)
            recipe = recipe_book.save_recipe(connection, self._user, self._request, choice.source)
            state = self._opened(connection, choice.source, *recipe)
            state.needs_browser, state.notes = choice.needs_browser, choice.notes
            state.structure = keyed
            state.warnings += choice.warnings
            if choice.checkup:
                _note(state, choice.checkup)
            self._lease.save(connection, state.model_dump(mode="json"))
        return state

    def of_rerun(self) -> Checkpoint:
        """Nothing is fetched yet, so that even a site that is down leaves a record of the run."""
        with self._lease.commit() as connection:
            row = recipe_book.recipe_row(connection, self._user, str(self._request.recipe_id))
            structure = sources.get_structure(connection, row.source_id, row.source_version)
            source = SourceVersion(row.source_id, row.source_version, structure)
            state = self._opened(connection, source, row.id, row.name)
            if description := self._request.description:
                recipe_book.describe(connection, row.id, description)
            state.is_checked = False
            self._lease.save(connection, state.model_dump(mode="json"))
        return state

    def check(self, state: Checkpoint) -> Checkup:
        """Hold a rerun's selectors against page one. The state takes up any repair."""
        with self._lease.database.read() as connection:
            memory = baseline_of(connection, state.recipe_id).memory
        with interruptible(self._lease.stop):
            checkup = Healer(self._pages, self._request, state.structure, memory).run()
        if checkup.problems:
            return checkup
        if checkup.repairs:
            before = SourceVersion(state.source_id, state.source_version, state.structure)
            source = self._saved_repair(before, checkup)
            state.repaired_version, state.source_version = before.version, source.version
            state.superseded, state.structure = (
                [selectors_digest(before.structure)],
                source.structure,
            )
        extraction, fields = fitted(self._request.extraction, list(state.structure.plan.fields))
        state.extraction = with_types_held(extraction, fields) if memory.rows else extraction
        state.structure = self._keyed(state.structure, checkup.document, memory, state.warnings)
        state.tally, state.is_checked = Tally(fields=fields), True
        _note(state, checkup)
        return checkup

    def for_details(
        self, connection: sa.Connection, state: Checkpoint, columns: list[str]
    ) -> DetailState:
        """`columns` are the listing's."""
        row = recipe_book.recipe_row(connection, self._user, state.recipe_id)
        return DetailState(
            link_field=link_field(state.tally.fields, state.extraction.columns),
            listing=columns,
            wanted=state.extraction.detail_columns,
            engine=state.structure.engine,
            date_order=state.extraction.date_order,
            earlier_plan=None if self._request.relearn else row.detail_plan,
            earlier_dataset_id=row.active_dataset_id,
        )

    def _opened(
        self, connection: sa.Connection, source: SourceVersion, recipe_id: str, name: str
    ) -> Checkpoint:
        request = self._request
        extraction, fields = fitted(request.extraction, list(source.structure.plan.fields))
        tally = Tally(fields=fields)
        schema = Gatherer(extraction, fields, tally, ()).schema
        recipe_book.count_run(connection, recipe_id)
        warnings = list(request.notices)
        if (status := recipe_book.recipe_row(connection, self._user, recipe_id).status) != "active":
            warnings.append(f"The recipe {name!r} is {status}, and stays so.")
        return Checkpoint(
            source_id=source.source_id,
            source_version=source.version,
            structure=source.structure,
            recipe_id=recipe_id,
            recipe_name=name,
            dataset_id=catalog.create_dataset(
                connection, self._user, recipe_id, schema, request.url, extraction.deduplicate_field
            ),
            extraction=extraction,
            position=Position(next_url=request.url),
            tally=tally,
            started_at=self._started_at,
            warnings=warnings,
        )

    def _choose_source(self) -> _Choice:
        request, warnings = self._request, []
        with self._lease.database.read() as connection:
            known = sources.reusable_version(connection, request.url, request.overrides)
            earlier = known and baseline_for(connection, self._user, known.source_id, known.version)
        if (
            known
            and earlier
            and not (request.relearn or request.is_file or request.overrides.prompt)
        ):
            checkup = Healer(self._pages, request, known.structure, earlier.memory).run()
            if not checkup.problems:
                source = self._saved_repair(known, checkup) if checkup.repairs else known
                return _Choice(source, checkup.document, checkup)
            warnings.append(f"{' '.join(checkup.problems)} So the page was analysed again.")
        choice = self._learned()
        choice.warnings[:0] = warnings
        return choice

    def _learned(self) -> _Choice:
        request = self._request
        warnings, notes = [], []
        if name := request.overrides.model:
            with closing(model_for(self._lease, self._settings, name)) as model:
                assisted = assisted_recon(model, self._pages, request)
            found, structure = assisted.findings, assisted.structure
            warnings, notes = assisted.warnings, assisted.notes
            self._request = request.model_copy(update={"extraction": assisted.extraction})
        else:
            date_order = request.extraction.date_order
            found = Recon(self._pages, request.url, request.overrides, date_order).run()
            structure = found.structure
        self._require_known_listing(found)
        structure = renamed_structure(structure, request.extraction.renames)
        overrides = request.overrides
        if structure.pagination.ai_analysis.model_used is None:  # so that it is asked next time
            overrides = overrides.model_copy(update={"model": None})
        sample = sample_of(found.first.document, structure.plan, found.screenshot)
        with self._lease.commit() as connection:
            source = sources.add_version(connection, self._user, request.url, overrides, structure)
            sources.add_sample(connection, self._user, source, sample)
        if found.note and not found.needs_browser:
            warnings.append(found.note)
        return _Choice(source, found.first.document, None, found.needs_browser, warnings, notes)

    def _require_known_listing(self, found: Findings) -> None:
        """A recipe that has completed a run does not learn a list that is plainly another."""
        request = self._request
        with self._lease.database.read() as connection:
            known = saving.known_first_page(connection, self._user, request)
        if known is None:
            return
        rows = [row.cells for row in extract(found.first.document, found.plan)]
        now = FirstPage.of_cells(rows, found.plan.fields)
        if why := unlikeness(known, now, is_lenient=request.relearn or not request.name):
            title = found.first.document.title
            heading = f" (its title is {title[:60]!r})" if title else ""
            raise NoListError(
                f"{request.url} does not show the listing that its recipe knows{heading}. Its list "
                f"has none of that listing's rows, and {why}. The recipe and its datasets are as "
                "they were. If the listing has changed for good, scrape it with --redefine."
            )

    def _keyed(
        self, structure: Structure, document: Document, memory: Memory, warnings: list[str]
    ) -> Structure:
        """The structure with the tokens in its links marked, so that they tell no rows apart.

        The last run shows which they are. Without one, page one is fetched once more.
        """
        request, fields = self._request, structure.plan.fields
        now = _remembered(document, structure.plan)
        if not may_hold_tokens(fields, now):
            return structure
        before = memory.rows
        if not have_items_in_common(fields, before, now):
            is_one_page = (
                structure.pagination.strategy == "none" or request.extraction.page_count == 1
            )
            if is_one_page or request.is_file or structure.engine == "firecrawl":
                return structure
            try:
                before = _remembered(self._fetched_again(structure.engine), structure.plan)
            except FetchError as error:
                warnings.append(f"A row that two pages show may be kept twice, since {error}.")
                return structure
        keyed = structure.model_copy(deep=True)
        keyed.content_structure.typical_fields = with_tokens(fields, before, now)
        return keyed

    def _fetched_again(self, engine: Engine) -> Document:
        """Page one, with the copy that the walk will take left alone."""
        if engine == "http":
            return page_of(self._pages.fetcher.get(self._request.url))
        return self._pages.page(self._request.url, engine)

    def _saved_repair(self, before: SourceVersion, checkup: Checkup) -> SourceVersion:
        structure, url = checkup.structure, self._request.url
        sample = sample_of(checkup.document, structure.plan, None)
        with self._lease.commit() as connection:
            # A run that made this same repair may have ended incomplete.
            newest = sources.newest_version(connection, before.source_id)
            overrides = sources.get_overrides(connection, newest.source_id, newest.version)
            digests = {selectors_digest(one) for one in (structure, newest.structure)}
            if len(digests) == 1 and overrides == checkup.overrides:
                return newest
            sources.record_validation(connection, before, [], checkup.repairs)
            source = sources.add_version(connection, self._user, url, checkup.overrides, structure)
            sources.add_sample(connection, self._user, source, sample)
        return source


def _remembered(document: Document, plan: ListPlan) -> list[Cells]:
    """The page's first rows, in the form in which a recipe remembers them."""
    rows = extract(document, plan)[:MAX_ROWS]
    return [{name: clipped(cell) for name, cell in row.cells.items()} for row in rows]


def _note(state: Checkpoint, checkup: Checkup) -> None:
    state.repairs, state.overrides = checkup.repairs, checkup.overrides
    state.unseen, state.redesigned = checkup.unseen, checkup.redesigned
    state.needs_browser, state.browser_note = bool(checkup.needs_browser), checkup.needs_browser
    if checkup.is_empty:
        state.ending = Ending("no_results", message="The site says that there are no results.")
    if checkup.repairs:
        version = f"version {state.source_version} of its Source"
        state.warnings += [
            f"{REPAIRED}, as {version}.",
            *checkup.repairs,
        ]
