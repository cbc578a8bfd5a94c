"""Applies a user's examples and new names to a listing that was just analysed, or to a recipe."""

from collections.abc import Mapping

from gleanery.core.errors import NoListError, UsageError
from gleanery.core.notices import Notice
from gleanery.core.text import clean
from gleanery.datasets.items import RAW_COLUMNS
from gleanery.extract.details.plan import ERROR, MARKDOWN
from gleanery.html.document import Document
from gleanery.jobs.leases import Lease
from gleanery.scrape.extraction import (
    ExtractionConfig,
    check_names,
    find_pending_renames,
    fit_to_fields,
    record_renames,
    rename_in_options,
    rename_in_structure,
    resolve_renames,
)
from gleanery.scrape.learning.analyser import Findings
from gleanery.scrape.learning.examples import OtherListError, apply_examples
from gleanery.scrape.pages import Pages
from gleanery.scrape.recipes import guard, sources
from gleanery.scrape.recipes.sources import SourceVersion
from gleanery.scrape.recipes.store import Baseline, RecipeRow, Retention, get_last_landing
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.run.checkpoint import CheckResult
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
        self._saved = ExtractionConfig()
        self.check = CheckResult()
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
            stored = sources.get_pinned_version(connection, recipe)
            landing = get_last_landing(connection, recipe.id)
        self._saved = ExtractionConfig(**recipe.extraction)
        is_same_list = request.overrides.without_model() == stored.overrides.without_model()
        if not request.recipe_id and (
            request.relearn or request.overrides.prompt or not is_same_list
        ):
            return None
        try:
            return self._correct_version(stored, Baseline(**recipe.memory or {}), landing)
        except PastRepairError as error:
            if request.recipe_id:
                raise NoListError(
                    Notice(f"{error} The recipe is as it was.", "recipe_broken")
                ) from error
            self._warnings.append(f"{error} So the page was analysed again.")
        except OtherListError:
            if request.recipe_id or Retention(**recipe.retention or {}).append:
                raise
            self._warnings.append("The examples are in another list, which replaces the recipe's.")
        return None

    def correct_learned(
        self, found: Findings, structure: Structure
    ) -> tuple[Findings, Structure, Document]:
        """The same for a listing that was just analysed. The examples may choose another list."""
        request = self._request
        structure = rename_in_structure(structure, request.extraction.renames)
        if not (request.examples or request.renames):
            return found, structure, found.first.document
        structure, extraction = self._rename(structure, request.extraction)
        document = found.first.document
        if request.examples:
            outcome = apply_examples(self._pages, request, structure, document, keep_list=False)
            found, structure, document = (
                outcome.findings or found,
                outcome.structure,
                outcome.first_page,
            )
            extraction = self._record_examples(extraction, outcome.renames, structure)
        return found, self._finish(structure, extraction), document

    def _correct_version(
        self, stored: SourceVersion, baseline: Baseline, landing: str | None
    ) -> tuple[SourceVersion, Document]:
        request = self._request
        before = len(request.extraction.rename_history)
        structure, extraction = self._rename(stored.structure, request.extraction)
        for step in extraction.rename_history[before:]:
            baseline = _rename_baseline(baseline, step)
        # A field that the site has lost stops no run that gives an example of it.
        others = [f.name for f in structure.fields if f.name not in request.examples]
        needed = extraction.without_fields(request.examples, others)
        checked = request.model_copy(update={"extraction": needed})
        checker = SourceChecker(self._pages, checked, structure, baseline.memory, landing)
        checker.run()
        structure, document = checker.structure, checker.document
        if request.examples:
            outcome = apply_examples(self._pages, request, structure, document, keep_list=True)
            structure, document = outcome.structure, outcome.first_page
            extraction = self._record_examples(extraction, outcome.renames, structure)
            baseline = _rename_baseline(baseline, outcome.renames)
        structure = self._finish(structure, extraction)
        self.check, self.baseline = checker.result, baseline
        if repairs := checker.result.repairs:
            notice = Notice("The site has changed. Repaired the recipe.", "recipe_repaired")
            self._warnings += [notice, *repairs]
        request.overrides = checker.result.overrides or stored.overrides
        if structure.selectors_digest() == stored.structure.selectors_digest():
            return stored, document
        sample = sources.make_sample(document, structure.plan, None)
        with self._lease.commit() as connection:
            user_id = self._lease.job.user_id
            return sources.add_version(connection, user_id, request, structure, sample), document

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
        self, extraction: ExtractionConfig, renames: Mapping[str, str], structure: Structure
    ) -> ExtractionConfig:
        examples = self._request.examples
        # An option that names a corrected field still means that name.
        followed = {
            old: new
            for old, new in renames.items()
            if old not in renames.values() and old not in examples
        }
        taught = [followed.get(name, name) for name in extraction.example_fields]
        updated = rename_in_options(record_renames(extraction, renames), self._saved, followed)
        updated.example_fields = list(dict.fromkeys([*taught, *examples]))
        if updated.columns and extraction.columns == self._saved.columns:
            updated.columns = list(dict.fromkeys([*updated.columns, *examples]))
        return updated

    def _refuse_taken(self, names: list[str]) -> None:
        """The listing's column would silently take the place of the other."""
        plan = (
            self._recipe.detail_plan if self._recipe and self._request.extraction.details else None
        )
        taken = {
            MARKDOWN,
            ERROR,
            *RAW_COLUMNS,
            *(f["name"] for f in (plan or {}).get("fields", ())),
        }
        for name in taken.intersection(names):
            raise UsageError(f"The name {name!r} is that of a column from outside the listing.")

    def _finish(self, structure: Structure, extraction: ExtractionConfig) -> Structure:
        """Check the options against the new fields, before anything is saved."""
        self._request.extraction = fit_to_fields(extraction, structure.fields)
        private = structure.model_copy(deep=True)
        private.pagination.ai_analysis.analyzed_at = None  # so that no other scrape reuses it
        return private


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
