"""The cookies that each user got by signing in to a site in a window, by the site's origin."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from gleanery.core.records import iso, utc_now
from gleanery.core.schemas import Schema
from gleanery.store.database import Database, save_row
from gleanery.store.schema import site_logins


class LoginInfo(Schema):
    origin: str
    cookies: int
    """How many have not expired. Their values are never shown."""
    saved_at: str | None


def save_login(
    database: Database, user_id: str, origin: str, cookies: Sequence[Mapping[str, Any]]
) -> None:
    """Each cookie has a `name`, a `value`, and `expires`: a Unix time, or None."""
    with database.write() as connection:
        row = {"user_id": user_id, "origin": origin, "cookies": list(cookies)}
        save_row(connection, site_logins, **row, saved_at=utc_now())


def find_cookies(database: Database, user_id: str, origin: str) -> dict[str, str]:
    query = sa.select(site_logins.c.cookies).where(_is_login(user_id, [origin]))
    with database.read() as connection:
        return _unexpired(connection.scalar(query) or [])


def list_logins(database: Database, user_id: str) -> list[LoginInfo]:
    query = site_logins.select().where(site_logins.c.user_id == user_id).order_by("origin")
    with database.read() as connection:
        rows = connection.execute(query).all()
    return [
        LoginInfo(
            origin=row.origin, cookies=len(_unexpired(row.cookies)), saved_at=iso(row.saved_at)
        )
        for row in rows
    ]


def delete_logins(database: Database, user_id: str, origins: Sequence[str]) -> int:
    with database.write() as connection:
        return connection.execute(site_logins.delete().where(_is_login(user_id, origins))).rowcount


def _is_login(user_id: str, origins: Sequence[str]) -> sa.ColumnElement[bool]:
    return (site_logins.c.user_id == user_id) & site_logins.c.origin.in_(origins)


def _unexpired(cookies: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    now = time.time()
    return {c["name"]: c["value"] for c in cookies if c["expires"] is None or c["expires"] > now}
