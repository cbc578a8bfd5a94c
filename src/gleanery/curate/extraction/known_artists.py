"""The names that settle a doubt about an artist: those approved, and those sure on another page.

What a page says by itself is stored with it. So the names of a crawl do not depend on the order of
its pages, and a page that has not changed need not be read to know them.
"""

from collections.abc import Iterable, Set
from typing import Any

import sqlalchemy as sa

from gleanery.curate.type_store import select_types
from gleanery.store.schema import entities

Stamps = dict[str, Any]
"""A page's `extracted_with`."""

NAMES = "#artists"
"""The key, among the stamps, of the page's `sure` and `doubtful` names. No type can be so named."""
KNOWN = "known_artists"
"""The key, in a type's stamp, of the doubtful names that were taken for artists in reading it."""


def find_known_artists(connection: sa.Connection, crawl: Iterable[Stamps | None]) -> set[str]:
    """The keys of the known names that some page of the crawl is in doubt about."""
    # The entity reader is slow to import, and most commands have no use for it.
    from gleanery.extract.entities.drafts import GROUP_KINDS
    from gleanery.extract.entities.vocabulary import name_key

    known: set[str] = set()
    doubtful: set[str] = set()
    for stamps in crawl:
        names = (stamps or {}).get(NAMES, {})
        known.update(names.get("sure", ()))
        doubtful.update(names.get("doubtful", ()))
    for one in select_types(connection, []) if doubtful else ():
        if not GROUP_KINDS.isdisjoint(one.schema_org):
            approved = sa.select(entities.c.fields).where(
                entities.c.entity_type == one.name,
                entities.c.review_status == "approved",
                ~entities.c.auto_reviewed,  # or the rules of one run would change the next
            )
            known.update(name_key(str(f.get(one.label, ""))) for f in connection.scalars(approved))
    return known & doubtful


def doubtful_names(stamps: Stamps) -> frozenset[str]:
    return frozenset(stamps.get(NAMES, {}).get("doubtful", ()))


def accepted_names(stamps: Stamps) -> frozenset[str]:
    """They stay accepted, or a smaller crawl of the page would take its artists away again."""
    return frozenset(key for stamp in stamps.values() for key in stamp.get(KNOWN, ()))


def lacks_known_artists(stamps: Stamps, type_name: str, known: Set[str]) -> bool:
    """Whether the type was read without a name that is now known, and not by a model."""
    stamp = stamps.get(type_name)
    if not stamp or stamp.get("model"):
        return False
    return not (doubtful_names(stamps) & known).issubset(stamp.get(KNOWN, ()))
