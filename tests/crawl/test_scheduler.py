import gzip
import itertools
import sqlite3
import zlib
from urllib.parse import parse_qs, urlsplit

import pytest
from support.site import Reply, in_turn, redirect
from support.venue import marked, page, paths

from gleanery import GleaneryError, UsageError


def word(number):
    return "".join("abcdefghij"[int(digit)] for digit in f"{number:04}")


def test_pages_are_fetched_breadth_first_and_stored(site, other_site, each_workspace):
    site.pages = {
        "/": page("Home", "", "/a", "/b", other_site.url, "/a#top", "/a?utm_source=mail"),
        "/a": page("A", "<p>Some <b>bold</b> text</p>", "/a/deep"),
        "/b": page("B", "", "/"),
        "/a/deep": page("Deep"),
    }
    crawl = each_workspace.crawl(site.url, sitemaps=False)
    assert (crawl.status, crawl.complete, crawl.stop_reason) == ("completed", True, "end_of_site")
    assert (site.paths, other_site.requests, crawl.pages) == (["/", "/a", "/b", "/a/deep"], [], 4)
    stored = each_workspace.page(f"{site.url}/a")
    assert "Some **bold** text" in stored["md"]
    assert (stored["html"], stored["extraction_status"]) == (site.pages["/a"], "completed")
    assert [(one["id"], one["pages"]) for one in each_workspace.crawls()] == [(crawl.job_id, 4)]


def test_the_tables_of_a_crawl_can_be_read_with_sql(site, workspace, tmp_path):
    site.pages = {"/": marked("Night Swim")}
    crawl = workspace.crawl(site.url)
    with sqlite3.connect(tmp_path / "workspace.db") as db:
        assert db.execute("select id, status from crawl_jobs").fetchall() == [
            (crawl.job_id, "completed")
        ]
        assert db.execute("select status, fetch_attempts from discovered_urls").fetchall() == [
            ("fetched", 1)
        ]
        html = db.execute("select html from pages").fetchone()[0]
        assert zlib.decompress(html).decode() == site.pages["/"]
        assert db.execute("select title, review_status from extracted_events").fetchall() == [
            ("Night Swim", "pending_review")
        ]


@pytest.mark.parametrize("concurrency", [1, 8])
def test_max_pages_caps_fetches(site, workspace, concurrency):
    site.pages = {"/": page("Home", "", *(f"/{word(n)}" for n in range(40)))}
    site.fallback = lambda request: page(request.path)
    crawl = workspace.crawl(site.url, max_pages=10, concurrency=concurrency)
    assert (len(site.paths), crawl.pages, crawl.left) == (10, 10, 31)
    assert (crawl.complete, crawl.stop_reason) == (True, "max_pages")


def test_patterns_choose_the_pages(site, workspace):
    site.pages = {"/": page("Home", "", "/events/one", "/events/past/two", "/shop")}
    site.fallback = lambda request: page(request.path)
    crawl = workspace.crawl(site.url, include="/events/*", exclude=["past"], sitemaps=False)
    assert site.paths == ["/", "/events/one"]
    assert paths(workspace, crawl, "skipped") == {
        "/events/past/two": "It matches an exclude pattern.",
        "/shop": "It matches no include pattern.",
    }


@pytest.mark.parametrize("included", [False, True])
def test_subdomains_are_left_alone_unless_included(site, workspace, included):
    """The site stands in as the proxy, so that no name is looked up."""
    home, shop = "http://venue.test/", "http://shop.venue.test/"
    site.pages = {home: page("Home", "", shop, "http://othervenue.test/"), shop: page("Shop")}
    context = workspace._context
    context.settings = context.settings.overridden(allow_hosts="venue.test,shop.venue.test")
    crawl = workspace.crawl(home, include_subdomains=included, proxy=site.url, sitemaps=False)
    assert [url for url in site.paths if "robots" not in url] == [home, shop][: 1 + included]
    assert crawl.pages == 1 + included


