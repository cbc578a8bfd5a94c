"""The options of `scrape` and `run`, for Python, the command line, REST, MCP and recipe files."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from gleanery.core.options import (
    COUNT,
    CredentialOptions,
    Engine,
    FetchingOptions,
    JobOptions,
    Names,
    Option,
    PaceOptions,
    ProxyOptions,
)

DeclaredType = Literal["string", "number", "date"]
"""The types that a user can give to a field."""


@dataclass(kw_only=True)
class OutputOptions:
    output: str | Path | None = None
    """A file to write the rows to."""
    format: str | None = None
    displayed: bool = False
    """Whether to write values as the page words them, untyped."""


@dataclass(kw_only=True)
class LimitOptions:
    """These are also the `[limits]` of a recipe file."""

    HEADING = "Limits"

    pages: Annotated[int | None, Option("Stop after this many pages.", "N", bounds=COUNT)] = None
    items: Annotated[int | None, Option("Stop after this many rows.", "N", bounds=COUNT)] = None
    since: Annotated[str | date | None, Option("Keep rows from this ISO date on.", "DATE")] = None
    until: Annotated[str | date | None, Option("Keep rows up to this ISO date.", "DATE")] = None
    date_field: Annotated[
        str | None, Option("The date field that since and until apply to.", "FIELD")
    ] = None
    ignore_total: Annotated[
        bool, Option("Do not check the rows against the total that the page states.")
    ] = False


@dataclass(kw_only=True)
class FieldOptions:
    HEADING = "Fields"

    fields: Annotated[Names, Option("Keep these fields, in this order.", "A,B")] = None
    types: Annotated[
        Mapping[str, DeclaredType] | None,
        Option("Read a field as string, number or date.", "FIELD=TYPE", flag="--type"),
    ] = None
    required: Annotated[
        Names, Option("Leave out rows that lack these fields.", "A,B", flag="--require")
    ] = None
    defaults: Annotated[
        Mapping[str, str | float] | None,
        Option("Fill in a missing value.", "FIELD=VALUE", flag="--default"),
    ] = None


@dataclass(kw_only=True)
class RowOptions:
    """These are also the `[rows]` of a recipe file."""

    HEADING = "Fields"

    key: Annotated[Names, Option("Rows that are equal in these fields are duplicates.", "A,B")] = (
        None
    )
    keep_duplicates: Annotated[bool, Option("Keep rows that an earlier page had.")] = False
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, Option("How to read 01/02/2025.", "dmy|mdy")
    ] = None
    raw: Annotated[bool, Option("Add each item's markdown and HTML.")] = False
    details: Annotated[bool, Option("Follow each item's link, and add that page's fields.")] = False


@dataclass(kw_only=True)
class AddressOptions:
    HEADING = "Before the list"

    each: Annotated[
        Mapping[str, str | list[str]] | None,
        Option("Read the listing once for each value of {NAME}.", "NAME=A,B"),
    ] = None
    fill: Annotated[
        Mapping[str, str] | None,
        Option("Enter a value in the page's form, and send it.", "FIELD=VALUE"),
    ] = None


@dataclass(kw_only=True)
class LoginOptions:
    HEADING = AddressOptions.HEADING

    login: Annotated[
        str | None, Option("Sign in through the site's form as this user.", "USER")
    ] = None
    login_url: Annotated[
        str | None, Option("The page of the login form, if it is not found.", "URL")
    ] = None
    password: Annotated[
        str | None, Option("The login's password. It is held in memory, for this run only.")
    ] = field(default=None, repr=False)


@dataclass(kw_only=True)
class CorrectionOptions:
    HEADING = "Fields"

    examples: Annotated[
        Mapping[str, str] | None,
        Option(
            "Get the column that has this value, copied from the page.",
            "FIELD=VALUE",
            flag="--example",
        ),
    ] = None
    renames: Annotated[
        Mapping[str, str] | None, Option("Give a field another name.", "OLD=NEW", flag="--rename")
    ] = None


@dataclass(kw_only=True)
class LearningOptions:
    HEADING = "Finding the list"

    item_selector: Annotated[str | None, Option("A selector for the list's items.", "CSS")] = None
    next_selector: Annotated[
        str | None, Option("A selector for the link or button that gives more.", "CSS")
    ] = None
    engine: Annotated[
        Engine | None, Option("Fetch only with this: http, browser or firecrawl.", "ENGINE")
    ] = None
    relearn: Annotated[bool, Option("Analyse the page again.")] = False
    base_url: Annotated[str | None, Option("Where a saved file came from.", "URL", local=True)] = (
        None
    )


@dataclass(kw_only=True)
class ModelOptions:
    HEADING = "Language model"

    model: Annotated[
        str | None,
        Option("A language model to help with the analysis; or none.", "NAME", local=True),
    ] = None
    prompt: Annotated[str | None, Option("What to get, in plain words.", "TEXT")] = None


@dataclass
class ScrapeOptions(
    LimitOptions,
    FieldOptions,
    CorrectionOptions,
    RowOptions,
    AddressOptions,
    LoginOptions,
    LearningOptions,
    ModelOptions,
    FetchingOptions,
    CredentialOptions,
    OutputOptions,
    JobOptions,
):
    url: str | Path | Sequence[str]
    _: KW_ONLY
    name: Annotated[str | None, Option("The recipe's name.", "NAME")] = None
    description: Annotated[str | None, Option("A note on the recipe.", "TEXT")] = None
    redefine: Annotated[bool, Option("Replace the stored recipe's options with these.")] = False


@dataclass
class RunOptions(
    CorrectionOptions,
    LoginOptions,
    PaceOptions,
    ProxyOptions,
    CredentialOptions,
    OutputOptions,
    JobOptions,
):
    recipe: str | Path
    _: KW_ONLY
    append: Annotated[
        bool | None,
        Option(
            "Add to the earlier rows, or start afresh. By default, as the recipe says.",
            flag="--append/--replace",
        ),
    ] = None
    relearn: Annotated[bool, Option("Analyse the page afresh, keeping the options.")] = False
