"""Holds what a model said against the text that it was shown."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from gleanery.core.entities.cleaning import UnfitValueError, cleaned
from gleanery.core.entities.events import completed
from gleanery.core.entities.found import Found, Values
from gleanery.core.entities.status import CANCELLED, SCHEDULED
from gleanery.core.entities.status_words import in_any_language, languages
from gleanery.core.entities.types import EntityType, Field
from gleanery.extract.entities.cues import plain
from gleanery.extract.entities.when import stated_in
from gleanery.html.document import Document

_SURE, _DOUBTED = 0.8, 0.5
_BEFORE, _AFTER = 2, 8
_COPIED = ("name", "person", "organisation", "email", "code")
_LINK_TARGET = re.compile(r"\]\([^)\s]*+")


class Ground:
    def __init__(self, markdown: str, document: Document) -> None:
        self._culture = document.culture
        self._lines = [line for line in markdown.splitlines() if line.strip()]
        # Links are searched apart, or their words would break up the sentences around them.
        shown = [_LINK_TARGET.sub("]", line) for line in self._lines]
        self._plain_lines = [f" {plain(line)} " for line in shown]
        self._text = f" {plain(' '.join([*shown, document.title]))} "
        self._raw = unquote(f"{markdown} {document.url} ").replace("\\", "").lower()
        self._stated = stated_in("\n".join([document.title, *shown]), document.culture.language)

    def entity(self, entity_type: EntityType, given: Mapping[str, Any]) -> Found | None:
        """None if its name, or another value that it needs, is not on the page."""
        values: Values = {}
        flags: list[str] = []
        for name, field in entity_type.fields.items():
            texts = given[name] if field.multiple else [given[name]]
            kept = [text for text in texts if self._is_kept(name, field, text, flags)]
            if (value := cleaned(field, kept)) is not None:
                values[name] = value
        if any(name not in values for name in entity_type.needed):
            return None
        if not self._has_words(label := str(values[entity_type.label])):
            return None
        confidence = _DOUBTED if flags else _SURE
        found = Found(values, "model", confidence, self._around(label, values), tuple(flags))
        return completed(entity_type, found, self._culture)

    def _is_kept(self, name: str, field: Field, text: str | None, flags: list[str]) -> bool:
        try:
            value = cleaned(field.model_copy(update={"multiple": False}), text)
        except UnfitValueError as error:
            flags.append(f"Left out {name}: {error}")
            return False
        if value is None:
            return False
        if field.kind == "date":
            if not self._has_moment(value):
                flags.append(f"The page does not state the {name} that the model gave.")
        elif field.kind == "event_status":
            if value != SCHEDULED and not self._has_status(value):
                flags.append(f"Left out {name}: the page does not say that it is {value}.")
                return False
        elif not self._has(field, value):
            flags.append(f"Left out {name}: the page does not have {str(value)[:80]!r}.")
            return False
        return True

    def _has(self, field: Field, value: Any) -> bool:
        if field.kind == "url":
            bare = re.sub(r"^https?://(?:www\.)?", "", unquote(value).lower())
            return bare.rstrip("/") in self._raw
        if field.kind in ("phone", "year", "number"):
            digits = re.sub(r"\D", "", str(value).removesuffix(".0"))[-7:]
            return re.search(r"\D{0,3}".join(digits), self._raw) is not None
        return field.kind not in _COPIED or self._has_words(value) or value.lower() in self._raw

    def _has_status(self, status: str) -> bool:
        """In a language whose words are not known, the model is believed."""
        if all(language.code != self._culture.language for language in languages()):
            return True
        keys = (
            ("cancelled", "cancellation")
            if status == CANCELLED
            else ("postponed", "postponement", "moved")
        )
        return in_any_language(*keys).search(self._raw) is not None

    def _has_words(self, text: str) -> bool:
        """In one line they may come in any order, as in "Picasso, Pablo"."""
        words = plain(text)
        if not words:
            return text in self._raw
        if f" {words} " in self._text or (not words.isascii() and words in self._text):
            return True
        return any(all(f" {w} " in line for w in words.split()) for line in self._plain_lines)

    def _has_moment(self, moment: str) -> bool:
        year, month, day, hour, minute = [*map(int, re.findall(r"\d+", moment)), *[None] * 4][:5]
        if day is None:
            return str(year) in self._text
        days, clocks = self._stated
        has_day = (year, month, day) in days or (None, month, day) in days
        return has_day and (hour is None or (hour, minute) in clocks)

    def _around(self, label: str, values: Values) -> str:
        """The lines about the name, in the place where most of its other values stand."""
        name, others = plain(label).split(), {*plain(" ".join(map(str, values.values()))).split()}

        def support(at: int) -> int:
            near = "".join(self._plain_lines[max(0, at - _BEFORE) : at + _BEFORE + 1])
            return len(others.intersection(near.split()))

        places = [n for n, line in enumerate(self._plain_lines) if all(w in line for w in name)]
        if not places:
            return label
        at = max(places, key=support)
        return "\n".join(self._lines[max(0, at - _BEFORE) : at + _AFTER])
