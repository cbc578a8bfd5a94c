"""What a site sends in place of a page, on a first crawl and over a good copy."""

import itertools

import pytest
from support.site import Reply, in_turn, redirect
from support.venue import marked, page, paths

from gleanery import GleaneryError

NAMES = ("Night Swim", "Dawn Chorus", "Kiln Songs", "Salt Choir", "Iron Lullaby", "Paper Moon")
LOGIN = page("Members", "<form><input name=user><input type=password></form>")
_serial = itertools.count(7001)


def welsh(request):
    """In a language of which Gleanery has no words, and never twice the same."""
    return page("Arafwch", f"<p>Gormod o geisiadau. Rhif y cais: {next(_serial)}</p>")


BAD = {
    "rate limit": page("Slow down", "<p>You are making too many requests.</p>"),
    "maintenance": page("Wartungsarbeiten", "<p>Wir sind bald wieder für Sie da.</p>"),
    "challenge": page("Un instant…", "<form id=challenge-form></form>"),
    "login": LOGIN,
    "redirect to the login": redirect("/login"),
    "unknown language": welsh,
    "plain text": Reply("Too Many Requests", 200, {"Content-Type": "text/plain"}),
    "error as JSON": Reply(
        '{"error": "Rate limit exceeded"}', 200, {"Content-Type": "application/json"}
    ),
    "blank": "",
    "cut off": marked("Half")[:-40] + "<div><ul><li><a hr",
    "status 403": Reply(status=403),
    "status 503": Reply(status=503),
}


def serve(site, bad=None, numbers=(4, 5)):
    site.pages = {"/": page("Kiln Hall", "", "/login", *(f"/e/{n}" for n in range(6)))}
    site.pages |= {f"/e/{n}": marked(name) for n, name in enumerate(NAMES)} | {"/login": LOGIN}
    if bad is not None:
        site.pages |= {f"/e/{n}": bad for n in numbers}
    site.requests.clear()


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_page_is_retried_is_not_stored_and_is_fetched_next_time(site, workspace, kind):
    serve(site, BAD[kind])
    crawl = workspace.crawl(site.url)
    assert (crawl.complete, crawl.stop_reason) == (False, "pages_failed")
    assert {"/e/4", "/e/5"} <= set(paths(workspace, crawl, "failed"))
    # Whichever notice in unknown words is parsed first passes, until the other gives it away.
    requests = {"status 403": [1, 1], "unknown language": [3, 4]}.get(kind, [3, 3])
    assert sorted(map(site.paths.count, ("/e/4", "/e/5"))) == requests
    with pytest.raises(GleaneryError, match="No crawl has stored"):
        workspace.page(f"{site.url}/e/4")
    serve(site)
    again = workspace.crawl(site.url)
    assert (again.complete, again.entities) == (True, {"events": 6})


@pytest.mark.parametrize("kind", [*BAD, "not found", "redirect home", "redirect away", "JSON"])
def test_a_bad_page_leaves_the_good_copy_and_its_entities(site, other_site, workspace, kind):
    elsewhere = {
        "not found": page("Page not found"),
        "JSON": Reply('{"code": 17}', 200, {"Content-Type": "application/json"}),
        "redirect home": redirect("/"),
        "redirect away": redirect(other_site.url),
    }
    serve(site)
    workspace.crawl(site.url)
    serve(site, (BAD | elsewhere)[kind], [4])
    assert not workspace.crawl(site.url, refresh=True).complete
    assert workspace.page(f"{site.url}/e/4")["title"] == NAMES[4]
    assert workspace.entities(status="vanished") == []
    serve(site, marked(NAMES[4], "2031-05-05"), [4])
    assert workspace.crawl(site.url).complete
    assert [path for path in site.paths if "/e/" in path] == ["/e/4"]


def test_a_page_that_is_bad_once_costs_nothing(site, workspace):
    serve(site, in_turn(BAD["rate limit"], "", marked(NAMES[4])), [4])
    crawl = workspace.crawl(site.url, max_pages=8, sitemaps=False)
    assert (crawl.complete, crawl.entities) == (True, {"events": 6})


@pytest.mark.parametrize("answer", [Reply(status=404), page("Seite nicht gefunden"), redirect("/")])
def test_dead_links_and_account_pages_leave_the_crawl_complete(site, workspace, answer):
    serve(site, answer)
    site.pages["/"] += '<a href="/mon-compte">Compte</a><a href="/wp-admin/">Admin</a>'
    site.pages |= {"/mon-compte": redirect("/login"), "/wp-admin/": Reply(status=403)}
    crawl = workspace.crawl(site.url)
    assert (crawl.complete, crawl.entities) == (True, {"events": 4})
    assert site.paths.count("/e/4") == site.paths.count("/mon-compte") == 1
    serve(site)
    assert workspace.crawl(site.url).entities == {"events": 6}


def test_a_notice_that_was_stored_before_its_twin_showed_it_up_is_taken_back(site, each_workspace):
    serve(site, welsh, [0, 5])
    assert each_workspace.crawl(site.url, max_pages=3).complete  # one alone cannot be told
    crawl = each_workspace.crawl(site.url)
    assert {"/e/0", "/e/5"} <= set(paths(each_workspace, crawl, "failed"))
    serve(site)
    assert each_workspace.retry_crawl("latest").entities == {"events": 6}


def test_a_bad_first_page_is_an_error(site, workspace):
    site.pages = {"/": BAD["maintenance"]}
    with pytest.raises(GleaneryError, match="down"):
        workspace.crawl(site.url)


def test_a_site_that_goes_down_is_soon_left_alone(site, workspace):
    home = page("Kiln Hall", "", *(f"/e/{n}" for n in range(50)))
    site.pages, site.fallback = {"/": in_turn(home, BAD["maintenance"])}, BAD["maintenance"]
    crawl = workspace.crawl(site.url, attempts=1)
    assert (crawl.stop_reason, len(site.paths) < 20) == ("refused", True)


def test_a_long_retry_after_ends_the_crawl_and_keeps_its_queue(site, workspace):
    serve(site, Reply(status=429, headers={"Retry-After": "86400"}), [2])
    crawl = workspace.crawl(site.url, concurrency=1)
    assert (crawl.complete, crawl.stop_reason, crawl.left) == (False, "refused", 4)
    assert "Retry-After" in crawl.warnings[0]


def test_an_empty_shell_does_not_replace_a_page(site, workspace):
    serve(site)
    workspace.crawl(site.url)
    serve(site, "<html><body><div id=app></div><script src=/app.js></script></body></html>", [4])
    assert not workspace.crawl(site.url, refresh=True, engine="http").complete
    assert workspace.entities(status="vanished") == []


@pytest.mark.parametrize(
    "body",
    [
        "<img src='/{n}.jpg'><p>Photo {m} of 90</p>",
        "<p>Week of 2031-03-{m}</p><a href='/p/{m}'>On</a>",
    ],
)
def test_pages_that_differ_in_their_picture_or_link_are_no_notices(site, workspace, body):
    site.pages = {"/": page("Kiln Hall", "", *(f"/p/{n}" for n in range(4)))}
    site.pages |= {f"/p/{n}": page("Archive", body.format(n=n, m=n + 20)) for n in range(4)}
    crawl = workspace.crawl(site.url, extract=False)
    assert (crawl.complete, crawl.pages) == (True, 5)
