"""Recipes in the database, each with what it remembers of its last good run."""

import re
from collections.abc import Container
from dataclasses import asdict, replace
from itertools import count
from typing import Any, cast
from urllib.parse import unquote, urlsplit

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, NotFoundError, UsageError
from gleanery.core.notices import Notice
from gleanery.core.records import iso, new_id, utc_now
from gleanery.core.urls import canonical_url, origin
from gleanery.datasets import history
from gleanery.datasets.catalog import list_datasets
from gleanery.extract.repair.memory import Memory
from gleanery.fetch.options import Access, Execution
from gleanery.jobs.store import UNFINISHED
from gleanery.scrape.extraction import CORRECTIONS, ExtractionConfig
from gleanery.scrape.recipes.sources import SourceVersion, get_pinned_version
from gleanery.scrape.request import KIND, ScrapeRequest
from gleanery.scrape.schemas import RecipeInfo
from gleanery.scrape.structure import StoredModel, Structure
from gleanery.store.database import upsert
from gleanery.store.schema import items, jobs, recipes

RecipeRow = sa.Row[Any]

_NAMING_LOCK = 0x726563697065  # any number that no other program on the server takes


class Retention(StoredModel):
    append: bool = False
    keep: int | None = None
    """How many datasets. None keeps all."""


class Baseline(StoredModel):
    """A recipe's last good run. It holds page content, so it never enters the shared Source."""

    memory: Memory = Memory()
    gappy: list[str] = []
    """The columns that were empty on a whole page even then."""
    superseded: list[str] = []
    """The `selectors_digest` of each version that repairs have led away from."""

    def renamed(self, names: dict[str, str]) -> "Baseline":
        """What it remembers of only these columns, under their new names."""
        gappy = [names[name] for name in self.gappy if name in names]
        return Baseline(memory=self.memory.renamed(names) if names else Memory(), gappy=gappy)


def select_own(user_id: str) -> sa.Select[Any]:
    return recipes.select().where(recipes.c.user_id == user_id)


def find_named(connection: sa.Connection, user_id: str, name: str, url: str) -> RecipeRow | None:
    """The recipe of that name, if any. Raises `UsageError` if it is for another URL."""
    row = connection.execute(select_own(user_id).where(recipes.c.name == name)).first()
    if row and canonical_url(row.base_url) != canonical_url(url):
        raise UsageError(f"The recipe {name!r} is for {row.base_url}. Choose another name.")
    return row


def save_recipe(
    connection: sa.Connection, user_id: str, request: ScrapeRequest, source: SourceVersion
) -> RecipeRow:
    """Make the request's recipe, or bring it up to date.

    Scrapes of one Source that give no name share one recipe. It keeps its headers and cookies,
    unless the request redefines it.
    """
    now = utc_now()
    if not request.name and connection.dialect.name == "postgresql":
        # Or two scrapes of one site could choose the same name. SQLite has one writer anyway.
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_NAMING_LOCK)))
    name = request.name or choose_name(connection, user_id, request.url, source.source_id)
    access, saved = request.access, find_named(connection, user_id, name, request.url)
    if saved and not request.redefine:
        access = merge_access(Access(**saved.access), access)
    settings = {
        "source_id": source.source_id,
        "source_version": source.version,
        "base_url": request.url,
        "saved_from": request.base_url,
        "extraction": request.extraction.model_dump(mode="json"),
        "execution": request.execution.model_dump(mode="json"),
        "access": asdict(access),
        "updated_at": now,
    }
    if request.description:
        settings["description"] = request.description
    insert = upsert(connection, recipes).values(
        id=new_id("recipe"),
        user_id=user_id,
        name=name,
        auto_named=request.name is None,
        status="active",
        total_runs=0,
        created_at=now,
        **settings,
    )
    # What was remembered of other selectors' columns would mislead a repair.
    is_same = (recipes.c.source_id == source.source_id) & (
        recipes.c.source_version == source.version
    )
    again = settings | {"memory": sa.case((is_same, recipes.c.memory), else_=sa.null())}
    statement = insert.on_conflict_do_update(index_elements=["user_id", "name"], set_=again)
    return connection.execute(statement.returning(recipes)).one()


