"""A language model's replies, kept so that no question is paid for twice."""

from datetime import timedelta

import sqlalchemy as sa

from gleanery.core.records import utc_now
from gleanery.store.database import Database, upsert
from gleanery.store.schema import model_replies

KEPT_FOR = timedelta(days=30)


class StoredReplies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, request_hash: str) -> str | None:
        query = sa.select(model_replies.c.reply).where(
            model_replies.c.request_hash == request_hash,
            model_replies.c.created_at > utc_now() - KEPT_FOR,
        )
        with self._database.read() as connection:
            reply: str | None = connection.scalar(query)
        return reply

    def put(self, request_hash: str, model: str, reply: str) -> None:
        now = utc_now()
        values = {"model": model, "reply": reply, "created_at": now}
        with self._database.write() as connection:
            connection.execute(
                model_replies.delete().where(model_replies.c.created_at <= now - KEPT_FOR)
            )
            insert = upsert(connection, model_replies).values(request_hash=request_hash, **values)
            connection.execute(
                insert.on_conflict_do_update(index_elements=["request_hash"], set_=values)
            )
