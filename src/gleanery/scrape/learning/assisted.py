"""Analysis with a language model. The model only proposes, and each proposal is tried."""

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
from gleanery.core.notices import Notice, restate
from gleanery.core.records import utc_now
from gleanery.core.text import WORD, counted
from gleanery.core.urls import without_fragment
from gleanery.extract.listing.analysis import ListingAnalysis
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.pagination.controls import Control, find_control_selector
from gleanery.extract.pagination.page_urls import find_page_step, parse_page_number
from gleanery.extract.proposals import (
    FieldEditor,
    ProposalRejected,
    are_disjoint_lists,
    check_item_selector,
    check_next_selector,
    is_better_list,
    is_same_list,
    stays_on_site,
)
from gleanery.html.document import Document
from gleanery.html.outline import snippet
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.learning.analyser import analyse_listing
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.learning.model_questions import (
    ParsedPrompt,
    ask_fields,
    ask_layout,
    parse_prompt,
)
from gleanery.scrape.pages import Pages
from gleanery.scrape.paging.by_link import find_link
from gleanery.scrape.request import ScrapeRequest, checked_prompt
from gleanery.scrape.structure import Structure


@dataclass(frozen=True)
class AssistedAnalysis:
    findings: Findings
    structure: Structure
    """Unlike `findings.structure`, it says what the model did."""
    extraction: ExtractionConfig
    warnings: list[str]
    notes: list[str]
    """How the prompt was read and who did the work, for the user to check."""


def analyse_with_model(
    model: LanguageModel, pages: Pages, request: ScrapeRequest
) -> AssistedAnalysis:
    """A failure of the model is a warning, unless there is a prompt or the credit is used up."""
    return _AssistedAnalyser(model, pages, request).run()