def test_sitemaps_bring_pages_that_no_link_leads_to(site, workspace):
    listed = f"<urlset><url><loc>{site.url}/hidden?a=1&amp;b=2</loc></url></urlset>"
    site.pages = {
        "/robots.txt": f"Sitemap: {site.url}/index.xml",
        "/index.xml": f"<sitemapindex><loc>{site.url}/map.xml.gz</loc></sitemapindex>",
        "/map.xml.gz": Reply(gzip.compress(listed.encode()), 200, {"Content-Type": "x/gzip"}),
        "/": page("Home"),
        "/hidden?a=1&b=2": page("Hidden"),
    }
    assert workspace.crawl(site.url, sitemaps=False).pages == 1
    assert list(paths(workspace, workspace.crawl(site.url), "fetched")) == ["/", "/hidden?a=1&b=2"]


def test_a_search_term_decides_what_is_fetched_first(site, workspace):
    links = "".join(f'<li><a href="/{word(n)}">Item</a></li>' for n in range(20))
    links += '<li><a href="/x">Artist talk</a><li><a href="/y">A talk by an artist</a>'
    site.pages = {"/": page("Home", f"<ul>{links}</ul>", "/exhibitions")}
    site.fallback = lambda request: page(request.path)
    term = '"artist talk" OR exhibition'
    workspace.crawl(site.url, search_term=term, max_pages=3, sitemaps=False)
    assert sorted(site.paths) == ["/", "/exhibitions", "/x"]


def test_a_search_term_finds_a_letter_with_a_stroke(site, workspace):
    links = "".join(f'<li><a href="/{word(n)}">Item</a></li>' for n in range(20))
    site.pages = {"/": page("Home", f'<ul>{links}<li><a href="/x">Łódź</a></ul>')}
    site.fallback = lambda request: page(request.path)
    workspace.crawl(site.url, search_term="lodz", max_pages=2, sitemaps=False)
    assert sorted(site.paths) == ["/", "/x"]


def with_a_chain(site, *first_links):
    """Ten real pages, each reached only from the one before."""
    site.pages = {"/": page("Home", "", *first_links, f"/{word(0)}")}
    for n in range(10):
        site.pages[f"/{word(n)}"] = page(word(n), "", *[f"/{word(n + 1)}"] * (n < 9))
    return set(site.pages)


def test_an_endless_calendar_does_not_eat_the_budget(site, workspace):
    def month(request):
        at = int(parse_qs(urlsplit(request.path).query).get("month", [0])[0])
        return page(f"Month {at}", "No events", *(f"/cal?month={at + n}" for n in (-1, 1, 12)))

    real, site.fallback = with_a_chain(site, "/cal?month=0"), month
    crawl = workspace.crawl(site.url, sitemaps=False)
    assert real <= set(site.paths[:20])
    assert (crawl.stop_reason, len(site.paths) < 40) == ("end_of_site", True)


def test_facets_do_not_eat_the_budget(site, workspace):
    choices = [f"{name}={v}" for name in ("colour", "size", "brand", "sort") for v in "abc"]

    def view(request):
        chosen = set(filter(None, urlsplit(request.path).query.split("&")))
        return page("Shop", "", *("/shop?" + "&".join(sorted({*chosen, c})) for c in choices))

    real, site.fallback = with_a_chain(site, "/shop"), view
    crawl = workspace.crawl(site.url, sitemaps=False)
    assert real <= set(site.paths[:30])
    assert crawl.stop_reason == "end_of_site"


@pytest.mark.parametrize("name", ["PHPSESSID", "visit"])
def test_session_ids_make_no_new_pages(site, workspace, name):
    serial = itertools.count(1)

    def answer(request):
        token = f"f3a9c07b{next(serial):04}d1e"
        title = urlsplit(request.path).path
        return page(title, "", *(f"{path}?{name}={token}" for path in ("/", "/a", "/b", "/c")))

    site.fallback = answer
    crawl = workspace.crawl(site.url, sitemaps=False)
    assert (crawl.pages, len(site.paths)) == (4, 4)


