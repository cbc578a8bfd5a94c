"""What routes are given: the caller's workspace, a window on a list, and checked bodies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field, model_validator

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_COUNT, MAX_ITEMS_IN_A_REPLY
from gleanery.core.records import ResultPage, take_page
from gleanery.core.text import require_storable, suggest
from gleanery.workspace.guest import Guest


async def _guest(request: Request) -> Guest:
    guest: Guest = request.state.workspace
    return guest


async def refuse_unknown_parameters(request: Request) -> None:
    """A filter that is misspelt must not pass for one that every row meets."""
    pending, known = [request.scope["route"].dependant], []
    while pending:
        dependant = pending.pop()
        known += [parameter.alias for parameter in dependant.query_params]
        pending += dependant.dependencies
    for name in request.query_params:
        if name not in known:
            hint = suggest(name, known) if known else "This route takes none."
            raise UsageError(f"There is no parameter {name!r}. {hint}")


@dataclass
class _Window:
    limit: Annotated[int, Query(ge=0, le=MAX_ITEMS_IN_A_REPLY)] = 100
    offset: Annotated[int, Query(ge=0, le=MAX_COUNT)] = 0

    def of(self, found: Sequence[Any]) -> dict[str, Any]:
        """`found` is the part that was asked for, or else the whole list."""
        part = found if isinstance(found, ResultPage) else take_page(found, self.limit, self.offset)
        return {"items": part, "total": part.total, **vars(self)}


Caller = Annotated[Guest, Depends(_guest)]
Window = Annotated[_Window, Depends(_Window)]
Where = Annotated[list[str] | None, Query(description="A condition, as `price < 100`.")]
Sort = Annotated[str | None, Query(description="A field. `-price` puts the highest first.")]
Count = Annotated[int, Field(ge=1, le=MAX_COUNT)]
Score = Annotated[float, Field(ge=0, le=1)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _can_be_stored(cls, sent: Any) -> Any:
        require_storable(sent)
        return sent

    def given(self, *left_out: str) -> dict[str, Any]:
        """The keys that have a value, which are named as the verb's arguments are."""
        return self.model_dump(exclude_none=True, exclude=set(left_out))


class Pace(Body):
    """Times are in milliseconds. The defaults are the server's settings."""

    delay: int | None = None
    concurrency: int | None = None
    attempts: int | None = None
    backoff: int | None = None
    timeout: int | None = None


class Credentials(Pace):
    headers: dict[str, str] | None = None
    cookies: dict[str, str] | None = None


class Noted(Body):
    note: str | None = None


def started(outcome: Any) -> dict[str, str]:
    return {"job_id": outcome.job_id}
