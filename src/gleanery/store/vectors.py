"""Texts' vectors, kept by model and by a hash of the text, so that none is computed twice."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from gleanery.store.batches import rows_where_in
from gleanery.store.database import upsert
from gleanery.store.schema import embeddings

_NUMBER = np.dtype("<f4")


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def read_vectors(
    connection: sa.Connection, model: str, hashes: Iterable[str]
) -> dict[str, NDArray[np.float32]]:
    """Those that are stored, by hash."""
    query = sa.select(embeddings.c.text_hash, embeddings.c.vector).where(
        embeddings.c.model == model
    )
    rows = rows_where_in(connection, query, embeddings.c.text_hash, hashes)
    return {row.text_hash: np.frombuffer(row.vector, _NUMBER) for row in rows}


def write_vectors(
    connection: sa.Connection, model: str, vectors: Mapping[str, NDArray[np.float32]]
) -> None:
    """Another job may have stored some meanwhile. In order, two such writes cannot deadlock."""
    rows = [
        {"model": model, "text_hash": key, "vector": vectors[key].astype(_NUMBER).tobytes()}
        for key in sorted(vectors)
    ]
    connection.execute(upsert(connection, embeddings).on_conflict_do_nothing(), rows)


def delete_vectors(connection: sa.Connection, hashes: Iterable[str]) -> None:
    """Those of every model."""
    models = connection.scalars(sa.select(embeddings.c.model).distinct()).all()
    rows = [{"of": model, "key": key} for key in sorted(hashes) for model in models]
    own = (embeddings.c.model == sa.bindparam("of"), embeddings.c.text_hash == sa.bindparam("key"))
    if rows:
        connection.execute(embeddings.delete().where(*own), rows)