class _AssistedAnalyser:
    def __init__(self, model: LanguageModel, pages: Pages, request: ScrapeRequest) -> None:
        self._model = model
        self._pages = pages
        self._request = request
        self._overrides = request.overrides
        """The user's, with the selectors of the model's that have proved good."""
        self._context = request.extraction.context_for
        self._prompt = prompt = checked_prompt(request.overrides.prompt)
        self._parsed = parse_prompt(model, prompt, utc_now().date()) if prompt else ParsedPrompt()
        self._warnings = list(self._parsed.warnings)
        self._has_answered = False
        self._found: Findings | None = None
        self._editor: FieldEditor | None = None

    def run(self) -> AssistedAnalysis:
        no_list = None
        try:
            self._found = analyse_listing(self._pages, self._request)
        except NoListError as error:
            if self._overrides.item_selector:
                raise
            no_list = error
        try:
            self._ask_for_layout()
            if self._found:
                self._editor = self._edit_fields(self._found.first.document, self._found.plan)
                self._warnings += self._editor.warnings
        except ModelError as error:
            if self._prompt or isinstance(error, ModelCreditError):
                raise
            self._warnings.append(
                restate(f"{error} The analysis went on without the model.", error)
            )
        if self._found is None:
            why = self._warnings[len(self._parsed.warnings) :] or ["The model found none either."]
            raise NoListError(restate(" ".join([str(no_list), *why]), no_list or "")) from no_list
        return self._make_result(self._found)

    @property
    def _seeks_pager(self) -> bool:
        is_paged = self._found is not None and self._found.has_confirmed_paging
        return not (is_paged or self._request.is_file or self._overrides.next_selector)

    def _ask_for_layout(self) -> None:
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
            except (ProposalRejected, NoListError, UsageError, FetchError) as reason:
                self._warn_of_dropped("item", selector, reason)
        selector = (layout.next_selector or "").strip()
        if self._found and self._seeks_pager and selector:
            try:
                self._try_pager(self._found, selector)
            except (ProposalRejected, NoListError, UsageError, FetchError) as reason:
                self._warn_of_dropped("next", selector, reason)

    def _warn_of_dropped(self, kind: str, selector: str, reason: Exception) -> None:
        self._warnings.append(
            f"The model's {kind} selector {snippet(selector, 200)!r} was dropped: "
            f"{str(reason).rstrip('.')}."
        )

    def _page_without_list(self) -> Document:
        """Page one as the built-in analysis last saw it."""
        url, engine = self._request.url, self._overrides.engine
        if engine in ("browser", "firecrawl"):
            return self._pages.get(url, engine, keep=True)
        sent = self._pages.get(url, keep=True)
        if engine == "http" or not sent.has_scripts:
            return sent
        try:
            return self._pages.get(url, "browser")
        except MissingPartError:
            return sent  # the analysis's own error names the missing browser

    def _try_list(self, document: Document, selector: str) -> None:
        subject = self._parsed.subject
        new = check_item_selector(document, selector, self._context(document), subject)
        if self._found is not None:
            old = self._found.first
            if is_same_list(new, old):
                return
            if not (is_better_list(new, old, subject) or self._has_more_wanted_fields(new, old)):
                raise ProposalRejected(
                    "the page does not show it to be better than the built-in list"
                )
        overrides = self._overrides.model_copy(update={"item_selector": selector})
        self._found = analyse_listing(self._pages, self._request, overrides)
        self._overrides = overrides

    def _has_more_wanted_fields(self, new: ListingAnalysis, old: ListingAnalysis) -> bool:
        def count_missing(reading: ListingAnalysis) -> int:
            assert reading.plan is not None  # both are lists
            editor = self._edit_fields(reading.document, reading.plan)
            return sum(editor.column_for(name) is None for name in self._wanted)

        if not (self._wanted and are_disjoint_lists(new, old)):
            return False
        lacking = count_missing(old)
        return lacking > 0 and count_missing(new) < lacking

    def _try_pager(self, found: Findings, proposed: str) -> None:
        control, pager = check_next_selector(found.first, proposed), found.first.pager
        tried = [known.element for known in (pager.next_link, pager.scripted) if known]
        if control.element in tried:
            return  # the built-in analysis has tried it, and says what came of that
        selector = _find_lasting_selector(self._pages, found, control, proposed)
        overrides = self._overrides.model_copy(update={"next_selector": selector})
        paged = analyse_listing(self._pages, self._request, overrides)
        if not paged.has_confirmed_paging:
            why = "it needs a browser" if paged.needs_browser else "it brings no new items"
            raise ProposalRejected(why)
        self._found, self._overrides = paged, overrides

    @property
    def _wanted(self) -> list[str]:
        return self._request.extraction.columns or self._parsed.fields

    def _edit_fields(self, document: Document, plan: ListPlan) -> FieldEditor:
        pinned = self._request.extraction.fields_in_rules
        editor = FieldEditor(document, plan, self._context(document), self._wanted, pinned)
        editor.consider(ask_fields(self._model, document, plan, self._wanted))
        self._has_answered = True
        return editor

    def _make_result(self, found: Findings) -> AssistedAnalysis:
        extraction = self._parsed.apply_limits(self._request.extraction)
        if self._editor is not None:
            found.plan = plan = self._editor.plan
            found.first = replace(found.first, plan=plan, rows=extract(found.first.document, plan))
            if self._parsed.fields and not extraction.columns:
                extraction.columns = self._choose_columns(self._editor)
        structure, contribution = found.structure, self._describe_contribution()
        analysis = structure.pagination.ai_analysis
        analysis.model_used = self._model.name if self._has_answered else None
        analysis.description = f"{analysis.description} {contribution}"
        has_added_fields = bool(self._editor and self._editor.added)
        structure.content_structure.ai_detected = self._chose_list or has_added_fields
        reading = _describe_reading(extraction, self._request.extraction) if self._prompt else None
        notes = [reading, contribution] if reading else [contribution]
        warnings = list(dict.fromkeys(self._warnings))
        return AssistedAnalysis(found, structure, extraction, warnings, notes)

    def _choose_columns(self, editor: FieldEditor) -> list[str]:
        """The prompt's fields that the page has."""
        columns = {name: editor.column_for(name) for name in self._parsed.fields}
        names = [field.name for field in editor.plan.fields]
        kept = list(filter(None, columns.values()))
        if missing := [name for name, column in columns.items() if column is None]:
            message = (
                f"The prompt asks for {', '.join(missing)}, which the listing was not found to "
                f"have. It has: {', '.join(names)}."
            )
            if not (kept or self._parsed.keep_others):
                raise UsageError(message)
            self._warnings.append(message)
        if self._parsed.keep_others:
            return list(dict.fromkeys([*kept, *names]))
        # The prompt's other words, in the form of field names.
        words = "_".join(["", *WORD.findall((self._prompt or "").lower()), ""])
        for name in columns:
            words = words.replace(f"_{name}_", "_")
        if passed_over := [name for name in names if f"_{name}_" in words and name not in kept]:
            message = (
                f"The prompt mentions {', '.join(passed_over)}, which the model did not take for a "
                "field to keep."
            )
            self._warnings.append(Notice(message, "prompt_fields_ignored"))
        return list(dict.fromkeys(kept))

    @property
    def _chose_list(self) -> bool:
        return self._overrides.item_selector != self._request.overrides.item_selector

    def _describe_contribution(self) -> str:
        actions = ["chose the list"] if self._chose_list else []
        if self._overrides.next_selector != self._request.overrides.next_selector:
            actions.append("found the way to the next page")
        if self._editor and self._editor.added:
            actions.append(f"added {', '.join(self._editor.added)}")
        if self._editor and self._editor.renamed:
            pairs = (f"{old} to {new}" for old, new in self._editor.renamed.items())
            actions.append(f"renamed {', '.join(pairs)}")
        name = self._model.name
        if actions:
            return f"The model {name} {'; '.join(actions)}. The built-in analysis did the rest."
        if self._has_answered:
            return f"The built-in analysis did the work, and the model {name} changed nothing."
        return "The built-in analysis did the work, since the model gave no answer."


def _describe_reading(read: ExtractionConfig, given: ExtractionConfig) -> str | None:
    """A sentence on the columns and limits that came from the prompt, and not from flags."""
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


def _find_lasting_selector(pages: Pages, found: Findings, control: Control, proposed: str) -> str:
    """A selector that should name this control, and no other, on later pages too."""
    first = found.first.document
    own = find_control_selector(first, control)
    if control.url is None:
        if own is None:
            raise ProposalRejected("it cannot be told from other controls on later pages")
        return own
    url = without_fragment(control.url)
    second = pages.get(url, found.engine, keep=True)
    if not stays_on_site(first.url, second.url):
        raise ProposalRejected("it leads to another site")
    if not found.has_new_rows(second):
        raise ProposalRejected("it leads to no new items")
    for selector in filter(None, (own, proposed)):
        if find_link(first, selector) == control.url and _leads_on(first, second, selector):
            return selector
    raise ProposalRejected("it does not lead on from page two")


def _leads_on(first: Document, second: Document, selector: str) -> bool:
    """Whether the selector finds page three, where page two has a link to it."""
    third = find_link(second, selector)
    if step := find_page_step(first.url, second.url):
        template, number = step[1].template, step[1].number
        links = (second.link(node.attributes["href"]) for node in second.select("a[href]"))
        if any((parse_page_number(link or "", template) or 0) > number for link in links):
            return (parse_page_number(third or "", template) or 0) > number
    return third is None or stays_on_site(first.url, third)
