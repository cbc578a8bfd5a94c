"""Gives a Structure the list and the fields that a user's examples point at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from gleanery.core.errors import MissingPartError, NoListError, UsageError
from gleanery.core.notices import restate
from gleanery.core.values.columns import Format
from gleanery.extract.listing.examples import ExampleNotFoundError, choose_list, learn_fields
from gleanery.extract.listing.plan import Field, Roles
from gleanery.extract.listing.typed_rows import cell_name, currency_name, is_typed_by_values
from gleanery.html.document import Document
from gleanery.scrape.extraction import check_names
from gleanery.scrape.learning.analyser import Findings, analyse_listing
from gleanery.scrape.pages import Pages
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.structure import Overrides, Structure


class OtherListError(UsageError):
    """The examples are in another list of the page than the one that has to stay."""


@dataclass(frozen=True)
class ExampleOutcome:
    structure: Structure
    first_page: Document
    renames: dict[str, str]
    """The new name of each field that an example took over, or took the name of."""
    findings: Findings | None = None
    """The analysis of the examples' list, if that is another than the one given."""


def apply_examples(
    pages: Pages,
    request: ScrapeRequest,
    structure: Structure,
    first_page: Document,
    *,
    keep_list: bool,
) -> ExampleOutcome:
    """The structure with a field for each of the request's examples.

    This is the one way in, for a first scrape and a stored recipe alike.
    """
    try:
        return _apply_to_page(pages, request, structure, first_page, keep_list)
    except ExampleNotFoundError as error:
        if structure.engine != "http" or not _may_render(request, first_page):
            raise
        rendered = _render(pages, request, error)
    in_browser = structure.model_copy(update={"engine": "browser", "api": None})
    return _apply_to_page(pages, request, in_browser, rendered, keep_list)


def analyse_with_examples(pages: Pages, request: ScrapeRequest) -> Findings:
    """As `analyse_listing`, but examples may show a list where analysis sees none."""
    try:
        return analyse_listing(pages, request)
    except NoListError:
        if not request.examples or request.overrides.item_selector:
            raise
        document = pages.get(request.url, request.overrides.engine or "http", keep=True)
    context = request.extraction.context_for
    try:
        selector = choose_list(document, None, request.examples, context(document))
    except ExampleNotFoundError as error:
        if not _may_render(request, document):
            raise
        document = _render(pages, request, error)
        selector = choose_list(document, None, request.examples, context(document))
    return analyse_listing(pages, request, _with_items(request, selector))


def _apply_to_page(
    pages: Pages, request: ScrapeRequest, structure: Structure, document: Document, keep_list: bool
) -> ExampleOutcome:
    examples, context, found = request.examples, request.extraction.context_for(document), None
    is_chosen = request.overrides.item_selector is not None
    if not is_chosen and (selector := choose_list(document, structure.plan, examples, context)):
        if keep_list:
            raise OtherListError(
                f"The examples are not in the recipe's list, but in another one ({selector}). "
                "To get that one, scrape the page with them under another name."
            )
        found = analyse_listing(pages, request, _with_items(request, selector))
        if structure.engine == "browser" and found.engine == "http":
            structure = found.structure.model_copy(update={"engine": "browser"})
        else:
            structure, document = found.structure, found.first.document
    learned = learn_fields(document, structure.plan, examples, context)
    fields, renames = _merge_fields(structure.fields, learned)
    corrected = structure.with_fields(fields)
    if not all(field.name for field in learned.values()):
        corrected.api = None  # its records are not known to have the new field
    return ExampleOutcome(corrected, document, renames, found)


def _with_items(request: ScrapeRequest, selector: str | None) -> Overrides:
    return request.overrides.model_copy(update={"item_selector": selector})


def _may_render(request: ScrapeRequest, document: Document) -> bool:
    return request.overrides.engine is None and not request.is_file and document.has_scripts


def _render(pages: Pages, request: ScrapeRequest, not_found: ExampleNotFoundError) -> Document:
    try:
        return pages.get(request.url, "browser")
    except MissingPartError as error:
        message = f"{not_found} The page's scripts may add it. {error}"
        raise ExampleNotFoundError(restate(message, not_found)) from error


def _merge_fields(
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
