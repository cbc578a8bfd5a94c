"""Where an item's page states each field: a plan that is learned, extended and repaired.

All that could be a column in a sample of pages is a candidate. Those of one fact are merged.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gleanery.core.text import label_key
from gleanery.core.values.columns import ColumnEvidence, Format
from gleanery.core.values.context import Context
from gleanery.extract.details.facts import (
    Fact,
    agreement,
    as_text,
    can_identify,
    covers,
    fills_same_pages,
    is_distinctive,
    opening_words,
    source_kind,
)
from gleanery.extract.details.page import DetailPage, digest
from gleanery.extract.details.places import PLACE_KINDS, name_place
from gleanery.extract.listing.plan import Cell, Cells, Field, texts_of
from gleanery.extract.listing.typed_rows import currency_name
from gleanery.extract.weights import keep_best
from gleanery.html.boilerplate import Zone
from gleanery.html.tree import Element

# Best first, both for the value and for the name.
_SOURCE_KINDS = ("json-ld", "microdata", "label", "link", "heading", *PLACE_KINDS, "meta")
_MAX_FACTS = 400
_MAX_PLACES = 120
_UNNAMED = ("text", "number", "list")
"""What a field is called when the page gives it no name."""
_AGREEMENT = 0.85
_SINGLE_FIELDS = ("image", "price", "rating", "title", "sku", "availability", "brand", "author")
_WEAK_KINDS = (*PLACE_KINDS, "microdata", "heading", "meta")
MARKDOWN = "detail_markdown"
ERROR = "detail_error"
MAX_DETAIL_FIELDS = 80
_RESERVED = (MARKDOWN, ERROR, "raw_markdown", "raw_html")
_MAX_BOILERPLATE = 500
_MAX_SOURCES = 8
# Shares of the pages, in comparing a field with what the last good run read.
_MOSTLY = 0.7
_HARDLY = 0.3
_Columns = dict[str, list[Cell]]
"""By field, the value on each page."""


@dataclass(eq=False)
class FieldCandidate:
    """One source, with its value on each page of the sample."""

    source: str
    name: str
    values: list[Cell]
    """Empty where a page lacks it."""
    format: Format
    trusted: bool
    """Whether there is enough evidence to make it a column."""
    keep_if_constant: bool

    @property
    def kind(self) -> str:
        return source_kind(self.source)

    @property
    def count(self) -> int:
        return sum(map(bool, self.values))


def _varies(values: Sequence[Cell]) -> bool:
    return len({as_text(value) for value in values if value}) > 1


def _find_candidates(pages: Sequence[DetailPage], context: Context) -> list[FieldCandidate]:
    found = [*_fact_candidates(pages, context), *_place_candidates(pages, context)]
    return sorted(found, key=lambda candidate: _SOURCE_KINDS.index(candidate.kind))


def _detect_format(values: Sequence[Cell], context: Context, known: Format | None = None) -> Format:
    texts = (text for value in values if value for text in texts_of(value))
    return ColumnEvidence.of(texts, context).decide(context, known)


def _initial_format(fact: Fact) -> Format:
    """What is known of a fact's format before any value is looked at."""
    if fact.is_url:
        return Format("url")
    # Markup for machines has a decimal point in every language.
    return Format(decimal="." if source_kind(fact.source) in ("json-ld", "meta") else None)


def _fact_candidates(pages: Sequence[DetailPage], context: Context) -> Iterator[FieldCandidate]:
    counts = Counter(source for page in pages for source in page.facts)
    common = keep_best(counts, _MAX_FACTS, counts.__getitem__)
    values = {source: [page.value(source) for page in pages] for source in common}
    recurring = {s for s in values if counts[s] > 1 and counts[s] * 2 >= len(pages)}
    varying = {source for source in recurring if _varies(values[source])}
    # A table that holds facts which vary by item is about the item in its other rows too.
    in_tables = {source for page in pages for source in page.sources_in_tables_with(varying)}
    for source, column in values.items():
        facts = [page.facts[source] for page in pages if source in page.facts]
        first, known = facts[0], _initial_format(facts[0])
        format = known if first.is_url else _detect_format(column, context, known)
        trusted = source in in_tables or _is_trusted(facts, len(pages))
        is_kept = (first.keep_if_constant and trusted) or source in in_tables
        trusted = trusted or source in recurring
        yield FieldCandidate(source, first.name, column, format, trusted, is_kept)


