"""Finds a page's login form, and the signs of whether its visitor is signed in."""

from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborNode

from gleanery.core.urls import is_web
from gleanery.extract.forms.controls import FormControl
from gleanery.extract.forms.form import Form, find_forms
from gleanery.extract.forms.words import says
from gleanery.html.document import Document
from gleanery.html.page_status import is_same_address, judge, measure_page
from gleanery.html.text import text_of

_LONGEST_LINK = 40
_LONGEST_MESSAGE = 300


class LoginForm(NamedTuple):
    """A login in two steps has only a `user` in the first, and may have none in the second."""

    form: Form
    user: FormControl | None
    password: FormControl | None
    button: FormControl | None

    @property
    def is_shown(self) -> bool:
        return any(field.is_shown for field in (self.user, self.password) if field)


def find_login_form(document: Document) -> LoginForm | None:
    forms = find_forms(document)
    found = [login for form in forms if (login := _read_password_step(form))]
    if not found and is_named_login(document):
        found = [login for form in forms if (login := _read_user_step(form))]
    return max(found, key=_rank, default=None)


def is_login_wall(document: Document, asked_url: str) -> bool:
    """Whether the page asks for a login in place of its content, and not merely beside it."""
    shape, login = measure_page(document), find_login_form(document)
    is_redirected, is_named = not is_same_address(asked_url, document.url), is_named_login(document)
    if is_redirected and is_named and (login or shape.is_brief):
        return True
    if login and login.is_shown and (shape.has_password or login.password is None):
        return is_redirected or is_named or (shape.is_brief and not offers_sign_out(document))
    return judge(shape).status == "login" and not offers_sign_out(document)


def is_named_login(document: Document) -> bool:
    """Whether the page's path, title or heading calls it a login."""
    headings = map(text_of, document.parser.css("h1")[:2] or document.parser.css("h2, legend")[:1])
    names = [unquote(urlsplit(document.url).path), document.title, *headings]
    return says(" | ".join(names), "sign_in")


def find_login_links(document: Document) -> list[str]:
    links = (node for node in document.parser.css("a[href]") if _leads_to(node, "sign_in"))
    urls = (document.link(node.attributes["href"]) for node in links)
    return list(dict.fromkeys(url for url in urls if url and is_web(url)))


def find_login_opener(document: Document) -> FormControl | None:
    """A button that may show the login form, as in a dialog."""
    nodes = document.parser.css("button, [role=button], a:is(:not([href]), [href^='#'])")
    buttons = (FormControl(document, node) for node in nodes if _leads_to(node, "sign_in"))
    return next((button for button in buttons if button.is_shown), None)


def offers_sign_in(document: Document) -> bool:
    return any(find(document) for find in (find_login_links, find_login_form, find_login_opener))


def offers_sign_out(document: Document) -> bool:
    nodes = document.parser.css("a, button, input[type=submit], form[action]")
    return any(_leads_to(node, "sign_out") for node in nodes)


def find_refusal(answer: Document, before: Document) -> str | None:
    """A message that the login was turned down, which the page before did not have."""
    for element in answer.tree.elements:
        if 0 < element.length <= _LONGEST_MESSAGE and not element.hidden:
            has_own_text = bool(element.node.text(deep=False, strip=True))
            text = element.text
            if has_own_text and says(text, "refusal") and text not in before.tree.root.text:
                return text
    return None


def speaks_of_login(message: str) -> bool:
    return any(says(message, meaning) for meaning in ("sign_in", "user", "password"))


def _leads_to(node: LexborNode, meaning: str) -> bool:
    attributes = node.attributes
    label = "" if node.tag == "form" else attributes.get("value") or text_of(node)
    if len(label) > _LONGEST_LINK:
        return False
    address = unquote(attributes.get("href") or attributes.get("action") or "")
    path, _, query = address.partition("?")
    last_step = path.rstrip("/").rpartition("/")[2]
    # A slug such as how-to-log-in-to-a-server names an article.
    names = [name for name in (last_step, query.partition("&")[0]) if name.count("-") <= 1]
    wording = " | ".join([label, attributes.get("aria-label") or "", *names])
    is_opposite = meaning == "sign_in" and says(wording, "sign_out")
    return says(wording, meaning) and not is_opposite


def _read_password_step(form: Form) -> LoginForm | None:
    passwords = [field for field in form.fields if field.kind == "password"]
    passwords = [field for field in passwords if field.is_shown] or passwords
    if not passwords:
        return None
    password = passwords[0]
    button = form.find_button([password], "sign_in")
    near = form.controls_near([password, button] if button else [password])
    label = button.label if button else ""
    is_named = says(label, "sign_in")
    is_new = says(label, "sign_up") or "new-password" in password.get("autocomplete")
    if sum(field in passwords for field in near) > 1 or (is_new and not is_named):
        return None
    before = form.fields[: form.fields.index(password)]
    boxes = [field for field in before if field.is_text_box]
    user = _choose_user([box for box in boxes if box in near] or boxes[-1:], password)
    if user and user.is_shown and not password.is_shown and form.document.has_scripts:
        return LoginForm(form, user, None, form.find_button([user], "sign_in"))  # shown next
    return LoginForm(form, user, password, button)


def _read_user_step(form: Form) -> LoginForm | None:
    boxes = [field for field in form.fields if field.is_text_box and field.is_shown]
    if len(boxes) != 1 or not (boxes[0].kind == "email" or says(boxes[0].wording, "user")):
        return None
    button = form.find_button(boxes, "sign_in")
    label = button.label if button else ""
    names = " | ".join(map(form.get, ("id", "class", "action")))
    is_other = says(f"{label} | {names}", "actions.subscription") or says(label, "search")
    goes_on = not label or says(label, "sign_in") or says(label, "submit")
    return LoginForm(form, boxes[0], None, button) if goes_on and not is_other else None


def _choose_user(boxes: list[FormControl], password: FormControl) -> FormControl | None:
    """A box that is hidden beside a password that is shown is a trap for robots."""
    usable = [
        box
        for box in boxes
        if (box.is_shown or not password.is_shown) and not (box.has("readonly") or box.is_disabled)
    ]
    named = [box for box in usable if box.kind == "email" or says(box.wording, "user")]
    return next(reversed(named or usable), None)


def _rank(login: LoginForm) -> tuple[bool, bool]:
    return login.is_shown, bool(login.button and says(login.button.wording, "sign_in"))
