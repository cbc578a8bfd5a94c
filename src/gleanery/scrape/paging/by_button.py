"""Pages through a search's results where "Next" is a form's button, with no browser.

Such pages have no addresses, so each is given one: that of the first, with its number as a
parameter that the site never sees. A page that has a next one declares that address as its
`rel=next`, and can then be walked like any other. To fetch one, the button is pressed from the
nearest page before it, which after a restart is the first.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from html import escape
from typing import NamedTuple

from gleanery.core.errors import FetchError
from gleanery.core.records import utc_now
from gleanery.core.urls import without_fragment
from gleanery.core.values.context import Context
from gleanery.extract.forms.controls import FormControl
from gleanery.extract.forms.form import Form, find_forms
from gleanery.extract.forms.submission import needs_scripts
from gleanery.extract.listing.analysis import find_pager, learn_list
from gleanery.extract.listing.extraction import extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.fetch.response import Response
from gleanery.fetch.visitors import FormPage, HttpVisitor, read_form_page

_PARAMETER = "gleanery_page"
_NUMBER = re.compile(rf"[?&]{_PARAMETER}=(\d{{1,9}})$")
_PROLOGUE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*(?:<!--.*?-->|<[!?][^>]*>))*", re.DOTALL)


class _NextButton(NamedTuple):
    page: FormPage
    form: Form
    button: FormControl


def find_result_number(url: str) -> int | None:
    found = _NUMBER.search(url)
    return int(found[1]) if found else None


def _add_number(url: str, number: int) -> str:
    return f"{url}{'&' if '?' in url else '?'}{_PARAMETER}={number}"


class ButtonPager:
    def __init__(self, visitor: HttpVisitor, search: Callable[[], Response]) -> None:
        """`search` submits the form anew, for the first page."""
        self._visitor = visitor
        self._search = search
        self._plan: ListPlan | None = None
        self._first_url = ""
        self._buttons: dict[int, _NextButton | FetchError] = {}
        """The way on from each of the latest pages, by its number."""

    def start(self, first: Response) -> Response:
        self._first_url, self._buttons = without_fragment(first.url), {}
        return self._link_onward(first, 1)

    def fetch(self, number: int) -> Response:
        """Raises `FetchError` with status 404 beyond the last page."""
        is_replay = not any(earlier < number for earlier in self._buttons)
        if is_replay:
            response = self.start(self._search())
        for before in range(max((n for n in self._buttons if n < number), default=1), number):
            way = self._buttons.get(before)
            if way is None:
                raise FetchError(self._url_of(number), "the results end before it", status=404)
            if isinstance(way, FetchError):
                raise way
            answer = self._visitor.submit(way.page, way.form, {}, way.button)
            # No button is pressed twice, since the site may count the presses.
            self._buttons = {}
            linked = self._link_onward(answer, before + 1)
            response = replace(linked, url=_add_number(without_fragment(answer.url), before + 1))
        return response

    def forget(self) -> None:
        self._buttons = {}

    def _url_of(self, number: int) -> str:
        return _add_number(self._first_url, number)

    def _link_onward(self, response: Response, number: int) -> Response:
        way = self._find_way(read_form_page(response), number)
        if way is None:
            return response
        self._buttons[number] = way
        link = f'<link rel="next" href="{escape(self._url_of(number + 1))}">'.encode()
        prologue = _PROLOGUE.match(response.body)
        at = prologue.end() if prologue else 0
        return replace(response, body=response.body[:at] + link + response.body[at:])

    def _find_way(self, page: FormPage, number: int) -> _NextButton | FetchError | None:
        document = page.document
        if number == 1 and not document.parser.css_first("form"):
            return None
        self._plan = self._plan or learn_list(document, Context(document.culture, utc_now()))
        pager = find_pager(document, extract(document, self._plan) if self._plan else [], number)
        control = pager.next_number or pager.scripted
        if control is None or pager.next_url:
            return None
        for form in find_forms(document):
            for button in form.controls:
                is_next = button.is_button and button.node.mem_id == control.element.node.mem_id
                if is_next and not needs_scripts(form, {}, button):
                    return _NextButton(page, form, button)
        if number == 1:  # analysis will try the control in the browser
            return None
        return FetchError(self._url_of(number + 1), "only a script can work the button for it")
