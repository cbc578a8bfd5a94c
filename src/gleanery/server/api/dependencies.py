"""What FastAPI hands to routes: the caller's workspace and the common query parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.limits import MAX_COUNT, MAX_ITEMS_IN_A_REPLY
from gleanery.core.records import ResultPage, take_page
from gleanery.core.text import suggest
from gleanery.server.api.schemas import Paged
from gleanery.workspace.users import UserWorkspace

T = TypeVar("T")

Limit = Annotated[int, Query(ge=0, le=MAX_ITEMS_IN_A_REPLY)]
Offset = Annotated[int, Query(ge=0, le=MAX_COUNT)]
Where = Annotated[list[str] | None, Query(description="A condition, as `price < 100`.")]
Sort = Annotated[str | None, Query(description="A field. `-price` puts the highest first.")]


@dataclass
class _PagingParameters:
    limit: Limit = 100
    offset: Offset = 0

    def reply(self, found: Sequence[T]) -> Paged[T]:
        """`found` is the `ResultPage` that was asked for, or else the whole list."""
        part = found if isinstance(found, ResultPage) else take_page(found, self.limit, self.offset)
        return {"items": part, "total": part.total, "limit": self.limit, "offset": self.offset}


async def _get_workspace(request: Request) -> UserWorkspace:
    """The guard has put it there, for the user whose token came with the request."""
    workspace: UserWorkspace = request.state.workspace
    return workspace


Caller = Annotated[UserWorkspace, Depends(_get_workspace)]
Window = Annotated[_PagingParameters, Depends(_PagingParameters)]


async def refuse_unknown_parameters(request: Request) -> None:
    """FastAPI ignores them, so a misspelt filter would seem to match every row."""
    pending, known = [request.scope["route"].dependant], []
    while pending:
        dependant = pending.pop()
        known += [parameter.alias for parameter in dependant.query_params]
        pending += dependant.dependencies
    for name in request.query_params:
        if name not in known:
            hint = suggest(name, known) if known else "This route takes none."
            raise UsageError(f"There is no parameter {name!r}. {hint}")


def require_type(workspace: UserWorkspace, in_path: str, actual: str) -> None:
    """Answer 404 unless the entity type in a route's path is that of the thing it names."""
    if actual != workspace.entity_type(in_path).name:
        raise NotFoundError(f"That id is among the {actual}, not the {in_path}.")
