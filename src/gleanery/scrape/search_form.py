"""A listing that is the answer to a search form: submits the form, by HTTP where that is enough."""

from collections.abc import Callable, Mapping

from gleanery.core.errors import FetchError, MissingPartError
from gleanery.core.notices import Notice
from gleanery.extract.forms.filling import NoSuchFieldError, Search, find_search
from gleanery.extract.forms.form import Entries
from gleanery.extract.forms.login import is_login_wall
from gleanery.extract.forms.submission import needs_scripts
from gleanery.fetch.browser.tab import Browser
from gleanery.fetch.errors import BadPageError
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.loader import render_page, require_ok
from gleanery.fetch.response import Response, parse_html
from gleanery.fetch.visitors import BrowserVisitor, FormPage, HttpVisitor, read_form_page
from gleanery.html.document import Document
from gleanery.html.page_status import Expected, Judgement
from gleanery.scrape.paging.by_button import ButtonPager, find_result_number

_SCRIPT_STATUSES = (400, 403, 404, 405, 415, 419, 422, 501)
"""What a site answers to a form that its scripts would have sent elsewhere, or with a token."""


class SearchForm:
    """The form at `url`, with the user's values."""

    def __init__(
        self,
        fetcher: Fetcher,
        url: str,
        values: Mapping[str, str],
        render: Callable[[str], Document] | None,
    ) -> None:
        """`render` gives the results through a browser. It is None if none may be used."""
        self.url, self.values = url, dict(values)
        self._visitor = HttpVisitor(fetcher)
        self._render = render
        self._pager = ButtonPager(self._visitor, self._submit)
        self._is_scripted = False
        self.may_be_in_session = False
        """Whether it was sent in a way after which later pages' addresses may not hold it."""

    def covers(self, url: str) -> bool:
        """Whether the address is the form's, or stands for a later page of its results."""
        return url == self.url or find_result_number(url) is not None

    def fetch(self, url: str) -> Response:
        """A page of the results. It comes from the browser if only scripts can send the form."""
        if url != self.url:
            return self._pager.fetch(find_result_number(url) or 1)
        response = self._submit()
        return response if self._is_scripted else self._pager.start(response)

    def forget(self) -> None:
        """Have the next page start from the form, since the state of the last one is void."""
        self._pager.forget()

    def render(self, browser: Browser) -> Document:
        """Fill in and send the form in that tab, which then stays on the results."""
        render_page(browser, self.url)
        visitor = BrowserVisitor(browser)
        page = visitor.look()
        visitor.watch_filter()
        # One at a time, since a choice may load the options of the next, or add a field.
        entered: dict[str, str] = {}
        for name, text in self.values.items():
            entered[name] = text
            visitor.enter(self._find(page, entered, is_rendered=True).entries_for({name: text}))
            page = visitor.look()
        self.may_be_in_session = True
        self._press(visitor, page)
        failure = browser.failure
        visitor.look()
        if failure := failure or browser.failure:
            raise failure
        visitor.drop_filtered_rows()
        address, html = browser.snapshot()
        return parse_html(html, address)

    def _press(self, visitor: BrowserVisitor, page: FormPage) -> None:
        try:
            search = find_search(page.document, self.values)
        except NoSuchFieldError:  # the last choice has sent the form by itself
            return
        boxes = [controls[0] for controls in search.named.values() if controls[0].is_text_box]
        if search.button:
            visitor.press(search.button)
        elif boxes:
            visitor.press_enter(boxes[-1])

    def _submit(self) -> Response:
        if self._is_scripted:
            return self._submit_in_browser()
        page = read_form_page(self._visitor.open(self.url))
        try:
            search = self._find(page, self.values, is_rendered=False)
            entries = search.entries_for(self.values)
        except NoSuchFieldError as missing:
            if not (self._render and page.document.has_scripts):
                raise
            try:
                return self._submit_in_browser()
            except MissingPartError as error:
                raise missing from error
        return self._submit_by_http(page, search, entries) or self._submit_in_browser()

    def _submit_by_http(self, page: FormPage, search: Search, entries: Entries) -> Response | None:
        """None if it takes the page's scripts."""
        if needs_scripts(search.form, entries, search.button):
            return None
        self.may_be_in_session = search.form.method(search.button) == "post"
        try:
            response = self._visitor.submit(page, search.form, entries, search.button)
        except FetchError as error:
            if page.document.has_scripts and self._render and error.status in _SCRIPT_STATUSES:
                return None
            raise
        return None if self._was_ignored(page, entries, response) else response

    def _submit_in_browser(self) -> Response:
        if self._render is None:
            raise FetchError(self.url, Notice("only scripts can send its form", "needs_scripts"))
        try:
            document = self._render(self.url)
        except MissingPartError as error:
            message = f"Only scripts can send the form on {self.url}. {error}"
            raise MissingPartError(message) from error
        self._is_scripted = True
        body = document.html.encode(errors="replace")
        return Response(document.url, 200, {}, body, charset="utf-8")

    def _find(self, page: FormPage, values: Mapping[str, str], *, is_rendered: bool) -> Search:
        try:
            return find_search(page.document, values)
        except NoSuchFieldError:
            if is_login_wall(page.document, self.url):
                raise BadPageError(self.url, Judgement("login", "it asks for a login")) from None
            if is_rendered or not page.document.has_scripts:  # a notice may stand in its place
                require_ok(page.document, Expected(self.url, is_rendered=is_rendered))
            raise

    def _was_ignored(self, page: FormPage, entries: Entries, response: Response) -> bool:
        """Whether the site sent the form's page unchanged, so that its scripts must do the work."""
        is_changed = any(list(values) != field.defaults for field, values in entries.items())
        if not (is_changed and page.document.has_scripts):
            return False
        answer = read_form_page(response).document
        if answer.tree.root.text != page.document.tree.root.text:
            return False
        try:
            shown = find_search(answer, self.values).entries_for(self.values)
        except NoSuchFieldError:
            return False
        return any(list(values) != field.defaults for field, values in shown.items())
