"""A site's cookies, in the form in which the HTTP engine and the browser pass them on."""

from collections.abc import Iterable, Mapping
from http.cookies import Morsel
from typing import Any, NamedTuple

import aiohttp
from yarl import URL

from gleanery.core.urls import Origin


class Cookie(NamedTuple):
    name: str
    value: str
    domain: str
    """A host, or with a leading dot a domain and its subdomains."""
    path: str = "/"

    def is_for(self, site: Origin) -> bool:
        if self.domain.startswith("."):
            return f".{site.host}".endswith(self.domain)
        return site.host == self.domain.strip("[]")


def from_browser(cookie: Mapping[str, Any]) -> Cookie:
    return Cookie(cookie["name"], cookie["value"], cookie["domain"], cookie["path"])


def for_browser(cookie: Cookie, site: Origin) -> dict[str, object]:
    """For the DevTools protocol, which can bind a cookie to the scheme and port of its site."""
    is_secure = site.scheme == "https"
    return {
        "name": cookie.name,
        "value": cookie.value,
        "path": cookie.path,
        "url": f"{site}/",
        "secure": is_secure,
        "sourceScheme": "Secure" if is_secure else "NonSecure",
        "sourcePort": site.port,
    } | ({"domain": cookie.domain} if cookie.domain.startswith(".") else {})


def read_jar(jar: aiohttp.CookieJar, site: Origin) -> set[Cookie]:
    found = set()
    for morsel in jar:
        domain = morsel["domain"] if morsel["domain"] == site.host else f".{morsel['domain']}"
        found.add(Cookie(morsel.key, morsel.coded_value, domain, morsel["path"] or "/"))
    return {cookie for cookie in found if cookie.is_for(site)}


def add_to_jar(jar: aiohttp.CookieJar, site: Origin, cookies: Iterable[Cookie]) -> None:
    for cookie in cookies:
        morsel = make_morsel(cookie.name, cookie.value)
        morsel["path"] = cookie.path
        if cookie.domain.startswith("."):
            morsel["domain"] = cookie.domain
        jar.update_cookies([(cookie.name, morsel)], URL(f"{site}/"))


def make_morsel(name: str, value: str) -> Morsel[str]:
    """A cookie that is sent as it is. `Morsel.set` would refuse some names that browsers take."""
    morsel: Morsel[str] = Morsel()
    morsel.__setstate__({"key": name, "value": value, "coded_value": value})  # type: ignore[attr-defined]
    return morsel
