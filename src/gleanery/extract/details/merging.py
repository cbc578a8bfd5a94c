"""Makes one column of the candidates that state the same fact."""

from collections.abc import Sequence
from dataclasses import dataclass

from gleanery.extract.details.candidates import Candidate
from gleanery.extract.details.facts import as_text
from gleanery.extract.details.places import PLACE_KINDS
from gleanery.extract.details.sameness import covers, is_distinctive, words
from gleanery.extract.listing.plan import Cell

UNNAMED = ("text", "number", "list")
"""What a field is called when the page gives it no name."""
_AGREEMENT = 0.85
_ONE_EACH = ("image", "price", "rating", "title", "sku", "availability", "brand", "author")
_SECOND_HAND = (*PLACE_KINDS, "microdata", "heading", "meta")


@dataclass(eq=False)
class Column:
    name: str
    members: list[Candidate]
    """The sources that are read, best first."""

    @property
    def values(self) -> list[Cell]:
        by_page = zip(*(member.values for member in self.members), strict=True)
        return [next(filter(None, values), "") for values in by_page]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(member.source for member in self.members)


def merged(candidates: Sequence[Candidate], language: str) -> list[Column]:
    """`candidates` come best first, and the first of a fact gives its name."""
    columns: list[Column] = []
    for candidate in candidates:
        # The column of the same name has the first claim on it.
        rivals = sorted(columns, key=lambda column: column.name != candidate.name)
        if not any(_absorbs(column, candidate, language) for column in rivals):
            columns.append(Column(candidate.name, [candidate]))
    for column in [c for c in reversed(columns) if c.members[0].kind in _SECOND_HAND]:
        if _is_redundant(column, [other for other in columns if other is not column]):
            columns.remove(column)
    return columns


def agreement(wholes: Sequence[Cell], parts: Sequence[Cell], language: str) -> float:
    """Of the pages that have both, the share on which the first says all that the second does."""
    both = [(whole, part) for whole, part in zip(wholes, parts, strict=True) if whole and part]
    return sum(covers(*pair, language) for pair in both) / len(both) if both else 0


def _absorbs(column: Column, candidate: Candidate, language: str) -> bool:
    """Add the candidate to the column if it is the same fact, or drop it if it says less."""
    is_namesake = column.name == candidate.name
    # Two labels are two facts, even if the sample has no page on which they differ.
    is_sibling = any(member.kind == candidate.kind for member in column.members)
    if is_sibling and not is_namesake and candidate.kind not in (*PLACE_KINDS, "meta"):
        return False
    values = column.values
    shared = [new for old, new in zip(values, candidate.values, strict=True) if old and new]
    if not shared:
        if is_namesake and candidate.name not in UNNAMED:
            column.members.append(candidate)
            return True
        return False
    if not (is_namesake or any(map(is_distinctive, shared)) or len(set(map(as_text, shared))) > 2):
        return False
    holds = agreement(values, candidate.values, language) >= _AGREEMENT
    is_held = agreement(candidate.values, values, language) >= _AGREEMENT
    if holds and is_held:
        column.members.append(candidate)
    elif is_held and candidate.count == len(shared) == sum(map(bool, values)):
        column.members = [candidate]
    elif is_held:
        column.members.insert(0, candidate)
    elif holds and candidate.count > len(shared):
        column.members.append(candidate)
    return holds or is_held


def _is_redundant(column: Column, others: list[Column]) -> bool:
    """Whether a column that the page does not name is only a rewording of others."""
    kind, values = column.members[0].kind, column.values
    held = [(other, other.values) for other in others]
    is_single = kind != "heading" and column.name in _ONE_EACH
    if is_single or kind in ("meta", "microdata"):
        namesakes = [
            theirs
            for other, theirs in held
            if other.name == column.name and other.members[0].kind != "meta"
        ]
        if any(
            all(their or not own for own, their in zip(values, theirs, strict=True))
            for theirs in namesakes
        ):
            return True
    if kind == "microdata" or column.members[0].format.type != "string":
        return False
    texts = [theirs for other, theirs in held if other.members[0].format.type != "url"]
    rests = [
        _beyond(value, [theirs[page] for theirs in texts], may_be_joined=kind != "heading")
        for page, value in enumerate(values)
        if value
    ]
    # What is left is the same on every page, as the "Sold by" before a seller is.
    return len(set(rests)) == 1 and rests[0] is not None and (len(rests) > 1 or len(rests[0]) < 12)


def _beyond(value: Cell, others: list[Cell], *, may_be_joined: bool) -> str | None:
    """The words of the value that the others lack. None if it has none of them in it."""
    own, *texts = (f" {words(as_text(one))} " for one in (value, *others))
    if len(own) >= 30 and any(own in text for text in texts):
        return ""
    rest = own
    for text in sorted(texts, key=len, reverse=True) if may_be_joined else ():
        rest = rest.replace(text, " ") if len(text.strip()) > 2 else rest
    return rest.strip() if rest != own else None
