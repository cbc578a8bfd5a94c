"""Tells a form that only looks things up from one that signs in, sends or changes something."""

from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from gleanery.extract.forms.controls import FormControl
from gleanery.extract.forms.form import Entries, Form
from gleanery.extract.forms.words import find_action, says
from gleanery.html.text import text_of

_DESCRIPTIONS = {
    "login": "a login",
    "registration": "a registration",
    "subscription": "a subscription",
    "message": "for sending a message",
    "deletion": "for deleting something",
    "purchase": "for buying something",
    "change": "for changing something",
    "address": "for leaving an e-mail address",
}


def find_other_purpose(
    form: Form,
    fields: Sequence[FormControl],
    button: FormControl | None,
    entries: Entries | None = None,
) -> str | None:
    """What sending these fields by that button is, if it is plainly no search."""
    commands = (_find_command(field, values, button) for field, values in (entries or {}).items())
    purpose = _find_purpose(form, fields, button) or next(filter(None, commands), None)
    return purpose and _DESCRIPTIONS[purpose]


def is_marked_as_search(form: Form, fields: Sequence[FormControl]) -> bool:
    """Whether the form, or its button, says that it searches."""
    button = form.find_button(fields, "search")
    wording = f"{_names_of(form)} {button.wording if button else ''}"
    return says(wording, "search") or any(field.kind == "search" for field in fields)


def _find_purpose(
    form: Form, fields: Sequence[FormControl], button: FormControl | None
) -> str | None:
    near = form.controls_near([*fields, button] if button else fields)
    kinds = {control.kind for control in near}
    if "password" in kinds:
        return "login"
    override = next((c.value.lower() for c in near if c.name == "_method"), "")
    if override in ("delete", "put", "patch") or "file" in kinds:
        return "deletion" if override == "delete" else "change"
    label = button.label if button else ""
    if says(label, "search"):
        # "Search contacts" is a search. "Save this search" and "Delete filter" are not.
        action = find_action(label)
        return action if action in ("subscription", "deletion", "change") else None
    if says(label, "sign_up"):
        return "registration"
    if action := find_action(label):
        return action
    names = _names_of(form)
    wording = " | ".join([names, button.wording if button else "", *(f.wording for f in fields)])
    if says(wording, "search") and "textarea" not in kinds:
        return None
    if action := find_action(names) or find_action(_find_heading(form)):
        return action
    if "textarea" in kinds:
        return "message"
    boxes = [control for control in near if control.is_text_box and control.is_shown]
    asks_address = any(box.kind == "email" or says(box.wording, "email") for box in boxes)
    is_plain_get = form.method(button) == "get" and len(boxes) > 1
    return "address" if asks_address and not is_plain_get else None


def _find_command(
    field: FormControl, values: Sequence[str], button: FormControl | None
) -> str | None:
    """What a choice would have the site do, as one in a menu of bulk actions does."""
    if field.kind not in ("select", "radio", "checkbox", "hidden") or values == field.defaults:
        return None
    shown = [choice.text for choice in field.choices if choice.value in values]
    chosen = " | ".join([*values, *shown, field.label if field.is_checkable and values else ""])
    is_menu_of_actions = says(field.wording, "command")
    is_searching = button is not None and says(button.wording, "search")
    if says(chosen, "actions.deletion") and (is_menu_of_actions or not is_searching):
        return "deletion"
    is_change = find_action(chosen) is not None or not is_searching
    return "change" if is_menu_of_actions and is_change and not says(chosen, "search") else None


def _names_of(form: Form) -> str:
    """What the markup calls the form. That of a whole page says nothing of one part of it."""
    if form.wraps_page:
        return ""
    path = unquote(urlsplit(form.action()).path).rstrip("/") if form.get("action") else ""
    names = map(form.get, ("id", "name", "class", "role", "aria-label"))
    return " | ".join([*names, path.rpartition("/")[2]])


def _find_heading(form: Form) -> str:
    if form.node is None or form.wraps_page:
        return ""
    heading = form.node.css_first("h1, h2, h3, h4")
    text = text_of(heading) if heading else ""
    return "" if says(text, "search") else text
