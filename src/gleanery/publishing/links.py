"""Makes, lists, revokes and finds publications. Only the hash of a link's secret is stored."""

import re
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.records import LOCAL_USER, iso, new_id, utc_now
from gleanery.core.schemas import Schema
from gleanery.core.text import clean, require_storable, storable
from gleanery.core.urls import is_web, resolve
from gleanery.core.verb_options import DEFAULT_SERVER
from gleanery.publishing.content import (
    Selection,
    check_selection,
    find_subject,
    name_subject,
    write_selection,
)
from gleanery.store.schema import secret_links
from gleanery.store.tokens import has_account, hash_secret

PATH = "/published/"

_SECRET_BYTES = 32
_SECRET = re.compile(rf"[0-9a-f]{{{2 * _SECRET_BYTES}}}")
_IS_LIVE = secret_links.c.revoked_at.is_(None)


class PublicationInfo(Schema):
    id: str
    user: str
    kind: str
    """`recipe`, `dataset` or `golden`."""
    subject: str
    """The id of the recipe or the dataset, or the name of the type."""
    name: str | None
    """The subject's name. Null once it has been deleted."""
    format: str
    where: list[str]
    sort: str | None
    label: str | None
    created_at: str
    revoked_at: str | None


class NewPublication(PublicationInfo):
    url: str
    """It holds the secret, which is shown only this once."""


def create_publication(
    context: WorkspaceContext,
    dataset: str | None = None,
    *,
    golden: str | None = None,
    format: str = "csv",
    where: Names = None,
    sort: str | None = None,
    label: str | None = None,
    server: str = DEFAULT_SERVER,
) -> NewPublication:
    """Make a secret link to a dataset, a recipe's current one, or the `golden` records of a type.

    `server` is the address by which subscribers reach `gleanery serve`. The `url` is not kept.
    """
    base = resolve(server, server)
    if not (base and is_web(base)) or "?" in base or "#" in base:
        raise UsageError("Write the server's address as https://gleanery.example.org.")
    require_storable([dataset, golden, sort, *as_names(where)])
    kind, subject = find_subject(context, dataset, golden)
    wanted = Selection(kind, subject, format, list(as_names(where)), sort)
    selection = check_selection(context, wanted)
    secret = secrets.token_hex(_SECRET_BYTES)
    insert = secret_links.insert().values(
        id=new_id("pub"),
        user_id=context.user,
        secret_hash=hash_secret(secret),
        selection=selection._asdict(),
        label=clean(label or "") or None,
        created_at=utc_now(),
    )
    with context.database.write() as connection:
        made = _to_json(connection, connection.execute(insert.returning(secret_links)).one())
    return {**made, "url": f"{base.rstrip('/')}{PATH}{secret}.{selection.format}"}


def list_publications(context: WorkspaceContext) -> list[PublicationInfo]:
    """The secret links, oldest first, without their secrets."""
    query = secret_links.select().where(_is_managed_by(context)).order_by(secret_links.c.id)
    with context.database.read() as connection:
        return [_to_json(connection, row) for row in connection.execute(query).all()]


def revoke_publication(context: WorkspaceContext, publication: str) -> PublicationInfo:
    """Revoke a link for good, by its id or its URL. Running servers refuse it at once."""
    secret = _SECRET.search(publication)
    is_named = secret_links.c.id == storable(publication)
    if secret:
        is_named = secret_links.c.secret_hash == hash_secret(secret[0])
    update = secret_links.update().where(is_named, _IS_LIVE, _is_managed_by(context))
    with context.database.write() as connection:
        revoking = update.values(revoked_at=utc_now()).returning(secret_links)
        if row := connection.execute(revoking).first():
            return _to_json(connection, row)
    raise NotFoundError("There is no such link, or it is revoked already.")  # it may be a secret


def find_publication(context: WorkspaceContext, file_name: str) -> PublicationInfo | None:
    """The link whose path ends in this name, unless it, its user or its subject is gone."""
    secret, _, ending = file_name.partition(".")
    query = secret_links.select().where(secret_links.c.secret_hash == hash_secret(secret), _IS_LIVE)
    with context.database.read() as connection:
        row = connection.execute(query).first()
        if row is None or row.selection["format"] != ending:
            return None
        if row.user_id != LOCAL_USER and not has_account(connection, row.user_id):
            return None
        found = _to_json(connection, row)
    return found if found["name"] else None


def write_publication(context: WorkspaceContext, publication: PublicationInfo, path: Path) -> None:
    """Write what the link serves now, as its own user would see it."""
    selection = Selection._make(map(publication.get, Selection._fields))
    with path.open("w", encoding="utf-8", newline="") as file:
        write_selection(replace(context, user=publication["user"]), selection, file)


def _is_managed_by(context: WorkspaceContext) -> sa.ColumnElement[bool]:
    """Whoever can open the workspace itself manages every user's links, as they do tokens."""
    return sa.true() if context.is_local else secret_links.c.user_id == context.user


def _to_json(connection: sa.Connection, row: sa.Row[Any]) -> PublicationInfo:
    selection = Selection(**row.selection)
    return {
        "id": row.id,
        "user": row.user_id,
        "kind": selection.kind,
        "subject": selection.subject,
        "name": name_subject(connection, selection),
        "format": selection.format,
        "where": selection.where,
        "sort": selection.sort,
        "label": row.label,
        "created_at": iso(row.created_at),
        "revoked_at": iso(row.revoked_at),
    }
