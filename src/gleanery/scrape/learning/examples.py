"""Gives a Structure the list and the fields that a user's examples point at."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

from gleanery.core.errors import MissingPartError, NoListError, UsageError
from gleanery.core.notices import restate
from gleanery.core.values.columns import Format
from gleanery.core.values.context import Context
from gleanery.extract.data.document import DataDocument
from gleanery.extract.data.examples import choose_fields
from gleanery.extract.examples.lists import ExampleNotFoundError, ExampleSearch
from gleanery.extract.listing.plan import Field, ListPlan, Roles
from gleanery.extract.listing.typed_rows import cell_name, currency_name, is_typed_by_values
from gleanery.html.document import Document
from gleanery.html.structured_data import JSON_LD_SELECTOR
from gleanery.scrape.extraction import check_names
from gleanery.scrape.learning.analyser import analyse_listing
from gleanery.scrape.learning.findings import Findings
from gleanery.scrape.pages import Pages
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Structure

_MAX_RECALLED = 12


class OtherListError(UsageError):
    """The examples are in another list of the page than the one that has to stay."""


@dataclass(frozen=True)
class ExampleList:
    """The list that holds the examples, before any field is added or renamed."""

    structure: Structure
    first_page: Document
    findings: Findings | None = None
    """Its analysis, if it is another list than the one given."""


@dataclass(frozen=True)
class ExampleFields:
    structure: Structure
    renames: dict[str, str]
    """The new name of each field that an example took over, or took the name of."""
    notes: list[str]
    warnings: list[str]


def find_example_list(
    pages: Pages, request: ScrapeRequest, given: ExampleList, *, keep_list: bool
) -> ExampleList:
    """The given list or another, as the cheapest engine that sees the examples gets it."""
    if given.structure.is_data:  # its analysis has chosen the list by them
        return given
    try:
        return _find_on_page(pages, request, given, keep_list)
    except ExampleNotFoundError as error:
        if given.structure.engine != "http" or not _may_render(request, given.first_page):
            raise
        rendered = _render(pages, request, error)
    return _find_on_page(
        pages, request, ExampleList(_in_browser(given.structure), rendered), keep_list
    )


def add_example_fields(
    request: ScrapeRequest, structure: Structure, first_page: Document
) -> ExampleFields:
    """The structure with a field for each of the request's examples."""
    if isinstance(first_page, DataDocument):
        held = choose_fields(request.examples, structure.fields, first_page.records, first_page.url)
        fields, renames = merge_fields(structure.fields, held)
        return ExampleFields(structure.with_fields(fields), renames, [], [])
    choices = _search(request, first_page).choose_columns(structure.plan)
    learned = {name: choice.field for name, choice in choices.items()}
    fields, renames = merge_fields(structure.fields, learned)
    corrected = structure.with_fields(fields)
    notes = [choice.note for choice in choices.values()]
    displaced = (name for name in learned if name in renames)
    notes += [f"The field that was called {name} is now {renames[name]}." for name in displaced]
    warnings = [warning for choice in choices.values() for warning in choice.warnings]
    return ExampleFields(corrected, renames, notes, warnings)


def recall_example(
    name: str, values: Iterable[str], document: Document, plan: ListPlan, context: Context
) -> str | None:
    """The first of a field's earlier values that still points at one column of the page."""
    for value in islice(dict.fromkeys(values), _MAX_RECALLED):
        search = ExampleSearch(document, {name: value}, context)
        try:
            search.choose_columns(search.choose_list(plan))
        except UsageError:  # it has left the page, or another column has it too
            continue
        return value
    return None


def analyse_with_examples(pages: Pages, request: ScrapeRequest) -> Findings:
    """As `analyse_listing`, but examples may show a list where analysis sees none."""
    try:
        return analyse_listing(pages, request)
    except NoListError as error:
        if not request.examples or request.overrides.item_selector:
            raise
        try:
            return _analyse_list(pages, request, _find_list(pages, request))
        except ExampleNotFoundError as not_found:  # the page may be a login form or a challenge
            raise NoListError(restate(f"{error} {not_found}", error)) from not_found


