"""The result of analysis: plain selectors that say where a listing's rows and fields are."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from gleanery.core.values.columns import Format

Cell = str | list[str]
"""A field's value as the page displays it."""
Cells = dict[str, Cell]

# Values of `Field.attribute` that name no HTML attribute.
LEADING_TEXT = "text-before"
FOLLOWING_TEXT = "text-after"
OWN_TEXT = "text-own"
HEADING = "heading"
"""As `heading` or `heading:ATTRIBUTE`: the selector names the headings that the items are under."""
JSON_LD_PREFIX = "json-ld:"

_format_of = attrgetter(*(part.name for part in fields(Format)))


@dataclass(frozen=True, slots=True, kw_only=True)
class Field(Format):
    name: str
    selector: str
    """Matched within each item. `:scope` is its first element; of `a, b`, `a` is tried first."""
    attribute: str | None = None
    """What to read instead of the element's text."""
    pattern: str | None = None
    """A regular expression whose first group is the value."""
    path: str | None = None
    """Where the value is in a record of the listing's data: see `extract.data.paths`."""
    multiple: bool = False
    usual: bool = False
    """Whether most items had a value when the field was learned."""
    unique: bool = False
    """For a link: whether each item had one of its own."""
    late: bool = False
    """Whether a run found it after analysis. Rows were already keyed without it."""
    role: str | None = None
    """`title` or `link`, for such a field under another name."""
    tokens: tuple[str, ...] = ()
    """For a URL: the parts that change from one fetch to the next, and so identify no item."""

    @property
    def is_heading(self) -> bool:
        return (self.attribute or "").partition(":")[0] == HEADING and self.type != "currency"

    @property
    def is_data(self) -> bool:
        """Whether it is a key of an address that is data, and on no page."""
        return bool(self.path) and not self.selector

    @property
    def is_json_ld(self) -> bool:
        return (self.attribute or "").startswith(JSON_LD_PREFIX)

    @property
    def format(self) -> Format:
        return Format(*_format_of(self))

    def with_format(self, format: Format) -> "Field":
        is_same = _format_of(self) == _format_of(format)
        return self if is_same else replace(self, **asdict(format))

    def with_alternative(self, other: "Field") -> "Field":
        """This field, falling back on the other's selector where its own finds nothing."""
        return replace(self, selector=f"{self.selector}, {other.selector}")


@dataclass(frozen=True, slots=True)
class ListPlan:
    item_selector: str
    fields: tuple[Field, ...]
    item_span: int = 1
    """The most sibling elements that one item takes up."""
    constants: tuple[Field, ...] = ()
    """Fields left out for having one value throughout. Another page may show them to vary."""
    hidden: str | None = None
    """A selector of the text that the site's linked style sheets hide."""

    @property
    def heading_fields(self) -> list[Field]:
        return [field for field in self.fields if field.is_heading]

    def with_fields(self, *more: Field) -> "ListPlan":
        return replace(self, fields=(*self.fields, *more))


def texts_of(cell: Cell | None) -> list[str]:
    return [cell] if isinstance(cell, str) else cell or []


class Roles(NamedTuple):
    """The name of the field that has each role, which survives a renaming."""

    title: str = "title"
    link: str = "link"

    @classmethod
    def of(cls, fields: Sequence[Field]) -> "Roles":
        """By a field's `role`, else by its name. A role that no field has is the empty name."""
        by_role = {field.name: field for field in reversed(fields) if not field.role}
        by_role |= {field.role: field for field in reversed(fields) if field.role}
        title, link = by_role.get("title"), by_role.get("link")
        link = link or next((field for field in fields if field.unique), None)
        if not (title and link):
            title, link = _guess_fields(fields, title, link)
        return cls(title.name if title else "", link.name if link else "")

    def role_of(self, name: str) -> str | None:
        return next((role for role, own in self._asdict().items() if own == name), None)


def _guess_fields(
    fields: Sequence[Field], title: Field | None, link: Field | None
) -> tuple[Field | None, Field | None]:
    """Among fields written by hand: a text and a URL of one element, such as `h3` and `h3 a`."""
    free = [field for field in fields if not (field.role or field.multiple)]
    texts = [title] if title else [f for f in free if f.type == "string"][:1]
    urls = [link] if link else [f for f in free if f.attribute == "href"]
    for text, url in product(texts, urls):
        outer, inner = sorted((text.selector, url.selector), key=len)
        is_nested = inner == outer or inner.startswith((f"{outer} ", f"{outer}>"))
        if url.type == "url" and not text.attribute and is_nested:
            return text, url
    return title, link
