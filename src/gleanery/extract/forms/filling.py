"""Matches the user's `FIELD=VALUE`s to a page's search form, its controls and their options."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.text import fold_key
from gleanery.extract.forms.controls import FormControl, FormOption
from gleanery.extract.forms.form import Entries, Form, find_forms
from gleanery.extract.forms.purpose import find_other_purpose
from gleanery.extract.forms.words import means
from gleanery.html.document import Document
from gleanery.html.text import with_parents

_MAX_LISTED = 40
_COUNT = re.compile(r"\s*[(\[][\d.,\s]+[)\]]$")
_FRAME_TAGS = ("header", "nav", "footer")


class NoSuchFieldError(UsageError):
    """The page has no such field or option, at least until its scripts have run."""


@dataclass(frozen=True)
class Search:
    """A form that may be sent, with the controls that each of the user's names stands for."""

    form: Form
    named: dict[str, list[FormControl]]
    button: FormControl | None

    def entries_for(self, values: Mapping[str, str]) -> Entries:
        entries: dict[FormControl, Sequence[str]] = {}
        for name, text in values.items():
            entries |= self._enter(name, text)
        return entries

    def _enter(self, name: str, text: str) -> Entries:
        controls = self.named[name]
        first = controls[0]
        if first.is_button:
            return {}
        if first.kind == "select":
            chosen = self._choose(name, text, first.choices, several=first.has("multiple"))
            return {first: [first.choices[index].value for index in chosen]}
        if not first.is_checkable:
            return {first: [text]}
        is_switch = len(controls) == 1
        if is_switch and first.kind == "checkbox" and (not text or means(text, "unchecked")):
            return {first: []}
        chosen = [0]
        if not (is_switch and means(text, "checked")):
            choices = [FormOption(control.value, control.label) for control in controls]
            chosen = self._choose(name, text, choices, several=first.kind == "checkbox")
        group = controls
        if first.kind == "radio" and first.name:
            group = [c for c in self.form.fields if (c.kind, c.name) == ("radio", first.name)]
        return {c: [] for c in group} | {controls[n]: [controls[n].value] for n in chosen}

    def _choose(
        self, name: str, text: str, choices: list[FormOption], *, several: bool
    ) -> list[int]:
        if (whole := _find_choice(choices, text)) is not None:
            return [whole]
        parts = [part.strip() for part in text.split(",") if part.strip()] if several else [text]
        chosen = []
        for part in parts:
            if (index := _find_choice(choices, part)) is None:
                listed = _list(_describe(choice.text, choice.value) for choice in choices)
                if len(choices) == 1 and self.named[name][0].is_checkable:
                    listed = "yes, no"
                raise NoSuchFieldError(
                    f"The field {name!r} on {self.form.document.url} has no option {part!r}. "
                    f"It has: {listed or 'none'}."
                )
            chosen.append(index)
        return chosen


def find_search(document: Document, values: Mapping[str, str]) -> Search:
    """The form that has all these fields. Raises `UsageError` if none has, or it is no search."""
    forms = find_forms(document)
    searches = []
    for form in forms:
        named = {name: find_controls(form, name, text) for name, text in values.items()}
        if all(named.values()):
            controls = [found[0] for found in named.values()]
            button = next((control for control in controls if control.is_button), None)
            searches.append(Search(form, named, button or form.find_button(controls, "search")))
    if not searches:
        raise _explain_missing_field(document.url, forms, values)
    best = max(searches, key=_rank)
    entries = best.entries_for(values)
    if purpose := find_other_purpose(best.form, _first_controls(best), best.button, entries):
        message = (
            f"The form with {', '.join(map(repr, values))} on {document.url} is {purpose}. "
            "Only a search is submitted."
        )
        raise UsageError(Notice(message, "fill_is_login") if purpose == "a login" else message)
    return best


def find_controls(form: Form, name: str, text: str = "") -> list[FormControl]:
    """The controls that the user's name stands for: several for a group of boxes or radios."""
    key = fold_key(name)
    tests: list[Callable[[FormControl], bool]] = [
        lambda c: c.name == name,
        lambda c: c.get("id") == name,
        lambda c: key in map(fold_key, c.labels),
        lambda c: c.is_checkable and fold_key(c.legend) == key,
        lambda c: key in map(fold_key, (c.name, c.get("id"), re.split("[$:]", c.name)[-1])),
        lambda c: key in (fold_key(_COUNT.sub("", label)) for label in c.labels),
    ]
    for test in tests:
        if found := [field for field in form.fields if test(field)]:
            found.sort(key=lambda field: not field.is_shown)
            return [field for field in found if field.kind == found[0].kind]
    # A hidden field or a button is taken only by its own name.
    named = (control for control in form.controls if control.name == name)
    return [c for c in named if c.kind == "hidden" or (c.is_button and c.value == text)]


def describe_fields(fields: Iterable[FormControl]) -> str:
    """The names by which the user can fill them, for a message."""
    described: dict[str, str] = {}
    for field in fields:
        name = field.name or field.get("id") or field.label
        is_grouped = field.kind == "radio" or name in described
        described[name] = _describe(name, field.legend if is_grouped else field.label)
    return _list(filter(None, described.values()))


def find_search_fields(form: Form) -> list[FormControl]:
    """The fields of the form that could be filled in for a search."""
    fields = [field for field in form.fields if field.kind not in ("password", "file")]
    if form.node is not None and not form.wraps_page:
        is_search = fields and not find_other_purpose(
            form, fields, form.find_button(fields, "search")
        )
        return fields if is_search else []
    return [
        field
        for field in fields[: 5 * _MAX_LISTED]
        if not find_other_purpose(form, [field], form.find_button([field], "search"))
    ]


def _first_controls(search: Search) -> list[FormControl]:
    return [controls[0] for controls in search.named.values()]


def _rank(search: Search) -> tuple[bool, bool, bool, int]:
    """A page's own form comes before the search box in the site's header."""
    first = _first_controls(search)[0]
    is_in_frame = any(node.tag in _FRAME_TAGS for node in with_parents(first.node))
    is_other = find_other_purpose(search.form, _first_controls(search), search.button)
    return not is_other, first.is_shown, not is_in_frame, len(search.form.fields)


def _find_choice(choices: Sequence[FormOption], text: str) -> int | None:
    for normalise in (str, str.casefold, lambda shown: fold_key(_COUNT.sub("", shown))):
        for texts in ([choice.value for choice in choices], [choice.text for choice in choices]):
            normalised = list(map(normalise, texts))
            if normalise(text) in normalised:
                return normalised.index(normalise(text))
    return None


def _explain_missing_field(url: str, forms: list[Form], values: Mapping[str, str]) -> UsageError:
    listed = "; ".join(
        dict.fromkeys(filter(None, (describe_fields(find_search_fields(f)) for f in forms)))
    )
    missing = [n for n, text in values.items() if not any(find_controls(f, n, text) for f in forms)]
    problem = f"No one form on {url} has all of {', '.join(map(repr, values))}."
    if missing:
        problem = f"No form on {url} has a field {missing[0]!r}."
    return NoSuchFieldError(
        f"{problem} There are: {listed}." if listed else f"{problem} It has no search form."
    )


def _describe(name: str, other_name: str) -> str:
    if not name or not other_name or fold_key(name) == fold_key(other_name):
        return name or other_name
    return f"{name} ({other_name})"


def _list(texts: Iterable[str]) -> str:
    listed = [text for text in texts if text]
    more = f", and {len(listed) - _MAX_LISTED:,} more" if len(listed) > _MAX_LISTED else ""
    return ", ".join(listed[:_MAX_LISTED]) + more
