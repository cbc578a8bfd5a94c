"""Signs in once: finds a site's login form, and sends it by HTTP or else in the browser."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Protocol

from gleanery.core.errors import FetchError, MissingPartError
from gleanery.core.notices import Notice
from gleanery.core.options import Engine
from gleanery.core.text import truncate
from gleanery.core.urls import is_web, origin
from gleanery.core.urls.secrets import HIDDEN
from gleanery.extract.forms import login as signs
from gleanery.extract.forms.form import Entries
from gleanery.extract.forms.login import LoginForm
from gleanery.extract.forms.submission import may_need_scripts, needs_scripts
from gleanery.fetch.browser.password_guard import PasswordGuard
from gleanery.fetch.browser.session_tab import SessionTab
from gleanery.fetch.errors import LoginError, NoLoginFormError, is_client_error, quote_for_command
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.visitors import BrowserVisitor, FormPage, HttpVisitor, read_form_page
from gleanery.html.page_status.shape import holds_captcha

_MAX_PAGES = 6
_USUAL_PATHS = ("/", "/login")
"""Where to look if the listing neither shows a login form nor links to one."""
_REFUSING_STATUSES = (400, 401, 403, 409, 419, 422, 423)
_NOT_HANDLED_STATUSES = (404, 405, 415)


class _NeedsScriptsError(Exception):
    """HTTP is not enough, and the site has not judged the password."""


class _Driver(Protocol):
    def open(self, url: str) -> FormPage: ...

    def submit(self, page: FormPage, login: LoginForm, entries: Entries) -> FormPage: ...


class Login:
    def __init__(self, fetcher: Fetcher, password: str, engine: Engine | None) -> None:
        """`engine` is the user's choice, if any."""
        self._fetcher, self._password, self._engine = fetcher, password, engine
        self._access = fetcher.options.access
        self._home = origin(self._access.home)
        self._form_url = self._access.login_url
        self._has_seen_scripts = False
        self.was_sent = False
        """Whether the site may have got the password."""

    def sign_in(self, url: str, tab: SessionTab) -> None:
        """`url` is the page that is wanted. Raises `LoginError` if the site does not let us in."""
        if self._engine == "browser":
            self._run_in_browser(url, tab)
            return
        try:
            self._run(_HttpDriver(self._fetcher, is_wary=self._engine is None), url)
        except NoLoginFormError as no_form:
            if not self._has_seen_scripts or self._engine == "http":
                raise
            try:
                self._run_in_browser(url, tab)
            except MissingPartError as error:
                raise no_form from error
        except _NeedsScriptsError as error:
            if self._engine == "http":
                reason = Notice("only scripts can send its login form", "needs_scripts")
                raise LoginError(self._form_url or url, reason) from error
            try:
                self._run_in_browser(url, tab)
            except MissingPartError as missing:
                self._do_without_browser(url, missing)

    def _run_in_browser(self, url: str, tab: SessionTab) -> None:
        self._run(_BrowserDriver(tab, PasswordGuard(self._home, self._password)), url)
        tab.share_cookies(self._access.home)
        self._engine = "browser"  # for the next time

    def _do_without_browser(self, url: str, missing: MissingPartError) -> None:
        """The form's scripts may do nothing that the site insists on."""
        try:
            self._run(_HttpDriver(self._fetcher, is_wary=False), url)
        except _NeedsScriptsError:
            message = f"Only scripts can send the login form of {self._home}. {missing}"
            raise MissingPartError(message) from missing

    def _run(self, driver: _Driver, url: str) -> None:
        page, login, is_walled = self._find_form(driver, url)
        if login.password is None:
            answer = self._submit(driver, page, login)
            second = signs.find_login_form(answer.document)
            if second is None or second.password is None:
                raise self._refused(f"it asks no password of {self._access.login!r}", page, answer)
            page, login = answer, second
        answer = self._submit(driver, page, login)
        # By HTTP, the request for the page that was closed before will show if it has opened.
        if _is_refusal(
            answer, page, is_checked_later=is_walled and isinstance(driver, _HttpDriver)
        ):
            raise self._refused(
                f"it did not accept the login of {self._access.login!r}", page, answer
            )

    def _find_form(self, driver: _Driver, url: str) -> tuple[FormPage, LoginForm, bool]:
        """The form and its page, and whether the wanted page has led straight to it."""
        usual = [f"{self._home}{path}" for path in _USUAL_PATHS]
        pending = [self._form_url] if self._form_url else [url, *usual]
        seen: set[str] = set()
        elsewhere = None
        while pending and len(seen) < _MAX_PAGES:
            seen.add(here := pending.pop(0))
            page = driver.open(here)
            document = page.document
            self._has_seen_scripts |= document.has_scripts
            is_wall = signs.is_login_wall(document, here)
            if is_wall and origin(document.url) != self._home:
                raise self._elsewhere(here, f"its login is at {origin(document.url)}")
            if login := signs.find_login_form(document):
                self._form_url = here
                return page, login, is_wall and here == url
            links = signs.find_login_links(document)
            own = [link for link in links if origin(link) == self._home]
            elsewhere = elsewhere or next((link for link in links if link not in own), None)
            pending = [one for one in dict.fromkeys([*own[:2], *pending]) if one not in seen]
        reason = "no login form was found there"
        if elsewhere:
            reason += f", only a link to one at {origin(elsewhere)}"
        notice = Notice(reason, "no_login_form", url=quote_for_command(url))
        raise NoLoginFormError(self._access.login_url or url, notice)

    def _submit(self, driver: _Driver, page: FormPage, login: LoginForm) -> FormPage:
        here, action = page.document.url, login.form.action(login.button)
        for url in filter(is_web, (here, action)):
            if origin(url) != self._home:
                raise self._elsewhere(here, f"its login form goes to {origin(url)}")
        if login.form.node and holds_captcha(login.form.node):
            reason = "its login form has a challenge for robots, which Gleanery does not solve"
            raise LoginError(here, self._needs_window(reason))
        texts = {login.user: self._access.login or "", login.password: self._password}
        entries = {field: [text] for field, text in texts.items() if field}
        was_sent, self.was_sent = self.was_sent, self.was_sent or login.password is not None
        try:
            return driver.submit(page, login, entries)
        except _NeedsScriptsError:
            self.was_sent = was_sent
            raise
        except _PasswordWithheldError as error:
            raise self._elsewhere(here, f"its login would {error}") from None

    def _refused(self, reason: str, page: FormPage, answer: FormPage) -> LoginError:
        if said := signs.find_refusal(answer.document, page.document):
            reason += f" ({truncate(said.replace(self._password, HIDDEN), 160)!r})"
        elif answer.status >= HTTPStatus.BAD_REQUEST:
            reason += f" (HTTP {answer.status})"
        notice = Notice(reason, "login_refused", url=quote_for_command(self._access.home))
        return LoginError(page.document.url, notice)

    def _elsewhere(self, url: str, finding: str) -> LoginError:
        reason = f"{finding}. The password goes only to {self._home}, in the body of a request"
        return LoginError(url, self._needs_window(reason))

    def _needs_window(self, reason: str) -> Notice:
        return Notice(reason, "login_needs_window", url=quote_for_command(self._access.home))


