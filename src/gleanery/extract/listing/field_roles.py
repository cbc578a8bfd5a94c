"""Which of a listing's fields are its title and its link, whatever they are called."""

from collections.abc import Sequence
from typing import NamedTuple

from gleanery.extract.listing.plan import Field


class Roles(NamedTuple):
    """The name of the field that has each role."""

    title: str = "title"
    link: str = "link"

    @classmethod
    def of(cls, fields: Sequence[Field]) -> "Roles":
        """By a field's `role`, else by its name. A role that no field has is the empty name.

        Fields written by hand may have neither. Then a text, and an address that is read from
        the same element, are the two.
        """
        title, link = (_holder(fields, role) for role in cls._fields)
        link = link or next((field for field in fields if field.unique), None)
        if not (title and link):
            free = [field for field in fields if not (field.role or field.multiple)]
            texts = [title] if title else [f for f in free if f.type == "string"][:1]
            links = [link] if link else [f for f in free if f.attribute == "href"]
            pairs = ((a, b) for a in texts for b in links if _share_an_element(a, b))
            title, link = next(pairs, (title, link))
        return cls(title.name if title else "", link.name if link else "")

    def role_of(self, name: str) -> str | None:
        return next((role for role, own in self._asdict().items() if own == name), None)


def _holder(fields: Sequence[Field], role: str) -> Field | None:
    declared = (field for field in fields if field.role == role)
    named = (field for field in fields if field.name == role and not field.role)
    return next(declared, None) or next(named, None)


def _share_an_element(text: Field, link: Field) -> bool:
    """As `h3` and `h3 a` do."""
    outer, inner = sorted((text.selector, link.selector), key=len)
    is_within = inner == outer or inner.startswith((f"{outer} ", f"{outer}>"))
    return link.type == "url" and not text.attribute and is_within