def _is_trusted(facts: list[Fact], page_count: int) -> bool:
    """A heading that only one of several pages has is the author's, and not the template's."""
    is_lone_heading = source_kind(facts[0].source) == "heading" and len(facts) == 1 < page_count
    return not is_lone_heading and any(fact.trusted for fact in facts)


def _place_candidates(pages: Sequence[DetailPage], context: Context) -> Iterator[FieldCandidate]:
    examples: dict[str, tuple[DetailPage, Element]] = {}
    counts: Counter[str] = Counter()
    for page in pages:
        for source, element in page.places.propose_sources().items():
            examples.setdefault(source, (page, element))
            counts[source] += 1
    shared = {s for s, n in Counter(s for page in pages for s in page.facts).items() if n > 1}
    for source in keep_best(counts, _MAX_PLACES, counts.__getitem__):
        kind, _, selector = source.partition(":")
        values = [page.value(source) for page in pages]
        filled = [as_text(value) for value in values if value]
        is_ambiguous = kind == "text" and any(page.places.matches(selector)[1:] for page in pages)
        headings = (f"heading:{label_key(text[:80])}" for text in filled)
        names_a_section = len(filled) > 1 and shared.issuperset(headings)
        if filled and not is_ambiguous and not names_a_section:
            yield _place_candidate(source, values, *examples[source], context)


def _place_candidate(
    source: str, values: list[Cell], page: DetailPage, element: Element, context: Context
) -> FieldCandidate:
    """`element` is where the source was found on `page`."""
    kind, is_by_position = source_kind(source), ":nth" in source.partition(":")[2]
    lengths = [len(as_text(value)) for value in values if value]
    format = Format("url") if kind == "image" else _detect_format(values, context)
    name, is_common = name_place(element, kind, format, sum(lengths) / len(lengths))
    if element is page.zones.title:
        name, is_common = "title", True
    recurs = len(lengths) > 1 and len(lengths) >= (0.8 if is_by_position else 0.3) * len(values)
    is_central = page.zones.of(element) is Zone.CONTENT
    trusted = recurs or (is_common and is_central and (kind == "prose" or not is_by_position))
    return FieldCandidate(source, name, values, format, trusted, name in ("price", "availability"))


@dataclass(eq=False)
class DetailColumn:
    name: str
    members: list[FieldCandidate]
    """The sources that are read, best first."""

    @property
    def values(self) -> list[Cell]:
        by_page = zip(*(member.values for member in self.members), strict=True)
        return [next(filter(None, values), "") for values in by_page]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(member.source for member in self.members)


def _merge_candidates(candidates: Sequence[FieldCandidate], language: str) -> list[DetailColumn]:
    """One column for each fact. `candidates` come best first, and the best names the column."""
    columns: list[DetailColumn] = []
    for candidate in candidates:
        # The column of the same name has the first claim on it.
        rivals = sorted(columns, key=lambda column: column.name != candidate.name)
        if not any(_try_to_merge(column, candidate, language) for column in rivals):
            columns.append(DetailColumn(candidate.name, [candidate]))
    for column in [c for c in reversed(columns) if c.members[0].kind in _WEAK_KINDS]:
        if _is_redundant(column, [other for other in columns if other is not column]):
            columns.remove(column)
    return columns


def _try_to_merge(column: DetailColumn, candidate: FieldCandidate, language: str) -> bool:
    """Whether the candidate states the column's fact. If it adds to that, it becomes a member."""
    is_namesake = column.name == candidate.name
    # Two labels are two facts, even if the sample has no page on which they differ.
    named_kinds = {member.kind for member in column.members} - {*PLACE_KINDS, "meta"}
    if candidate.kind in named_kinds and not is_namesake:
        return False
    values = column.values
    shared = [new for old, new in zip(values, candidate.values, strict=True) if old and new]
    if not shared and is_namesake and candidate.name not in _UNNAMED:
        column.members.append(candidate)
        return True
    if not (shared and (is_namesake or can_identify(shared))):
        return False
    column_covers = agreement(values, candidate.values, language) >= _AGREEMENT
    candidate_covers = agreement(candidate.values, values, language) >= _AGREEMENT
    if column_covers and (candidate_covers or candidate.count > len(shared)):
        column.members.append(candidate)
    elif candidate_covers:
        replaces_all = candidate.count == len(shared) == sum(map(bool, values))
        column.members = [candidate] if replaces_all else [candidate, *column.members]
    return column_covers or candidate_covers


