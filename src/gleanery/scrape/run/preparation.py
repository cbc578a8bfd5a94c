"""The phases before the walk: choose the selectors that a run goes by, and open its dataset."""

from collections.abc import Callable
from contextlib import closing
from itertools import islice
from typing import TypeVar

import sqlalchemy as sa

from gleanery.core.errors import FetchError, NoListError, UsageError
from gleanery.core.limits import MAX_COUNT
from gleanery.core.notices import Notice, restate
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.core.stopping import interruptible
from gleanery.datasets import catalog
from gleanery.extract.data.document import DataDocument, read_first_rows
from gleanery.extract.listing.plan import Cells, Field, ListPlan, Roles
from gleanery.extract.repair.memory import MAX_ROWS, Memory, clip_cell
from gleanery.fetch.errors import BadPageError
from gleanery.html.css import check_selector
from gleanery.html.document import Document
from gleanery.jobs.ai_models import open_model
from gleanery.jobs.leases import Lease
from gleanery.scrape.data.address import analyse_data_address
from gleanery.scrape.data.discovery import discover_api, name_after_keys
from gleanery.scrape.ending import RunVerdict
from gleanery.scrape.extraction import (
    apply_declared_types,
    choose_link_field,
    fit_to_fields,
    pin_types,
)
from gleanery.scrape.identity import (
    ListingProfile,
    find_mismatch,
    have_items_in_common,
    mark_tokens,
    may_hold_tokens,
)
from gleanery.scrape.learning.assisted import analyse_with_model
from gleanery.scrape.learning.examples import analyse_with_examples
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.learning.guesses import describe_guesses
from gleanery.scrape.logins import find_source_scope
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.walk import WalkPosition
from gleanery.scrape.recipes import guard, sources, store
from gleanery.scrape.recipes.sources import SourceVersion
from gleanery.scrape.recipes.store import Baseline, RecipeRow
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import (
    DetailState,
    RunSetup,
    ScrapeCheckpoint,
    SourceCheck,
    Tally,
    listing_schema,
)
from gleanery.scrape.run.corrections import Corrector
from gleanery.scrape.run.repair import PastRepairError, SourceChecker
from gleanery.scrape.structure import Structure
from gleanery.store.schema import recipes

T = TypeVar("T")

_MAX_ADDRESSES_TRIED = 10