def test_what_is_not_a_page_is_skipped_with_its_reason(site, workspace):
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/": page("Home", "", "/plan.pdf", "/download", "/private", "/old", "/copy", "/new"),
        "/download": Reply(b"%PDF-1.7", 200, {"Content-Type": "application/pdf"}),
        "/old": redirect("/new"),
        "/new": page("New"),
        "/copy": page("New"),
    }
    crawl = workspace.crawl(site.url, sitemaps=False)
    assert (crawl.complete, crawl.pages, crawl.failed) == (True, 2, 0)
    skipped = paths(workspace, crawl, "skipped")
    assert skipped["/plan.pdf"] == "It is a .pdf file."
    assert "application/pdf" in skipped["/download"]
    assert "robots.txt" in skipped["/private"]
    assert not {"/plan.pdf", "/private"} & set(site.paths)


def test_a_bad_page_is_listed_and_can_be_retried(site, each_workspace):
    site.pages = {
        "/": page("Home", "", "/flaky", "/dead", "/deep", "/fine"),
        "/flaky": in_turn(Reply(status=500), marked("Night Swim", "2031-03-04", "/behind")),
        "/deep": "<div>" * 100_000,
        "/fine": page("Fine"),
        "/behind": page("Behind"),
    }
    crawl = each_workspace.crawl(site.url, attempts=1, sitemaps=False)
    assert (crawl.stop_reason, crawl.pages, crawl.failed) == ("pages_failed", 2, 3)
    assert "3 pages failed" in crawl.warnings[0]
    assert "404" in paths(each_workspace, crawl, "failed")["/dead"]
    again = each_workspace.retry_crawl("latest")
    assert (again.job_id, again.pages, again.failed) == (crawl.job_id, 4, 2)
    assert (again.entities, site.paths.count("/fine")) == ({"events": 1}, 1)


def test_a_site_that_starts_to_refuse_leaves_the_crawl_incomplete(site, workspace):
    home = page("Home", "", *(f"/{word(n)}" for n in range(50)))
    site.pages, site.fallback = {"/": in_turn(home, Reply(status=403))}, Reply(status=403)
    crawl = workspace.crawl(site.url)
    assert (crawl.complete, crawl.stop_reason) == (False, "refused")
    assert len(site.paths) < 20


def test_a_first_page_that_cannot_be_had_is_an_error(site, workspace):
    with pytest.raises(GleaneryError, match="404"):
        workspace.crawl(site.url)
    assert workspace.crawls()[0]["status"] == "failed"
    site.pages = {"/": page("Home")}
    assert workspace.retry_crawl("latest").pages == 1


def test_a_second_crawl_follows_stored_pages_without_fetching_them(site, each_workspace):
    site.pages = {
        "/": page("Home", "", "/a"),
        "/a": marked("Night Swim", "2031-03-04", "/b"),
        "/b": marked("Dawn Chorus"),
    }
    first = each_workspace.crawl(site.url, max_pages=2, sitemaps=False)
    second = each_workspace.crawl(site.url, sitemaps=False)
    assert site.paths == ["/", "/a", "/b"]
    assert (second.pages, second.reused) == (3, 2)
    assert (first.entities, second.entities) == ({"events": 1}, {"events": 2})
    assert len(each_workspace.entities("events")) == 2
    each_workspace.crawl(site.url, refresh=True, sitemaps=False)
    assert site.paths == ["/", "/a", "/b"] * 2


def test_only_pages_that_scripts_fill_in_go_to_the_browser(site, workspace, chromium):
    fill = "document.getElementById('app').innerHTML = '<h2>Filled</h2><a href=/inner>In</a>'"
    site.pages = {
        "/": page("Home", "", "/app"),
        "/app": f"<html><body><div id=app></div><script>{fill}</script>",
        "/inner": page("Inner"),
    }
    crawl = workspace.crawl(site.url, sitemaps=False)
    engines = [one["engine"] for one in workspace.crawl_pages(crawl.job_id)]
    assert engines == ["http", "browser", "http"]
    assert "## Filled" in workspace.page(f"{site.url}/app")["md"]


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"max_pages": 0}, "max_pages"),
        ({"search_term": '"open'}, "not closed"),
        ({"include": [""]}, "cannot be empty"),
        ({"engine": "curl"}, "no engine"),
        ({"extract": False, "type": "events"}, "switched off"),
    ],
)
def test_wrong_arguments_are_refused_before_any_fetch(site, workspace, given, complaint):
    with pytest.raises(UsageError, match=complaint):
        workspace.crawl(site.url, **given)
    assert (site.requests, workspace.crawls()) == ([], [])
