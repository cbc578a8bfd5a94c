"""Sources in the database: one for each canonical URL, in versions."""

import base64
import hashlib
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError
from gleanery.core.records import iso, new_id, utc_now
from gleanery.core.urls import canonical, origin, resolve, web_url
from gleanery.extract.listing.plan import Field
from gleanery.scrape.engine_configs import engine_configs
from gleanery.scrape.structure import Overrides, Structure, Validation
from gleanery.store.database import upsert
from gleanery.store.schema import recipes, source_samples, source_versions, sources

EXCERPT_LENGTH = 500


@dataclass(frozen=True)
class SourceVersion:
    source_id: str
    version: int
    structure: Structure


@dataclass(frozen=True)
class Sample:
    """Some of a page's content. Unlike its structure, this stays with the user who fetched it."""

    markdown_excerpt: str
    html_excerpt: str
    sample_items: list[dict[str, Any]]
    screenshot: bytes | None


def reusable_version(
    connection: sa.Connection, url: str, overrides: Overrides
) -> SourceVersion | None:
    """The newest version learned under the same overrides, if confirmed and not failed.

    One that came from a recipe file was not analysed here, and serves only its recipe.
    """
    query = (
        sa.select(source_versions)
        .join(sources)
        .where(sources.c.canonical_hash == _key(url))
        .order_by(source_versions.c.version.desc())
    )
    rows = [
        r
        for r in connection.execute(query)
        if r.structure["pagination"]["ai_analysis"]["analyzed_at"]
    ]
    row = next((row for row in rows if Overrides(**row.overrides) == overrides), None)
    if row is None or row.validation["status"] == "failed":
        return None
    found = SourceVersion(row.source_id, row.version, Structure(**row.structure))
    return None if found.structure.pagination.confidence == "low" else found


def get_structure(connection: sa.Connection, source_id: str, version: int) -> Structure:
    query = sa.select(source_versions.c.structure).where(_version(source_id, version))
    return Structure(**connection.execute(query).scalar_one())


def get_overrides(connection: sa.Connection, source_id: str, version: int) -> Overrides:
    query = sa.select(source_versions.c.overrides).where(_version(source_id, version))
    return Overrides(**connection.execute(query).scalar_one())


def newest_version(connection: sa.Connection, source_id: str) -> SourceVersion:
    version = connection.execute(sa.select(sources.c.version).where(sources.c.id == source_id))
    number = version.scalar_one()
    return SourceVersion(source_id, number, get_structure(connection, source_id, number))


def add_version(
    connection: sa.Connection, user_id: str, url: str, overrides: Overrides, structure: Structure
) -> SourceVersion:
    now = utc_now()
    insert = upsert(connection, sources).values(
        id=new_id("source"),
        canonical_hash=_key(url),
        canonical_url=canonical(url),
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
            validation=Validation().model_dump(),
            created_at=now,
        )
    )
    return SourceVersion(source_id, version, structure)


def add_sample(
    connection: sa.Connection, user_id: str, source: SourceVersion, sample: Sample
) -> None:
    owner = {"source_id": source.source_id, "version": source.version, "user_id": user_id}
    connection.execute(source_samples.insert().values(**owner, **asdict(sample)))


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
    connection: sa.Connection, source: SourceVersion, fields: list[Field], problems: list[str]
) -> None:
    """Count a run for or against the version. Its first good run settles its fields' types.

    A field that any good run found on a late page is kept too.
    """
    this = _version(source.source_id, source.version)
    query = sa.select(source_versions.c.validation).where(this).with_for_update()
    before = Validation(**connection.execute(query).scalar_one())
    successes = round((before.success_rate or 0) * before.test_runs) + (not problems)
    after = Validation(
        status="failed" if problems else "validated",
        test_runs=before.test_runs + 1,
        success_rate=successes / (before.test_runs + 1),
        last_validated=before.last_validated if problems else iso(utc_now()),
        issues=problems,
    )
    values: dict[str, Any] = {"validation": after.model_dump()}
    if not problems and not before.last_validated:
        structure = source.structure.model_copy(deep=True)
        structure.content_structure.typical_fields = fields
        values["structure"] = structure.model_dump(mode="json")
    elif not problems and any(field.late for field in fields):
        structure = get_structure(connection, source.source_id, source.version)
        stored = {field.name: field for field in structure.plan.fields}
        if any(field.late and field.name not in stored for field in fields):
            kept = {field.name: stored.get(field.name, field) for field in fields} | stored
            structure.content_structure.typical_fields = list(kept.values())
            values["structure"] = structure.model_dump(mode="json")
    connection.execute(source_versions.update().where(this).values(**values))