class Preparation:
    def __init__(
        self, lease: Lease, pages: Pages, request: ScrapeRequest, settings: Settings
    ) -> None:
        self._settings = settings
        self._lease = lease
        self._pages = pages
        self._request = request.model_copy()
        self._request.source_scope = find_source_scope(lease, request)
        self._user = lease.job.user_id
        self._started_at = utc_now()
        self._check = SourceCheck()
        self._warnings: list[str] = []
        self._notes: list[str] = []
        self._corrector = Corrector(lease, pages, self._request, self._warnings, self._notes)

    def prepare(self) -> ScrapeCheckpoint:
        """Open the run's dataset, and save its first checkpoint."""
        if not self._request.recipe_id:
            return self._prepare_scrape()
        self._move_to_own_source(self._request.recipe_id)
        if self._request.examples or self._request.renames:
            return self._prepare_corrected_rerun(self._request.recipe_id)
        # Nothing is fetched yet, so that even a site that is down leaves a record of the run.
        self._check.is_checked = False
        with self._lease.commit() as connection:
            recipe = store.get_row(connection, self._user, self._request.recipe_id)
            if description := self._request.description:
                store.set_columns(connection, recipe.id, description=description)
            source = sources.get_pinned_version(connection, recipe)
            return self._open_dataset(connection, recipe, source, source.structure)

    def check(self, setup: RunSetup) -> ScrapeCheckpoint | RunVerdict:
        """Try a rerun's selectors on page one. Gives the state to walk from, or the failure."""
        request = self._request
        stored = SourceVersion(
            setup.source_id, setup.source_version, setup.structure, request.overrides
        )
        with self._lease.database.read() as connection:
            memory = store.get_baseline(connection, setup.recipe_id).memory
            landing = store.get_last_landing(connection, setup.recipe_id)
            request.source_scope = sources.get_scope(connection, setup.source_id)
        try:
            landing = None if request.extraction.urls else landing
            source, first_page = self._try_addresses(
                lambda: self._check_source(stored, memory, landing)
            )
        except BadPageError as error:
            return RunVerdict("page_failed", [restate(f"Page 1 failed: {error}.", error)])
        except PastRepairError as error:
            return error.verdict
        if self._check.repairs:
            self._check.repaired_version = stored.version
            self._check.superseded = [stored.structure.selectors_digest()]
        extraction = fit_to_fields(request.extraction, source.structure.fields)
        fields = apply_declared_types(extraction, source.structure.fields)
        changes = {
            "source_version": source.version,
            "extraction": pin_types(extraction, fields) if memory.rows else extraction,
            "structure": self._mark_tokens(source.structure, first_page, memory),
            "warnings": [*setup.warnings, *self._warnings],
        }
        return self._first_checkpoint(setup.model_copy(update=changes), fields)

    def plan_details(self, connection: sa.Connection, state: ScrapeCheckpoint) -> DetailState:
        """The state that the detail phase starts from."""
        extraction = state.setup.extraction
        recipe = store.get_row(connection, self._user, state.setup.recipe_id)
        return DetailState(
            link_field=choose_link_field(state.tally.fields, extraction.columns),
            title_field=Roles.of(state.tally.fields).title,
            listing=[column["name"] for column in state.dataset_schema],
            wanted=extraction.detail_columns,
            engine=state.setup.structure.engine,
            date_order=extraction.date_order,
            earlier_plan=None if self._request.relearn else recipe.detail_plan,
            earlier_dataset_id=recipe.active_dataset_id,
        )

    def _move_to_own_source(self, recipe_id: str) -> None:
        """A recipe that has come to sign in must write nothing more into the shared Source."""
        request = self._request
        with self._lease.commit() as connection:
            recipe = store.get_row(connection, self._user, recipe_id)
            scope = sources.get_scope(connection, recipe.source_id)
            if scope or not request.source_scope:
                request.source_scope = scope
                return
            structure = sources.get_pinned_version(connection, recipe).structure
            if not structure.is_data:  # the page may show more to a user than this API gives
                structure.api = None
            own = sources.add_version(connection, self._user, request, structure)
            store.set_columns(
                connection, recipe_id, source_id=own.source_id, source_version=own.version
            )

    def _prepare_scrape(self) -> ScrapeCheckpoint:
        """Reuse, repair or learn the Source, and save the recipe."""
        request = self._request
        source, first_page = self._try_addresses(
            lambda: self._correct_source() or self._reuse_source() or self._learn_source()
        )
        request.extraction = fit_to_fields(request.extraction, source.structure.fields)
        with self._lease.database.read() as connection:
            recipe = guard.find_recipe_for(connection, self._user, request)
        corrected = self._corrector.baseline
        baseline = corrected or Baseline(**(recipe.memory if recipe else None) or {})
        structure = self._mark_tokens(source.structure, first_page, baseline.memory)
        with self._lease.commit() as connection:
            self._request = guard.divert_if_guarded(connection, self._user, request)
            recipe = store.save_recipe(connection, self._user, self._request, source)
            if corrected:
                store.save_corrections(connection, recipe.id, source, request.extraction, corrected)
            return self._open_dataset(connection, recipe, source, structure)

    def _prepare_corrected_rerun(self, recipe_id: str) -> ScrapeCheckpoint:
        """Check the recipe on page one, and save it with the request's examples and new names."""
        request = self._request
        corrected = self._try_addresses(self._correct_source)
        baseline = self._corrector.baseline
        assert corrected is not None and baseline is not None  # a rerun never learns afresh
        source, first_page = corrected
        structure = self._mark_tokens(source.structure, first_page, baseline.memory)
        with self._lease.commit() as connection:
            recipe = store.get_row(connection, self._user, recipe_id)
            store.save_corrections(connection, recipe_id, source, request.extraction, baseline)
            fields = apply_declared_types(request.extraction, source.structure.fields)
            known = [field for field in fields if field.name in baseline.memory.filled]
            request.extraction = pin_types(request.extraction, known)
            return self._open_dataset(connection, recipe, source, structure)

    def _try_addresses(self, prepare: Callable[[], T]) -> T:
        """Go by the first address that shows the listing. The walk reports those that fail."""
        request = self._request
        addresses = list(islice(request.addresses, _MAX_ADDRESSES_TRIED))
        outcomes: list[T] = []
        errors: list[Exception] = []
        for address in addresses:
            request.url = address.url
            try:
                with interruptible(self._lease.stop):
                    if request.extraction.urls:
                        self._pages.use_form(address.url, address.fill)
                    outcomes.append(prepare())
            except (FetchError, NoListError, PastRepairError, UsageError) as error:
                errors.append(error)
                continue
            finally:
                request.url = addresses[0].url
            if not self._check.has_no_results:
                break
        if not outcomes:
            raise errors[0]
        self._check.has_no_results &= len(addresses) == 1
        return outcomes[-1]

    def _first_checkpoint(self, setup: RunSetup, fields: list[Field]) -> ScrapeCheckpoint:
        position, tally = WalkPosition(next_url=self._request.url), Tally(fields=fields)
        return ScrapeCheckpoint(setup=setup, check=self._check, position=position, tally=tally)

    def _open_dataset(
        self, connection: sa.Connection, recipe: RecipeRow, source: SourceVersion, marked: Structure
    ) -> ScrapeCheckpoint:
        """`marked` is the Source's structure with the tokens that this run has found."""
        request, structure = self._request, source.structure
        extraction = fit_to_fields(request.extraction, structure.fields)
        fields = apply_declared_types(extraction, structure.fields)
        schema = listing_schema(extraction, structure, fields)
        store.set_columns(connection, recipe.id, total_runs=recipes.c.total_runs + 1)
        dataset_id = catalog.create_dataset(
            connection,
            self._user,
            recipe.id,
            schema,
            request.url,
            extraction.deduplicate_field,
            extraction.rename_history,
        )
        warnings = list(request.notices)
        if recipe.status != "active":
            warnings.append(f"The recipe {recipe.name!r} is {recipe.status}, and stays so.")
        setup = RunSetup(
            source_id=source.source_id,
            source_version=source.version,
            structure=marked,
            recipe_id=recipe.id,
            recipe_name=recipe.name,
            dataset_id=dataset_id,
            extraction=extraction,
            started_at=self._started_at,
            warnings=warnings + self._warnings,
            notes=self._notes,
        )
        state = self._first_checkpoint(setup, fields)
        self._lease.save(connection, state.dump())
        return state

    def _correct_source(self) -> tuple[SourceVersion, Document] | None:
        corrected = self._corrector.correct_stored()
        self._check = self._corrector.check
        return corrected

    def _reuse_source(self) -> tuple[SourceVersion, Document] | None:
        request = self._request
        is_corrected = request.examples or request.renames or request.extraction.is_corrected
        if request.relearn or request.is_file or request.overrides.prompt or is_corrected:
            return None
        with self._lease.database.read() as connection:
            known = sources.find_reusable_version(
                connection, request.first_address.url, request.overrides, request.source_scope
            )
            if known is None:
                return None
            memory = store.get_version_memory(connection, self._user, known)
        try:
            return self._check_source(known, memory)
        except PastRepairError as error:
            self._warnings.append(f"{error} So the page was analysed again.")
            return None

    def _check_source(
        self, source: SourceVersion, memory: Memory, landing: str | None = None
    ) -> tuple[SourceVersion, Document]:
        """The version that fits page one, which is a new one after a repair, and that page."""
        checker = SourceChecker(self._pages, self._request, source.structure, memory, landing)
        checker.run()
        self._check = checker.result
        if repairs := checker.result.repairs:
            source = self._save_repair(source, checker)
            repaired = f"Repaired the recipe, as version {source.version} of its Source."
            notice = Notice(f"The site has changed. {repaired}", "recipe_repaired")
            self._warnings += [notice, *repairs]
        return source, checker.document

    def _learn_source(self) -> tuple[SourceVersion, Document]:
        request = self._request
        with self._pages.browser.recorder.recording():
            found, structure = self._analyse()
            structure = name_after_keys(discover_api(self._pages, request, structure, found))
            found, structure, first_page = self._corrector.correct_learned(found, structure)
        self._require_known_listing(found)
        if request.examples:  # which may have chosen another list, or added a field
            structure = discover_api(self._pages, request, structure, found)
        learned_for = request.model_copy(deep=True)
        if structure.pagination.ai_analysis.model_used is None:  # so that it is asked next time
            learned_for.overrides.model = None
        sample = sources.make_sample(first_page, structure.plan, found.screenshot)
        with self._lease.commit() as connection:
            source = sources.add_version(connection, self._user, learned_for, structure, sample)
        self._check.needs_browser = found.needs_browser
        if found.note and not found.needs_browser:
            self._warnings.append(found.note)
        self._warnings += describe_guesses(found, request)
        return source, first_page

    def _analyse(self) -> tuple[Findings, Structure]:
        request = self._request
        if data := analyse_data_address(self._pages, request):
            if request.overrides.prompt:
                raise UsageError(f"{request.url} is data, whose fields take no prompt to find.")
            return data, data.structure
        if request.overrides.item_selector:
            check_selector(request.overrides.item_selector)
        if not request.overrides.model:
            found = analyse_with_examples(self._pages, request)
            return found, found.structure
        with closing(open_model(self._lease, self._settings, request.overrides.model)) as model:
            assisted = analyse_with_model(model, self._pages, request)
        request.extraction = assisted.extraction
        self._notes += assisted.notes
        self._warnings += assisted.warnings
        return assisted.findings, assisted.structure

    def _require_known_listing(self, found: Findings) -> None:
        """A recipe that has completed a run does not learn a list that is plainly another."""
        request = self._request
        with self._lease.database.read() as connection:
            known = guard.find_known_profile(connection, self._user, request)
        if known is None:
            return
        rows = [row.cells for row in read_first_rows(found.first.document, found.plan, MAX_COUNT)]
        now = ListingProfile.of_cells(rows, found.plan.fields)
        if why := find_mismatch(known, now, is_lenient=request.relearn or not request.name):
            title = found.first.document.title
            heading = f" (its title is {title[:60]!r})" if title else ""
            message = (
                f"{request.url} does not show the listing that its recipe knows{heading}. Its list "
                f"has none of that listing's rows, and {why}. The recipe and its datasets are as "
                "they were."
            )
            raise NoListError(Notice(message, "listing_replaced"))

    def _mark_tokens(self, structure: Structure, document: Document, memory: Memory) -> Structure:
        """Mark the parts of links that change with each request, so that they key no row.

        The last run shows which they are. Without one, page one is fetched once more.
        """
        request, fields = self._request, structure.fields
        before, now = memory.rows, _read_as_remembered(document, structure.plan)
        if not may_hold_tokens(fields, now):
            return structure
        if not have_items_in_common(fields, before, now):
            is_one_page = structure.strategy == "none" or request.extraction.page_count == 1
            if (
                is_one_page
                or request.is_file
                or structure.engine == "firecrawl"
                or isinstance(document, DataDocument)
            ):
                return structure
            try:
                before = _read_as_remembered(self._refetch_first_page(structure), structure.plan)
            except FetchError as error:
                self._warnings.append(
                    f"A row that two pages show may be kept twice, since {error}."
                )
                return structure
        return structure.with_fields(mark_tokens(fields, before, now))

    def _refetch_first_page(self, structure: Structure) -> Document:
        """The page that is kept for the walk is left alone."""
        if structure.engine == "http":
            return self._pages.refetch(self._request.url)
        return self._pages.get(self._request.url, structure.engine)

    def _save_repair(self, old: SourceVersion, checker: SourceChecker) -> SourceVersion:
        structure, request = checker.structure, self._request.model_copy()
        request.overrides = checker.result.overrides or request.overrides
        sample = sources.make_sample(checker.document, structure.plan, None)
        with self._lease.commit() as connection:
            # A run that made this same repair may have ended incomplete.
            newest = sources.get_newest_version(connection, old.source_id)
            is_same = newest.structure.selectors_digest() == structure.selectors_digest()
            if is_same and newest.overrides == request.overrides:
                return newest
            sources.record_validation(connection, old.source_id, old.version, self._check.repairs)
            return sources.add_version(connection, self._user, request, structure, sample)


def _read_as_remembered(document: Document, plan: ListPlan) -> list[Cells]:
    """The page's first rows, in the form in which a recipe remembers them."""
    rows = read_first_rows(document, plan, MAX_ROWS)
    return [{name: clip_cell(cell) for name, cell in row.cells.items()} for row in rows]
