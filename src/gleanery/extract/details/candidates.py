"""Everything in a sample of pages that could be a column, with its value on each page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gleanery.core.values.columns import ColumnEvidence, Format
from gleanery.core.values.context import Context
from gleanery.extract.details.facts import Fact, as_text, kind_of, label_key
from gleanery.extract.details.page import DetailPage
from gleanery.extract.details.place_names import place_name
from gleanery.extract.listing.plan import Cell
from gleanery.html.boilerplate import Zone
from gleanery.html.tree import Element

# Best first, both for the value and for the name.
KINDS = (
    "json-ld",
    "microdata",
    "label",
    "link",
    "heading",
    "text",
    "list",
    "prose",
    "image",
    "meta",
)
_MAX_STATED = 400
_MAX_PLACES = 120


@dataclass(eq=False)
class Candidate:
    source: str
    name: str
    values: list[Cell]
    """Empty where a page lacks it."""
    format: Format
    trusted: bool
    lasting: bool

    @property
    def kind(self) -> str:
        return kind_of(self.source)

    @property
    def count(self) -> int:
        return sum(map(bool, self.values))

    @property
    def varies(self) -> bool:
        return len({as_text(value) for value in self.values if value}) > 1


def candidates(pages: Sequence[DetailPage], context: Context) -> list[Candidate]:
    found = _stated(pages, context) + _placed(pages, context)
    return sorted(found, key=lambda candidate: KINDS.index(candidate.kind))


def format_of(values: Sequence[Cell], context: Context, known: Format | None = None) -> Format:
    texts = (t for value in values if value for t in ([value] if isinstance(value, str) else value))
    return ColumnEvidence.of(texts, context).decide(context, known)


def first_format(fact: Fact) -> Format:
    """What is known of a fact's format before any value is looked at."""
    if fact.is_url:
        return Format("url")
    # Markup for machines has a decimal point in every language.
    return Format(decimal="." if kind_of(fact.source) in ("json-ld", "meta") else None)


def _stated(pages: Sequence[DetailPage], context: Context) -> list[Candidate]:
    counts = Counter(source for page in pages for source in page.facts)
    common = {source for source, _ in counts.most_common(_MAX_STATED)}
    values = {
        source: [page.value(source) for page in pages] for source in counts if source in common
    }
    recurring = {s for s in values if counts[s] > 1 and counts[s] * 2 >= len(pages)}
    varying = {s for s in recurring if len({as_text(v) for v in values[s] if v}) > 1}
    # A row of the table that holds the item's other facts is one of them.
    tables = [{page.facts[s].block for s in varying if s in page.facts} - {None} for page in pages]
    found = []
    for source, column in values.items():
        seen = [
            (p.facts[source], t) for p, t in zip(pages, tables, strict=True) if source in p.facts
        ]
        fact = seen[0][0]
        in_table = any(one.block in blocks for one, blocks in seen)
        trusted = any(one.trusted for one, _ in seen) or in_table
        if kind_of(source) == "heading" and len(pages) > 1:
            trusted = trusted and len(seen) > 1
        known = first_format(fact)
        format = known if fact.is_url else format_of(column, context, known)
        lasting = (fact.lasting and trusted) or in_table
        found.append(
            Candidate(source, fact.name, column, format, trusted or source in recurring, lasting)
        )
    return found


def _placed(pages: Sequence[DetailPage], context: Context) -> list[Candidate]:
    examples: dict[str, tuple[DetailPage, Element]] = {}
    counts: Counter[str] = Counter()
    for page in pages:
        for source, element in page.places.proposals().items():
            examples.setdefault(source, (page, element))
            counts[source] += 1
    common = {source for source, _ in counts.most_common(_MAX_PLACES)}
    shared = {s for s, n in Counter(s for page in pages for s in page.facts).items() if n > 1}
    found = []
    for source, (page, element) in examples.items():
        if source not in common:
            continue
        kind, _, selector = source.partition(":")
        values = [one.value(source) for one in pages]
        filled = [as_text(value) for value in values if value]
        if not filled or (
            kind == "text" and any(one.places.matches(selector)[1:] for one in pages)
        ):
            continue
        if len(filled) > 1 and all(f"heading:{label_key(text[:80])}" in shared for text in filled):
            continue  # it is what names a section
        format = Format("url") if kind == "image" else format_of(values, context)
        name, is_common = place_name(element, kind, format, sum(map(len, filled)) / len(filled))
        if element is page.zones.title:
            name, is_common = "title", True
        needed = 0.8 if ":nth" in selector else 0.3
        recurs = len(filled) > 1 and len(filled) >= needed * len(pages)
        is_central = page.zones.of(element) is Zone.CONTENT
        trusted = recurs or (
            is_common and is_central and (kind == "prose" or ":nth" not in selector)
        )
        found.append(
            Candidate(source, name, values, format, trusted, name in ("price", "availability"))
        )
    return found