def _is_redundant(column: DetailColumn, others: list[DetailColumn]) -> bool:
    """Whether a column that the page does not name is only a rewording of others."""
    kind, values = column.members[0].kind, column.values
    is_single = kind != "heading" and column.name in _SINGLE_FIELDS
    if is_single or kind in ("meta", "microdata"):
        namesakes = [o for o in others if o.name == column.name and o.members[0].kind != "meta"]
        if any(fills_same_pages(other.values, values) for other in namesakes):
            return True
    if kind == "microdata" or column.members[0].format.type != "string":
        return False
    texts = [other.values for other in others if other.members[0].format.type != "url"]
    rests = [
        _remaining_words(value, [theirs[page] for theirs in texts], may_be_joined=kind != "heading")
        for page, value in enumerate(values)
        if value
    ]
    # What is left is the same on every page, as the "Sold by" before a seller is.
    return len(set(rests)) == 1 and rests[0] is not None and (len(rests) > 1 or len(rests[0]) < 12)


def _remaining_words(value: Cell, others: list[Cell], *, may_be_joined: bool) -> str | None:
    """The words of the value that the others lack. None if it has nothing in common with them."""
    own, *texts = (f" {opening_words(as_text(one))} " for one in (value, *others))
    if len(own) >= 30 and any(own in text for text in texts):
        return ""
    rest = own
    for text in sorted(texts, key=len, reverse=True) if may_be_joined else ():
        rest = rest.replace(text, " ") if len(text.strip()) > 2 else rest
    return rest.strip() if rest != own else None


# The plan


@dataclass(frozen=True, slots=True)
class DetailField:
    name: str
    sources: tuple[str, ...]
    """Where pages state it, as `KIND:KEY`. The first that has a value is read."""
    format: Format
    multiple: bool = False
    share: float = 0
    """The share of pages that had it."""

    def as_field(self) -> Field:
        """The form in which a listing's columns are typed."""
        field = Field(name=self.name, selector=self.sources[0], multiple=self.multiple)
        return field.with_format(self.format)


@dataclass(frozen=True, slots=True)
class DetailPlan:
    fields: tuple[DetailField, ...] = ()
    passed_over: tuple[str, ...] = ()
    """Sources that were seen and make no column: constants, and repeats of other columns."""
    boilerplate: tuple[str, ...] = ()
    """Digests of the texts that every page had."""


def read_fields(page: DetailPage, plan: DetailPlan) -> Cells:
    cells: Cells = {}
    for field in plan.fields:
        if value := next(filter(None, map(page.value, field.sources)), None):
            cells[field.name] = texts_of(value) if field.multiple else as_text(value)
    return cells


def read_markdown(page: DetailPage, plan: DetailPlan) -> str:
    return page.content.markdown(frozenset(plan.boilerplate))


# Learning a plan from a sample, and extending it when a later page has new fields


class Sample(NamedTuple):
    page: DetailPage
    listed: Cells
    """What the listing displays of the same item."""


def learn_plan(samples: Sequence[Sample], listing: Collection[str], context: Context) -> DetailPlan:
    """`listing` names the columns that the items have already."""
    pages = [sample.page for sample in samples]
    language = context.culture.language
    found = _find_candidates(pages, context)
    is_several = len({page.fingerprint for page in pages}) > 1
    trusted = [candidate for candidate in found if candidate.trusted]
    varied = [candidate for candidate in trusted if not (is_several and _is_constant(candidate))]
    columns = _merge_candidates(varied, language)
    columns = [c for c in columns if not _repeats_listing(c, samples, language)]
    fields: list[DetailField] = []
    for column in keep_best(columns, MAX_DETAIL_FIELDS, lambda c: sum(map(bool, c.values))):
        name = unused_name(column.name, listing, [field.name for field in fields])
        multiple = any(isinstance(value, list) for value in column.values)
        share = round(sum(map(bool, column.values)) / len(pages), 3)
        fields.append(DetailField(name, column.sources, column.members[0].format, multiple, share))
    # Columns that found no room are not passed over, so that `extend_plan` can report them.
    used = {s for column in columns for s in column.sources}
    stated = {source for page in pages for source in page.facts}
    passed_over = tuple(c.source for c in trusted if c.source in stated - used)
    return DetailPlan(tuple(fields), passed_over, find_boilerplate(pages))


def unused_name(name: str, listing: Collection[str], taken: Collection[str]) -> str:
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


