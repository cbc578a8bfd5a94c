"""Applies a user's examples and new names to a listing that was just analysed, or to a recipe."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, zip_longest

from gleanery.core.errors import NoListError, UsageError
from gleanery.core.notices import Notice
from gleanery.core.text import clean
from gleanery.datasets.items import RAW_COLUMNS
from gleanery.extract.details.plan import ERROR, MARKDOWN
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import Roles, texts_of
from gleanery.extract.listing.typed_rows import currency_name
from gleanery.html.document import Document
from gleanery.jobs.leases import Lease
from gleanery.scrape.data.discovery import rediscover_api
from gleanery.scrape.extraction import (
    ExtractionConfig,
    check_names,
    find_pending_renames,
    fit_to_fields,
    forget_fields,
    record_renames,
    rename_in_options,
    rename_in_structure,
    resolve_renames,
)
from gleanery.scrape.learning.examples import (
    ExampleList,
    OtherListError,
    add_example_fields,
    find_example_list,
    recall_example,
)
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.pages import Pages
from gleanery.scrape.recipes import guard, sources
from gleanery.scrape.recipes.sources import SourceVersion
from gleanery.scrape.recipes.store import Baseline, RecipeRow, Retention, get_last_landing
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import SourceCheck
from gleanery.scrape.run.repair import PastRepairError, SourceChecker
from gleanery.scrape.structure import Structure


class Corrector:
    """It brings the request's `extraction` up to date, and adds to the run's warnings and notes."""

    def __init__(
        self,
        lease: Lease,
        pages: Pages,
        request: ScrapeRequest,
        warnings: list[str],
        notes: list[str],
    ) -> None:
        self._lease = lease
        self._pages = pages
        self._request = request
        self._warnings = warnings
        self._notes = notes
        self._recipe: RecipeRow | None = None
        self._stored: SourceVersion | None = None
        self._saved = ExtractionConfig()
        """The recipe's options, under the names that its fields have so far."""
        self.check = SourceCheck()
        self.baseline: Baseline | None = None
        """What the stored recipe remembers, under the new names."""

    def correct_stored(self) -> tuple[SourceVersion, Document] | None:
        """The corrected version of the request's recipe, and page one. None to learn afresh."""
        request = self._request
        if not (request.examples or request.renames or request.extraction.is_corrected):
            return None
        request.examples = _checked_examples(request.examples)
        with self._lease.database.read() as connection:
            self._recipe = recipe = guard.find_recipe_to_correct(
                connection, self._lease.job.user_id, request
            )
            if recipe is None:
                return None
            self._stored = stored = sources.get_pinned_version(connection, recipe)
            landing = get_last_landing(connection, recipe.id)
        self._saved = ExtractionConfig(**recipe.extraction)
        is_same_list = request.overrides.without_model() == stored.overrides.without_model()
        learns_afresh = request.relearn or request.overrides.prompt or not is_same_list
        if learns_afresh and not request.recipe_id:
            return None
        try:
            return self._correct_version(stored, Baseline(**recipe.memory or {}), landing)
        except PastRepairError as error:
            if request.recipe_id:
                message = Notice(f"{error} The recipe is as it was.", "recipe_broken")
                raise NoListError(message) from error
            self._warnings.append(f"{error} So the page was analysed again.")
        except OtherListError:
            if request.recipe_id or Retention(**recipe.retention or {}).append:
                raise
            self._warnings.append("The examples are in another list, which replaces the recipe's.")
            request.extraction = forget_fields(request.extraction, self._saved)
        return None

    def correct_learned(
        self, found: Findings, structure: Structure
    ) -> tuple[Findings, Structure, Document]:
        """The same for a listing that was just analysed. The examples may choose another list."""
        request, listing = self._request, ExampleList(structure, found.first.document)
        examples = self._recall_examples(listing) | request.examples
        if not (examples or request.renames):
            renamed = rename_in_structure(structure, request.extraction.renames)
            return found, renamed, listing.first_page
        asked = request.model_copy(update={"examples": examples})
        corrected = self._correct(asked, listing, is_stored=False)
        return corrected.findings or found, corrected.structure, corrected.first_page

    def _correct_version(
        self, stored: SourceVersion, baseline: Baseline, landing: str | None
    ) -> tuple[SourceVersion, Document]:
        request, earlier = self._request, len(self._request.extraction.rename_history)
        # A field that the site has lost stops no run that gives an example of it.
        needed = self._saved.without_fields(request.examples, stored.structure.fields)
        lenient = request.model_copy(update={"extraction": needed})
        checker = SourceChecker(self._pages, lenient, stored.structure, baseline.memory, landing)
        checker.run()
        checked = ExampleList(checker.structure, checker.document)
        listing = self._correct(request, checked, is_stored=True)
        for renames in request.extraction.rename_history[earlier:]:
            baseline = _rename_baseline(baseline, renames)
        self.check, self.baseline = checker.result, baseline
        if repairs := checker.result.repairs:
            notice = Notice("The site has changed. Repaired the recipe.", "recipe_repaired")
            self._warnings += [notice, *repairs]
        request.overrides = checker.result.overrides or stored.overrides
        structure = _restore_roles(listing.structure, stored.structure)
        if stored.structure.api and not structure.api:
            structure = rediscover_api(self._pages, request, structure)
        document = listing.first_page
        if structure.selectors_digest() == stored.structure.selectors_digest():
            return stored, document
        sample = sources.make_sample(document, structure.plan, None)
        with self._lease.commit() as connection:
            user_id = self._lease.job.user_id
            return sources.add_version(connection, user_id, request, structure, sample), document

    def _correct(
        self, asked: ScrapeRequest, listing: ExampleList, *, is_stored: bool
    ) -> ExampleList:
        """Every correction comes this way. The list is settled first, since the names are its."""
        if asked.examples:
            listing = find_example_list(self._pages, asked, listing, keep_list=is_stored)
        structure = listing.structure
        if not is_stored:
            structure = rename_in_structure(structure, self._request.extraction.renames)
        structure, extraction = self._rename(structure, self._request.extraction)
        if asked.examples:
            added = add_example_fields(asked, structure, listing.first_page)
            structure = added.structure
            extraction = self._record_examples(extraction, added.renames)
            self._notes += added.notes
            self._warnings += added.warnings
        self._request.extraction = fit_to_fields(extraction, structure.fields)
        private = structure.model_copy(deep=True)
        private.pagination.ai_analysis.analyzed_at = None  # so that no other scrape reuses it
        return replace(listing, structure=private)

    def _recall_examples(self, listing: ExampleList) -> dict[str, str]:
        """New examples of the fields that came from examples, which analysis would not find."""
        request, document = self._request, listing.first_page
        names = [name for name in request.extraction.example_fields if name not in request.examples]
        if not (names and self._recipe and self._stored) or listing.structure.is_data:
            return {}
        stored, memory = self._stored.structure, Baseline(**self._recipe.memory or {}).memory
        may_miss_scripts = listing.structure.engine == "http" and not request.overrides.engine
        if stored.engine == "browser" and may_miss_scripts:
            document = self._pages.get(request.url, "browser")
        rows, context = extract(document, stored.plan), request.extraction.context_for(document)
        examples = {}
        for name in names:
            today = [text for row in rows for text in texts_of(row.cells.get(name))]
            values = filter(None, chain(*zip_longest(memory.values(name), today)))
            if value := recall_example(name, values, document, listing.structure.plan, context):
                examples[request.renames.get(name, name)] = value
            else:
                self._warnings.append(f"{name} was not found again. Give a new example of it.")
        return examples

    def _rename(
        self, structure: Structure, extraction: ExtractionConfig
    ) -> tuple[Structure, ExtractionConfig]:
        renames = find_pending_renames(extraction, structure.fields, self._request.renames)
        fields = {field.name: field for field in structure.fields}
        for old in renames:
            if old in fields and fields[old].type == "currency":
                raise UsageError(f"{old} is named after its price, so rename that instead.")
            if old not in fields and extraction.details:
                raise UsageError(
                    f"The listing has no field {old!r}, and the columns of detail pages cannot be "
                    f"renamed. It has: {', '.join(fields)}."
                )
        fit_to_fields(ExtractionConfig(columns=list(renames)), structure.fields)
        resolved = resolve_renames(structure.fields, renames)
        names = {old: new for old, new in resolved.items() if old != new}
        self._refuse_taken([*names.values(), *self._request.examples])
        extraction = rename_in_options(record_renames(extraction, names), self._saved, names)
        self._saved = rename_in_options(self._saved, self._saved, names)
        return rename_in_structure(structure, renames), extraction

    def _record_examples(
        self, extraction: ExtractionConfig, renames: Mapping[str, str]
    ) -> ExtractionConfig:
        examples = self._request.examples
        # An option that names a corrected field, or its currency, still means that name.
        meant = {*examples, *map(currency_name, examples)}
        followed = {old: new for old, new in renames.items() if old not in meant}
        updated = rename_in_options(record_renames(extraction, renames), self._saved, followed)
        taught = (followed.get(name, name) for name in extraction.example_fields)
        updated.example_fields = list(dict.fromkeys([*taught, *examples]))
        if not examples:  # they were recalled, so the dataset's columns have the names they had
            updated.rename_history = extraction.rename_history
        if updated.columns and extraction.columns == self._saved.columns:
            updated.columns = list(dict.fromkeys([*updated.columns, *examples]))
        return updated

    def _refuse_taken(self, names: list[str]) -> None:
        """The listing's column would silently take the place of the other."""
        taken = {MARKDOWN, ERROR, *RAW_COLUMNS}
        if self._recipe and self._recipe.detail_plan and self._request.extraction.details:
            taken.update(field["name"] for field in self._recipe.detail_plan["fields"])
        if clashes := [name for name in names if name in taken]:
            raise UsageError(f"{clashes[0]!r} is the name of a column from outside the listing.")


def _restore_roles(structure: Structure, stored: Structure) -> Structure:
    """A title or a link that the site had lost, and an example found again, keeps its role."""
    had, has = Roles.of(stored.fields), Roles.of(structure.fields)
    lost = {name: role for role, name in had._asdict().items() if not getattr(has, role)}
    return structure.with_fields(
        [replace(f, role=lost.get(f.name, f.role)) for f in structure.fields]
    )


def _checked_examples(examples: Mapping[str, str]) -> dict[str, str]:
    check_names([clean(name) for name in examples])
    for name, value in examples.items():
        if not clean(value):
            raise UsageError(f"The example of {name} is empty. Copy a value from the page.")
    return {clean(name): clean(value) for name, value in examples.items()}


def _rename_baseline(baseline: Baseline, renames: Mapping[str, str]) -> Baseline:
    if not renames:
        return baseline
    known = [*baseline.memory.filled, *baseline.memory.examples, *baseline.gappy]
    kept = {name: name for name in known if name not in renames.values()}
    return baseline.renamed(kept | dict(renames))
