"""What routes answer, for the OpenAPI document. A later release may add keys."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict

T = TypeVar("T")
Values = dict[str, Any]
JobStatus = Literal["queued", "running", "completed", "failed", "cancelled"]


class Shape(BaseModel):
    model_config = ConfigDict(extra="allow")


class Page(Shape, Generic[T]):
    items: list[T]
    total: int


class Started(Shape):
    """Follow it at /api/jobs/{job_id}."""

    job_id: str
