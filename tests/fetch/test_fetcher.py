import base64
import gzip
import ssl
import threading
from contextlib import closing
from email.utils import formatdate

import brotli
import pytest
import trustme
from support.site import Reply, Site, in_turn, redirect

from gleanery.core.errors import FetchError, StopRequested, UsageError
from gleanery.core.limits import backoff_seconds
from gleanery.fetch.errors import error_for_status
from gleanery.fetch.network import is_public
from gleanery.fetch.options import Access, checked_access


def test_it_says_who_it_is(site, fetcher):
    assert fetcher().get(site.url + "/").body == b"hello"
    assert {r.headers["User-Agent"].split("/")[0] for r in site.requests} == {"Gleanery"}


def test_robots_txt_is_read_once_and_obeyed_also_after_a_redirect(site, fetcher):
    site.pages["/robots.txt"] = (
        "\ufeffUser-agent: gleanery\nDisallow: /private\n\nUser-agent: *\nDisallow: /"
    )
    site.pages["/door"] = redirect("/private/page")
    fetch = fetcher().get
    fetch(site.url + "/")
    with pytest.raises(FetchError, match=r"robots\.txt forbids it\n.*`ignore_robots`"):
        fetch(site.url + "/door")
    assert [request.path for request in site.requests] == ["/robots.txt", "/", "/door"]


def test_a_failing_robots_txt_forbids_all_and_a_refused_one_allows_all(site, fetcher):
    site.pages["/robots.txt"] = Reply(status=503)
    with pytest.raises(FetchError, match=r"robots\.txt answered HTTP 503"):
        fetcher().get(site.url + "/")
    site.pages["/robots.txt"] = Reply(status=403)
    assert fetcher().get(site.url + "/").status == 200


@pytest.mark.parametrize(
    ("agent", "is_ours"),
    [
        ("Gleanery/0.1.0", True),
        ("gleanery/7 # too eager", True),
        ("Mozilla/5.0 (compatible; Gleanery/0.1.0)", True),
        ("Gleanery*", True),
        ("Glean", False),
        ("Gleanery-Images", False),
        ("Other # not Gleanery", False),
    ],
)
def test_a_robots_group_is_ours_by_its_name_whatever_the_version(site, fetcher, agent, is_ours):
    site.pages |= {"/a": "a", "/b": "b"}
    site.pages["/robots.txt"] = f"User-agent: *\rDisallow: /a\r\rUser-Agent:{agent}\rDisallow: /b"
    allowed, forbidden = ("/a", "/b") if is_ours else ("/b", "/a")
    assert fetcher().get(site.url + allowed).status == 200
    with pytest.raises(FetchError, match="forbids"):
        fetcher().get(site.url + forbidden)


def test_a_reply_with_many_headers_or_a_long_one_is_read(site, fetcher):
    many = {f"X-Header-{number}": "x" for number in range(500)}
    site.pages["/"] = Reply("whole", headers=many | {"Content-Security-Policy": "x" * 200_000})
    assert fetcher().get(site.url + "/").body == b"whole"


def test_robots_txt_can_be_overridden(site, fetcher, pacer):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /\nCrawl-delay: 9"
    assert fetcher(obey_robots=False).get(site.url + "/").status == 200
    assert pacer.turns == []


@pytest.mark.parametrize(("delay", "interval"), [(0, 2.5), (1, 2.5), (4, 4)])
def test_the_longer_of_delay_and_crawl_delay_sets_the_pace(site, fetcher, pacer, delay, interval):
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 2.5"
    fetcher(delay=delay).get(site.url + "/")
    assert pacer.turns == [interval]


def test_passing_failures_are_retried_and_lasting_ones_are_not(site, fetcher):
    site.pages["/flaky"] = in_turn(Reply(status=500), Reply(status=429), "at last")
    site.pages["/down"] = Reply(status=502)
    fetch = fetcher().get
    assert fetch(site.url + "/flaky").body == b"at last"
    with pytest.raises(FetchError, match="HTTP 502 Bad Gateway, after 3 attempts"):
        fetch(site.url + "/down")
    with pytest.raises(FetchError, match=r"HTTP 404 Not Found$"):
        fetch(site.url + "/gone")
    assert site.paths == ["/flaky"] * 3 + ["/down"] * 3 + ["/gone"]


def test_a_body_that_breaks_off_is_fetched_again(site, fetcher):
    fetch = fetcher().get
    site.pages["/"] = in_turn(
        Reply("hal", headers={"Content-Length": 9, "Connection": "close"}), "whole"
    )
    assert fetch(site.url + "/").body == b"whole"


def test_backoff_doubles_up_to_a_minute():
    assert [backoff_seconds(2, failures) for failures in (1, 2, 3, 99)] == [2, 4, 8, 60]


def test_retry_after_is_waited_out_and_holds_the_host(site, fetcher, pacer):
    site.pages["/busy"] = in_turn(Reply(status=429, headers={"Retry-After": "1"}), "ok")
    fetcher().get(site.url + "/busy")
    assert site.requests[-1].at - site.requests[-2].at >= 1
    assert pacer.holds == [1]


def test_retry_after_holds_the_host_though_no_attempt_is_left(site, fetcher, pacer):
    site.pages["/busy"] = Reply(status=429, headers={"Retry-After": "30"})
    with pytest.raises(FetchError, match="429"):
        fetcher(attempts=1).get(site.url + "/busy")
    assert pacer.holds == [30]