def _find_list(pages: Pages, request: ScrapeRequest) -> ListPlan:
    document = pages.get(request.url, request.overrides.engine or "http", keep=True)
    try:
        return _search(request, document).choose_list(None)
    except ExampleNotFoundError as error:
        if not _may_render(request, document):
            raise
        return _search(request, _render(pages, request, error)).choose_list(None)


def _find_on_page(
    pages: Pages, request: ScrapeRequest, given: ExampleList, keep_list: bool
) -> ExampleList:
    structure, search = given.structure, _search(request, given.first_page)
    if request.overrides.item_selector or (keep_list and search.holds_examples(structure.plan)):
        search.require_examples(structure.plan)
        return given
    plan = search.choose_list(structure.plan)
    if plan == structure.plan:
        return given
    if keep_list:
        raise OtherListError(
            f"The examples are not in the recipe's list, but in another ({plan.item_selector}). "
            "To get that one, scrape the page with them under another name."
        )
    if plan.item_selector == JSON_LD_SELECTOR:  # it is paged as the page's own list is
        listed = structure.with_fields(list(plan.fields))
        listed.navigation.item_selector, listed.navigation.item_span = JSON_LD_SELECTOR, 1
        return ExampleList(listed, given.first_page)
    found = _analyse_list(pages, request, plan)
    document = found.first.document
    if found.engine == "http" and not _search(request, document).holds_examples(found.plan):
        # The list is in the HTML, and scripts add the examples to it.
        return ExampleList(_in_browser(found.structure), given.first_page, found)
    return ExampleList(found.structure, document, found)


def _in_browser(structure: Structure) -> Structure:
    return structure.model_copy(update={"engine": "browser", "api": None})


def _search(request: ScrapeRequest, document: Document) -> ExampleSearch:
    return ExampleSearch(document, request.examples, request.extraction.context_for(document))


def _analyse_list(pages: Pages, request: ScrapeRequest, plan: ListPlan) -> Findings:
    overrides = request.overrides.model_copy(update={"item_selector": plan.item_selector})
    return analyse_listing(pages, request, overrides)


def _may_render(request: ScrapeRequest, document: Document) -> bool:
    return request.overrides.engine is None and not request.is_file and document.has_scripts


def _render(pages: Pages, request: ScrapeRequest, not_found: ExampleNotFoundError) -> Document:
    try:
        return pages.get(request.url, "browser")
    except MissingPartError as error:
        message = f"{not_found} The page's scripts may add it. {error}"
        raise ExampleNotFoundError(restate(message, not_found)) from error


def merge_fields(
    fields: Sequence[Field], learned: Mapping[str, Field]
) -> tuple[list[Field], dict[str, str]]:
    """The fields with the learned ones under their examples' names, and the names that changed.

    A field whose name an example takes for another column stays, under a numbered name.
    """
    roles = Roles.of(fields)
    names = {field.name: name for name, field in learned.items() if field.name}
    taken = {*learned, *(field.name for field in fields)}
    for name in (field.name for field in fields if field.name in learned.keys() - names.keys()):
        names[name] = next(free for n in count(2) if (free := f"{name}_{n}") not in taken)
    holders = {
        "title": names.get(roles.title, roles.title),
        "link": names.get(roles.link, roles.link),
    }
    for name, field in learned.items():
        role = name if name in holders else roles.role_of(name)
        if role and (field.type == "url") == (role == "link") and not field.multiple:
            holders[role] = name
    own = [replace(f, name=names.get(f.name, f.name)) for f in fields if f.type != "currency"]
    own += [replace(field, name=name) for name, field in learned.items() if not field.name]
    currencies = {names.get(cell_name(f), cell_name(f)): f for f in fields if f.type == "currency"}
    merged = []
    for field in own:
        role = Roles(**holders).role_of(field.name)
        is_unique = field.unique and role == "link"
        field = replace(field, role=None if role == field.name else role, unique=is_unique)
        if field.name in learned and field.type != "url" and not is_typed_by_values(field):
            field = field.with_format(Format())
        merged.append(field)
        if field.money:
            name, old = currency_name(field.name), currencies.get(field.name)
            currency = old or field.with_format(Format("currency", unit=field.unit))
            if old:
                names[old.name] = name
            if old or name not in {other.name for other in own}:
                merged.append(replace(currency, name=name, role=None))
    check_names([field.name for field in merged])
    return merged, {old: new for old, new in names.items() if old != new}