def save_corrections(
    connection: sa.Connection,
    recipe_id: str,
    source: SourceVersion,
    extraction: ExtractionConfig,
    baseline: Baseline,
) -> None:
    """Give a recipe other fields, and leave the rest of it alone."""
    set_columns(
        connection,
        recipe_id,
        source_version=source.version,
        extraction=extraction.model_dump(mode="json"),
        memory=baseline.model_dump(mode="json"),
        updated_at=utc_now(),
    )


def make_rerun_request(connection: sa.Connection, row: RecipeRow) -> ScrapeRequest:
    if row.status != "active":
        raise GleaneryError(Notice(f"The recipe {row.name!r} is {row.status}.", "recipe_inactive"))
    return ScrapeRequest(
        recipe_id=row.id,
        url=row.base_url,
        base_url=row.saved_from,
        name=row.name,
        overrides=get_pinned_version(connection, row).overrides,
        extraction=ExtractionConfig(**row.extraction),
        execution=Execution(**row.execution),
        access=Access(**row.access),
    )


def merge_access(saved: Access, new: Access) -> Access:
    """All of both. A new header or cookie replaces the saved one of its name."""
    renewed = {name.lower() for name in new.headers}
    headers = {name: value for name, value in saved.headers.items() if name.lower() not in renewed}
    return replace(
        saved,
        granted=saved.granted or new.granted,
        headers=headers | new.headers,
        cookies=saved.cookies | new.cookies,
        proxy=new.proxy or saved.proxy,
        others=list(dict.fromkeys([*saved.others, *new.others])),
        login=new.login or saved.login,
        login_url=new.login_url or saved.login_url,
        local_login=new.local_login or saved.local_login,
    )


def lock_recipe(connection: sa.Connection, recipe_id: str) -> None:
    """Make two runs of one recipe write in turn, which keeps them from a deadlock."""
    query = sa.select(recipes.c.id).where(recipes.c.id == recipe_id)
    connection.execute(query.with_for_update(key_share=True))


def set_columns(connection: sa.Connection, recipe_id: str, **values: Any) -> None:
    connection.execute(recipes.update().where(recipes.c.id == recipe_id).values(**values))


def activate_dataset(
    connection: sa.Connection,
    recipe_id: str,
    dataset_id: str,
    versions: tuple[int, int],
    baseline: Baseline,
) -> None:
    """Make a complete dataset the recipe's own, unless a later run has completed.

    `versions` are the Source's at the run's start and at its end. The recipe takes the second,
    unless it was given yet another in the meantime.
    """
    is_newer = sa.func.coalesce(recipes.c.active_dataset_id, "") < dataset_id  # ids sort by time
    update = recipes.update().where(recipes.c.id == recipe_id, is_newer)
    connection.execute(update.values(active_dataset_id=dataset_id, updated_at=utc_now()))
    is_as_it_was = recipes.c.source_version.in_(versions)
    mine = (recipes.c.id == recipe_id) & (recipes.c.active_dataset_id == dataset_id) & is_as_it_was
    pinned = {"source_version": versions[1], "memory": baseline.model_dump(mode="json")}
    connection.execute(recipes.update().where(mine).values(**pinned))


def prune_datasets(connection: sa.Connection, recipe_id: str) -> None:
    """Delete the datasets beyond those that the recipe keeps."""
    query = sa.select(recipes.c.retention).where(recipes.c.id == recipe_id)
    if keep := Retention(**connection.execute(query).scalar_one() or {}).keep:
        history.prune(connection, recipe_id, keep)


def get_baseline(connection: sa.Connection, recipe_id: str) -> Baseline:
    query = sa.select(recipes.c.memory).where(recipes.c.id == recipe_id)
    return Baseline(**connection.execute(query).scalar() or {})


def get_last_landing(connection: sa.Connection, recipe_id: str) -> str | None:
    """The address, after any redirects, of the last good run's first page."""
    active = sa.select(recipes.c.active_dataset_id).where(recipes.c.id == recipe_id)
    query = sa.select(items.c.page_url).where(items.c.dataset_id == active.scalar_subquery())
    first = query.order_by(items.c.page_number, items.c.item_index).limit(1)
    url: str | None = connection.scalar(first)
    return url