def list_sources(connection: sa.Connection, user_id: str) -> list[dict[str, Any]]:
    query = _described(user_id).order_by(sources.c.created_at.desc())
    return [_as_json(row) for row in connection.execute(query)]


def find_source(connection: sa.Connection, user_id: str, reference: str) -> dict[str, Any]:
    """The Source of that id or URL, or of the recipe of that name, with the user's sample."""
    named = sa.select(recipes.c.source_id).where(
        recipes.c.user_id == user_id, recipes.c.name == reference
    )
    wanted = (sources.c.id == reference) | sources.c.id.in_(named)
    if "://" in reference:
        wanted |= sources.c.canonical_hash == _key(
            resolve(reference, reference) or web_url(reference)
        )
    row = connection.execute(_described(user_id).where(wanted)).first()
    if row is None:
        raise NotFoundError(f"There is no source {reference!r}. `gleanery sources` lists them.")
    mine = (source_samples.c.source_id == row.id) & (source_samples.c.user_id == user_id)
    query = source_samples.select().where(mine).order_by(source_samples.c.version.desc())
    sample = connection.execute(query.limit(1)).first()
    return _as_json(row) | {"sample": sample and _sample_json(sample)}


def _key(url: str) -> str:
    return hashlib.sha256(canonical(url).encode()).hexdigest()


def _version(source_id: str, version: int) -> sa.ColumnElement[bool]:
    return (source_versions.c.source_id == source_id) & (source_versions.c.version == version)


def _described(user_id: str) -> sa.Select[Any]:
    """Sources at their newest version. A user sees only those that they have fetched."""
    users = sa.select(sa.func.count()).where(recipes.c.source_id == sources.c.id)
    used = users.where(recipes.c.user_id == user_id).scalar_subquery() > 0
    newest = (source_versions.c.source_id == sources.c.id) & (
        source_versions.c.version == sources.c.version
    )
    extras = (source_versions.c.structure, source_versions.c.validation)
    query: sa.Select[Any] = sa.select(
        sources, *extras, users.scalar_subquery().label("recipe_count")
    )
    return query.join(source_versions, newest).where(used | (sources.c.created_by == user_id))


def _sample_json(sample: sa.Row[Any]) -> dict[str, Any]:
    image = sample.screenshot and base64.b64encode(sample.screenshot).decode()
    return {
        "screenshot_url": image and f"data:image/png;base64,{image}",
        "markdown_excerpt": sample.markdown_excerpt,
        "html_excerpt": sample.html_excerpt,
        "sample_items": sample.sample_items,
    }


def _as_json(row: sa.Row[Any]) -> dict[str, Any]:
    structure = Structure(**row.structure)
    fields = structure.content_structure.model_dump(mode="json", exclude_defaults=True)[
        "typical_fields"
    ]
    return {
        "id": row.id,
        "url": row.url,
        "url_pattern": row.canonical_url.partition("?")[0],
        "domain": origin(row.url).host.removeprefix("www."),
        "canonical_url": row.canonical_url,
        "version": row.version,
        "engine": structure.engine,
        "engine_configs": engine_configs(structure),
        "pagination": structure.pagination.model_dump(),
        "content_structure": structure.content_structure.model_dump()
        | {"typical_fields": [{"name": f["name"], "type": "string"} | f for f in fields]},
        "validation": Validation(**row.validation).model_dump(),
        "usage_stats": {
            "recipe_count": row.recipe_count,
            "total_scrapes": row.total_scrapes,
            "last_used": iso(row.last_used),
            "avg_items_per_page": round(row.total_items / row.total_pages, 1)
            if row.total_pages
            else None,
        },
        "created_at": iso(row.created_at),
        "updated_at": iso(row.updated_at),
        "created_by": row.created_by,
    }
