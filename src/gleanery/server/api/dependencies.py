"""What routes are given: request bodies and query parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field, model_validator

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.limits import MAX_COUNT, MAX_ITEMS_IN_A_REPLY
from gleanery.core.options import option_fields
from gleanery.core.records import ResultPage, take_page
from gleanery.core.text import require_storable, suggest
from gleanery.core.verb_options import RowQueryOptions
from gleanery.server.api.responses import Paged
from gleanery.workspace.users import UserWorkspace

T = TypeVar("T")

Options = dict[str, Any]
Count = Annotated[int, Field(ge=1, le=MAX_COUNT)]
Score = Annotated[float, Field(ge=0, le=1)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _require_storable(cls, sent: Any) -> Any:
        require_storable(sent)
        return sent

    def arguments(self, *left_out: str) -> dict[str, Any]:
        """The fields that have a value, as keyword arguments for the workspace's method."""
        return self.model_dump(exclude_none=True, exclude=set(left_out))


class NoteBody(Body):
    note: str | None = None


@dataclass
class _PagingParameters:
    limit: Annotated[int, Query(ge=0, le=MAX_ITEMS_IN_A_REPLY)] = 100
    offset: Annotated[int, Query(ge=0, le=MAX_COUNT)] = 0

    def reply(self, found: Sequence[T]) -> Paged[T]:
        """`found` is the `ResultPage` that was asked for, or else the whole list."""
        part = found if isinstance(found, ResultPage) else take_page(found, self.limit, self.offset)
        return {"items": part, "total": part.total, "limit": self.limit, "offset": self.offset}


def in_query(model: type, without: Sequence[str] = ()) -> Any:
    """Annotates `Options`: the query parameters of an options model, as arguments for its verb."""

    async def read(**options: Any) -> Options:
        return options

    parameters = []
    for field in option_fields(model, without):
        option = field.option
        least, greatest = option.bounds or (None, None)
        query = Query(alias=option.json_key, description=option.help, ge=least, le=greatest)
        annotation: Any = Annotated[field.json_type, query]
        parameter = Parameter(field.name, Parameter.KEYWORD_ONLY, default=field.default)
        parameters.append(parameter.replace(annotation=annotation))
    read.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return Depends(read)


Window = Annotated[_PagingParameters, Depends(_PagingParameters)]
RowQuery = Annotated[Options, in_query(RowQueryOptions)]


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
