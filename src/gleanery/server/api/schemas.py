"""The parts of request bodies and of replies that routes share."""

from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from gleanery.core.limits import MAX_COUNT
from gleanery.core.schemas import Schema
from gleanery.core.text import require_storable

T = TypeVar("T")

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


class Paged(Schema, Generic[T]):
    """A part of a list. `total` counts the whole."""

    items: list[T]
    total: int
    limit: int
    offset: int


class JobStarted(Schema):
    """Follow it at /api/jobs/{job_id}."""

    job_id: str


def job_started(outcome: Any) -> JobStarted:
    return {"job_id": outcome.job_id}
