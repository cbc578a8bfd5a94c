"""What working on one source or candidate yields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gleanery.collect.sightings import Scored
from gleanery.extract.links.preprocessing import Stats
from gleanery.html.page_status import PageShape


@dataclass
class Result:
    """It is filled in step by step, so that a failure keeps what was known before it."""

    shape: PageShape | None = None
    stats: Stats | None = None
    data: dict[str, Any] | None = None
    sighted: Sequence[Scored] = ()
    work_key: str | None = None
    error: Exception | None = None
