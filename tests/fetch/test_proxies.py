import base64
import json
from contextlib import closing

import pytest
from support.catalogue import serve_listing
from support.site import Reply, redirect

from gleanery.core.errors import FetchError
from gleanery.core.urls import origin
from gleanery.fetch.browser.tab import Browser
from gleanery.fetch.firecrawl import Firecrawl
from gleanery.fetch.network import Proxies
from gleanery.fetch.options import FirecrawlEndpoint


@pytest.mark.parametrize(
    ("no_proxy", "url", "is_direct"),
    [
        ("", "http://shop.test/", False),
        ("", "http://localhost:8000/", True),
        ("", "http://app.localhost/", True),
        ("", "http://127.0.0.2/", True),
        ("", "http://[::1]:8000/", True),
        ("*", "https://shop.test/", True),
        ("a.test, SHOP.test", "https://www.shop.test/", True),
        (".shop.test", "https://shop.test/", True),
        ("*.shop.test", "https://www.shop.test/", True),
        ("shop.test", "https://workshop.test/", False),
        ("shop.test:8080", "http://shop.test:8080/", True),
        ("shop.test:8080", "http://shop.test/", False),
        ("192.0.2.0/24", "http://192.0.2.7/", True),
        ("2.7", "http://192.0.2.7/", False),
        ("[2001:db8::1]:80", "http://[2001:db8::1]/", True),
        ("2001:db8::1", "http://[2001:db8::1]/", True),
    ],
)
def test_what_is_reached_directly(proxy, monkeypatch, no_proxy, url, is_direct):
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert Proxies(None).proxy_for(origin(url)) == (None if is_direct else proxy.url + "/")


def test_the_proxy_that_the_user_chose_comes_first(proxy, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    assert Proxies("http://mine.test/").proxy_for(origin("http://shop.test")) == "http://mine.test/"


def test_a_proxy_that_cannot_be_used_is_named_and_not_passed_over(proxy, monkeypatch, fetcher):
    monkeypatch.setenv("HTTP_PROXY", "socks5://me:secret@127.0.0.1:1")
    with pytest.raises(FetchError, match="HTTP_PROXY must be an http") as raised:
        fetcher().get("http://shop.test/")
    assert "secret" not in str(raised.value)


def test_each_hop_and_robots_txt_take_their_own_route(
    site, other_site, secure_site, proxy, monkeypatch, fetcher
):
    monkeypatch.setenv("no_proxy", "direct.test")
    monkeypatch.setenv("https_proxy", proxy.url.replace("//", "//me:pw@"))
    proxy.sites = {"shop.test:80": site, "shop.test:443": secure_site}
    site.pages["/"] = redirect("https://shop.test/")
    secure_site.pages["/"] = redirect(f"http://direct.test:{other_site.port}/")
    other_site.pages["/"] = "direct"
    assert fetcher(allow_hosts=("direct.test",)).get("http://shop.test/").body == b"direct"
    assert set(proxy.asked) == set(proxy.sites)
    for one in (site, secure_site, other_site):
        assert [request.path for request in one.requests] == ["/robots.txt", "/"]
    assert proxy.logins == {base64.b64encode(b"me:pw").decode()}
    assert not any("Proxy-Authorization" in r.headers for r in secure_site.requests)


def test_a_private_address_is_still_refused(other_site, proxy, monkeypatch, fetcher):
    for no_proxy in ("", "direct.test"):
        monkeypatch.setenv("NO_PROXY", no_proxy)
        with pytest.raises(FetchError, match="private address"):
            fetcher().get(f"http://direct.test:{other_site.port}/")
    assert (proxy.asked, other_site.requests) == ([], [])


def test_the_browser_takes_the_same_routes(site, other_site, proxy, fetcher, chromium):
    proxy.sites["shop.test:80"] = site
    site.pages["/"] = redirect(other_site.url + "/")
    other_site.pages["/"] = "<p>on loopback"
    with closing(Browser(fetcher(home=other_site.url))) as browser:
        browser.open("http://shop.test/")
        assert "on loopback" in browser.snapshot().html
    assert site.paths == ["/"]
    assert f"127.0.0.1:{other_site.port}" not in proxy.asked


def test_a_run_and_its_webhook_go_through_the_proxy(site, other_site, proxy, workspace):
    proxy.sites = {"shop.test:80": site, "hooks.test:80": other_site}
    other_site.pages["/call"] = "ok"
    serve_listing(site, pages=1)
    assert workspace.scrape("http://shop.test/list", name="works").items == 5
    workspace.schedule("works", webhook="http://hooks.test/call")
    serve_listing(site, pages=2)
    assert workspace.run("works").items == 10
    assert other_site.paths == ["/call"]


def test_firecrawl_is_reached_through_the_proxy_and_told_to_use_no_stealth(
    site, secure_site, proxy, fetcher
):
    proxy.sites["shop.test:443"] = secure_site
    page = {"rawHtml": "<p>here", "metadata": {"statusCode": 200}}
    secure_site.pages["/v2/scrape"] = Reply(json.dumps({"success": True, "data": page}))
    with closing(
        Firecrawl(fetcher(), FirecrawlEndpoint("https://shop.test/v2/scrape", "key"))
    ) as service:
        assert service.fetch(site.url + "/").result().html == "<p>here"
    assert json.loads(secure_site.requests[0].body)["proxy"] == "basic"
