"""The request that a browser would make of a form, and whether it takes a browser to make it."""

import codecs
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote_plus

from gleanery.core.urls import is_web, origin, without_fragment
from gleanery.extract.forms.controls import FormControl
from gleanery.extract.forms.form import Entries, Form

_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_TOKEN_NAME = re.compile(r"csrf|xsrf|token|nonce|captcha", re.IGNORECASE)
_TAKES_OVER = re.compile(r"return\s+false|preventDefault|fetch\(|ajax|\.value\s*=[^=]", re.I)
_HANDLES_SUBMIT = re.compile(
    r"""onsubmit|['"]submit['"]\s*,|\.submit\(\s*(?:function|\(|\w+\s*=>)"""
)
_SCRIPT_ATTRIBUTE = re.compile(
    r"@submit|(?:v-on|x-on|wire):submit|(?:data-)?(?:ng-submit|hx-)|phx-"
)
_ASP_NET_HANDLER = re.compile(r"WebForm_|__doPostBack")


@dataclass(frozen=True)
class Submission:
    url: str
    headers: dict[str, str]
    body: bytes | None = field(repr=False)
    """None for a GET."""


def build_submission(
    form: Form, entries: Entries, button: FormControl | None, encoding: str
) -> Submission:
    """`encoding` is that of the form's page."""
    encoding = _choose_encoding(form, encoding)
    pairs = [
        (_encode(name, encoding), _encode(value, encoding))
        for name, value in _list_values(form, entries, button, encoding)
    ]
    url, page = without_fragment(form.action(button)), without_fragment(form.document.url)
    headers = {"Referer": page if origin(url) == origin(page) else f"{origin(page)}/"}
    query = "&".join(f"{quote_plus(name, '*')}={quote_plus(value, '*')}" for name, value in pairs)
    if form.method(button) == "get":
        return Submission(f"{url.partition('?')[0]}?{query}", headers, None)
    kind, body = "application/x-www-form-urlencoded", query.encode()
    if ((button and button.get("formenctype")) or form.get("enctype")) == "multipart/form-data":
        kind, body = _build_multipart(pairs)
    return Submission(url, headers | {"Origin": str(origin(page)), "Content-Type": kind}, body)


def needs_scripts(form: Form, entries: Entries, button: FormControl | None) -> bool:
    """Whether the markup shows that a script sends the form, or has a part in what it sends."""
    if form.node is None or not is_web(form.action(button)):
        return True
    if any(not control.name or control.is_disabled for control in entries):
        return True
    if button is not None and button.kind == "button" and not button.postback:
        return True
    handlers = f"{form.get('onsubmit')} {button.get('onclick') if button else ''}"
    if _TAKES_OVER.search(handlers) and not _ASP_NET_HANDLER.search(handlers):
        return True
    return any(map(_SCRIPT_ATTRIBUTE.match, form.node.attributes))


def may_need_scripts(form: Form, entries: Entries, button: FormControl | None) -> bool:
    """As `needs_scripts`, on weaker signs too: for a form that can be sent only once."""
    if needs_scripts(form, entries, button):
        return True
    handlers = f"{form.get('onsubmit')} {button.get('onclick') if button else ''}".strip()
    if handlers and not _ASP_NET_HANDLER.search(handlers):
        return True
    if not form.document.has_scripts:
        return False
    hidden = (control for control in form.controls if control.kind == "hidden")
    if any(_TOKEN_NAME.search(control.name) and not control.value for control in hidden):
        return True
    inline = (node.text() for node in form.document.parser.css("script:not([src])"))
    return not form.wraps_page and any(map(_HANDLES_SUBMIT.search, inline))


def _list_values(
    form: Form, entries: Entries, button: FormControl | None, encoding: str
) -> Iterator[tuple[str, str]]:
    event = {}
    if button is not None and button.postback:
        event = dict(zip(("__EVENTTARGET", "__EVENTARGUMENT"), button.postback, strict=True))
    yield from event.items()
    for control in form.controls:
        name = control.name
        if control is button and control.kind == "image":
            yield from ((f"{name}.{axis}" if name else axis, "1") for axis in "xy")
        elif not name or name in event or control.is_disabled:
            continue
        elif control is button and not event:
            yield name, control.value
        elif control.kind == "hidden" and name == "_charset_":
            yield name, encoding
        else:
            yield from ((name, value) for value in entries.get(control, control.defaults))


def _choose_encoding(form: Form, of_page: str) -> str:
    known = (_find_codec(name) for name in form.get("accept-charset").replace(",", " ").split())
    name = next(filter(None, known), None) or _find_codec(of_page) or "utf-8"
    if name in ("iso8859-1", "ascii"):
        return "cp1252"  # which is what browsers take these for
    return "utf-8" if name.startswith("utf") else name


def _find_codec(name: str) -> str | None:
    try:
        "".encode(name)  # which also refuses the codecs that are not for text
    except (LookupError, UnicodeError):
        return None
    return codecs.lookup(name).name


def _encode(text: str, encoding: str) -> bytes:
    return _LINE_BREAK.sub("\r\n", text).encode(encoding, "xmlcharrefreplace")


def _build_multipart(pairs: list[tuple[bytes, bytes]]) -> tuple[str, bytes]:
    boundary = secrets.token_hex(16)
    part = b'--%b\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'
    parts = (part % (boundary.encode(), n.replace(b'"', b"%22"), value) for n, value in pairs)
    body = b"".join(parts) + f"--{boundary}--\r\n".encode()
    return f"multipart/form-data; boundary={boundary}", body
