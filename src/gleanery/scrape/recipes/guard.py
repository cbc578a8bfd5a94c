"""Which recipe a scrape belongs to, and what it may change of that recipe.

A recipe that runs by itself, or that deletes its old datasets, is guarded: a scrape with other
options is a trial, and gets a recipe of its own. No scrape drops a recipe's headers or cookies.
Under its name, a recipe keeps its corrections, and a scrape that corrects it keeps its options.
Only `redefine` sets these rules aside.
"""

import shlex
from dataclasses import replace

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.options import FetchingOptions
from gleanery.core.settings import Settings
from gleanery.core.urls import canonical_url
from gleanery.datasets.catalog import list_datasets
from gleanery.datasets.items import first_page_items
from gleanery.fetch.options import Access, Execution
from gleanery.scrape.extraction import (
    CORRECTIONS,
    ExtractionConfig,
    find_pending_renames,
    fit_to_fields,
)
from gleanery.scrape.identity import ListingProfile
from gleanery.scrape.recipes import sources, store
from gleanery.scrape.recipes.sources import SourceVersion
from gleanery.scrape.recipes.store import RecipeRow, Retention
from gleanery.scrape.request import ScrapeRequest, override_pace
from gleanery.store.schema import recipes

_OPTION_LABELS = {
    "urls": "addresses",
    "each": "addresses",
    "fill": "filled values",
    "page_count": "limit of pages",
    "item_count": "limit of items",
    "date_range": "date range",
    "columns": "fields",
    "detail_columns": "fields",
    "renames": "names of fields",
    "rules": "types, required fields or defaults",
    "date_order": "date order",
    "include_raw_content": "raw content",
    "check_total": "check of the total",
    "deduplicate": "handling of duplicates",
    "deduplicate_field": "key",
    "details": "details",
    "item_selector": "item selector",
    "next_selector": "next selector",
    "engine": "engine",
}


def assign_recipe(
    connection: sa.Connection,
    user_id: str,
    request: ScrapeRequest,
    settings: Settings,
    given: FetchingOptions,
) -> ScrapeRequest:
    """The request as it is to run, given the recipe that it names or shares.

    The pace and the proxy in `given` outrank what is saved.
    """
    row = find_recipe_for(connection, user_id, request)
    if row is None or request.redefine:
        return request
    source = sources.get_pinned_version(connection, row)
    if request.name:
        request = _inherit(row, source, request)
    differences = _describe_differences(row, source, request)
    saved = Access(**row.access)
    is_same_login = (
        request.access.login in (None, saved.login)
        and request.access.headers.items() <= saved.headers.items()
        and request.access.cookies.items() <= saved.cookies.items()
    )
    placed = request.model_copy()
    # The recipe's grant of a private address is not lent to a URL that a server was sent.
    placed.access = replace(
        store.merge_access(saved, request.access),
        granted=request.access.granted,
        proxy=request.access.proxy if given.proxy else saved.proxy or request.access.proxy,
    )
    placed.execution = override_pace(Execution(**row.execution), settings, given)
    placed.execution.obey_robots &= request.execution.obey_robots
    placed.pace = placed.execution.model_copy(update={"obey_robots": request.execution.obey_robots})
    if not _why_guarded(row, request.name):
        if differences and request.name:
            replaced = f"The recipe {row.name!r} now has this scrape's options."
            placed.notices = [*request.notices, f"{replaced} These differ: {differences}."]
        return placed
    learns = request.relearn or request.overrides.prompt or request.examples or request.renames
    if differences or not is_same_login or learns:
        return _make_trial(connection, row, placed)
    # It goes by the recipe's own selectors, which may have been repaired or edited.
    placed.recipe_id, placed.name = row.id, row.name
    placed.extraction = ExtractionConfig(**row.extraction)
    placed.overrides = source.overrides
    return placed


def divert_if_guarded(
    connection: sa.Connection, user_id: str, request: ScrapeRequest
) -> ScrapeRequest:
    """The request, or a trial of it if its recipe has come to be guarded since it was queued."""
    row = find_recipe_for(connection, user_id, request)
    if row is None or request.redefine or not _why_guarded(row, request.name):
        return request
    return _make_trial(connection, row, request)


def refuse_guarded(connection: sa.Connection, user_id: str, request: ScrapeRequest) -> None:
    row = find_recipe_for(connection, user_id, request)
    if row is not None and (why := _why_guarded(row, request.name)):
        raise UsageError(
            f"The recipe {row.name!r} {why}, and is not replaced. Choose another name."
        )


def find_recipe_for(
    connection: sa.Connection, user_id: str, request: ScrapeRequest
) -> RecipeRow | None:
    """The recipe of the request's name; with none, the one that nameless scrapes of it share."""
    if request.name:
        return store.find_named(connection, user_id, request.name, request.first_address.url)
    url = canonical_url(request.first_address.url)
    nameless = connection.execute(store.select_own(user_id).where(recipes.c.auto_named)).all()
    alike = (row for row in nameless if row.extraction.get("fill", {}) == request.extraction.fill)
    return next((row for row in alike if canonical_url(row.base_url) == url), None)