def get_version_memory(connection: sa.Connection, user_id: str, source: SourceVersion) -> Memory:
    """What the user's latest recipe to run this version of a Source remembers."""
    query = sa.select(recipes.c.memory).where(
        recipes.c.user_id == user_id,
        recipes.c.source_id == source.source_id,
        recipes.c.source_version == source.version,
        recipes.c.memory.is_not(None),
    )
    latest = query.order_by(recipes.c.updated_at.desc())
    return Baseline(**connection.execute(latest).scalar() or {}).memory


def get_row(connection: sa.Connection, user_id: str, reference: str) -> RecipeRow:
    named = (recipes.c.id == reference) | (recipes.c.name == reference)
    row = connection.execute(select_own(user_id).where(named)).first()
    if row is None:
        code = "url_is_no_recipe" if "://" in reference else "no_such_recipe"
        raise NotFoundError(Notice(f"There is no recipe {reference!r}.", code))
    return row


def is_job_of(recipe_id: str) -> sa.ColumnElement[bool]:
    """A rerun names its recipe in its arguments, and a first scrape in its checkpoint."""
    holders = (jobs.c.arguments, jobs.c.checkpoint)
    return sa.or_(*(held["recipe_id"].as_string() == recipe_id for held in holders))


def select_unfinished_runs(recipe_id: str) -> sa.Select[Any]:
    """The ids of the recipe's scrape jobs that have not ended, newest first."""
    query = sa.select(jobs.c.id).where(jobs.c.kind == KIND, jobs.c.status.in_(UNFINISHED))
    return query.where(is_job_of(recipe_id)).order_by(jobs.c.id.desc())


def choose_name(connection: sa.Connection, user_id: str, url: str, source_id: str | None) -> str:
    """The name that nameless scrapes of the Source share, or a new one made of the URL."""
    query = sa.select(recipes.c.name, recipes.c.source_id, recipes.c.auto_named)
    rows = connection.execute(query.where(recipes.c.user_id == user_id)).all()
    if name := next((r.name for r in rows if r.auto_named and r.source_id == source_id), None):
        return str(name)
    parts = urlsplit(url)
    path = re.sub(r"(?:index)?\.\w{2,5}$", "", unquote(parts.path))
    host = (parts.hostname or "").removeprefix("www.")
    stem = "-".join(re.findall(r"\w+", f"{host} {path}" if host else path.rpartition("/")[2]))
    return make_free_name(stem.lower()[:50].strip("-") or "listing", {row.name for row in rows})


def make_free_name(stem: str, taken: Container[str]) -> str:
    names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return next(name for name in names if name not in taken)


def _extraction_json(row: RecipeRow, structure: Structure) -> dict[str, Any]:
    extraction = ExtractionConfig(**row.extraction)
    learned = {field.name: field.type for field in structure.fields}
    chosen = map(extraction.rule_for, extraction.columns or learned)
    return {
        "limit_strategy": extraction.limit_strategy,
        **extraction.model_dump(exclude={"columns", "rules", *CORRECTIONS}),
        "fields": [
            rule.model_dump() | {"type": rule.type or learned[rule.name]} for rule in chosen
        ],
    }


def describe_recipe(connection: sa.Connection, row: RecipeRow) -> RecipeInfo:
    runs = [
        {
            "dataset_id": dataset["id"],
            "status": dataset["status"],
            "started_at": dataset["created_at"],
            "completed_at": dataset["completed_at"],
            "items_scraped": dataset["stats"]["total_items"],
            "pages_scraped": dataset["stats"]["pages_scraped"],
            "errors": dataset["stats"]["errors"],
        }
        for dataset in list_datasets(connection, row.user_id, row.id, limit=1)
    ]
    structure = get_pinned_version(connection, row).structure
    plain = ("id", "user_id", "name", "description", "source_id", "source_version", "base_url")
    recipe = {
        **{name: getattr(row, name) for name in plain},
        "extraction": _extraction_json(row, structure),
        "execution": Execution(**row.execution).model_dump()
        | {"engine": "api" if structure.api else structure.engine},
        "retention": Retention(**row.retention or {}).model_dump(),
        "schedule": row.schedule,
        "webhook": row.webhook and f"{origin(row.webhook['url'])}/…",  # its path may be a secret
        "datasets": {
            "active_id": row.active_dataset_id,
            "total_runs": row.total_runs,
            "last_run": runs[0] if runs else None,
        },
        "status": row.status,
        "created_at": iso(row.created_at),
        "updated_at": iso(row.updated_at),
    }
    return cast(RecipeInfo, recipe)
