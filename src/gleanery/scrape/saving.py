"""Which recipe a scrape belongs to, and what it may change of that recipe.

A recipe that runs by itself, or that deletes its old datasets, is guarded: a scrape with other
options is a trial, and gets a recipe of its own. No scrape drops a recipe's headers or cookies.
Only `redefine` sets these rules aside.
"""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.settings import Settings
from gleanery.core.urls import canonical
from gleanery.datasets.catalog import list_datasets
from gleanery.datasets.items import first_page_items
from gleanery.fetch.execution import Execution
from gleanery.fetch.options import Access
from gleanery.scrape import lifecycle, recipe_book, sources
from gleanery.scrape.fitting import fitted
from gleanery.scrape.recipe import Extraction, Retention, ScrapeRequest
from gleanery.scrape.resemblance import FirstPage
from gleanery.store.schema import recipes

Row = sa.Row[Any]

_OPTIONS = {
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


def place_scrape(
    connection: sa.Connection,
    user_id: str,
    request: ScrapeRequest,
    settings: Settings,
    pace: Mapping[str, int | None],
    proxy: str | None,
) -> ScrapeRequest:
    """The request as it is to run, given the recipe that it names or shares.

    `pace` and `proxy` are flags, each None unless it was given, and outrank what is saved.
    """
    row = recipe_for(connection, user_id, request)
    if row is None or request.redefine:
        return request
    differences = list(_differences(connection, row, request))
    saved = Access(**row.access)
    is_other_login = any(
        getattr(saved, part).get(name) != value
        for part in ("headers", "cookies")
        for name, value in getattr(request.access, part).items()
    )
    placed = request.model_copy()
    # The recipe's grant of a private address is not lent to a URL that a server was sent.
    placed.access = replace(
        recipe_book.merged_access(saved, request.access),
        granted=request.access.granted,
        proxy=request.access.proxy if proxy else saved.proxy or request.access.proxy,
    )
    placed.execution = lifecycle.repaced(Execution(**row.execution), settings, **pace)
    placed.execution.obey_robots &= request.execution.obey_robots
    placed.pace = placed.execution.model_copy(update={"obey_robots": request.execution.obey_robots})
    if not _is_guarded(row, request):
        if differences and request.name:
            placed.notices = [*request.notices, _replaced(row, differences)]
        return placed
    if differences or is_other_login or request.relearn or request.overrides.prompt:
        return _as_trial(connection, row, placed)
    # It goes by the recipe's own selectors, which may have been repaired or edited.
    placed.recipe_id, placed.name = row.id, row.name
    placed.extraction = Extraction(**row.extraction)
    placed.overrides = sources.get_overrides(connection, row.source_id, row.source_version)
    return placed


def sparing_guarded(
    connection: sa.Connection, user_id: str, request: ScrapeRequest
) -> ScrapeRequest:
    """The request, or a trial of it if its recipe has come to be guarded since it was queued."""
    row = recipe_for(connection, user_id, request)
    if row is None or request.redefine or not _is_guarded(row, request):
        return request
    return _as_trial(connection, row, request)


def refuse_guarded(connection: sa.Connection, user_id: str, request: ScrapeRequest) -> None:
    row = recipe_for(connection, user_id, request)
    if row is not None and (why := _is_guarded(row, request)):
        raise UsageError(
            f"The recipe {row.name!r} {why}, and is not replaced. Choose another name."
        )


def recipe_for(connection: sa.Connection, user_id: str, request: ScrapeRequest) -> Row | None:
    """The recipe of the request's name; with none, the one that nameless scrapes of it share."""
    own = recipes.select().where(recipes.c.user_id == user_id)
    if request.name:
        recipe_book.require_name_free(connection, user_id, request.name, request.url)
        return connection.execute(own.where(recipes.c.name == request.name)).first()
    url = canonical(request.url)
    nameless = connection.execute(own.where(recipes.c.auto_named)).all()
    return next((row for row in nameless if canonical(row.base_url) == url), None)


def known_first_page(
    connection: sa.Connection, user_id: str, request: ScrapeRequest
) -> FirstPage | None:
    """That of the recipe's last complete run with rows, unless the request is for another list."""
    named = request.model_copy(update={"name": request.trial_of or request.name})
    row = recipe_for(connection, user_id, named)
    is_own_wish = request.overrides.prompt or (request.redefine and not request.relearn)
    if row is None or request.is_file or is_own_wish:
        return None
    overrides = sources.get_overrides(connection, row.source_id, row.source_version)
    if request.overrides.item_selector not in (None, overrides.item_selector):
        return None
    for dataset in list_datasets(connection, user_id, row.id):
        if dataset["status"] == "complete" and (
            items := first_page_items(connection, dataset["id"])
        ):
            types = {f["name"]: f["type"] for f in dataset["schema"]["fields"] if "detail" not in f}
            return FirstPage.of([i.values for i in items], (i.link for i in items), types)
    return None


def _is_guarded(row: Row, request: ScrapeRequest) -> str | None:
    """Why it is, in words that follow the recipe's name."""
    retention = Retention(**row.retention or {})
    if row.schedule:
        return "has a schedule"
    if row.webhook:
        return "has a webhook"
    if retention.keep:
        return "deletes its older datasets"
    # Under its name, scrapes with other limits are a way to add to its rows.
    return "appends each run's rows" if retention.append and not request.name else None


def _differences(connection: sa.Connection, row: Row, request: ScrapeRequest) -> Iterator[str]:
    """The keys of `_OPTIONS` in which the request is not the recipe."""
    learned = list(sources.get_structure(connection, row.source_id, row.source_version).plan.fields)
    try:
        extraction = fitted(request.extraction, learned)[0]
    except (
        UsageError
    ):  # it names fields that the recipe lacks, and the job will say if the page does
        extraction = request.extraction
    overrides = sources.get_overrides(connection, row.source_id, row.source_version)
    saved = Extraction(**row.extraction).model_dump() | overrides.model_dump()
    asked = extraction.model_dump() | request.overrides.model_dump()
    return (name for name in _OPTIONS if saved[name] != asked[name])


def _replaced(row: Row, differences: list[str]) -> str:
    options = ", ".join(dict.fromkeys(_OPTIONS[name] for name in differences))
    return f"The recipe {row.name!r} now has this scrape's options. These differ: {options}."


def _as_trial(connection: sa.Connection, row: Row, request: ScrapeRequest) -> ScrapeRequest:
    stem = f"{row.name[:180]}-trial"
    query = recipes.select().where(recipes.c.user_id == row.user_id)
    taken = {
        other.name
        for other in connection.execute(
            query.where(recipes.c.name.startswith(stem, autoescape=True))
        )
        if canonical(other.base_url) != canonical(request.url)
        or other.schedule
        or other.webhook
        or any((other.retention or {}).values())
    }
    names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    name = next(name for name in names if name not in taken)
    notice = (
        f"The recipe {row.name!r} {_is_guarded(row, request)}, and is left as it was. This scrape "
        f"is a trial, kept as {name!r}. To change the recipe, pass --name {shlex.quote(row.name)} "
        "--redefine; to renew its cookies, pass them to `gleanery run`."
    )
    trial = {"name": name, "trial_of": row.name, "notices": [*request.notices, notice]}
    return request.model_copy(update=trial)
