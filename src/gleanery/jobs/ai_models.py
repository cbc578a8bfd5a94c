"""Gives a job its language model and its embedder, wired to the workspace's cache and ledger."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from gleanery.ai.embedding import Embedder, check_same_width, open_embedder, stack_vectors
from gleanery.ai.endpoints import resolve_endpoint
from gleanery.ai.meter import Accounting
from gleanery.ai.model import LanguageModel
from gleanery.core.schemas import Schema
from gleanery.core.settings import Settings
from gleanery.jobs.leases import Lease
from gleanery.store.database import Database
from gleanery.store.model_calls import (
    StoredLedger,
    StoredReplies,
    sum_recent_charges,
    usage_by_model,
)
from gleanery.store.pacing import SharedPacer
from gleanery.store.vectors import read_vectors, text_hash, write_vectors

_COUNTS = ("calls", "cached", "failed", "input_tokens", "output_tokens", "unpriced_calls")


class UsageCounts(Schema):
    calls: int
    cached: int
    failed: int
    input_tokens: int
    output_tokens: int
    unpriced_calls: int
    known_cost: float
    cost: float | None
    """In US dollars. It is null if the price of any call is not known."""


class ModelUsage(UsageCounts):
    model: str


class UsageInfo(UsageCounts):
    models: list[ModelUsage]
    budget: dict[str, float]


@dataclass(frozen=True, eq=False)
class Vectors:
    """A hash and a unit vector for each text. `model` and the hash are a stored vector's key."""

    model: str
    hashes: list[str]
    matrix: NDArray[np.float32]


def check_chosen_model(settings: Settings) -> tuple[str | None, list[str]]:
    """The chosen model's full name, if any, to store; and notices for the user. Nothing is sent."""
    if settings.model is None or settings.model.strip().lower() == "none":
        return None, []
    endpoint = resolve_endpoint(settings.model, settings)
    return endpoint.name, [endpoint.notice] if endpoint.notice else []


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


def open_job_embedder(lease: Lease, settings: Settings) -> Embedder | None:
    """None if the settings name no embedder. The caller closes it."""
    accounting = open_accounting(lease.database, settings, lease.job.user_id, lease.job.id)
    return open_embedder(settings, accounting=accounting, stop=lease.stop)


def embed_for_job(lease: Lease, settings: Settings, texts: Sequence[str]) -> Vectors | None:
    if (embedder := open_job_embedder(lease, settings)) is None:
        return None
    with closing(embedder):
        return embed_and_store(lease.database, embedder, texts)


def embed_and_store(database: Database, embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """Embed the texts that have no stored vector. Each batch is stored as soon as it is made."""
    model, hashes = embedder.name, [text_hash(text) for text in texts]
    with database.read() as connection:
        known = read_vectors(connection, model, hashes)
    missing = [text for text, key in zip(texts, hashes, strict=True) if key not in known]
    for batch, matrix in embedder.batches(missing):
        if known:  # a vector of another width must not be stored beside these
            check_same_width([next(iter(known.values())), matrix[0]], model)
        fresh = dict(zip(map(text_hash, batch), matrix, strict=True))
        with database.write() as connection:
            write_vectors(connection, model, fresh)
        known |= fresh
    return Vectors(model, hashes, stack_vectors([known[key] for key in hashes], model))
