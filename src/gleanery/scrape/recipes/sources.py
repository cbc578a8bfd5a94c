"""Sources in the database: what was learned of each canonical URL, in versions.

A Source is shared by all users, so it holds no page content, header or cookie. One that was
learned under a login or from a search has a scope, and is found only under that.
"""

import base64
import hashlib
from dataclasses import dataclass
from typing import Any, Literal, cast

import sqlalchemy as sa
from pydantic import ConfigDict

from gleanery.core.errors import NotFoundError
from gleanery.core.notices import Notice
from gleanery.core.records import iso, new_id, utc_now
from gleanery.core.text import storable
from gleanery.core.urls import canonical_url, origin, resolve, web_url
from gleanery.core.values.context import Context
from gleanery.extract.data.document import read_first_rows
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.extract.listing.typed_rows import convert_row
from gleanery.fetch.firecrawl import build_actions_body, build_page_body
from gleanery.fetch.options import Access, FetchOptions
from gleanery.html.document import Document
from gleanery.html.markdown import to_markdown
from gleanery.scrape.paging.by_address import adapt_paging
from gleanery.scrape.paging.by_firecrawl import ActionPlan
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.schemas import SampleInfo, SourceInfo, SourceWithSample
from gleanery.scrape.structure import BY_ACTION, Overrides, StoredModel, Structure
from gleanery.store.database import upsert
from gleanery.store.schema import recipes, source_samples, source_versions, sources

_SAMPLE_ITEMS = 5
_EXCERPT_LENGTH = 500


@dataclass(frozen=True)
class SourceVersion:
    source_id: str
    version: int
    structure: Structure
    overrides: Overrides
    """The user's choices under which it was learned."""


class SourceValidation(StoredModel):
    status: Literal["validated", "needs_validation", "failed"] = "needs_validation"
    test_runs: int = 0
    success_rate: float | None = None
    last_validated: str | None = None
    issues: list[str] = []


