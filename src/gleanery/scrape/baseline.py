"""A recipe's last good run, and how a finished run measures up to it."""

from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from gleanery.core.text import counted
from gleanery.extract.listing.plan import Field
from gleanery.extract.repair.memory import Memory
from gleanery.scrape.structure import Model, Structure
from gleanery.scrape.walk import digest
from gleanery.store.schema import items, recipes

_ENOUGH_ROWS = 20
"""Among fewer, a few blanks are chance."""


class Baseline(Model):
    """It holds page content, so it stays with the recipe and never enters the shared Source."""

    memory: Memory = Memory()
    gappy: list[str] = []
    """The columns that were empty on a whole page even then."""
    superseded: list[str] = []
    """The `selectors_digest` of each version that repairs have led away from."""


def baseline_of(connection: sa.Connection, recipe_id: str) -> Baseline:
    query = sa.select(recipes.c.memory).where(recipes.c.id == recipe_id)
    return Baseline(**connection.execute(query).scalar() or {})


def last_landing(connection: sa.Connection, recipe_id: str) -> str | None:
    """The address, after any redirects, of the last good run's first page."""
    active = sa.select(recipes.c.active_dataset_id).where(recipes.c.id == recipe_id)
    query = sa.select(items.c.page_url).where(items.c.dataset_id == active.scalar_subquery())
    first = query.order_by(items.c.page_number, items.c.item_index).limit(1)
    url: str | None = connection.scalar(first)
    return url


def baseline_for(connection: sa.Connection, user_id: str, source_id: str, version: int) -> Baseline:
    """That of the user's latest recipe to run this version of a Source."""
    query = sa.select(recipes.c.memory).where(
        recipes.c.user_id == user_id,
        recipes.c.source_id == source_id,
        recipes.c.source_version == version,
        recipes.c.memory.is_not(None),
    )
    latest = query.order_by(recipes.c.updated_at.desc())
    return Baseline(**connection.execute(latest).scalar() or {})


def selectors_digest(structure: Structure) -> str:
    """Equal for two structures that read a listing in the same way."""
    fields = [
        [field.name, field.selector, field.attribute, field.pattern, field.multiple]
        for field in sorted(structure.plan.fields, key=lambda field: field.name)
        if field.type != "currency"
    ]
    navigation = structure.navigation.model_dump(exclude={"end_condition", "page_param"})
    return digest([structure.engine, structure.pagination.strategy, navigation, fields])


def lost_columns(
    baseline: Baseline,
    now: Memory,
    blank_pages: dict[str, int],
    columns: Sequence[Field],
    unseen: Sequence[str],
    *,
    redesigned: bool,
) -> Iterator[str]:
    """The columns that broke beyond page one. `unseen` are those that a repair could not try."""
    earlier = baseline.memory
    is_enough = min(earlier.total, now.total) >= _ENOUGH_ROWS
    for name in (field.name for field in columns if field.type != "currency"):
        before, after = earlier.fill(name), now.fill(name)
        if name in blank_pages and before >= 0.9 and name not in baseline.gappy:
            yield f"{name} went missing on page {blank_pages[name]}."
        elif before >= 0.95 and after < (before - 0.1 if redesigned else 0.5) and is_enough:
            yield f"{name} went missing in {1 - after:.0%} of the rows."
        elif name in unseen and not after and earlier.filled.get(name, 0) > 2:
            yield f"{name} went missing, and could not be found again."


def lost_paging(earlier: Memory, now: Memory, *, redesigned: bool) -> str | None:
    """A listing may shrink, but hardly to exactly one full page."""
    is_sudden = redesigned or earlier.total > 2 * now.total
    if earlier.pages > 1 and now.pages == 1 and now.page_one >= earlier.page_one and is_sudden:
        return f"The pager went missing: the last run had {earlier.pages:,} pages, and this had 1."
    return None


def surprises(earlier: Memory, now: Memory, columns: Sequence[Field]) -> Iterator[str]:
    """What may be a true change on the site, and is worth a look all the same."""
    if now.total * 2 <= earlier.total:
        yield f"The listing has {counted(now.total, 'row')}, down from {earlier.total:,}."
    for name in (field.name for field in columns):
        before, after = earlier.fill(name), now.fill(name)
        if before and not after:
            yield f"{name} is empty, though {before:.0%} of the rows had it last time."
        elif after < before - 0.3 and now.total >= 5:
            yield f"{name} is filled in {after:.0%} of the rows, down from {before:.0%}."
