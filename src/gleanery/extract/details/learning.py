"""Learns a plan from a sample of item pages."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gleanery.core.values.context import Context
from gleanery.extract.details.candidates import Candidate, candidates
from gleanery.extract.details.content import digest
from gleanery.extract.details.facts import as_text
from gleanery.extract.details.merging import Column, agreement, merged
from gleanery.extract.details.page import DetailPage
from gleanery.extract.details.places import PLACE_KINDS
from gleanery.extract.details.plan import (
    ERROR,
    MARKDOWN,
    MAX_DETAIL_FIELDS,
    DetailField,
    DetailPlan,
)
from gleanery.extract.details.sameness import is_distinctive
from gleanery.extract.listing.plan import Cells
from gleanery.extract.listing.typed import currency_name

_RESERVED = (MARKDOWN, ERROR, "raw_markdown", "raw_html")
_MAX_BOILERPLATE = 500


class Sample(NamedTuple):
    page: DetailPage
    listed: Cells
    """What the listing displays of the same item."""


def learn_plan(samples: Sequence[Sample], listing: Collection[str], context: Context) -> DetailPlan:
    """`listing` names the columns that the items have already."""
    pages = [sample.page for sample in samples]
    language = context.culture.language
    found = candidates(pages, context)
    is_several = len({page.fingerprint for page in pages}) > 1
    trusted = [candidate for candidate in found if candidate.trusted]
    columns = merged([c for c in trusted if not (is_several and _is_constant(c))], language)
    columns = [c for c in columns if not _repeats_listing(c, samples, language)]
    fullest = sorted(columns, key=lambda column: -sum(map(bool, column.values)))
    crowded_out = fullest[MAX_DETAIL_FIELDS:]
    fields: list[DetailField] = []
    for column in columns:
        if column not in crowded_out:
            name = free_name(column.name, listing, [field.name for field in fields])
            fields.append(field_of(column, name))
    # Those crowded out are left unlisted, so that reading meets them again and can say so.
    used = {s for column in columns for s in column.sources}
    stated = {source for page in pages for source in page.facts}
    passed_over = tuple(c.source for c in trusted if c.source in stated - used)
    return DetailPlan(tuple(fields), passed_over, boilerplate_of(pages))


def field_of(column: Column, name: str) -> DetailField:
    values = column.values
    multiple = any(isinstance(value, list) for value in values)
    share = round(sum(map(bool, values)) / len(values), 3)
    return DetailField(name, column.sources, column.members[0].format, multiple, share)


def free_name(name: str, listing: Collection[str], taken: Collection[str]) -> str:
    """The name, or one like it, that neither a column nor a price's currency has."""

    def clashes(name: str, names: Collection[str]) -> bool:
        return name in names or currency_name(name) in names

    if clashes(name, listing) or name in _RESERVED:
        name = f"detail_{name}"
    free, number = name, 1
    while free in taken or free in _RESERVED or clashes(free, listing):
        number += 1
        free = f"{name}_{number}"
    return free


def boilerplate_of(pages: Sequence[DetailPage]) -> tuple[str, ...]:
    distinct = {page.fingerprint: page for page in pages}.values()
    if len(distinct) < 2:
        return ()
    counts = Counter(
        t for page in distinct for t in dict.fromkeys(leaf.value for leaf in page.content.leaves)
    )
    shared = [text for text, count in counts.items() if count == len(distinct)]
    return tuple(map(digest, shared[:_MAX_BOILERPLATE]))


def _is_constant(candidate: Candidate) -> bool:
    # What only some pages say, such as "Sold out", tells those from the rest.
    is_everywhere = candidate.count > 1 and candidate.count > 0.7 * len(candidate.values)
    is_unnamed = candidate.name in ("text", "list", "number") or candidate.kind in (
        "meta",
        "heading",
    )
    is_notice = candidate.kind in PLACE_KINDS and any(len(v) > 30 for v in candidate.values)
    is_repeated = is_everywhere or ((is_unnamed or is_notice) and candidate.count > 1)
    return is_repeated and not candidate.varies and not candidate.lasting


def _repeats_listing(column: Column, samples: Sequence[Sample], language: str) -> bool:
    values = column.values
    is_telling = any(map(is_distinctive, values)) or len(set(map(as_text, values))) > 2
    for name in {name for sample in samples for name in sample.listed}:
        listed = [sample.listed.get(name, "") for sample in samples]
        if (name == column.name or is_telling) and agreement(listed, values, language) == 1:
            if all(shown or not value for shown, value in zip(listed, values, strict=True)):
                return True
    return False
