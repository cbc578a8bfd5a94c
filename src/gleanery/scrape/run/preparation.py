"""The phases before the walk: choose the selectors that a run goes by, and open its dataset."""

from contextlib import closing
from dataclasses import dataclass, field

import sqlalchemy as sa

from gleanery.core.errors import FetchError, NoListError
from gleanery.core.notices import Notice, restate
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.core.stopping import interruptible
from gleanery.datasets import catalog
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Cells, Field, ListPlan, Roles
from gleanery.extract.repair.memory import MAX_ROWS, Memory, clip_cell
from gleanery.fetch.errors import BadPageError
from gleanery.fetch.response import parse_page
from gleanery.html.document import Document
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import open_model
from gleanery.scrape.ending import RunVerdict
from gleanery.scrape.extraction import (
    apply_declared_types,
    choose_link_field,
    fit_to_fields,
    pin_types,
    rename_in_structure,
)
from gleanery.scrape.identity import (
    ListingProfile,
    find_mismatch,
    have_items_in_common,
    mark_tokens,
    may_hold_tokens,
)
from gleanery.scrape.learning.analyser import analyse_listing
from gleanery.scrape.learning.assisted import analyse_with_model
from gleanery.scrape.learning.findings import Findings, make_sample
from gleanery.scrape.learning.repair import SourceCheck, SourceChecker
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.walk import WalkPosition
from gleanery.scrape.recipes import guard, sources, store
from gleanery.scrape.recipes.sources import SourceVersion
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import RunSetup, ScrapeCheckpoint, listing_schema
from gleanery.scrape.run.detail_state import DetailState
from gleanery.scrape.run.item_pipeline import Tally
from gleanery.scrape.structure import Structure