def test_retry_after_may_be_a_date_but_not_beyond_the_limit():
    assert error_for_status("u", 503, {"retry-after": formatdate(0, usegmt=True)}).retry_after == 0
    assert error_for_status("http://a.test/", 503, {"retry-after": "3600"}).seconds == 3600


def test_a_silent_server_times_out(site, fetcher):
    site.pages["/slow"] = site.hang
    with pytest.raises(FetchError, match=r"no answer within 0\.5 s"):
        fetcher(timeout=0.5, attempts=1, obey_robots=False).get(site.url + "/slow")


def test_a_wait_ends_when_the_job_is_stopped(site, fetcher):
    stop = threading.Event()
    site.pages["/slow"] = lambda request: stop.set() or site.hang(request)
    with pytest.raises(StopRequested):
        fetcher(stop=stop).get(site.url + "/slow")


def test_cookies_last_for_one_run_and_the_sites_replace_the_users(site, fetcher):
    site.pages["/login"] = Reply(status=302, headers={"Location": "/", "Set-Cookie": "session=new"})
    fetcher(cookies={"session": "old", "theme": "a=b/c"}).get(site.url + "/login")
    fetcher().get(site.url + "/")
    sent = [
        set(r.headers.get("Cookie", "").split("; "))
        for r in site.requests
        if r.path != "/robots.txt"
    ]
    assert sent == [{"session=old", "theme=a=b/c"}, {"session=new", "theme=a=b/c"}, {""}]


def test_credentials_go_only_to_their_own_origin(site, other_site, fetcher):
    site.pages["/away"] = redirect(other_site.url + "/")
    other_site.pages["/"] = "elsewhere"
    given = {"headers": {"Authorization": "Bearer x"}, "cookies": {"session": "1"}}
    fetcher(**given, allow_hosts=("127.0.0.1",)).get(site.url + "/away")
    assert {"Authorization", "Cookie"} <= site.requests[-1].headers.keys()
    assert not any({"Authorization", "Cookie"} & r.headers.keys() for r in other_site.requests)
    assert other_site.paths == ["/"]


@pytest.mark.parametrize(
    "given",
    [({"X": "a\r\nY: b"}, {}), ({"Bad Name": "a"}, {}), ({"Host": "a"}, {}), ({}, {"a": "b; c=d"})],
)
def test_a_header_or_cookie_cannot_smuggle_another(given):
    with pytest.raises(UsageError):
        checked_access("https://example.org/", *given, None)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
@pytest.mark.parametrize("obey_robots", [True, False])
def test_a_redirect_cannot_reach_another_private_origin(
    site, other_site, fetcher, host, obey_robots
):
    site.pages["/away"] = redirect(f"http://{host}:{other_site.port}/")
    with pytest.raises(FetchError, match=r"private address.*GLEANERY_ALLOW_HOSTS"):
        fetcher(obey_robots=obey_robots).get(site.url + "/away")
    assert other_site.requests == []


def test_a_private_origin_needs_the_users_grant(site, fetcher):
    with pytest.raises(FetchError, match="private address"):
        fetcher(access=Access(site.url)).get(site.url + "/")
    assert site.requests == []


def test_which_addresses_are_public():
    private = (
        "10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1%lo"
    )
    disguised = "fc00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert not any(map(is_public, f"{private} {disguised}".split()))
    assert all(map(is_public, ["93.184.215.14", "2606:2800:21f:cb07::1"]))


def test_redirects_must_end_and_stay_on_the_web(site, fetcher):
    site.pages |= {"/loop": redirect("/loop"), "/file": redirect("file:///notes.html")}
    with pytest.raises(FetchError, match="limit of 10 times"):
        fetcher().get(site.url + "/loop")
    with pytest.raises(FetchError, match="not a web address"):
        fetcher().get(site.url + "/file")


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [("gzip", gzip.compress), ("br", lambda data: brotli.compress(data, quality=1))],
)
def test_the_size_limit_applies_after_decompression(site, fetcher, encoding, compress):
    site.pages["/small"] = Reply(compress(b"hello"), headers={"Content-Encoding": encoding})
    site.pages["/bomb"] = Reply(compress(b" " * 60 * 2**20), headers={"Content-Encoding": encoding})
    assert fetcher().get(site.url + "/small").body == b"hello"
    with pytest.raises(FetchError, match="limit of 25 MB"):
        fetcher().get(site.url + "/bomb")
    assert site.paths.count("/bomb") == 1


def test_a_proxy_carries_the_requests_and_the_address_policy_still_holds(site, other_site, fetcher):
    other_site.pages[site.url + "/"] = "by proxy"
    fetch = fetcher(proxy=f"http://me:pw@127.0.0.1:{other_site.port}").get
    assert fetch(site.url + "/").body == b"by proxy"
    assert (
        other_site.requests[-1].headers["Proxy-Authorization"]
        == "Basic " + base64.b64encode(b"me:pw").decode()
    )
    assert site.requests == []
    with pytest.raises(FetchError, match="private address"):
        fetch(other_site.url + "/")


def test_an_untrusted_certificate_is_refused(fetcher):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with (
        closing(Site(tls)) as secure,
        pytest.raises(FetchError, match="certificate is not trusted"),
    ):
        fetcher(allow_hosts=("127.0.0.1",)).get(secure.url + "/")