def find_boilerplate(pages: Sequence[DetailPage]) -> tuple[str, ...]:
    """The digests of the texts that all the pages have."""
    distinct = {page.fingerprint: page for page in pages}.values()
    if len(distinct) < 2:
        return ()
    first, *others = (dict.fromkeys(x.value for x in page.content.leaves) for page in distinct)
    shared = [text for text in first if all(text in other for other in others)]
    return tuple(map(digest, shared[:_MAX_BOILERPLATE]))


def _is_constant(candidate: FieldCandidate) -> bool:
    # What only some pages say, such as "Sold out", tells those from the rest.
    is_everywhere = candidate.count > 1 and candidate.count > 0.7 * len(candidate.values)
    is_unnamed = candidate.name in _UNNAMED or candidate.kind in ("meta", "heading")
    is_notice = candidate.kind in PLACE_KINDS and any(len(v) > 30 for v in candidate.values)
    is_repeated = is_everywhere or ((is_unnamed or is_notice) and candidate.count > 1)
    return is_repeated and not _varies(candidate.values) and not candidate.keep_if_constant


def _repeats_listing(column: DetailColumn, samples: Sequence[Sample], language: str) -> bool:
    values = column.values
    is_distinct = can_identify(values)
    for name in {name for sample in samples for name in sample.listed}:
        listed = [sample.listed.get(name, "") for sample in samples]
        is_same = (name == column.name or is_distinct) and agreement(listed, values, language) == 1
        if is_same and fills_same_pages(listed, values):
            return True
    return False


def extend_plan(
    plan: DetailPlan, sample: Sample, listing: Collection[str], room: int
) -> tuple[DetailPlan, list[str]]:
    """The plan with at most `room` more fields, and the names of those that found no room."""
    new = _new_facts(plan, sample.page)
    if not new:
        return plan, []
    fields = {field.name: field for field in plan.fields}
    cells = read_fields(sample.page, plan)
    language = sample.page.document.culture.language
    left_out = []

    def is_repeat(fact: Fact) -> bool:
        # As in the sample, two labels are two facts.
        kinds = {name: source_kind(fields[name].sources[0]) for name in cells}
        own_kind = source_kind(fact.source)
        others = [(n, v) for n, v in cells.items() if n == fact.name or kinds[n] != own_kind]
        return any(
            (name == fact.name or is_distinctive(value)) and covers(value, fact.value, language)
            for name, value in (*sample.listed.items(), *others)
        )

    for fact in new:
        namesake = fields.get(fact.name) or fields.get(f"detail_{fact.name}")
        if namesake and namesake.name not in cells and len(namesake.sources) < _MAX_SOURCES:
            fields[namesake.name] = replace(namesake, sources=(*namesake.sources, fact.source))
            cells[namesake.name] = fact.value
        elif is_repeat(fact) or (namesake and source_kind(fact.source) == "meta"):
            continue
        elif len(fields) - len(plan.fields) >= room:
            left_out.append(fact.name)
        else:
            name = unused_name(fact.name, listing, fields)
            multiple = isinstance(fact.value, list)
            fields[name] = DetailField(name, (fact.source,), _initial_format(fact), multiple)
            cells[name] = fact.value
    return replace(plan, fields=tuple(fields.values())), left_out


def _new_facts(plan: DetailPlan, page: DetailPage) -> list[Fact]:
    """The facts that the plan has not seen, and for which one page is evidence enough."""
    used = {source for field in plan.fields for source in field.sources}
    known = used.union(plan.passed_over)
    in_tables = page.sources_in_tables_with(used)
    facts = (fact for fact in page.facts.values() if fact.trusted or fact.source in in_tables)
    return [f for f in facts if f.source not in known and source_kind(f.source) != "heading"]


# Finding its fields again on pages whose template has changed


class DetailRepair(NamedTuple):
    plan: DetailPlan
    moved: list[str]
    """The fields that are now read from another source."""
    misread: list[str]
    """The fields whose place now holds something else, and that were not found again."""


