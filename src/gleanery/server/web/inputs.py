"""What a route is given: the user's workspace, and the values of the query string or of a form."""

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

PAGE_SIZE = 50

_MAX_FORM_FIELDS = 20_000
_MAX_DIGITS = 11
_JSON_OBJECT = TypeAdapter(dict[str, Any])


class FormValues:
    """Named values and uploaded files. An empty value counts as missing, as in a blank input."""

    def __init__(self, pairs: Iterable[tuple[str, str]], files: Iterable[BytesIO] = ()) -> None:
        self._values = ImmutableMultiDict([(name, value.strip()) for name, value in pairs])
        self.files = list(files)
        require_storable([part for pair in self._values.multi_items() for part in pair])

    def has(self, name: str) -> bool:
        return name in self._values

    def text(self, name: str) -> str | None:
        return self._values.get(name) or None

    def texts(self, name: str) -> list[str]:
        return list(filter(None, self._values.getlist(name)))

    def required(self, name: str, if_missing: str) -> str:
        if (value := self.text(name)) is None:
            raise UsageError(if_missing)
        return value

    def with_prefix(self, prefix: str) -> dict[str, str]:
        """The values named `prefix.NAME`, by NAME, including the empty ones."""
        start = f"{prefix}."
        pairs = self._values.items()
        return {name.removeprefix(start): value for name, value in pairs if name.startswith(start)}

    def is_changed(self, name: str) -> bool:
        """Whether a value differs from `was.NAME`, which holds what the form first showed."""
        return not self.has(f"was.{name}") or self.text(name) != self.text(f"was.{name}")

    def time(self, name: str) -> datetime | None:
        if (text := self.text(name)) is None:
            return None
        try:
            return datetime.fromisoformat(text)
        except ValueError as error:
            raise UsageError(f"{name} must be a time in ISO 8601.") from error

    def json_object(self, name: str) -> dict[str, Any] | None:
        if (text := self.text(name)) is None:
            return None
        try:
            return _JSON_OBJECT.validate_json(text)
        except ValidationError as error:
            raise UsageError(f"{name} must be a JSON object.") from error

    def integer(self, name: str, lowest: int = 0, highest: int = MAX_COUNT) -> int | None:
        if (text := self.text(name)) is None:
            return None
        if not (text.isdecimal() and len(text) <= _MAX_DIGITS and lowest <= int(text) <= highest):
            label = name.replace("_", " ").capitalize()
            raise UsageError(f"{label} must be a whole number from {lowest} to {highest:,}.")
        return int(text)

    def percent(self, name: str, default: int) -> int:
        value = self.integer(name, 0, 100)
        return default if value is None else value

    def local_path(self, name: str) -> str:
        """A path to go to next. Anything that could lead to another site becomes `/`."""
        path = self.text(name) or "/"
        is_local = path[0] == "/" and path[1:2] not in ("/", "\\") and path.isprintable()
        return path if is_local else "/"

    @property
    def paging(self) -> dict[str, Any]:
        """The `limit` and `offset` of the part of a list that is asked for."""
        return {"limit": PAGE_SIZE, "offset": self.integer("offset") or 0}

    @property
    def schedule(self) -> tuple[str | None, str]:
        """The cron expression and the time zone of the `schedule_fields` macro."""
        cron = self.text("schedule")
        if cron == "custom":
            cron = self.required(
                "cron", "Write the times as a cron expression, such as 0 9 * * 1-5."
            )
        return cron, self.text("timezone") or "UTC"


async def _read_query(request: Request) -> FormValues:
    return FormValues(request.query_params.multi_items())


async def _read_form(request: Request) -> FormValues:
    texts, files = [], []
    max_bytes = MAX_REQUEST_MEGABYTES << 20
    async with request.form(max_fields=_MAX_FORM_FIELDS, max_part_size=max_bytes) as form:
        for name, value in form.multi_items():
            if not isinstance(value, UploadFile):
                texts.append((name, value.replace("\r\n", "\n")))
            elif value.filename:
                files.append(BytesIO(await value.read()))
                files[-1].name = value.filename
    return FormValues(texts, files)


Query = Annotated[FormValues, Depends(_read_query)]
Form = Annotated[FormValues, Depends(_read_form)]
