"""Recon with a language model, which proposes while the page decides."""

from dataclasses import dataclass, replace

from gleanery.ai.model import LanguageModel
from gleanery.core.errors import (
    FetchError,
    MissingPartError,
    ModelCreditError,
    ModelError,
    NoListError,
    UsageError,
)
from gleanery.core.records import utc_now
from gleanery.core.text import WORD, counted
from gleanery.core.values.context import Context
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.listing.reader import Reading
from gleanery.extract.proposals.fields import FieldEditor
from gleanery.extract.proposals.items import is_apart, is_better, is_same_list, proposed_list
from gleanery.extract.proposals.next_control import proposed_control
from gleanery.extract.proposals.trial import Rejected
from gleanery.html.document import Document
from gleanery.html.outline import shortened
from gleanery.scrape.assisted.paging import lasting_selector
from gleanery.scrape.assisted.questions import ask_fields, ask_layout
from gleanery.scrape.assisted.wish import Wish, checked_prompt, read_wish
from gleanery.scrape.pages import Pages
from gleanery.scrape.recipe import Extraction, ScrapeRequest
from gleanery.scrape.recon import Findings, Recon
from gleanery.scrape.structure import Overrides, Structure


@dataclass(frozen=True)
class Assisted:
    findings: Findings
    structure: Structure
    """Unlike `findings.structure`, it says what the model did."""
    extraction: Extraction
    warnings: list[str]
    notes: list[str]
    """How the prompt was read and who did the work, for the user to check."""


def assisted_recon(model: LanguageModel, pages: Pages, request: ScrapeRequest) -> Assisted:
    """A failure of the model is a warning, unless there is a prompt or the credit is used up."""
    return _AssistedRecon(model, pages, request).run()


