"""Deletes datasets, with what was stored only for their sake."""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from gleanery.store.schema import datasets, recipes


def delete_datasets(connection: sa.Connection, recipe_id: str, ids: Sequence[str]) -> None:
    """`ids` are of this recipe's datasets."""
    own = datasets.select().where(datasets.c.recipe_id == recipe_id)
    embedded = connection.execute(own.where(datasets.c.embedded_revision.is_not(None))).all()
    hashes = {key for row in embedded if row.id in ids for key in _text_hashes(connection, row)}
    for dataset_id in ids:
        connection.execute(datasets.delete().where(datasets.c.id == dataset_id))
    if hashes:
        _forget_vectors(connection, recipe_id, hashes)


def _forget_vectors(connection: sa.Connection, recipe_id: str, hashes: set[str]) -> None:
    """All but those that other datasets of the listing use. A search remakes any that it lacks."""
    from gleanery.store.vectors import delete_vectors  # NumPy is slow to import

    source_id = sa.select(recipes.c.source_id).where(recipes.c.id == recipe_id).scalar_subquery()
    of_listing = sa.select(recipes.c.id).where(recipes.c.source_id == source_id)
    is_newest = datasets.c.id.in_(
        sa.select(sa.func.max(datasets.c.id)).group_by(datasets.c.recipe_id)
    )
    in_use = datasets.c.embedded_revision.is_not(None) | is_newest
    query = datasets.select().where(datasets.c.recipe_id.in_(of_listing), in_use)
    for row in connection.execute(query).all():
        hashes.difference_update(_text_hashes(connection, row))
    delete_vectors(connection, hashes)


def _text_hashes(connection: sa.Connection, dataset: sa.Row[Any]) -> Iterator[str]:
    from gleanery.datasets.lookup import frame_of
    from gleanery.datasets.texts import texts_to_embed
    from gleanery.store.vectors import text_hash

    frame = frame_of(connection, {"id": dataset.id, "schema": {"fields": dataset.fields}})
    return map(text_hash, texts_to_embed(frame))
