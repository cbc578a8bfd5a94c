"""Makes, checks and revokes tokens. A user has an account for as long as they have a token."""

import hashlib
import re
import secrets
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.notices import Notice
from gleanery.core.records import iso, new_id, utc_now
from gleanery.core.schemas import Schema
from gleanery.core.text import clean
from gleanery.store.database import Database
from gleanery.store.schema import tokens

_IS_VALID = tokens.c.revoked_at.is_(None)


class TokenInfo(Schema):
    id: str
    user: str
    label: str | None
    created_at: str | None
    revoked_at: str | None


class NewToken(TokenInfo):
    token: str
    """The secret, which is shown only this once."""


def create_token(database: Database, user: str, label: str | None) -> NewToken:
    name = str(user).strip().lower()
    if not re.fullmatch(r"[^\W_][\w.@+-]{0,63}", name):
        raise UsageError(f"{user!r} cannot name a user. Use up to 64 letters, digits and . @ + - _")
    secret = f"gln_{secrets.token_urlsafe(32)}"
    insert = tokens.insert().values(
        id=new_id("token"),
        user_id=name,
        secret_hash=hash_secret(secret),
        label=clean(label or "") or None,
        created_at=utc_now(),
    )
    with database.write() as connection:
        row = connection.execute(insert.returning(tokens)).one()
    return {**_to_json(row), "token": secret}


def user_of(database: Database, secret: str) -> str | None:
    query = sa.select(tokens.c.user_id).where(tokens.c.secret_hash == hash_secret(secret))
    with database.read() as connection:
        user: str | None = connection.scalar(query.where(_IS_VALID))
    return user


def has_account(connection: sa.Connection, user: str) -> bool:
    return bool(
        connection.scalar(sa.select(sa.exists().where(tokens.c.user_id == user, _IS_VALID)))
    )


def list_tokens(database: Database) -> list[TokenInfo]:
    with database.read() as connection:
        return list(map(_to_json, connection.execute(tokens.select().order_by("user_id", "id"))))


def revoke(database: Database, reference: str) -> int:
    """`reference` is a token's id, the token itself, or a user, who loses all of theirs."""
    typed = clean(reference)
    matches = sa.or_(
        tokens.c.id == typed,
        tokens.c.user_id == typed.lower(),
        tokens.c.secret_hash == hash_secret(typed),
    )
    update = tokens.update().where(matches, _IS_VALID).values(revoked_at=utc_now())
    with database.write() as connection:
        count = connection.execute(update).rowcount
    if not count:
        raise NotFoundError(Notice("There is no such valid token or user.", "no_such_token"))
    return count


def hash_secret(secret: str) -> str:
    """The secret is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _to_json(row: sa.Row[Any]) -> TokenInfo:
    return {
        "id": row.id,
        "user": row.user_id,
        "label": row.label,
        "created_at": iso(row.created_at),
        "revoked_at": iso(row.revoked_at),
    }
