"""Gives a job its language model, wired to the workspace's cache and ledger."""

from collections.abc import Sequence
from typing import Any, cast

from gleanery.ai.endpoints import resolve_endpoint
from gleanery.ai.meter import Accounting
from gleanery.ai.model import LanguageModel
from gleanery.core.settings import Settings
from gleanery.jobs.leases import Lease
from gleanery.jobs.schemas import UsageInfo
from gleanery.jobs.store import get_job
from gleanery.store.database import Database
from gleanery.store.model_calls import (
    StoredLedger,
    StoredReplies,
    sum_recent_charges,
    usage_by_model,
)
from gleanery.store.pacing import SharedPacer

_COUNTS = ("calls", "cached", "failed", "input_tokens", "output_tokens", "unpriced_calls")


def check_model(name: str, settings: Settings) -> tuple[str, list[str]]:
    """The model's full name, to store, and notices for the user. Nothing is sent."""
    endpoint = resolve_endpoint(name, settings)
    return endpoint.name, [endpoint.notice] if endpoint.notice else []


def check_chosen_model(settings: Settings) -> tuple[str | None, list[str]]:
    """As `check_model`, for the model of the settings, which may be none."""
    if settings.model is None or settings.model.strip().lower() == "none":
        return None, []
    return check_model(settings.model, settings)


def open_accounting(
    database: Database, settings: Settings, user_id: str, job_id: str | None
) -> Accounting:
    """The workspace's ledger and pacer, which all processes share."""
    timeout = settings.model_timeout / 1000
    ledger = StoredLedger(database, user_id, job_id, settings.model_budget, timeout)
    return Accounting(ledger, SharedPacer(database))


def open_model(lease: Lease, settings: Settings, name: str) -> LanguageModel:
    """The caller closes it. Keys come from this process, never from the job."""
    accounting = open_accounting(lease.database, settings, lease.job.user_id, lease.job.id)
    cache = StoredReplies(lease.database)
    return LanguageModel(resolve_endpoint(name, settings), settings, cache, accounting, lease.stop)


def model_usage(
    database: Database,
    settings: Settings,
    user_id: str,
    job_id: str | None = None,
    kinds: Sequence[str] = (),
) -> UsageInfo:
    """Calls, tokens and US dollars, in total and by model, for one job, some kinds, or all."""
    if job_id is not None:
        get_job(database, user_id, job_id)
    with database.read() as connection:
        models = usage_by_model(connection, user_id, job_id, kinds)
        used = sum_recent_charges(connection)
    total = {name: sum(model[name] for model in models) for name in (*_COUNTS, "known_cost")}
    usage = {
        **_with_cost(total),
        "models": [_with_cost(model) for model in models],
        "budget": {"limit": settings.model_budget, "used": round(used, 6)},
    }
    return cast(UsageInfo, usage)


def _with_cost(usage: dict[str, Any]) -> dict[str, Any]:
    """Add `cost`, which is unknown if any call has no price."""
    known = round(float(usage["known_cost"]), 6)
    return usage | {"known_cost": known, "cost": None if usage["unpriced_calls"] else known}
