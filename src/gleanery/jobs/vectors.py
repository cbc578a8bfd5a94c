"""Gives a job its texts' vectors: from the workspace, or else from the embedder."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gleanery.ai.embedding import open_embedder
from gleanery.ai.embedding.embedder import Embedder, stacked
from gleanery.ai.meter import Accounts
from gleanery.core.settings import Settings
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import ledger_for
from gleanery.store.database import Database
from gleanery.store.model_calls import StoredLedger
from gleanery.store.pacing import SharedPacer
from gleanery.store.vectors import read_vectors, text_hash, write_vectors


@dataclass(frozen=True, eq=False)
class Vectors:
    """A hash and a row of length one for each text. With `model`, a hash finds its stored row."""

    model: str
    hashes: list[str]
    matrix: NDArray[np.float32]


def embedder_for(lease: Lease, settings: Settings) -> Embedder | None:
    """None if the user wants none. The caller closes it."""
    accounts = Accounts(ledger_for(lease, settings), SharedPacer(lease.database))
    return open_embedder(settings, accounts=accounts, stop=lease.stop)


def embedder_of_user(database: Database, user_id: str, settings: Settings) -> Embedder | None:
    """As `embedder_for`, outside any job."""
    timeout = settings.model_timeout / 1000
    ledger = StoredLedger(database, user_id, None, settings.model_budget, timeout)
    return open_embedder(settings, accounts=Accounts(ledger, SharedPacer(database)))


def vectors_for(lease: Lease, settings: Settings, texts: Sequence[str]) -> Vectors | None:
    if (embedder := embedder_for(lease, settings)) is None:
        return None
    with closing(embedder):
        return kept_vectors(lease.database, embedder, texts)


def kept_vectors(database: Database, embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """What is done before an error or a stop is kept."""
    model, hashes = embedder.name, [text_hash(text) for text in texts]
    with database.read() as connection:
        known = read_vectors(connection, model, hashes)
    missing = [text for text, key in zip(texts, hashes, strict=True) if key not in known]
    for batch, matrix in embedder.batches(missing):
        if known:  # a vector of another width must not be stored beside these
            stacked([next(iter(known.values())), matrix[0]], model)
        fresh = dict(zip(map(text_hash, batch), matrix, strict=True))
        with database.write() as connection:
            write_vectors(connection, model, fresh)
        known |= fresh
    return Vectors(model, hashes, stacked([known[key] for key in hashes], model))
