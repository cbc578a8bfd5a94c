import threading
from contextlib import closing, contextmanager
from email.utils import formatdate

import pytest
import sqlalchemy as sa
from support.catalogue import cards, page, serve_listing
from support.site import Reply, in_turn, redirect

from gleanery import Workspace
from gleanery.core.errors import FetchError
from gleanery.core.records import utc_now
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.options import FetchOptions, checked_access
from gleanery.scrape.page_cache import PageCache
from gleanery.scrape.pages import Pages
from gleanery.store.database import Database
from gleanery.store.pacing import SharedPacer
from gleanery.store.schema import page_copies

LONG_AGO = "Wed, 01 Jan 2020 00:00:00 GMT"


def tagged(body, tag='"1"', **headers):
    def answer(request):
        if request.headers.get("If-None-Match") == tag:
            return Reply(status=304)
        return Reply(body, headers={"ETag": tag, **headers})

    return answer


def conditions(request):
    return {name: value for name, value in request.headers.items() if name.startswith("If-")}


def text_at(pages, url):
    return pages.retry_until_ok(url, lambda: pages.get(url)).tree.root.text


class Runs:
    """Runs of one recipe, each with fresh Pages."""

    def __init__(self, site, database, recipe_id):
        self.site, self.database, self.recipe_id = site, database, recipe_id

    @contextmanager
    def start(self, is_first=False, headers=None):
        options = FetchOptions(
            checked_access(self.site.url, headers or {}, {}, None), delay=0, concurrency=3
        )
        with closing(Pages(Fetcher(options, SharedPacer(self.database)))) as pages:
            pages.cache = PageCache(self.database, None if is_first else self.recipe_id)
            yield pages
            with self.database.write() as connection:
                pages.cache.store(connection, self.recipe_id)

    def get(self, path, **options):
        """The page's text in a run of its own, and how many pages were unchanged."""
        with self.start(**options) as pages:
            return text_at(pages, self.site.url + path), pages.cache.unchanged

    @property
    def stored(self):
        with self.database.read() as connection:
            rows = connection.execute(sa.select(page_copies.c.url, page_copies.c.body))
            return {url.removeprefix(self.site.url): body for url, body in rows}


@pytest.fixture
def runs(site, other_site, location):
    with Workspace.open(location) as workspace:
        recipe_id = workspace.scrape(serve_listing(other_site, pages=1)).recipe_id
    with closing(Database(location)) as database:
        yield Runs(site, database, recipe_id)


def test_an_unchanged_page_is_read_from_its_copy_in_its_own_encoding(site, runs):
    kind = {"Content-Type": "text/html; charset=koi8-r"}
    site.pages["/"] = tagged("<p>Привет".encode("koi8-r"), **kind)
    assert [runs.get("/", is_first=True), runs.get("/")] == [("Привет", 0), ("Привет", 1)]
    assert conditions(site.requests[-1]) == {"If-None-Match": '"1"'}


def test_a_changed_page_replaces_its_copy_which_is_compressed(site, runs):
    site.pages["/"] = tagged(page(cards(1, 50)))
    runs.get("/")
    assert len(runs.stored["/"]) < len(cards(1, 50)) / 3
    site.pages["/"] = tagged("<p>new", '"2"')
    assert [runs.get("/"), runs.get("/")] == [("new", 0), ("new", 1)]


def test_a_date_serves_as_well_as_a_tag_which_a_304_may_bring(site, runs):
    site.pages["/"] = in_turn(
        Reply("<p>old", headers={"Last-Modified": LONG_AGO}),
        Reply(status=304, headers={"ETag": 'W/"7"'}),
    )
    assert [runs.get("/") for _ in range(3)] == [("old", 0), ("old", 1), ("old", 1)]
    assert [conditions(r) for r in site.requests if r.path == "/"] == [
        {},
        {"If-Modified-Since": LONG_AGO},
        {"If-Modified-Since": LONG_AGO, "If-None-Match": 'W/"7"'},
    ]


def test_a_page_that_cannot_be_asked_about_loses_its_copy(site, runs):
    for headers in (
        {},
        {"ETag": '"2"', "Cache-Control": "private, No-Store"},
        {"ETag": '"2"', "Vary": "*"},
        {"ETag": '"\xff"', "Last-Modified": "yesterday"},
        {"Last-Modified": formatdate(2**32, usegmt=True)},
    ):
        site.pages["/"] = tagged("<p>old")
        runs.get("/")
        site.pages["/"] = Reply("<p>new", headers=headers)
        assert (runs.get("/"), runs.stored) == (("new", 0), {})


def test_validators_go_only_to_the_address_that_gave_them(site, runs):
    site.pages |= {"/": redirect("/a"), "/a": tagged("<p>a"), "/b": tagged("<p>b")}
    assert [runs.get("/"), runs.get("/")] == [("a", 0), ("a", 1)]
    site.pages["/"] = redirect("/b")
    assert runs.get("/") == ("b", 0)
    assert [r.path for r in site.requests if conditions(r)] == ["/a"]


def test_a_copy_is_not_used_for_a_request_with_other_headers(site, runs):
    site.pages["/"] = lambda r: tagged(f"<p>{r.headers['Accept-Language']}")(r)
    for language in ("en", "de"):
        assert runs.get("/", headers={"Accept-Language": language}) == (language, 0)


def test_a_304_that_nobody_asked_for_is_a_failure(site, runs):
    site.pages["/"] = Reply(status=304)
    with pytest.raises(FetchError, match=r"304.*did not ask"):
        runs.get("/")


def test_prefetched_pages_are_conditional_and_no_sql_runs_on_the_fetch_loop(site, runs):
    site.pages |= {f"/{n}": tagged(f"<p>{n}") for n in "abc"}
    urls, threads = [f"{site.url}/{n}" for n in "abc"], set()

    def note(*arguments):
        threads.add(threading.current_thread().name)

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        for unchanged in (0, 3):
            with runs.start() as pages:
                pages.prefetch(urls)
                assert [text_at(pages, url) for url in urls] == list("abc")
                pages.get(urls[0])  # counts once, however often it is asked for
                assert pages.cache.unchanged == unchanged
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
    assert threads and "gleanery-fetch" not in threads


def test_copies_that_a_run_did_not_use_are_forgotten(site, runs):
    site.pages |= {f"/{n}": tagged(f"<p>{n}") for n in "abc"}
    runs.get("/a"), runs.get("/b")
    since = utc_now()
    with runs.start() as pages:
        text_at(pages, site.url + "/b"), text_at(pages, site.url + "/c")
        with runs.database.write() as connection:
            pages.cache.forget_unused(connection, runs.recipe_id, since)
    assert runs.stored.keys() == {"/b", "/c"}
