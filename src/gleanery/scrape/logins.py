"""Where a run's login comes from: a user name with its password, or the cookies of a window."""

import os
import re
import threading
from dataclasses import replace

from gleanery.context import WorkspaceContext
from gleanery.core.errors import GleaneryError, NotFoundError, UsageError
from gleanery.core.notices import Notice
from gleanery.core.text import require_storable
from gleanery.core.urls import is_web, origin, resolve, split_login, web_url
from gleanery.fetch.errors import MissingPasswordError
from gleanery.fetch.options import Access, build_execution
from gleanery.jobs import passwords
from gleanery.jobs.leases import Lease
from gleanery.scrape.identity import digest
from gleanery.scrape.options import LoginOptions
from gleanery.scrape.request import ScrapeRequest
from gleanery.store import site_logins
from gleanery.store.site_logins import LoginInfo

_VARIABLE = "GLEANERY_PASSWORD"
_LONGEST_USER_NAME = 320


def open_login_window(
    context: WorkspaceContext, url: str, *, stop: threading.Event | None = None
) -> list[LoginInfo]:
    """Open a browser window to sign in by hand, and keep the site's cookies for your scrapes.

    It returns what was kept, once the window is closed or `stop` is set.
    """
    from gleanery.fetch.browser.window import sign_in_by_hand

    if not context.is_local:
        raise UsageError("A server opens no window.")
    settings = context.settings
    url, access = context.parse_url(url, proxy=settings.proxy)
    options = build_execution(settings, obey_robots=False).options(access, settings)
    found = sign_in_by_hand(url, options, stop or threading.Event())
    kept = {str(site): cookies for site, cookies in found.items() if cookies}
    if not kept:
        raise GleaneryError(f"{access.home} set no cookie, so there is no login to keep.")
    for site, cookies in kept.items():
        site_logins.save_login(context.database, context.user, site, cookies)
    return [login for login in list_logins(context) if login["origin"] in kept]


def list_logins(context: WorkspaceContext) -> list[LoginInfo]:
    """The sites whose cookies are kept."""
    return site_logins.list_logins(context.database, context.user)


def forget_login(context: WorkspaceContext, url: str) -> int:
    """Delete the cookies kept for the URL's origin and its twins. Returns for how many origins."""
    site = origin(web_url(url))
    origins = [str(twin) for twin in site.twins()]
    if count := site_logins.delete_logins(context.database, context.user, origins):
        return count
    raise NotFoundError(Notice(f"No login is kept for {site}.", "no_such_login"))


def add_login(context: WorkspaceContext, url: str, access: Access, given: LoginOptions) -> Access:
    """The access with the user name and the login page that are given, if any."""
    if (given.login is not None or given.login_url) and not is_web(url):
        raise UsageError("A saved file needs no login.")
    if given.login is not None:
        name = given.login
        if not (
            isinstance(name, str) and name.isprintable() and 0 < len(name) <= _LONGEST_USER_NAME
        ):
            raise UsageError(f"A user name must be 1 to {_LONGEST_USER_NAME} printable characters.")
        local_login = name if context.is_local else access.local_login
        access = replace(access, login=name, local_login=local_login)
    if given.login_url:
        page = resolve(url, given.login_url.strip())
        if not (page and is_web(page) and access.is_home(page)) or split_login(page)[1]:
            raise UsageError(f"The login page must be at {access.home}, which gets the password.")
        access = replace(access, login_url=page)
    return access


def check_password(access: Access, password: str | None, *, is_queued: bool) -> None:
    """Raise if the job would lack a password, or have no use for it. A worker may have its own."""
    if password is not None:
        if not isinstance(password, str) or not password:
            raise UsageError("A password must be text, and not empty.")
        require_storable(password)
    if access.login is None and (password or access.login_url):
        raise UsageError(Notice("A password or a login page needs a user name.", "fill_is_login"))
    may_find_one = is_queued and access.login == access.local_login
    if access.login and not (password or may_find_one or _read_variable(access)):
        raise MissingPasswordError(access.login, access.home)


def find_password(lease: Lease, access: Access) -> str | None:
    """A job in the foreground is stopped at once for want of one, so that it can be resumed."""
    if access.login is None:
        return None
    password = passwords.find(lease.job.id) or _read_variable(access)
    if password is None and not (lease.job.background or lease.cancelled):
        raise MissingPasswordError(access.login, access.home)
    return password


def add_kept_cookies(lease: Lease, request: ScrapeRequest) -> Access:
    """They are read for each run, and so never enter a job's arguments or a recipe."""
    access = request.access
    if request.is_file or access.login:
        return access
    kept = site_logins.find_cookies(lease.database, lease.job.user_id, access.home)
    if kept and request.overrides.engine == "firecrawl":
        message = f"The firecrawl engine would hand your login at {access.home} to a third party."
        raise UsageError(Notice(message, "credentials_need_browser"))
    return replace(access, cookies=kept | access.cookies)


def find_source_scope(lease: Lease, request: ScrapeRequest) -> str | None:
    """What is learned under a login, or from a search, is the user's own. None if it is shared."""
    access, user = request.access, lease.job.user_id
    is_signed_in = access.login or site_logins.find_cookies(lease.database, user, access.home)
    return scope_of(user, request, is_signed_in=bool(is_signed_in))


def scope_of(user: str, request: ScrapeRequest, *, is_signed_in: bool) -> str | None:
    fill = request.extraction.fill
    return digest([user, sorted(fill.items())]) if is_signed_in or fill else None


def _read_variable(access: Access) -> str | None:
    """Only for a user name that the local user gave: not one from a request, or from a file."""
    if access.login != access.local_login:
        return None
    host = re.sub(r"\W", "_", origin(access.home).host).upper()
    return os.environ.get(f"{_VARIABLE}_{host}") or os.environ.get(_VARIABLE) or None
