"""Finds all that could be a column in a sample of pages, and merges what states the same fact."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gleanery.core.text import label_key
from gleanery.core.values.columns import ColumnEvidence, Format
from gleanery.core.values.context import Context
from gleanery.extract.details.facts import (
    Fact,
    agreement,
    as_text,
    can_identify,
    fills_same_pages,
    opening_words,
    source_kind,
)
from gleanery.extract.details.page import DetailPage
from gleanery.extract.details.places import PLACE_KINDS, name_place
from gleanery.extract.listing.plan import Cell, texts_of
from gleanery.html.boilerplate import Zone
from gleanery.html.tree import Element

# Best first, both for the value and for the name.
_SOURCE_KINDS = ("json-ld", "microdata", "label", "link", "heading", *PLACE_KINDS, "meta")
_MAX_FACTS = 400
_MAX_PLACES = 120
UNNAMED = ("text", "number", "list")
"""What a field is called when the page gives it no name."""
_AGREEMENT = 0.85
_SINGLE_FIELDS = ("image", "price", "rating", "title", "sku", "availability", "brand", "author")
_WEAK_KINDS = (*PLACE_KINDS, "microdata", "heading", "meta")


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


def varies(values: Sequence[Cell]) -> bool:
    return len({as_text(value) for value in values if value}) > 1


def find_candidates(pages: Sequence[DetailPage], context: Context) -> list[FieldCandidate]:
    found = [*_fact_candidates(pages, context), *_place_candidates(pages, context)]
    return sorted(found, key=lambda candidate: _SOURCE_KINDS.index(candidate.kind))


def detect_format(values: Sequence[Cell], context: Context, known: Format | None = None) -> Format:
    texts = (text for value in values if value for text in texts_of(value))
    return ColumnEvidence.of(texts, context).decide(context, known)


def initial_format(fact: Fact) -> Format:
    """What is known of a fact's format before any value is looked at."""
    if fact.is_url:
        return Format("url")
    # Markup for machines has a decimal point in every language.
    return Format(decimal="." if source_kind(fact.source) in ("json-ld", "meta") else None)


def _most_common(sources: Counter[str], limit: int) -> list[str]:
    """The most common sources, in the order in which they were first seen."""
    common = dict(sources.most_common(limit))
    return [source for source in sources if source in common]


def _fact_candidates(pages: Sequence[DetailPage], context: Context) -> Iterator[FieldCandidate]:
    counts = Counter(source for page in pages for source in page.facts)
    values = {s: [page.value(s) for page in pages] for s in _most_common(counts, _MAX_FACTS)}
    recurring = {s for s in values if counts[s] > 1 and counts[s] * 2 >= len(pages)}
    varying = {source for source in recurring if varies(values[source])}
    # A table that holds facts which vary by item is about the item in its other rows too.
    in_tables = {source for page in pages for source in page.sources_in_tables_with(varying)}
    for source, column in values.items():
        facts = [page.facts[source] for page in pages if source in page.facts]
        first, known = facts[0], initial_format(facts[0])
        format = known if first.is_url else detect_format(column, context, known)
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
    for source in _most_common(counts, _MAX_PLACES):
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
    format = Format("url") if kind == "image" else detect_format(values, context)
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


def merge_candidates(candidates: Sequence[FieldCandidate], language: str) -> list[DetailColumn]:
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
    if not shared and is_namesake and candidate.name not in UNNAMED:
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
