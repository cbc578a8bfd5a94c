"""Keeps a run signed in: before its first request, and again whenever the login has expired."""

from collections import Counter
from collections.abc import Callable
from typing import Generic, Literal, NamedTuple, TypeVar

from gleanery.core.errors import FetchError
from gleanery.core.notices import Notice
from gleanery.core.options import Engine
from gleanery.extract.forms import login as signs
from gleanery.fetch.browser.session_tab import SessionTab
from gleanery.fetch.errors import (
    DENIED_STATUSES,
    BadPageError,
    LoginError,
    MissingPasswordError,
    NoLoginFormError,
    page_status,
    quote_for_command,
)
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.login import Login
from gleanery.fetch.response import Response, is_page
from gleanery.fetch.visitors import read_form_page
from gleanery.html.document import Document

T = TypeVar("T", Response, Document)
_Sign = Literal["status", "wall", "public"]
"""How an answer shows a visitor to be signed out. `public` is the page as anyone gets it."""

_MAX_FRUITLESS_LOGINS = 2


class _Attempt(NamedTuple, Generic[T]):
    outcome: T | FetchError
    sign: _Sign | None


class LoginSession:
    def __init__(self, fetcher: Fetcher, password: str | None, engine: Engine | None) -> None:
        self._access = fetcher.options.access
        self._login = None if password is None else Login(fetcher, password, engine)
        self.logins = 0
        """How often it has signed in. What the site kept for the session is lost each time."""
        self._failure: FetchError | None = None
        """Why no further login is tried."""
        self._has_worked = False
        self._has_seen_sign_out = False
        self._fruitless: Counter[_Sign] = Counter()
        """By sign, the logins in a row that did not help, as for a page closed to this user."""

    def load(self, url: str, load: Callable[[], T], tab: SessionTab) -> T:
        """Call `load`, which gets that URL, while signed in. `tab` serves if a browser must."""
        if not self._access.is_home(url):
            return load()
        if not self.logins:
            self._sign_in(url, tab)
        attempt = self._attempt(url, load, tab)
        sign = attempt.sign
        # A password that has not yet opened anything may be wrong, and is not sent again.
        if sign and self._has_worked and self._fruitless[sign] < _MAX_FRUITLESS_LOGINS:
            self._fruitless[sign] += 1
            if self._sign_in_again(url, tab):
                attempt = self._attempt(url, load, tab)
            if attempt.sign is None:
                del self._fruitless[sign]
        if attempt.sign == "wall" or (attempt.sign == "status" and not self._has_worked):
            raise self._explain_refusal(url, attempt.outcome)
        if isinstance(attempt.outcome, FetchError):
            raise attempt.outcome
        self._has_worked = True
        return attempt.outcome

    def _sign_in(self, url: str, tab: SessionTab) -> None:
        if self._failure:
            raise self._failure
        if self._login is None:
            raise MissingPasswordError(self._access.login or "", self._access.home)
        try:
            self._login.sign_in(url, tab)
        except NoLoginFormError as error:
            self._failure = None if self.logins else error
            raise
        except FetchError as error:
            if isinstance(error, LoginError) or (self._login.was_sent and not self._has_worked):
                self._failure = error
            raise
        self.logins += 1

    def _sign_in_again(self, url: str, tab: SessionTab) -> bool:
        try:
            self._sign_in(url, tab)
        except NoLoginFormError:  # which is what many sites show a user who is still signed in
            return False
        return True

    def _attempt(self, url: str, load: Callable[[], T], tab: SessionTab) -> _Attempt[T]:
        try:
            loaded = load()
        except FetchError as error:
            if page_status(error) == "login":
                return _Attempt(error, "wall")
            return _Attempt(error, "status" if error.status in DENIED_STATUSES else None)
        if isinstance(loaded, Response):
            if not is_page(loaded):
                return _Attempt(loaded, None)
            return _Attempt(loaded, self._find_sign(read_form_page(loaded).document, url))
        sign = self._find_sign(loaded, url)
        is_denied = tab.failure is not None and tab.failure.status in DENIED_STATUSES
        return _Attempt(loaded, sign or ("public" if is_denied else None))

    def _find_sign(self, document: Document, url: str) -> _Sign | None:
        if signs.is_login_wall(document, url):
            return "wall"
        if signs.offers_sign_out(document):
            self._has_seen_sign_out = True
            return None
        return "public" if self._has_seen_sign_out and signs.offers_sign_in(document) else None

    def _explain_refusal(self, url: str, outcome: object) -> FetchError:
        if self._failure:
            return self._failure
        finding = "asks for a login"
        if isinstance(outcome, FetchError) and not isinstance(outcome, BadPageError):
            finding = f"answers {outcome.reason}"
        reason = f"it still {finding} after the login of {self._access.login!r}"
        return LoginError(url, Notice(reason, "login_refused", url=quote_for_command(url)))
