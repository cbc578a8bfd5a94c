"""When a recipe runs by itself."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import sqlalchemy as sa
from cronsim import CronSim, CronSimError

from gleanery.core.errors import UsageError
from gleanery.core.records import iso, utc_now
from gleanery.core.text import suggest
from gleanery.jobs.liveness import running_jobs
from gleanery.jobs.store import add_job, hand_to_workers
from gleanery.scrape.recipes import store
from gleanery.scrape.recipes.store import RecipeRow
from gleanery.scrape.request import KIND
from gleanery.store.database import clock
from gleanery.store.schema import jobs, recipes

_NAMED = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
}
_CRON_HINT = 'Write five fields in quotes, as "0 9 * * *" for nine each morning, or @daily.'


def next_run(cron: str, timezone: str, after: datetime) -> datetime:
    """Where clocks change, a time that they skip runs right after, and a repeated one runs once."""
    expression = _NAMED.get(cron.lower().removeprefix("@"), cron)
    if len(expression.split()) != 5:
        raise UsageError(f"{cron!r} is not a cron expression. {_CRON_HINT}")
    try:
        times = CronSim(expression, after.astimezone(ZoneInfo(timezone)))
        # Within the hour that repeats, a time can be later on the wall and yet be past.
        return next(moment.astimezone(UTC) for moment in times if moment.astimezone(UTC) > after)
    except CronSimError as error:
        cause = str(error).lower()
        raise UsageError(f"{cron!r} is not a cron expression ({cause}). {_CRON_HINT}") from error
    except StopIteration:
        raise UsageError(f"The cron expression {cron!r} names no time that comes.") from None


def set_schedule(
    connection: sa.Connection,
    row: RecipeRow,
    cron: str | None,
    timezone: str | None,
    enabled: bool | None,
) -> None:
    """Change what is not None. A new `cron` switches the schedule on, and "none" removes it."""
    before, schedule = row.schedule or {}, None
    if not isinstance(cron, str | None):
        raise UsageError(f"{cron!r} is not a cron expression. {_CRON_HINT}")
    if cron is None and not before:
        raise UsageError(f"{row.name!r} has no schedule yet. {_CRON_HINT}")
    if cron != "none":
        if enabled is None:
            enabled = cron is not None or before["enabled"]
        schedule = {
            "enabled": enabled,
            "cron": before["cron"] if cron is None else " ".join(cron.split()),
            "timezone": before.get("timezone", "UTC") if timezone is None else _find_zone(timezone),
        }
        schedule = _with_next_run(schedule, _now(connection))
    store.set_columns(connection, row.id, schedule=schedule, updated_at=utc_now())


def find_due_recipes(connection: sa.Connection) -> list[str]:
    is_due = recipes.c.schedule["next_run"].as_string() <= iso(_now(connection))
    return list(connection.scalars(sa.select(recipes.c.id).where(is_due).order_by(recipes.c.id)))


def start_if_due(connection: sa.Connection, recipe_id: str) -> str | None:
    """Queue one run, however many were missed, unless one is under way. Returns its job's id."""
    query = recipes.select().where(recipes.c.id == recipe_id).with_for_update(key_share=True)
    row, now = connection.execute(query).first(), _now(connection)
    due = row and row.schedule and row.schedule["next_run"]
    if row is None or not due or datetime.fromisoformat(due) > now:
        return None  # another worker was quicker
    store.set_columns(connection, recipe_id, schedule=_with_next_run(row.schedule, now))
    # A run that its user has interrupted may never go on, and does not count.
    will_go_on = jobs.c.background | jobs.c.id.in_(running_jobs(connection))
    under_way = connection.scalar(store.select_unfinished_runs(recipe_id).where(will_go_on))
    if row.status != "active" or under_way:
        return None
    request = store.make_rerun_request(connection, row)
    job_id = add_job(connection, row.user_id, KIND, request.model_dump(mode="json"))
    hand_to_workers(connection, job_id, f"Queued by the schedule, for {due}.")
    return job_id


def _with_next_run(schedule: dict[str, Any], now: datetime) -> dict[str, Any]:
    following = next_run(schedule["cron"], schedule["timezone"], now)
    return schedule | {"next_run": iso(following) if schedule["enabled"] else None}


def _find_zone(name: object) -> str:
    known = {zone.lower(): zone for zone in available_timezones()}
    typed = str(name).strip().lower().replace(" ", "_")
    if typed in known:
        return known[typed]
    by_city = (f"Did you mean {zone}?" for key, zone in known.items() if key.endswith(f"/{typed}"))
    hint = next(by_city, None) or suggest(typed, known)
    if not hint.startswith("Did you mean"):  # all the zones are too many to list
        hint = "Write one as Europe/Berlin."
    raise UsageError(f"There is no time zone {name!r}. {hint}")


def _now(connection: sa.Connection) -> datetime:
    return datetime.fromtimestamp(clock(connection), UTC)