def repair_plan(
    plan: DetailPlan, pages: Sequence[DetailPage], earlier: Sequence[Cells], context: Context
) -> DetailRepair:
    """`earlier` is, for each page, what the last good run read from it: nothing, if it is new."""
    rows = [read_fields(page, plan) for page in pages]
    now = {field.name: [row.get(field.name, "") for row in rows] for field in plan.fields}
    before = {field.name: [row.get(field.name, "") for row in earlier] for field in plan.fields}
    doubted = [f for f in plan.fields if _is_doubted(f, now[f.name], before[f.name], context)]
    if not doubted:
        return DetailRepair(plan, [], [])
    sound = {source for field in plan.fields if field not in doubted for source in field.sources}
    free = [c for c in _find_candidates(pages, context) if c.source not in sound]
    found, misread = _find_again(doubted, free, now, before, context)
    fields = tuple(_with_new_source(field, found) for field in plan.fields)
    moved = [old.name for old, new in zip(plan.fields, fields, strict=True) if old != new]
    boilerplate = find_boilerplate(pages) if moved else plan.boilerplate
    return DetailRepair(replace(plan, fields=fields, boilerplate=boilerplate), moved, misread)


def _find_again(
    doubted: list[DetailField],
    free: list[FieldCandidate],
    now: _Columns,
    before: _Columns,
    context: Context,
) -> tuple[dict[str, FieldCandidate], list[str]]:
    """New sources by values and then by name, and the fields that stay misread."""
    language = context.culture.language
    found: dict[str, FieldCandidate] = {}
    for field in doubted:
        if match := _match_by_values(field, before[field.name], free, language):
            found[field.name] = match
            free.remove(match)
    misread = []
    for field in (field for field in doubted if field.name not in found):
        is_taken = any(match.source in field.sources for match in found.values())
        is_wrong = is_taken or _changed_type(field, now[field.name], context)
        is_placed = source_kind(field.sources[0]) in PLACE_KINDS
        if any(now[field.name]) and not (is_wrong and is_placed):
            continue  # its values have changed, as a price's do
        if match := _match_by_name(field, before[field.name], free, language):
            found[field.name] = match
            free.remove(match)
        elif any(now[field.name]):
            misread.append(field.name)
    return found, misread


def _is_doubted(field: DetailField, now: list[Cell], before: list[Cell], context: Context) -> bool:
    had = [bool(new) for old, new in zip(before, now, strict=True) if old]
    if not any(now) or sum(had) < _MOSTLY * len(had) or _changed_type(field, now, context):
        return True
    return sum(had) > 1 and agreement(now, before, context.culture.language) < _HARDLY


def _changed_type(field: DetailField, now: list[Cell], context: Context) -> bool:
    if field.format.type not in ("number", "date") or not any(now):
        return False
    format = _detect_format(now, context, field.format)
    return (format.type, format.money) != (field.format.type, field.format.money)


def _match_by_values(
    field: DetailField, before: list[Cell], free: list[FieldCandidate], language: str
) -> FieldCandidate | None:
    """The source that says on the same pages what the field said."""
    had = [value for value in before if value]
    is_distinct = can_identify(had)

    def fit(candidate: FieldCandidate) -> float:
        both = sum(bool(old and new) for old, new in zip(before, candidate.values, strict=True))
        return agreement(candidate.values, before, language) * both / len(had)

    eligible = (c for c in free if had and (is_distinct or _has_same_name(field, c)))
    fitting = [candidate for candidate in eligible if fit(candidate) >= _MOSTLY]
    return max(fitting, key=lambda c: (fit(c), _has_same_name(field, c), c.count), default=None)


def _match_by_name(
    field: DetailField, before: list[Cell], free: list[FieldCandidate], language: str
) -> FieldCandidate | None:
    """The one source of the field's name and kind, unless its values speak against it."""
    for candidate in free:
        if not (candidate.trusted and _has_same_name(field, candidate)) or field.name in _UNNAMED:
            continue
        if candidate.source in field.sources or candidate.format.type != field.format.type:
            continue
        both = sum(bool(old and new) for old, new in zip(before, candidate.values, strict=True))
        # Numbers, dates and addresses move on between runs, but a text seldom does on every page.
        is_other = both > 1 and agreement(candidate.values, before, language) < _HARDLY
        if not (is_other and field.format.type == "string"):
            return candidate
    return None


def _has_same_name(field: DetailField, candidate: FieldCandidate) -> bool:
    return candidate.name == field.name.removeprefix("detail_")


def _with_new_source(field: DetailField, found: dict[str, FieldCandidate]) -> DetailField:
    if field.name not in found or found[field.name].source == field.sources[0]:
        return field
    source = found[field.name].source
    # A label may live on where the redesign has not reached; an old place may hold anything.
    kept = [s for s in field.sources if s != source and source_kind(s) not in PLACE_KINDS]
    return replace(field, sources=(source, *kept[:4]))
