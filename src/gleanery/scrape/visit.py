"""What a visitor does before the list, for every request of a run: signing in, and searching."""

from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import TypeVar

from gleanery.core.errors import FetchError
from gleanery.core.options import Engine
from gleanery.fetch.browser.session_tab import SessionTab
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.loader import render_page
from gleanery.fetch.response import Response
from gleanery.fetch.session import LoginSession
from gleanery.html.document import Document
from gleanery.scrape.search_form import SearchForm

T = TypeVar("T", Response, Document)


class Visit:
    def __init__(
        self,
        fetcher: Fetcher,
        engine: Engine | None,
        password: str | None,
        on_change: Callable[[], None],
    ) -> None:
        """`on_change` is called when earlier answers become void, by a new search or session."""
        self._fetcher, self._engine, self._on_change = fetcher, engine, on_change
        self.tab = SessionTab(fetcher)
        """The tab that stays on the listing."""
        self._side_tab = SessionTab(fetcher)
        has_login = fetcher.options.access.login is not None
        self._session = LoginSession(fetcher, password, engine) if has_login else None
        self._logins = 0
        self._forms: dict[str, SearchForm] = {}
        self._form: SearchForm | None = None
        """The search that is under way."""
        self._has_lost_search = False

    @property
    def values(self) -> dict[str, str]:
        return self._form.values if self._form else {}

    def use_form(self, url: str, values: Mapping[str, str]) -> None:
        form = self._forms.pop(url, None)
        is_same = (form.values if form else {}) == values
        if not is_same:
            render = None if self._engine == "http" else self._render_search
            form = SearchForm(self._fetcher, url, values, render) if values else None
        if form:
            self._forms[url] = form
        if form is not self._form or not is_same:
            self._switch_to(form)
            self._on_change()

    def is_form(self, url: str) -> bool:
        return self._find_form(url) is not None

    def can_prefetch(self, url: str) -> bool:
        """Whether a plain request, made now, gets the page."""
        is_ready = self._session is None or self._session.logins > 0
        return is_ready and not self._has_lost_search and not self.is_form(url)

    def fetch(self, url: str, request: Callable[[], Response]) -> Response:
        """The answer by HTTP: that of `request`, unless the URL stands for a search's results."""
        form = self._find_form(url)
        if form is None:
            return self.send(url, request)

        def load() -> Response:
            self._switch_to(form)
            self._has_lost_search = False
            return form.fetch(url)

        return self._load(url, load, self._free_tab)

    def send(self, url: str, request: Callable[[], Response]) -> Response:
        """The answer to `request`, in a session that knows the search that is under way."""

        def load() -> Response:
            if self._form and self._has_lost_search:
                self._form.fetch(self._form.url)
                self._has_lost_search = False
            return request()

        return self._load(url, load, self._free_tab)

    def render(self, url: str) -> Document:
        return self._load(url, partial(self._render, self.tab, url), self.tab)

    def render_aside(self, url: str) -> Document:
        """As `render`, in a tab of its own."""
        return self._load(url, partial(self._render, self._side_tab, url), self._side_tab)

    def close(self) -> None:
        with closing(self._side_tab):
            self.tab.close()

    @property
    def _free_tab(self) -> SessionTab:
        """Before the first login, the listing's tab has no walk to lose."""
        return self._side_tab if self._logins else self.tab

    def _find_form(self, url: str) -> SearchForm | None:
        return self._form if self._form and self._form.covers(url) else self._forms.get(url)

    def _switch_to(self, form: SearchForm | None) -> None:
        if form is not self._form:
            if self._form:
                self._form.forget()
            self._form, self._has_lost_search = form, False

    def _load(self, url: str, load: Callable[[], T], tab: SessionTab) -> T:
        session = self._session
        if session is None:
            return load()

        def load_in_session() -> T:
            if session.logins != self._logins:
                self._logins = session.logins
                self._start_over()
            return load()

        return session.load(url, load_in_session, tab)

    def _start_over(self) -> None:
        """A new session has none of the old one's tokens, and may not know the search."""
        self._on_change()
        if self._form:
            self._form.forget()
            self._has_lost_search = self._form.may_be_in_session

    def _render(self, tab: SessionTab, url: str) -> Document:
        form = self._find_form(url)
        if form and url != form.url:
            raise FetchError(url, "this page of a search's results cannot be opened by itself")
        if self._form and self._has_lost_search and not form:
            self._form.render(tab)
        self._has_lost_search = False
        document = form.render(tab) if form else render_page(tab, url)
        if self._session and self._fetcher.options.access.is_home(url):
            tab.share_cookies(url)
        return document

    def _render_search(self, url: str) -> Document:
        """The results for a caller that goes on by HTTP, and so needs the search's cookies."""
        document = self._render(self._side_tab, url)
        self._side_tab.share_cookies(url)
        return document
