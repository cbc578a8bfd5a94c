"""A thing as one method read it, in schema.org's terms, before it is made an entity."""

from dataclasses import dataclass, field
from typing import Any

from gleanery.core.entities.status import StatusNotice
from gleanery.core.entities.types import preset_types

Props = dict[str, Any]

STATUS = "readStatus"
"""The property that holds an event's status once all that the page says of it is weighed."""

EVENT_KINDS = frozenset(preset_types()["events"].schema_org)
PERFORMER_KINDS = frozenset(preset_types()["artists"].schema_org)
VENUE_KINDS = frozenset(preset_types()["galleries"].schema_org)
_ADDRESS = ("streetAddress", "postalCode", "addressLocality", "addressRegion", "addressCountry")


@dataclass
class Draft:
    kinds: tuple[str, ...]
    props: Props
    """Texts, further `Props`, or lists of either."""
    method: str
    confidence: float
    source: str
    flags: list[str] = field(default_factory=list)
    span: tuple[int, int] | None = None
    """Where in the page's text it was read."""
    fields: dict[str, list[str]] = field(default_factory=dict)
    """Texts that the page labels with the names of a type's own fields."""
    about: tuple[int, int] | None = None
    """All the text that is about it, where `span` is only its title."""
    notices: list[StatusNotice] = field(default_factory=list)
    """What its title, or the page beside it, says of whether it takes place."""

    is_in_series: bool = False
    """Whether it is one of the dates of a schedule."""

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def is_run(self) -> bool:
        """Whether it is an event of several days, with no time."""
        start, end = self.text("startDate"), self.text("endDate")
        return end[:10] > start[:10] and "T" not in start

    def text(self, path: str) -> str:
        return next(iter(texts_at(self.props, path)), "")


def several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def values_at(props: Props, path: str) -> list[Any]:
    values: list[Any] = [props]
    for step in path.split("."):
        values = [one for v in values if isinstance(v, dict) for one in several(v.get(step))]
    return values


def texts_at(props: Props, path: str) -> list[str]:
    """The values as texts. A thing stands for its name, and an address for its parts."""
    return list(filter(None, map(as_text, values_at(props, path))))


def as_text(value: Any) -> str:
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    street, code, town, region, country, name = (
        " ".join(texts_at(value, key)[:1]) for key in (*_ADDRESS, "name")
    )
    is_address = "PostalAddress" in several(value.get("@type"))
    if (street or town) and (is_address or not name):
        area = [town, f"{region} {code}"] if region else [f"{code} {town}"]
        rest = [part.strip() for part in (*area, country) if part.strip() not in street]
        return ", ".join(filter(None, [street, *rest]))
    person = " ".join([*texts_at(value, "givenName"), *texts_at(value, "familyName")])
    others = (text for key in ("value", "url", "address") for text in texts_at(value, key))
    return name or person or next(others, "")


def kinds_of(props: Props) -> tuple[str, ...]:
    return tuple(several(props.get("@type")))
