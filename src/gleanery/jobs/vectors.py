"""Gives a job its texts' vectors: from the workspace, or else from the embedder."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gleanery.ai.embedding import open_embedder
from gleanery.ai.embedding.embedder import Embedder, check_same_width, stack_vectors
from gleanery.core.settings import Settings
from gleanery.jobs.leases import Lease
from gleanery.jobs.models import open_accounting
from gleanery.store.database import Database
from gleanery.store.vectors import read_vectors, text_hash, write_vectors


@dataclass(frozen=True, eq=False)
class Vectors:
    """A hash and a unit vector for each text. `model` and the hash are a stored vector's key."""

    model: str
    hashes: list[str]
    matrix: NDArray[np.float32]


def open_job_embedder(lease: Lease, settings: Settings) -> Embedder | None:
    """None if the settings name no embedder. The caller closes it."""
    accounting = open_accounting(lease.database, settings, lease.job.user_id, lease.job.id)
    return open_embedder(settings, accounting=accounting, stop=lease.stop)


def open_user_embedder(database: Database, user_id: str, settings: Settings) -> Embedder | None:
    """As `open_job_embedder`, outside any job."""
    return open_embedder(settings, accounting=open_accounting(database, settings, user_id, None))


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
