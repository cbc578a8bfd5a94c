"""Options models: each verb lists its options once, in a dataclass in its feature's `options.py`.

The Python method, the command, the REST body, the MCP tool and the recipe file all take their
fields from that class, so a new option is added there and is then read by the verb. This module
has the parts that verbs share, and `verb_options.py` the models of the verbs that fetch nothing.
The command line imports them at start, so they must stay light.
"""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from functools import reduce
from inspect import get_annotations
from operator import or_
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

from gleanery.core.limits import MAX_COUNT

if TYPE_CHECKING:
    from pydantic import BaseModel

Model = TypeVar("Model", bound="BaseModel")

Engine = Literal["http", "browser", "firecrawl"]
Names = str | Sequence[str] | None
"""One name, several, or none."""

COUNT = (1, MAX_COUNT)
FETCHING = "Fetching"


def as_names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


@dataclass(frozen=True)
class Option:
    """How front ends present a field. One that lacks this annotation is for Python alone."""

    help: str
    metavar: str | None = None
    """What stands for its value in the command's help."""
    flag: str | None = None
    """Its flag, if that is not its name."""
    heading: str | None = None
    """Its section of the command's help. In a model, that is the `HEADING` of its class."""
    opposite: str | None = None
    """For a switch that is on by default: the help of the flag `--no-NAME`."""
    json_key: str | None = None
    """Its key in a REST body, if that is not its name."""
    bounds: tuple[float, float] | None = None
    """The least and the greatest value, for JSON schemas."""
    local: bool = False
    """Whether only the local user may give it: no server and no recipe file accepts it."""


Background = Annotated[bool, Option("Queue the job for a worker, and return at once.", local=True)]


class OptionField(NamedTuple):
    name: str
    annotation: Any
    default: Any
    option: Option

    @property
    def alternatives(self) -> tuple[Any, ...]:
        """The types that Python callers may give, apart from None."""
        is_union = get_origin(self.annotation) in (Union, UnionType)
        members = get_args(self.annotation) if is_union else (self.annotation,)
        return tuple(member for member in members if member is not NoneType)

    @property
    def json_type(self) -> Any:
        """The one type that stands for those in JSON: a date is text, and names are a list."""
        for member in self.alternatives:
            if get_origin(member) is Sequence:
                return list[str]
            if get_origin(member) is Mapping:
                return dict[get_args(member)]  # type: ignore[misc]
        return self.alternatives[0]

    @property
    def constraints(self) -> Any:
        """Its help and bounds, as an annotation for pydantic."""
        from pydantic import Field

        least, greatest = self.option.bounds or (None, None)
        return Field(description=self.option.help, ge=least, le=greatest)

    def toml_type(self, text_type: Any) -> Any:
        """TOML has dates, and there one name needs no list. `text_type` stands for `str`."""
        in_toml = {str: text_type, Sequence[str]: list[text_type], date: datetime | date}
        members = sorted(self.alternatives, key=lambda member: member is not date)
        return reduce(or_, (in_toml.get(member, member) for member in members))


def option_fields(options: type, without: Container[str] = ()) -> list[OptionField]:
    """The fields that have an `Option`: the class's own first, then those of each base."""
    declared = {field.name: field for field in fields(options) if field.name not in without}
    found = []
    for owner in options.__mro__:
        for name in get_annotations(owner):
            field = declared.pop(name, None)
            if field and get_origin(field.type) is Annotated:
                annotation, option = get_args(field.type)
                option = replace(option, heading=vars(owner).get("HEADING"))
                found.append(OptionField(name, annotation, field.default, option))
    return found


def constraints_of(options: type, name: str) -> Any:
    """The help and bounds of one option, for a parameter that pydantic validates."""
    return next(field for field in option_fields(options) if field.name == name).constraints


def with_option_fields(
    *models: type, only: Iterable[str] | None = None, text_type: Any = None
) -> Callable[[type[Model]], type[Model]]:
    """Decorate a pydantic model, to give it the fields of options models, or `only` some of them.

    A field that it declares itself stays. With `text_type`, the fields have the types of TOML.
    """
    from pydantic import Field, create_model

    def extend(base: type[Model]) -> type[Model]:
        added: dict[str, Any] = {}
        for field in (field for options in models for field in option_fields(options)):
            is_wanted = only is None or field.name in only
            if is_wanted and not field.option.local and field.name not in base.model_fields:
                value_type = field.toml_type(text_type) if text_type else field.json_type
                if not isinstance(field.default, bool):
                    value_type |= None  # null stands for the default
                default = Field(field.default, alias=field.option.json_key)
                added[field.name] = (Annotated[value_type, field.constraints], default)
        return create_model(base.__name__, __base__=base, __doc__=base.__doc__, **added)

    return extend


@dataclass(kw_only=True)
class JobOptions:
    """How a verb that starts a job runs it."""

    background: Background = False
    on_progress: Callable[[Any], None] | None = None


@dataclass(kw_only=True)
class PaceOptions:
    """Each overrides the setting of its name."""

    HEADING = FETCHING

    delay: Annotated[int | None, Option("Wait between requests to a host, in ms (1000).", "MS")] = (
        None
    )
    concurrency: Annotated[int | None, Option("Pages fetched at once (1).", "N")] = None
    attempts: Annotated[int | None, Option("Tries for each page (3).", "N")] = None
    backoff: Annotated[
        int | None, Option("Wait before a retry, in ms. It doubles each time (2000).", "MS")
    ] = None
    timeout: Annotated[int | None, Option("Time limit for each page, in ms (30000).", "MS")] = None

    @property
    def pace(self) -> dict[str, int | None]:
        return {field.name: getattr(self, field.name) for field in fields(PaceOptions)}


@dataclass(kw_only=True)
class CredentialOptions:
    HEADING = FETCHING

    headers: Annotated[
        Mapping[str, str] | None,
        Option("A header to send, to this site only.", "'NAME: VALUE'", flag="--header"),
    ] = None
    cookies: Annotated[
        Mapping[str, str] | None,
        Option("A cookie to send, to this site only.", "NAME=VALUE", flag="--cookie"),
    ] = None


@dataclass(kw_only=True)
class ProxyOptions:
    HEADING = FETCHING

    proxy: Annotated[str | None, Option("An HTTP proxy.", "URL", local=True)] = None


@dataclass(kw_only=True)
class RobotsOptions:
    HEADING = FETCHING

    ignore_robots: Annotated[bool, Option("Disregard robots.txt and its Crawl-delay.")] = False


@dataclass(kw_only=True)
class FetchingOptions(PaceOptions, ProxyOptions, RobotsOptions):
    """What every verb that fetches pages for the first time takes."""