@dataclass
class _ChosenSource:
    source: SourceVersion
    first_page: Document
    check: SourceCheck | None = None
    """None if the Source was just learned."""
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
        self._request = request.model_copy()
        self._user = lease.job.user_id
        self._started_at = utc_now()

    def prepare(self) -> ScrapeCheckpoint:
        """Open the run's dataset, and save its first checkpoint."""
        recipe_id = self._request.recipe_id
        return self._prepare_rerun(recipe_id) if recipe_id else self._prepare_scrape()

    def check(self, setup: RunSetup) -> ScrapeCheckpoint | RunVerdict:
        """Try a rerun's selectors on page one. Gives the state to walk from, or the failure."""
        with self._lease.database.read() as connection:
            memory = store.get_baseline(connection, setup.recipe_id).memory
            landing = store.get_last_landing(connection, setup.recipe_id)
        checker = SourceChecker(self._pages, self._request, setup.structure, memory, landing)
        try:
            with interruptible(self._lease.stop):
                check = checker.run()
        except BadPageError as error:
            return RunVerdict("page_failed", [restate(f"Page 1 failed: {error}.", error)])
        if check.problems:
            return RunVerdict(check.stop_reason, check.problems)
        structure, warnings = setup.structure, list(setup.warnings)
        changes: dict[str, object] = {"is_checked": True}
        if check.repairs:
            source = self._save_repair(setup.source_id, setup.source_version, check)
            changes["source_version"] = source.version
            changes["repaired_version"] = setup.source_version
            changes["superseded"] = [structure.selectors_digest()]
            structure = source.structure
        extraction = fit_to_fields(self._request.extraction, structure.fields)
        fields = apply_declared_types(extraction, structure.fields)
        changes["extraction"] = pin_types(extraction, fields) if memory.rows else extraction
        changes["structure"] = self._mark_tokens(structure, check.document, memory, warnings)
        setup = setup.model_copy(update=changes | {"warnings": warnings})
        return self._first_checkpoint(_add_check(setup, check), fields)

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

    def _prepare_rerun(self, recipe_id: str) -> ScrapeCheckpoint:
        """Nothing is fetched yet, so that even a site that is down leaves a record of the run."""
        with self._lease.commit() as connection:
            recipe = store.get_row(connection, self._user, recipe_id)
            source = sources.get_pinned_version(connection, recipe)
            setup, fields = self._open_dataset(connection, source, recipe)
            if description := self._request.description:
                store.set_columns(connection, recipe_id, description=description)
            state = self._first_checkpoint(setup.model_copy(update={"is_checked": False}), fields)
            self._lease.save(connection, state.dump())
        return state

    def _prepare_scrape(self) -> ScrapeCheckpoint:
        """Reuse, repair or learn the Source, and save the recipe."""
        with interruptible(self._lease.stop):
            chosen = self._choose_source()
        request, source = self._request, chosen.source
        request.extraction = fit_to_fields(request.extraction, source.structure.fields)
        with self._lease.database.read() as connection:
            recipe = guard.find_recipe_for(connection, self._user, request)
            memory = store.get_baseline(connection, recipe.id).memory if recipe else Memory()
        structure = self._mark_tokens(source.structure, chosen.first_page, memory, chosen.warnings)
        with self._lease.commit() as connection:
            self._request = guard.divert_if_guarded(connection, self._user, request)
            recipe = store.save_recipe(connection, self._user, self._request, source)
            setup, fields = self._open_dataset(connection, source, recipe)
            setup = setup.model_copy(
                update={
                    "structure": structure,
                    "needs_browser": chosen.needs_browser,
                    "warnings": [*setup.warnings, *chosen.warnings],
                    "notes": chosen.notes,
                }
            )
            if chosen.check:
                setup = _add_check(setup, chosen.check)
            state = self._first_checkpoint(setup, fields)
            self._lease.save(connection, state.dump())
        return state

    def _first_checkpoint(self, setup: RunSetup, fields: list[Field]) -> ScrapeCheckpoint:
        position = WalkPosition(next_url=self._request.url)
        return ScrapeCheckpoint(setup=setup, position=position, tally=Tally(fields=fields))

    def _open_dataset(
        self, connection: sa.Connection, source: SourceVersion, recipe: store.RecipeRow
    ) -> tuple[RunSetup, list[Field]]:
        request, structure = self._request, source.structure
        extraction = fit_to_fields(request.extraction, structure.fields)
        fields = apply_declared_types(extraction, structure.fields)
        schema = listing_schema(extraction, structure, fields)
        store.count_run(connection, recipe.id)
        dataset_id = catalog.create_dataset(
            connection, self._user, recipe.id, schema, request.url, extraction.deduplicate_field
        )
        warnings = list(request.notices)
        if recipe.status != "active":
            warnings.append(f"The recipe {recipe.name!r} is {recipe.status}, and stays so.")
        setup = RunSetup(
            source_id=source.source_id,
            source_version=source.version,
            structure=structure,
            recipe_id=recipe.id,
            recipe_name=recipe.name,
            dataset_id=dataset_id,
            extraction=extraction,
            started_at=self._started_at,
            warnings=warnings,
        )
        return setup, fields

    def _choose_source(self) -> _ChosenSource:
        request = self._request
        if request.relearn or request.is_file or request.overrides.prompt:
            return self._learn_source([])
        with self._lease.database.read() as connection:
            known = sources.find_reusable_version(connection, request.url, request.overrides)
        if known is None:
            return self._learn_source([])
        with self._lease.database.read() as connection:
            memory = store.get_version_baseline(connection, self._user, known).memory
        check = SourceChecker(self._pages, request, known.structure, memory).run()
        if check.problems:
            problems = " ".join(check.problems)
            return self._learn_source([f"{problems} So the page was analysed again."])
        if check.repairs:
            known = self._save_repair(known.source_id, known.version, check)
        return _ChosenSource(known, check.document, check)

    def _learn_source(self, warnings: list[str]) -> _ChosenSource:
        request, notes = self._request, []
        if name := request.overrides.model:
            with closing(open_model(self._lease, self._settings, name)) as model:
                assisted = analyse_with_model(model, self._pages, request)
            found, structure = assisted.findings, assisted.structure
            request.extraction, notes = assisted.extraction, assisted.notes
            warnings += assisted.warnings
        else:
            found = analyse_listing(self._pages, request)
            structure = found.structure
        self._require_known_listing(found)
        structure = rename_in_structure(structure, request.extraction.renames)
        overrides = request.overrides
        if structure.pagination.ai_analysis.model_used is None:  # so that it is asked next time
            overrides = overrides.model_copy(update={"model": None})
        sample = make_sample(found.first.document, structure.plan, found.screenshot)
        with self._lease.commit() as connection:
            source = sources.add_version(
                connection, self._user, request.url, overrides, structure, sample
            )
        if found.note and not found.needs_browser:
            warnings.append(found.note)
        document = found.first.document
        return _ChosenSource(source, document, None, found.needs_browser, warnings, notes)

    def _require_known_listing(self, found: Findings) -> None:
        """A recipe that has completed a run does not learn a list that is plainly another."""
        request = self._request
        with self._lease.database.read() as connection:
            known = guard.find_known_profile(connection, self._user, request)
        if known is None:
            return
        rows = [row.cells for row in extract(found.first.document, found.plan)]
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

    def _mark_tokens(
        self, structure: Structure, document: Document, memory: Memory, warnings: list[str]
    ) -> Structure:
        """Mark the parts of links that change with each request, so that they key no row.

        The last run shows which they are. Without one, page one is fetched once more.
        """
        request, fields = self._request, structure.fields
        before, now = memory.rows, _read_as_remembered(document, structure.plan)
        if not may_hold_tokens(fields, now):
            return structure
        if not have_items_in_common(fields, before, now):
            is_one_page = structure.strategy == "none" or request.extraction.page_count == 1
            if is_one_page or request.is_file or structure.engine == "firecrawl":
                return structure
            try:
                before = _read_as_remembered(self._refetch_first_page(structure), structure.plan)
            except FetchError as error:
                warnings.append(f"A row that two pages show may be kept twice, since {error}.")
                return structure
        return structure.with_fields(mark_tokens(fields, before, now))

    def _refetch_first_page(self, structure: Structure) -> Document:
        """The page that is kept for the walk is left alone."""
        if structure.engine == "http":
            return parse_page(self._pages.fetcher.get(self._request.url))
        return self._pages.get(self._request.url, structure.engine)

    def _save_repair(self, source_id: str, version: int, check: SourceCheck) -> SourceVersion:
        structure, overrides, url = check.structure, check.overrides, self._request.url
        sample = make_sample(check.document, structure.plan, None)
        with self._lease.commit() as connection:
            # A run that made this same repair may have ended incomplete.
            newest = sources.get_newest_version(connection, source_id)
            is_same = newest.structure.selectors_digest() == structure.selectors_digest()
            if is_same and newest.overrides == overrides:
                return newest
            sources.record_validation(connection, source_id, version, check.repairs)
            return sources.add_version(connection, self._user, url, overrides, structure, sample)


def _read_as_remembered(document: Document, plan: ListPlan) -> list[Cells]:
    """The page's first rows, in the form in which a recipe remembers them."""
    rows = extract(document, plan)[:MAX_ROWS]
    return [{name: clip_cell(cell) for name, cell in row.cells.items()} for row in rows]


def _add_check(setup: RunSetup, check: SourceCheck) -> RunSetup:
    warnings = list(setup.warnings)
    if check.repairs:
        repaired = f"Repaired the recipe, as version {setup.source_version} of its Source."
        warnings.append(Notice(f"The site has changed. {repaired}", "recipe_repaired"))
    return setup.model_copy(
        update={
            "warnings": [*warnings, *check.repairs],
            "repairs": check.repairs,
            "overrides": check.overrides,
            "unseen": check.unseen,
            "redesigned": check.redesigned,
            "has_no_results": check.has_no_results,
            "needs_browser": bool(check.browser_note),
            "browser_note": check.browser_note,
        }
    )
