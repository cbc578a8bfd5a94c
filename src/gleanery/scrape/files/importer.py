"""Stores a recipe file's recipe, keeping what the workspace already knows of it."""

from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.settings import Settings
from gleanery.core.urls import canonical, is_web, origin
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.repair.memory import Memory
from gleanery.fetch.options import Access
from gleanery.scrape import recipe_book, sources
from gleanery.scrape.baseline import Baseline, selectors_digest
from gleanery.scrape.files.reader import Written
from gleanery.scrape.files.translation import Way, name_of, request_of, structure_of, way_of
from gleanery.scrape.recipe import ScrapeRequest
from gleanery.scrape.request import checked_name
from gleanery.scrape.sources import SourceVersion
from gleanery.scrape.structure import Structure
from gleanery.store.schema import recipes


def import_recipe(
    connection: sa.Connection, user_id: str, written: Written, settings: Settings, name: str | None
) -> tuple[str, list[str]]:
    """The recipe's id, and notices for the user."""
    recipe_name = checked_name(name) or name_of(written)
    named = (recipes.c.user_id == user_id) & (recipes.c.name == recipe_name)
    row = connection.execute(recipes.select().where(named).with_for_update(key_share=True)).first()
    structure = structure_of(written, _roles_of(connection, row) if row else None)
    request = request_of(written, structure, settings)
    request.name = recipe_name
    source, baseline, notices = None, None, []
    if row is not None:
        request.access = _access_kept(row, request, may_move=name is not None)
    if row is not None and canonical(row.base_url) == canonical(request.url):
        stored = sources.get_structure(connection, row.source_id, row.source_version)
        overrides = sources.get_overrides(connection, row.source_id, row.source_version)
        baseline = Baseline(**row.memory or {})
        digest = selectors_digest(structure)
        is_outdated = digest in baseline.superseded and digest != selectors_digest(stored)
        has_fields = {f.name for f in structure.plan.fields} <= {f.name for f in stored.plan.fields}
        is_as_strict = (
            overrides.model_copy(update={"model": None, "prompt": None}) == request.overrides
        )
        is_same = digest == selectors_digest(stored) and _keying(stored) == _keying(structure)
        if has_fields and (is_outdated or (is_same and is_as_strict)):
            source = SourceVersion(row.source_id, row.source_version, stored)
        else:
            names = _new_names(stored, structure)
            baseline = _carried_over(baseline, names)
            if (row.retention or {}).get("append"):
                roles = Roles.of(stored.plan.fields)
                renamed = (f"{a} (now {b})" for a, b in names.items() if a != b and a not in roles)
                notices += [f"Rows of earlier runs keep the column {one}." for one in renamed]
            if structure.plan.item_selector != stored.plan.item_selector:
                request.overrides.item_selector = structure.plan.item_selector
        if source and is_outdated:
            notices.append(
                f"The selectors in {written.path} have since been repaired, and the repaired ones "
                "are used. `gleanery recipes export` brings the file up to date."
            )
    source = source or sources.add_version(
        connection, user_id, request.url, request.overrides, structure
    )
    connection.execute(recipes.update().where(named).values(base_url=request.url))
    recipe_id, _ = recipe_book.save_recipe(connection, user_id, request, source)
    values = {
        "source_id": source.source_id,
        "description": request.description,
        # Rows would be lost if a file that is silent on this undid `recipes set`.
        "retention": ((row and row.retention) or {})
        | written.file.datasets.model_dump(exclude_unset=True),
        "memory": baseline and baseline.model_dump(mode="json"),
    }
    connection.execute(recipes.update().where(named).values(**values))
    return recipe_id, notices


def _access_kept(row: sa.Row[Any], request: ScrapeRequest, *, may_move: bool) -> Access:
    """The stored headers, cookies and grant, which hold for as long as the site is the same."""
    if canonical(row.base_url) != canonical(request.url) and not may_move:
        raise UsageError(
            f"The recipe {row.name!r} is for {row.base_url}. Change the name in the file; or, to "
            f"move the recipe with its datasets, pass its name to `gleanery recipes import --name`."
        )
    access = Access(**row.access)
    return (
        access if is_web(request.url) and origin(request.url) in access.origins else request.access
    )


def _roles_of(connection: sa.Connection, row: sa.Row[Any]) -> dict[Way, str]:
    fields = sources.get_structure(connection, row.source_id, row.source_version).plan.fields
    roles = Roles.of(fields)
    return {way_of(field): role for field in fields if (role := roles.role_of(field.name))}


def _keying(structure: Structure) -> tuple[Roles, bool]:
    fields = structure.plan.fields
    return Roles.of(fields), any(field.unique for field in fields)


def _new_names(stored: Structure, written: Structure) -> dict[str, str]:
    """By its old name, the name of each field whose selector was not edited."""
    old, new = ([f for f in s.plan.fields if f.type != "currency"] for s in (stored, written))
    now = {way_of(field): field.name for field in new}
    return {field.name: now[way_of(field)] for field in old if way_of(field) in now}


def _carried_over(baseline: Baseline, names: dict[str, str]) -> Baseline:
    return Baseline(
        memory=baseline.memory.renamed(names) if names else Memory(),
        gappy=[names[name] for name in baseline.gappy if name in names],
    )