def find_recipe_to_correct(
    connection: sa.Connection, user_id: str, request: ScrapeRequest
) -> RecipeRow | None:
    """The recipe whose fields the request starts from. A trial starts from the guarded one's."""
    if request.recipe_id:
        return store.get_row(connection, user_id, request.recipe_id)
    if not request.name or (request.redefine and not request.relearn):
        return None
    name = request.trial_of or request.name
    return store.find_named(connection, user_id, name, request.first_address.url)


def find_known_profile(
    connection: sa.Connection, user_id: str, request: ScrapeRequest
) -> ListingProfile | None:
    """The listing as the recipe's last good run saw it, unless the request is for another."""
    named = request.model_copy(update={"name": request.trial_of or request.name})
    row = find_recipe_for(connection, user_id, named)
    is_redefined = request.redefine and not request.relearn
    wants_other_list = request.overrides.prompt or request.examples or is_redefined
    if row is None or request.is_file or wants_other_list or request.extraction.urls:
        return None
    if request.extraction.fill != ExtractionConfig(**row.extraction).fill:
        return None
    overrides = sources.get_pinned_version(connection, row).overrides
    if request.overrides.item_selector not in (None, overrides.item_selector):
        return None
    for dataset in list_datasets(connection, user_id, row.id):
        if dataset["status"] != "complete":
            continue
        if items := first_page_items(connection, dataset["id"]):
            types = {f["name"]: f["type"] for f in dataset["schema"]["fields"] if "detail" not in f}
            return ListingProfile.of([i.values for i in items], (i.link for i in items), types)
    return None


def _why_guarded(row: RecipeRow, name: str | None = None) -> str | None:
    """Why the recipe is guarded against a scrape with that name, if it is."""
    retention = Retention(**row.retention or {})
    if row.schedule:
        return "has a schedule"
    if row.webhook:
        return "has a webhook"
    if retention.keep:
        return "deletes its older datasets"
    # Under its name, scrapes with other limits are a way to add to its rows.
    return "appends each run's rows" if retention.append and not name else None


def _inherit(row: RecipeRow, source: SourceVersion, request: ScrapeRequest) -> ScrapeRequest:
    """The request with the recipe's corrections; if it makes more, with its other options too."""
    saved, given = ExtractionConfig(**row.extraction), request.extraction
    if not (request.examples or request.renames):
        kept = {name: getattr(saved, name) for name in CORRECTIONS if saved.is_corrected}
        return request.model_copy(update={"extraction": given.model_copy(update=kept)})
    stated = {name: getattr(given, name) for name in given.model_dump(exclude_defaults=True)}
    rules = {rule.name: rule for rule in (*saved.rules, *given.rules)}
    stated["rules"] = list(rules.values())
    if given.columns:
        stated["detail_columns"] = None
    if given.key or not given.deduplicate:  # each rules out the other
        stated |= {"deduplicate": given.deduplicate, "deduplicate_field": given.deduplicate_field}
    chosen = request.overrides.model_dump(exclude_none=True)
    changes = {
        "extraction": saved.model_copy(update=stated),
        "overrides": source.overrides.without_model().model_copy(update=chosen),
        "renames": find_pending_renames(saved, source.structure.fields, request.renames),
    }
    return request.model_copy(update=changes)


def _describe_differences(row: RecipeRow, source: SourceVersion, request: ScrapeRequest) -> str:
    """The options in which the request is not the recipe. Empty if there are none."""
    try:
        extraction = fit_to_fields(request.extraction, source.structure.fields)
    except UsageError:  # the job will say whether the page lacks those fields too
        extraction = request.extraction
    saved = ExtractionConfig(**row.extraction).model_dump() | source.overrides.model_dump()
    asked = extraction.model_dump() | request.overrides.model_dump()
    labels = (label for name, label in _OPTION_LABELS.items() if saved[name] != asked[name])
    return ", ".join(dict.fromkeys(labels))


def _make_trial(connection: sa.Connection, row: RecipeRow, request: ScrapeRequest) -> ScrapeRequest:
    stem = f"{row.name[:180]}-trial"
    is_trial = recipes.c.name.startswith(stem, autoescape=True)
    others = connection.execute(store.select_own(row.user_id).where(is_trial))
    # An earlier trial of this URL is reused, unless it has come to be guarded itself.
    taken = {
        other.name
        for other in others
        if canonical_url(other.base_url) != canonical_url(request.url) or _why_guarded(other)
    }
    name = store.make_free_name(stem, taken)
    notice = Notice(
        f"The recipe {row.name!r} {_why_guarded(row, request.name)}, and is left as it was. "
        f"This scrape is a trial, kept as {name!r}.",
        "trial_scrape",
        name=shlex.quote(row.name),
    )
    trial = {"name": name, "trial_of": row.name, "notices": [*request.notices, notice]}
    return request.model_copy(update=trial)
