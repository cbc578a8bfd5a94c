"""What pages are given: the user's workspace, and the values of the address or of a form."""

from collections.abc import Iterable
from datetime import datetime
from io import BytesIO
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import ImmutableMultiDict, UploadFile

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_COUNT, MAX_REQUEST_MEGABYTES
from gleanery.core.text import require_storable
from gleanery.workspace.web_queries import WebWorkspace

PAGE_SIZE = 50

_MOST_FIELDS = 20_000
_JSON_OBJECT = TypeAdapter(dict[str, Any])


class Values:
    """An empty value counts as none, since that is how a form sends what was left alone."""

    def __init__(self, pairs: Iterable[tuple[str, str]], files: Iterable[BytesIO] = ()) -> None:
        self._sent = ImmutableMultiDict([(name, value.strip()) for name, value in pairs])
        self.files = list(files)
        require_storable([part for pair in self._sent.multi_items() for part in pair])

    def text(self, name: str) -> str | None:
        return self._sent.get(name) or None

    def needed(self, name: str, complaint: str) -> str:
        if (value := self.text(name)) is None:
            raise UsageError(complaint)
        return value

    def every(self, name: str) -> list[str]:
        return list(filter(None, self._sent.getlist(name)))

    def has(self, name: str) -> bool:
        return name in self._sent

    def under(self, prefix: str) -> dict[str, str]:
        """The values named `prefix.NAME`, by NAME, the empty ones too."""
        parts = ((name.partition("."), value) for name, value in self._sent.items())
        return {rest: value for (head, dot, rest), value in parts if dot and head == prefix}

    def is_changed(self, name: str) -> bool:
        """Whether a value differs from `was.NAME`, which holds what the form first showed."""
        return not self.has(f"was.{name}") or self.text(name) != self.text(f"was.{name}")

    def moment(self, name: str) -> datetime | None:
        try:
            return datetime.fromisoformat(typed) if (typed := self.text(name)) else None
        except ValueError as error:
            raise UsageError(f"{name} must be a time in ISO 8601.") from error

    def json_object(self, name: str) -> dict[str, Any] | None:
        if (typed := self.text(name)) is None:
            return None
        try:
            return _JSON_OBJECT.validate_json(typed)
        except ValidationError as error:
            raise UsageError(f"{name} must be a JSON object.") from error

    def whole(self, name: str, least: int = 0, most: int = MAX_COUNT) -> int | None:
        if (typed := self.text(name)) is None:
            return None
        if not (typed.isdecimal() and len(typed) < 12 and least <= int(typed) <= most):
            label = name.replace("_", " ").capitalize()
            raise UsageError(f"{label} must be a whole number from {least} to {most:,}.")
        return int(typed)

    def percent(self, name: str, usual: int) -> int:
        given = self.whole(name, 0, 100)
        return usual if given is None else given

    @property
    def window(self) -> dict[str, Any]:
        return {"limit": PAGE_SIZE, "offset": self.whole("offset") or 0}

    def place(self, name: str) -> str:
        """A path within the app to go to next."""
        path = self.text(name) or "/"
        is_own = path[0] == "/" and path[1:2] not in ("/", "\\") and path.isprintable()
        return path if is_own else "/"


async def _desk(request: Request) -> WebWorkspace:
    return WebWorkspace(request.state.workspace, request.state.workspace.user)


async def _asked(request: Request) -> Values:
    return Values(request.query_params.multi_items())


async def _sent(request: Request) -> Values:
    texts, files = [], []
    largest = MAX_REQUEST_MEGABYTES << 20
    async with request.form(max_fields=_MOST_FIELDS, max_part_size=largest) as form:
        for name, value in form.multi_items():
            if not isinstance(value, UploadFile):
                texts.append((name, value.replace("\r\n", "\n")))
            elif value.filename:
                files.append(BytesIO(await value.read()))
                files[-1].name = value.filename
    return Values(texts, files)


Caller = Annotated[WebWorkspace, Depends(_desk)]
Asked = Annotated[Values, Depends(_asked)]
Sent = Annotated[Values, Depends(_sent)]
