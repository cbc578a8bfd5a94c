"""Notices: warnings and error messages that carry a code, and through it a hint.

A feature says what happened, in words that suit every front end, and gives a code. What the user
can do about it depends on where they are: pass a flag, set an argument, or press a button. So the
hint is not part of the message. `hints.toml` words it for each front end, by code.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from typing_extensions import TypedDict  # before Python 3.12, pydantic needs this one

from gleanery.core.word_lists import load_toml

FrontEnd = Literal["cli", "web", "api"]
"""`api` stands for Python, REST and MCP, which share the names of their arguments."""

GENERAL = "general"
"""The code of a warning that has none of its own."""


class Notice(str):
    """A message with a code. As a string it is the message alone, so it fits wherever text does.

    `values` fill the placeholders of the code's hints.
    """

    code: str
    values: dict[str, str]
    lines: Sequence[str] = ()
    """The messages that `join_lines` made it of."""

    def __new__(cls, message: str, code: str = GENERAL, /, **values: object) -> Self:
        notice = super().__new__(cls, message)
        notice.code = code
        notice.values = {name: str(value) for name, value in values.items()}
        return notice

    @property
    def hint(self) -> str | None:
        """What a program can do about it."""
        return self.hint_for("api")

    def hint_for(self, front_end: FrontEnd) -> str | None:
        template = load_hints().get(self.code, {}).get(front_end)
        return template.format_map(self.values) if template else None


class NoticeJson(TypedDict):
    code: str
    message: str
    hint: str | None


def load_hints() -> dict[str, dict[str, str]]:
    return load_toml(__package__, "hints.toml")


def as_notice(source: str | BaseException) -> Notice:
    """The notice that a message is, or that an error carries. Plain text gets the general code."""
    found = getattr(source, "notice", source)
    return found if isinstance(found, Notice) else Notice(str(found))


def restate(message: str, *causes: str | BaseException) -> Notice:
    """A message that quotes other messages or errors, with the first code that any of them has."""
    for cause in map(as_notice, causes):
        if cause.code != GENERAL:
            return Notice(message, cause.code, **cause.values)
    return Notice(message)


def join_lines(lines: Sequence[str]) -> Notice:
    """Several messages as one error's, each on its own line and with its own hint."""
    joined = restate("\n".join(lines), *lines)
    joined.lines = lines
    return joined


def with_hint(message: str, front_end: FrontEnd) -> str:
    """The message, followed by its hint in the terms of that front end."""
    notice = as_notice(message)
    if notice.lines:
        return "\n".join(with_hint(line, front_end) for line in notice.lines)
    hint = notice.hint_for(front_end)
    if hint is None:
        return str(message)
    full_stop = "" if message.endswith((".", "?")) else "."
    return f"{message}{full_stop} {hint}"


def describe_notices(warnings: Iterable[str], front_end: FrontEnd = "api") -> list[NoticeJson]:
    """The value of `notices`, which stands beside `warnings` in a result."""
    return [
        {"code": notice.code, "message": str(notice), "hint": notice.hint_for(front_end)}
        for notice in map(as_notice, warnings)
    ]


def dump_notice(message: str) -> str | dict[str, Any]:
    """The JSON that a message is stored as: an object if it has a code, and else a string."""
    notice = as_notice(message)
    if notice.code == GENERAL:
        return str(notice)
    return {"code": notice.code, "message": str(notice), "values": notice.values}


def load_notice(stored: str | dict[str, Any]) -> Notice:
    if isinstance(stored, str):
        return as_notice(stored)
    return Notice(stored["message"], stored["code"], **stored["values"])


class _StoredWithCode:
    """Has pydantic use `dump_notice` and `load_notice`. Importing pydantic would slow the CLI."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        dump = core_schema.plain_serializer_function_ser_schema(dump_notice)
        return core_schema.no_info_plain_validator_function(load_notice, serialization=dump)


StoredNotice = Annotated[str, _StoredWithCode]
"""A message in a pydantic model, such as a checkpoint. A plain `str` field would drop its code."""