class SourceSample(StoredModel):
    """Some of a page's content. Unlike its structure, this stays with the user who fetched it."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    markdown_excerpt: str
    html_excerpt: str
    sample_items: list[dict[str, Any]]
    screenshot: bytes | None


def make_sample(document: Document, plan: ListPlan, screenshot: bytes | None) -> SourceSample:
    rows = read_first_rows(document, plan, _SAMPLE_ITEMS)
    context = Context(document.culture, utc_now())
    html = storable("".join(row.html for row in rows) or document.html[:50_000])
    return SourceSample(
        markdown_excerpt=to_markdown(html, document.base)[:_EXCERPT_LENGTH],
        html_excerpt=html[:_EXCERPT_LENGTH],
        sample_items=[convert_row(row.cells, plan.fields, context) for row in rows],
        screenshot=screenshot,
    )


def find_reusable_version(
    connection: sa.Connection, url: str, overrides: Overrides, scope: str | None = None
) -> SourceVersion | None:
    """The newest version learned under the same overrides, if confirmed and not failed.

    One that came from a recipe file was not analysed here, and serves only its recipe.
    """
    query = (
        sa.select(source_versions)
        .join(sources)
        .where(sources.c.canonical_hash == _hash_url(url, scope))
    )
    for row in connection.execute(query.order_by(source_versions.c.version.desc())).all():
        found = _as_version(row)
        paging = found.structure.pagination
        if paging.ai_analysis.analyzed_at and found.overrides == overrides:
            is_good = row.validation["status"] != "failed" and paging.confidence != "low"
            return found if is_good else None
    return None


def get_pinned_version(connection: sa.Connection, recipe: sa.Row[Any]) -> SourceVersion:
    """The version that a recipe runs by."""
    query = source_versions.select().where(_is_version(recipe.source_id, recipe.source_version))
    return _as_version(connection.execute(query).one())


def get_scope(connection: sa.Connection, source_id: str) -> str | None:
    query = sa.select(sources.c.canonical_hash).where(sources.c.id == source_id)
    return str(connection.execute(query).scalar_one()).partition(":")[2] or None


def get_newest_version(connection: sa.Connection, source_id: str) -> SourceVersion:
    query = source_versions.select().where(source_versions.c.source_id == source_id)
    newest = query.order_by(source_versions.c.version.desc()).limit(1)
    return _as_version(connection.execute(newest).one())


def add_version(
    connection: sa.Connection,
    user_id: str,
    request: ScrapeRequest,
    structure: Structure,
    sample: SourceSample | None = None,
) -> SourceVersion:
    now, url, overrides = utc_now(), request.first_address.url, request.overrides
    if url != request.url:  # the first address failed, and another was analysed
        structure = adapt_paging(structure, url)
    insert = upsert(connection, sources).values(
        id=new_id("source"),
        canonical_hash=_hash_url(url, request.source_scope),
        canonical_url=canonical_url(url),
        url=url,
        version=1,
        total_scrapes=0,
        total_pages=0,
        total_items=0,
        created_by=user_id,
        created_at=now,
        updated_at=now,
    )
    newer = {"version": sources.c.version + 1, "updated_at": now}
    statement = insert.on_conflict_do_update(index_elements=["canonical_hash"], set_=newer)
    source_id, version = connection.execute(
        statement.returning(sources.c.id, sources.c.version)
    ).one()
    connection.execute(
        source_versions.insert().values(
            source_id=source_id,
            version=version,
            # A Source is shared, and a prompt's words are its user's.
            overrides=overrides.model_dump() | {"prompt": overrides.prompt and "given"},
            structure=structure.model_dump(mode="json"),
            validation=SourceValidation().model_dump(),
            created_at=now,
        )
    )
    if sample is not None:
        owner = {"source_id": source_id, "version": version, "user_id": user_id}
        connection.execute(source_samples.insert().values(**owner, **sample.model_dump()))
    return SourceVersion(source_id, version, structure, overrides)


def record_use(connection: sa.Connection, source_id: str, pages: int, items: int) -> None:
    connection.execute(
        sources.update()
        .where(sources.c.id == source_id)
        .values(
            total_scrapes=sources.c.total_scrapes + 1,
            total_pages=sources.c.total_pages + pages,
            total_items=sources.c.total_items + items,
            last_used=utc_now(),
        )
    )


def record_validation(
    connection: sa.Connection,
    source_id: str,
    version: int,
    problems: list[str],
    as_run: Structure | None = None,
) -> None:
    """Count a run for or against the version. `as_run` has the fields that the run ended with.

    The first good run decides the fields' types. Later ones add the fields of late pages.
    """
    this = _is_version(source_id, version)
    row = connection.execute(source_versions.select().where(this).with_for_update()).one()
    before = SourceValidation(**row.validation)
    successes = round((before.success_rate or 0) * before.test_runs) + (0 if problems else 1)
    after = SourceValidation(
        status="failed" if problems else "validated",
        test_runs=before.test_runs + 1,
        success_rate=successes / (before.test_runs + 1),
        last_validated=before.last_validated if problems else iso(utc_now()),
        issues=problems,
    )
    values = {"validation": after.model_dump()}
    if as_run and not problems:
        if before.last_validated:
            as_run = _add_late_fields(Structure(**row.structure), as_run.fields)
        values["structure"] = as_run.model_dump(mode="json")
    connection.execute(source_versions.update().where(this).values(**values))


def _add_late_fields(structure: Structure, fields: list[Field]) -> Structure:
    stored = {field.name: field for field in structure.fields}
    if not any(field.late and field.name not in stored for field in fields):
        return structure
    return structure.with_fields(list(({field.name: field for field in fields} | stored).values()))


def list_sources(connection: sa.Connection, user_id: str) -> list[SourceInfo]:
    query = _select_visible(user_id).order_by(sources.c.created_at.desc())
    return [_as_json(row) for row in connection.execute(query)]


def find_source(connection: sa.Connection, user_id: str, reference: str) -> SourceWithSample:
    """The Source of that id or URL, or of the recipe of that name, with the user's sample."""
    named = sa.select(recipes.c.source_id).where(
        recipes.c.user_id == user_id, recipes.c.name == reference
    )
    wanted = (sources.c.id == reference) | sources.c.id.in_(named)
    if "://" in reference:
        url = resolve(reference, reference) or web_url(reference)
        wanted |= sources.c.canonical_hash.startswith(_hash_url(url))
    row = connection.execute(_select_visible(user_id).where(wanted)).first()
    if row is None:
        raise NotFoundError(Notice(f"There is no source {reference!r}.", "no_such_source"))
    mine = (source_samples.c.source_id == row.id) & (source_samples.c.user_id == user_id)
    query = source_samples.select().where(mine).order_by(source_samples.c.version.desc())
    sample = connection.execute(query.limit(1)).first()
    return {**_as_json(row), "sample": _sample_json(sample) if sample else None}


