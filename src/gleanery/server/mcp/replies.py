"""What tools answer. Every list is make_page, and no reply is long."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from gleanery.core.notices import NoticeJson, describe_notices

Json = dict[str, Any]

MAX_TEXT_LENGTH, MAX_LIST_LENGTH, MAX_REPLY_LENGTH = 1_000, 50, 40_000
_MIN_TEXT_LENGTH, _MIN_LIST_LENGTH = 40, 3
_MIN_SHARE = 0.02


class ToolReply(BaseModel):
    model_config = ConfigDict(extra="allow")


class PageReply(ToolReply):
    items: list[Json]
    total: int
    next_offset: int | None = Field(description="Pass it as `offset` for more. Null at the end.")
    warnings: list[str]
    notices: list[NoticeJson]


class HitReply(ToolReply):
    id: str
    extracted_data: Json
    source_url: str | None
    similarity: float


class HitsReply(ToolReply):
    items: list[HitReply]
    total: int
    next_offset: int | None
    warnings: list[str]
    notices: list[NoticeJson]


class JobReply(ToolReply):
    job_id: str
    kind: str
    status: str = Field(description="queued, running, completed, failed or cancelled")
    complete: bool | None = Field(description="False if it ended with only a part of the rows.")
    stop_reason: str | None
    warnings: list[str]
    notices: list[NoticeJson]
    progress: Json | None
    result: Json


class RecordReply(ToolReply):
    entity_id: str
    entity_type: str
    fields: Json = Field(description="Each value, why it was chosen, and the pages it came from.")
    sources: list[Json]
    source_count: int


def make_page(
    entries: Iterable[Mapping[str, Any]], total: int, offset: int, warnings: Sequence[str] = ()
) -> Json:
    """A reply with as many of the entries as there is room for, and at least one."""
    items: list[Json] = []
    room = MAX_REPLY_LENGTH
    for entry in map(shorten_to_fit, entries):
        room -= _json_length(entry)
        if room < 0 and items:
            break
        items.append(entry)
    end = offset + len(items)
    return {
        "items": items,
        "total": total,
        "next_offset": end if items and end < total else None,
        "warnings": list(warnings),
        "notices": describe_notices(warnings),
    }


def shorten_to_fit(value: Mapping[str, Any]) -> Json:
    """Truncate its texts and lists, halving their allowed lengths until the whole fits a reply."""
    share = 1.0
    shortened: Json = _shorten(value, share)
    while _json_length(shortened) > MAX_REPLY_LENGTH and share > _MIN_SHARE:
        share /= 2
        shortened = _shorten(value, share)
    return shortened


def _shorten(value: Any, share: float) -> Any:
    if isinstance(value, dict):
        return {name: _shorten(part, share) for name, part in value.items()}
    if isinstance(value, list):
        length = max(int(MAX_LIST_LENGTH * share), _MIN_LIST_LENGTH)
        return [_shorten(part, share) for part in value[:length]]
    room = max(int(MAX_TEXT_LENGTH * share), _MIN_TEXT_LENGTH)
    if isinstance(value, str) and len(value) > room:
        return f"{value[:room]}… [{len(value) - room:,} more characters]"
    return value


def _json_length(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))