def _is_refusal(answer: FormPage, page: FormPage, *, is_checked_later: bool) -> bool:
    document = answer.document
    if answer.status in _REFUSING_STATUSES:
        return True
    login = signs.find_login_form(document)
    is_asked_again = login is not None and login.is_shown
    if is_asked_again and signs.is_login_wall(document, document.url):
        return True
    if signs.offers_sign_out(document):
        return False
    said = signs.find_refusal(document, page.document)
    if is_asked_again:
        return bool(said) or not is_checked_later
    return said is not None and signs.speaks_of_login(said)


class _HttpDriver:
    def __init__(self, fetcher: Fetcher, *, is_wary: bool) -> None:
        """With `is_wary`, a form is left to the browser if its scripts only might matter."""
        self._visitor = HttpVisitor(fetcher, is_login=True)
        self._needs_scripts = may_need_scripts if is_wary else needs_scripts

    def open(self, url: str) -> FormPage:
        return read_form_page(self._visitor.open(url))

    def submit(self, page: FormPage, login: LoginForm, entries: Entries) -> FormPage:
        form, button = login.form, login.button
        has_password = any(field.kind == "password" for field in form.fields)
        if has_password and form.method(button) == "get" and not page.document.has_scripts:
            raise _PasswordWithheldError("put the password in an address")
        is_plain = not has_password or (login.password and form.method(button) == "post")
        if not is_plain or self._needs_scripts(form, entries, button):
            raise _NeedsScriptsError
        answer = read_form_page(self._visitor.submit(page, form, entries, button))
        if answer.status in _NOT_HANDLED_STATUSES and answer.document.url == form.action(button):
            raise _NeedsScriptsError
        return answer


class _PasswordWithheldError(Exception):
    """Its text says what the page would have done with the password."""


class _BrowserDriver:
    def __init__(self, tab: SessionTab, guard: PasswordGuard) -> None:
        self._tab, self._guard = tab, guard
        self._visitor = BrowserVisitor(tab)

    def open(self, url: str) -> FormPage:
        page = self._look_after(partial(self._tab.open, url))
        login = signs.find_login_form(page.document)
        if not (login and login.is_shown) and (opener := signs.find_login_opener(page.document)):
            return self._look_after(partial(self._visitor.press, opener))
        return page

    def submit(self, page: FormPage, login: LoginForm, entries: Entries) -> FormPage:
        if login.password is None:
            return self._look_after(partial(self._send, login, entries))
        with self._guard.watching(self._tab):
            try:
                answer = self._look_after(partial(self._send, login, entries))
            except FetchError:
                if self._guard.refusal is None:
                    raise
                raise _PasswordWithheldError(self._guard.refusal) from None
        if self._guard.refusal and signs.find_login_form(answer.document):
            raise _PasswordWithheldError(self._guard.refusal)
        return answer

    def _send(self, login: LoginForm, entries: Entries) -> None:
        self._visitor.enter(entries)
        if login.button:
            self._visitor.press(login.button)
        else:
            self._visitor.press_enter(list(entries)[-1])

    def _look_after(self, action: Callable[[], None]) -> FormPage:
        """A login form often comes with the status 401 or 403."""
        try:
            action()
            return self._visitor.look()
        except FetchError as error:
            if not is_client_error(error):
                raise
            self._visitor.accept_status()
            return self._visitor.look()._replace(status=error.status or HTTPStatus.OK)