class _AssistedRecon:
    def __init__(self, model: LanguageModel, pages: Pages, request: ScrapeRequest) -> None:
        self._model = model
        self._pages = pages
        self._request = request
        self._overrides = request.overrides
        self._prompt = checked_prompt(request.overrides.prompt)
        self._wish = read_wish(model, self._prompt, utc_now().date()) if self._prompt else Wish()
        self._warnings = list(self._wish.warnings)
        self._has_answered = False
        self._found: Findings | None = None
        self._editor: FieldEditor | None = None

    def run(self) -> Assisted:
        no_list = None
        try:
            self._found = self._recon(self._overrides)
        except NoListError as error:
            if self._overrides.item_selector:
                raise
            no_list = error
        try:
            self._settle_layout()
            if self._found:
                self._editor = self._edited(self._found.first.document, self._found.plan)
                self._warnings += self._editor.warnings
        except ModelError as error:
            if self._prompt or isinstance(error, ModelCreditError):
                raise
            self._warnings.append(f"{error} The analysis went on without the model.")
        if self._found is None:
            why = self._warnings[len(self._wish.warnings) :] or ["The model found none either."]
            raise NoListError(" ".join([str(no_list), *why])) from no_list
        return self._result(self._found)

    def _recon(self, overrides: Overrides) -> Findings:
        request = self._request
        return Recon(self._pages, request.url, overrides, request.extraction.date_order).run()

    def _context(self, document: Document) -> Context:
        return Context(document.culture, utc_now(), self._request.extraction.date_order)

    @property
    def _seeks_pager(self) -> bool:
        found = self._found
        is_paged = found is not None and found.strategy != "none" and found.confidence != "low"
        return not (is_paged or self._request.is_file or self._overrides.next_selector)

    def _settle_layout(self) -> None:
        found, seeks_list = self._found, self._overrides.item_selector is None
        if not (seeks_list or self._seeks_pager):
            return
        document = found.first.document if found else self._page_without_list()
        plan = found.plan if found else None
        layout = ask_layout(self._model, document, plan, not self._seeks_pager, self._prompt)
        self._has_answered = True
        if seeks_list and (selector := (layout.item_selector or "").strip()):
            try:
                self._try_list(document, selector)
            except (Rejected, NoListError, UsageError, FetchError) as reason:
                self._drop("item", selector, reason)
        selector = (layout.next_selector or "").strip()
        if self._found and self._seeks_pager and selector:
            try:
                self._try_pager(self._found, selector)
            except (Rejected, NoListError, UsageError, FetchError) as reason:
                self._drop("next", selector, reason)

    def _drop(self, kind: str, selector: str, reason: Exception) -> None:
        self._warnings.append(
            f"The model's {kind} selector {shortened(selector, 200)!r} was dropped: "
            f"{str(reason).rstrip('.')}."
        )

    def _page_without_list(self) -> Document:
        """Page one as recon last saw it."""
        url, engine = self._request.url, self._overrides.engine
        if engine in ("browser", "firecrawl"):
            return self._pages.page(url, engine, keep=True)
        sent = self._pages.get(url, keep=True)
        if engine == "http" or not sent.has_scripts:
            return sent
        try:
            return self._pages.page(url, "browser")
        except MissingPartError:
            return sent  # recon's own error names the missing browser

    def _try_list(self, document: Document, selector: str) -> None:
        subject = self._wish.subject
        new = proposed_list(document, selector, self._context(document), subject)
        if self._found is not None:
            old = self._found.first
            if is_same_list(new, old):
                return
            if not (is_better(new, old, subject) or self._has_more_of_wish(new, old)):
                raise Rejected("the page does not show it to be better than the built-in list")
        overrides = self._overrides.model_copy(update={"item_selector": selector})
        self._found, self._overrides = self._recon(overrides), overrides

    def _has_more_of_wish(self, new: Reading, old: Reading) -> bool:
        def missing(reading: Reading) -> int:
            assert reading.plan is not None  # both are lists
            editor = self._edited(reading.document, reading.plan)
            return sum(editor.column_for(name) is None for name in self._wanted)

        if not (self._wanted and is_apart(new, old)):
            return False
        lacking = missing(old)
        return lacking > 0 and missing(new) < lacking

    def _try_pager(self, found: Findings, proposed: str) -> None:
        control, pager = proposed_control(found.first, proposed), found.first.pager
        if control.element in [
            known.element for known in (pager.next_link, pager.scripted) if known
        ]:
            return  # recon has tried it, and says what came of that
        selector = lasting_selector(self._pages, found, control, proposed)
        overrides = self._overrides.model_copy(update={"next_selector": selector})
        paged = self._recon(overrides)
        if paged.strategy == "none" or paged.confidence == "low":
            raise Rejected(
                "it needs a browser" if paged.needs_browser else "it brings no new items"
            )
        self._found, self._overrides = paged, overrides

    @property
    def _wanted(self) -> list[str]:
        return self._request.extraction.columns or self._wish.fields

    def _edited(self, document: Document, plan: ListPlan) -> FieldEditor:
        asked = self._request.extraction
        pinned = [
            *(rule.name for rule in asked.rules),
            *asked.key,
            asked.date_range and asked.date_range.date_field,
        ]
        names = [name for name in pinned if isinstance(name, str)]
        editor = FieldEditor(document, plan, self._context(document), self._wanted, names)
        editor.consider(ask_fields(self._model, document, plan, self._wanted))
        self._has_answered = True
        return editor

    def _result(self, found: Findings) -> Assisted:
        if self._editor is not None:
            plan = self._editor.plan
            first = replace(found.first, plan=plan, rows=extract(found.first.document, plan))
            found = replace(found, first=first, plan=plan)
        extraction = self._wish.limiting(self._request.extraction)
        if self._editor is not None and self._wish.fields and not extraction.columns:
            extraction = extraction.model_copy(update={"columns": self._columns(self._editor)})
        structure, credit = found.structure, self._credit()
        analysis = structure.pagination.ai_analysis
        analysis.model_used = self._model.name if self._has_answered else None
        analysis.description = f"{analysis.description} {credit}"
        structure.content_structure.ai_detected = self._chose("item_selector") or bool(
            self._editor and self._editor.added
        )
        notes = [_as_read(extraction, self._request.extraction)] if self._prompt else []
        warnings = list(dict.fromkeys(self._warnings))
        return Assisted(found, structure, extraction, warnings, [*filter(None, notes), credit])

    def _columns(self, editor: FieldEditor) -> list[str]:
        """The prompt's fields that the page has."""
        columns = {name: editor.column_for(name) for name in self._wish.fields}
        names = [field.name for field in editor.plan.fields]
        kept = list(filter(None, columns.values()))
        if missing := [name for name, column in columns.items() if column is None]:
            message = (
                f"The prompt asks for {', '.join(missing)}, which the listing was not found to "
                f"have. It has: {', '.join(names)}."
            )
            if not (kept or self._wish.keep_others):
                raise UsageError(message)
            self._warnings.append(message)
        if self._wish.keep_others:
            return list(dict.fromkeys([*kept, *names]))
        said = "_".join(["", *WORD.findall((self._prompt or "").lower()), ""])
        for name in columns:
            said = said.replace(f"_{name}_", "_")
        if passed_over := [name for name in names if f"_{name}_" in said and name not in kept]:
            self._warnings.append(
                f"The prompt mentions {', '.join(passed_over)}, which the model did not take for a "
                "field to keep. If that is wrong, use --fields."
            )
        return list(dict.fromkeys(kept))

    def _chose(self, selector: str) -> bool:
        return bool(
            getattr(self._overrides, selector) != getattr(self._request.overrides, selector)
        )

    def _credit(self) -> str:
        deeds = ["chose the list"] * self._chose("item_selector")
        deeds += ["found the way to the next page"] * self._chose("next_selector")
        if self._editor and self._editor.added:
            deeds.append(f"added {', '.join(self._editor.added)}")
        if self._editor and self._editor.renamed:
            pairs = (f"{old} to {new}" for old, new in self._editor.renamed.items())
            deeds.append(f"renamed {', '.join(pairs)}")
        name = self._model.name
        if deeds:
            return f"The model {name} {'; '.join(deeds)}. The built-in analysis did the rest."
        if self._has_answered:
            return f"The built-in analysis did the work, and the model {name} changed nothing."
        return "The built-in analysis did the work, since the model gave no answer."


def _as_read(read: Extraction, given: Extraction) -> str | None:
    """What the prompt came to."""
    parts = []
    if read.columns != given.columns:
        parts.append(f"the fields {', '.join(read.columns or ())}")
    for noun, count, flagged in (
        ("page", read.page_count, given.page_count),
        ("item", read.item_count, given.item_count),
    ):
        if count and not flagged:
            parts.append(f"at most {counted(count, noun)}")
    if (span := read.date_range) and not given.date_range:
        parts.append(f"dates from {span.start or 'any'} to {span.end or 'any'}")
    return f"The prompt was read as: {'; '.join(parts)}." if parts else None
