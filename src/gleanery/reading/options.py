"""The options of `read`, for Python, the command line and REST."""

from dataclasses import KW_ONLY, dataclass
from os import PathLike
from typing import Annotated

from gleanery.core.options import (
    FETCHING,
    CredentialOptions,
    Engine,
    FetchingOptions,
    Option,
)


@dataclass
class PageOptions(FetchingOptions, CredentialOptions):
    HEADING = FETCHING

    source: str | PathLike[str]
    _: KW_ONLY
    engine: Annotated[
        Engine | None, Option("Fetch only with this: http, browser or firecrawl.", "ENGINE")
    ] = None
    encoding: Annotated[
        str | None, Option("A file's encoding, such as windows-1250.", "NAME", local=True)
    ] = None