def _hash_url(url: str, scope: str | None = None) -> str:
    hashed = hashlib.sha256(canonical_url(url).encode()).hexdigest()
    return f"{hashed}:{scope}" if scope else hashed


def _is_version(source_id: object, version: object) -> sa.ColumnElement[bool]:
    return (source_versions.c.source_id == source_id) & (source_versions.c.version == version)


def _as_version(row: sa.Row[Any]) -> SourceVersion:
    structure, overrides = Structure(**row.structure), Overrides(**row.overrides)
    return SourceVersion(row.source_id, row.version, structure, overrides)


def _select_visible(user_id: str) -> sa.Select[Any]:
    """The Sources that a user has fetched, at the newest version that is shared or their own."""
    users = sa.select(sa.func.count()).where(recipes.c.source_id == sources.c.id)
    used = users.where(recipes.c.user_id == user_id).scalar_subquery() > 0
    versions = source_versions.alias()
    analysed = versions.c.structure[("pagination", "ai_analysis", "analyzed_at")].as_string()
    is_pinned, is_sampled = (
        sa.exists().where(
            table.c.user_id == user_id,
            table.c.source_id == versions.c.source_id,
            version == versions.c.version,
        )
        for table, version in (
            (recipes, recipes.c.source_version),
            (source_samples, source_samples.c.version),
        )
    )
    visible = sa.select(sa.func.max(versions.c.version)).where(
        versions.c.source_id == sources.c.id, analysed.is_not(None) | is_pinned | is_sampled
    )
    newest = _is_version(sources.c.id, visible.correlate(sources).scalar_subquery())
    shown = source_versions.c.version.label("shown_version")
    extras = (source_versions.c.structure, source_versions.c.validation, shown)
    query: sa.Select[Any] = sa.select(
        sources, *extras, users.scalar_subquery().label("recipe_count")
    )
    return query.join_from(sources, source_versions, newest).where(
        used | (sources.c.created_by == user_id)
    )


def _sample_json(sample: sa.Row[Any]) -> SampleInfo:
    image = sample.screenshot and base64.b64encode(sample.screenshot).decode()
    return {
        "screenshot_url": image and f"data:image/png;base64,{image}",
        "markdown_excerpt": sample.markdown_excerpt,
        "html_excerpt": sample.html_excerpt,
        "sample_items": sample.sample_items,
    }


def _as_json(row: sa.Row[Any]) -> SourceInfo:
    structure = Structure(**row.structure)
    content = structure.content_structure
    fields = content.model_dump(mode="json", exclude_defaults=True)["typical_fields"]
    fields = [{"name": field["name"], "type": "string"} | field for field in fields]
    average = round(row.total_items / row.total_pages, 1) if row.total_pages else None
    source = {
        "id": row.id,
        "url": row.url,
        "url_pattern": row.canonical_url.partition("?")[0],
        "domain": origin(row.url).host.removeprefix("www."),
        "canonical_url": row.canonical_url,
        "version": row.shown_version,
        "engine": "api" if structure.api else structure.engine,
        "engine_configs": _engine_configs(structure),
        "pagination": structure.pagination.model_dump(),
        "content_structure": content.model_dump() | {"typical_fields": fields},
        "validation": SourceValidation(**row.validation).model_dump(),
        "usage_stats": {
            "recipe_count": row.recipe_count,
            "total_scrapes": row.total_scrapes,
            "last_used": iso(row.last_used),
            "avg_items_per_page": average,
        },
        "created_at": iso(row.created_at),
        "updated_at": iso(row.updated_at),
        "created_by": row.created_by,
    }
    return cast(SourceInfo, source)


def _engine_configs(structure: Structure) -> dict[str, Any]:
    """The API's request, and the body that a run with the default settings sends to Firecrawl."""
    options = FetchOptions(Access("http://source.invalid"))
    api = {"api": structure.api.model_dump(mode="json")} if structure.api else {}
    if structure.is_data:
        return api
    if structure.strategy not in (*BY_ACTION, "none"):  # each page is a request of its own
        return api | {"firecrawl": build_page_body(options)}
    return api | {
        "firecrawl": build_actions_body(
            options, ActionPlan.of(structure).moves, options.delay, None
        )
    }
