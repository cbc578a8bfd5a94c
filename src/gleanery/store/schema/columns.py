"""The metadata, and the kinds of column that the tables share."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from gleanery.core.notices import dump_notice, load_notice

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
Json = sa.JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets time zones."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Notices(sa.TypeDecorator[list[str]]):
    """A list of warnings, as JSON that keeps their codes."""

    impl = Json
    cache_ok = True

    def process_bind_param(self, value: list[str] | None, dialect: sa.Dialect) -> Any:
        return value and [dump_notice(warning) for warning in value]

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return value and [load_notice(stored) for stored in value]


def needed(name: str, kind: Any, *extras: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *extras, nullable=False, **options)


def id_column() -> sa.Column[str]:
    return needed("id", sa.Text, primary_key=True)
