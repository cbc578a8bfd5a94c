"""Texts' vectors, kept by model and by a hash of the text, so that none is computed twice."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from gleanery.store.batches import rows_where_in
from gleanery.store.database import upsert
from gleanery.store.schema import embeddings

_FLOAT = np.dtype("<f4")


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def read_vectors(
    connection: sa.Connection, model: str, hashes: Iterable[str]
) -> dict[str, NDArray[np.float32]]:
    """The stored vectors among those asked for, by hash."""
    query = sa.select(embeddings.c.text_hash, embeddings.c.vector).where(
        embeddings.c.model == model
    )
    rows = rows_where_in(connection, query, embeddings.c.text_hash, hashes)
    return {row.text_hash: np.frombuffer(row.vector, _FLOAT) for row in rows}


def write_vectors(
    connection: sa.Connection, model: str, vectors: Mapping[str, NDArray[np.float32]]
) -> None:
    """Vectors that are stored already stay. Rows go in by key, so that writers cannot deadlock."""
    rows = [
        {"model": model, "text_hash": key, "vector": vectors[key].astype(_FLOAT).tobytes()}
        for key in sorted(vectors)
    ]
    connection.execute(upsert(connection, embeddings).on_conflict_do_nothing(), rows)


def delete_vectors(connection: sa.Connection, hashes: Iterable[str]) -> None:
    """Delete these texts' vectors, for every model."""
    models = connection.scalars(sa.select(embeddings.c.model).distinct()).all()
    rows = [{"name": model, "key": key} for key in sorted(hashes) for model in models]
    matches = sa.and_(
        embeddings.c.model == sa.bindparam("name"), embeddings.c.text_hash == sa.bindparam("key")
    )
    if rows:
        connection.execute(embeddings.delete().where(matches), rows)
