"""The loader, and what its failures mean."""

from contextlib import closing

import pytest
from support.site import Reply
from support.venue import page

from gleanery.core.errors import FetchError
from gleanery.fetch.errors import is_gone, is_not_found, is_transient, page_status
from gleanery.fetch.loader import Loader
from gleanery.html.page_status import Expected

HALL = page("Kiln Hall", "<p>Concerts every Friday, in the old pottery by the river.</p>")


@pytest.fixture
def loader(fetcher):
    with closing(Loader(fetcher())) as loader:
        yield loader


def refresh(path):
    return f'<html><head><meta http-equiv="refresh" content="0; url={path}"></head></html>'


def test_three_refreshes_are_followed_and_a_fourth_is_an_error(site, loader):
    site.pages = {f"/{n}": refresh(f"/{n + 1}") for n in range(4)} | {"/4": HALL}
    document, shape = loader.load(Expected(f"{site.url}/1"))
    assert (document.title, shape.url) == ("Kiln Hall", f"{site.url}/4")
    with pytest.raises(FetchError, match="more than 3 times"):
        loader.load(Expected(f"{site.url}/0"))


@pytest.mark.parametrize(
    ("reply", "meaning", "requests"),
    [
        (page("Slow down", "<p>You are making too many requests.</p>"), "rate_limited", 3),
        (Reply(status=429), "rate_limited", 3),
        (Reply(status=503), "error", 3),
        (page("Page not found", "<p>This page does not exist.</p>"), "not_found", 1),
        (Reply(status=403), None, 1),
    ],
)
def test_a_failure_has_a_status_and_is_retried_if_it_may_pass(
    site, loader, reply, meaning, requests
):
    site.pages["/hall"] = reply
    with pytest.raises(FetchError) as failure:
        loader.load(Expected(f"{site.url}/hall"))
    assert (page_status(failure.value), site.paths.count("/hall")) == (meaning, requests)
    assert is_transient(failure.value) == (meaning is not None)
    assert is_not_found(failure.value) == (meaning == "not_found")
    assert not is_gone(failure.value)


def test_a_caller_may_read_an_answer_that_is_no_page(site, loader):
    site.pages["/data"] = Reply("a,b", 200, {"Content-Type": "text/csv"})
    expected = Expected(f"{site.url}/data")
    assert loader.load(expected, read_other=lambda response: response.body).content == b"a,b"
    with pytest.raises(FetchError, match="not a web page but text/csv"):
        loader.load(expected)


def test_a_page_is_rendered_if_the_browser_is_chosen_or_scripts_build_it(site, fetcher, chromium):
    script = "app.innerHTML = '<h1>Kiln Hall</h1><p>Concerts every Friday.</p>'"
    site.pages["/app"] = f"<html><body><div id=app></div><script>{script}</script></body></html>"
    expected = Expected(f"{site.url}/app")
    with closing(Loader(fetcher(browser_path=chromium))) as loader:
        chosen = loader.load(expected, "browser")
        needed = loader.load(expected, lacks_content=lambda document: not document.select("h1"))
    assert chosen.shape.headings == needed.shape.headings == ("Kiln Hall",)
