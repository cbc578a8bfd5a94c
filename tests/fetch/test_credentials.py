"""A user's cookies and headers go to their own scheme, host and port, and nowhere else."""

from contextlib import closing, nullcontext

import pytest
from support.site import Reply, redirect

from gleanery.core.errors import FetchError, UsageError
from gleanery.fetch.browser import chromium as launching
from gleanery.fetch.browser.tab import Browser
from gleanery.fetch.firecrawl import Firecrawl
from gleanery.fetch.options import FirecrawlEndpoint, refuse_credentials

GIVEN = {"headers": {"X-Key": "secret"}, "cookies": {"session": "secret"}}
ELSEWHERE = ["shop.test:8080", "cdn.shop.test:80", "other.test:80"]


@pytest.fixture(params=["http", "browser"])
def visit(request, fetcher):
    """Opens pages in turn, with credentials for the first one's origin."""

    def visit(*urls, given=GIVEN):
        run = fetcher(**given, home=urls[0])
        with closing(Browser(run)) as browser:
            for url in urls:
                (run.get if request.param == "http" else browser.open)(url)

    if request.param == "browser":
        request.getfixturevalue("chromium")
    return visit


def has_secret(request):
    return "secret" in str(request.headers)


def test_neither_a_redirect_nor_an_asset_takes_them_elsewhere(site, other_site, proxy, visit):
    proxy.sites = {"shop.test:80": site} | dict.fromkeys(ELSEWHERE, other_site)
    assets = "".join(
        f"<img src='//{name}/picture'><iframe src='//{name}/frame'></iframe><script>"
        f"fetch('//{name}/data', {{credentials: 'include', mode: 'no-cors'}})</script>"
        for name in ELSEWHERE
    )
    renewal = {"Set-Cookie": "session=renewed-secret; Path=/"}
    site.pages |= {"/": assets, "/renew": Reply(assets, headers=renewal)}
    site.pages |= {f"/to/{name}": redirect(f"http://{name}/") for name in ELSEWHERE}
    other_site.pages["/"] = "elsewhere"
    away = [f"http://shop.test/to/{name}" for name in ELSEWHERE]
    visit("http://shop.test/", *away, "http://shop.test/renew", *away)
    assert other_site.paths.count("/") == 6
    assert not any(map(has_secret, other_site.requests))
    sent = [(r.headers["X-Key"], r.headers["Cookie"]) for r in site.requests if "/to/" in r.path]
    assert sent == [("secret", "session=secret")] * 3 + [("secret", "session=renewed-secret")] * 3


def test_they_are_not_sent_in_the_clear_for_an_https_site(site, secure_site, proxy, fetcher):
    proxy.sites = {"shop.test:443": secure_site, "shop.test:80": site}
    renewal = {"Location": "http://shop.test/", "Set-Cookie": "session=renewed-secret"}
    secure_site.pages["/"] = Reply(status=302, headers=renewal)
    fetcher(**GIVEN, home="https://shop.test").get("https://shop.test/")
    assert has_secret(secure_site.requests[-1])
    assert (site.paths, any(map(has_secret, site.requests))) == (["/"], False)


def test_a_site_that_is_at_its_www_twin_is_not_read_logged_out(site, other_site, proxy, visit):
    proxy.sites = {"shop.test:80": site, "www.shop.test:80": other_site}
    site.pages["/"], other_site.pages["/"] = redirect("http://www.shop.test/"), "<p>Welcome"
    with pytest.raises(FetchError, match=r"the site is at http://www\.shop\.test\. Give that"):
        visit("http://shop.test/")
    assert not any(map(has_secret, other_site.requests))
    visit("http://shop.test/", given={"headers": {"Accept-Language": "fi"}})
    assert [r for r in other_site.requests if r.path == "/"][-1].headers["Accept-Language"] == "fi"


def test_a_browser_that_cannot_bind_cookies_does_not_make_the_request(
    site, other_site, fetcher, chromium, monkeypatch
):
    monkeypatch.setattr(launching, "_ORIGIN_BOUND_COOKIES", "--no-first-run")
    site.pages["/"] = f"<img src='{other_site.url}/picture'>"
    with closing(Browser(fetcher(**GIVEN, allow_hosts=("127.0.0.1",)))) as browser:
        browser.open(site.url + "/")
    assert other_site.requests == []


def test_firecrawl_is_never_handed_them(fetcher, other_site):
    with pytest.raises(UsageError, match="third party"):
        Firecrawl(fetcher(**GIVEN), FirecrawlEndpoint(other_site.url, None))


@pytest.mark.parametrize("name", ["Accept", "Accept-Language", "DNT", "X-Api-Key"])
def test_crawls_and_engines_agree_on_which_headers_are_credentials(site, workspace, fetcher, name):
    headers, is_credential = {name: "1"}, name == "X-Api-Key"
    access = fetcher(headers).options.access
    workspace.crawl(site.url, headers=headers, extract=False, sitemaps=False)
    assert workspace.crawls()[0]["private"] == access.has_credentials == is_credential
    with pytest.raises(UsageError) if is_credential else nullcontext():
        refuse_credentials(access)
