"""What tools answer. Every list is paged, and no reply is long."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

Json = dict[str, Any]

LONGEST_TEXT, LONGEST_LIST, LONGEST_REPLY = 1_000, 50, 40_000


class Reply(BaseModel):
    model_config = ConfigDict(extra="allow")


class Page(Reply):
    items: list[Json]
    total: int
    next_offset: int | None = Field(description="Pass it as `offset` for more. Null at the end.")
    warnings: list[str]


class Hit(Reply):
    id: str
    extracted_data: Json
    source_url: str | None
    similarity: float


class Hits(Reply):
    items: list[Hit]
    total: int
    next_offset: int | None
    warnings: list[str]


class Job(Reply):
    job_id: str
    kind: str
    status: str = Field(description="queued, running, completed, failed or cancelled")
    complete: bool | None = Field(description="False if it ended with only a part of the rows.")
    stop_reason: str | None
    warnings: list[str]
    progress: Json | None
    result: Json


class Record(Reply):
    entity_id: str
    entity_type: str
    fields: Json = Field(description="Each value, why it was chosen, and the pages it came from.")
    sources: list[Json]
    source_count: int


def paged(
    entries: Iterable[Mapping[str, Any]], total: int, offset: int, warnings: Iterable[str] = ()
) -> Json:
    """As many of the entries as there is room for, and at least one."""
    items: list[Json] = []
    room = LONGEST_REPLY
    for entry in map(fitted, entries):
        room -= _length(entry)
        if room < 0 and items:
            break
        items.append(entry)
    end = offset + len(items)
    following = end if items and end < total else None
    return {"items": items, "total": total, "next_offset": following, "warnings": list(warnings)}


def fitted(value: Mapping[str, Any]) -> Json:
    """With its texts and lists cut, and cut further if it has very many."""
    share = 1.0
    while _length(cut := _cut(value, share)) > LONGEST_REPLY and share > 0.02:
        share /= 2
    return dict(cut)


def _cut(value: Any, share: float) -> Any:
    if isinstance(value, dict):
        return {name: _cut(part, share) for name, part in value.items()}
    if isinstance(value, list):
        return [_cut(part, share) for part in value[: max(int(LONGEST_LIST * share), 3)]]
    room = max(int(LONGEST_TEXT * share), 40)
    if isinstance(value, str) and len(value) > room:
        return f"{value[:room]}… [{len(value) - room:,} more characters]"
    return value


def _length(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))
