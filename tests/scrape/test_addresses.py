"""Several addresses in one recipe."""

import pytest
from support.apis import by_page, records, serve_api
from support.catalogue import cards, page, titles
from support.site import Reply

from gleanery import Workspace
from gleanery.core.errors import FetchError, UsageError

SIZES = {"oil": 12, "ink": 4, "wax & gum": 7}


def serve(site, name, size, start=1, caption=""):
    """A listing of five works a page."""
    path, end = f"/list/{name}".replace(" & ", "%20%26%20"), start + size - 1
    for number, first in enumerate(range(start, end + 1, 5), 1):
        link = f'<a class="next" href="?page={number + 1}">Next</a>' if first + 5 <= end else ""
        body = f'{caption}<div id="works">{cards(first, min(first + 4, end))}</div>{link}'
        site.pages[path + (f"?page={number}" if number > 1 else "")] = page(body)
    return site.url + path


@pytest.fixture
def urls(site):
    return [serve(site, name, size, 100 * n + 1) for n, (name, size) in enumerate(SIZES.items())]


def by_address(workspace, run):
    found = {}
    for row in workspace.rows(run.dataset_id):
        found.setdefault(row["listing_url"], []).append(row["title"])
    return found


def everything(urls):
    return {
        url: titles(size, 100 * n + 1)
        for n, (url, size) in enumerate(zip(urls, SIZES.values(), strict=True))
    }


def test_each_row_says_which_address_it_came_from(workspace, urls):
    run = workspace.scrape(urls, name="works")
    assert (run.complete, run.pages, by_address(workspace, run)) == (True, 6, everything(urls))
    assert by_address(workspace, workspace.run("works")) == everything(urls)
    assert not workspace.changes("works")["added"]


def test_a_name_in_the_url_takes_each_value(site, workspace, urls):
    run = workspace.scrape(site.url + "/list/{medium}", each={"medium": list(SIZES)})
    assert by_address(workspace, run) == everything(urls)


def test_the_command_takes_urls_a_file_and_values(site, cli, urls, tmp_path):
    (tmp_path / "more.txt").write_text(f"# the rest\n{urls[1]}\n\n{urls[2]}\n")
    done = cli("scrape", urls[0], "--urls", "more.txt", "--format", "csv")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 24)
    done = cli(
        "scrape",
        site.url + "/list/{m}",
        "--each",
        "m=ink",
        "--each",
        "m=oil",
        "--fields",
        "title,listing_url",
        "--format",
        "csv",
    )
    assert (done.returncode, done.stdout.splitlines()[0], len(done.stdout.splitlines())) == (
        0,
        "title,listing_url",
        17,
    )


@pytest.mark.parametrize("broken", [0, 1, 2])
@pytest.mark.parametrize(
    "reply", [Reply(status=500), Reply(status=404), page("<h2>Something went wrong</h2>")]
)
def test_an_address_that_fails_loses_no_others_rows(site, workspace, urls, broken, reply):
    workspace.scrape(urls, name="works")
    site.pages[urls[broken].removeprefix(site.url)] = reply
    others = {url: found for url, found in everything(urls).items() if url != urls[broken]}
    for run in (workspace.run("works"), workspace.scrape(urls, name="new", relearn=True)):
        assert (run.complete, by_address(workspace, run)) == (False, others)
        assert run.warnings[0].startswith(urls[broken])
        assert "1 of 3 addresses failed." in run.warnings


def test_if_all_fail_the_first_error_is_raised(site, workspace):
    with pytest.raises(FetchError, match="/a"):
        workspace.scrape([f"{site.url}/a", f"{site.url}/b"])


@pytest.mark.parametrize("empty", [0, 1])
@pytest.mark.parametrize(
    "offers",
    ["", f'<h2>Popular</h2><div id="works">{cards(900, 903)}</div>'],
    ids=["bare", "offers"],
)
def test_an_address_with_no_results_is_no_failure(site, workspace, urls, empty, offers):
    site.pages[urls[empty].removeprefix(site.url)] = page(f"<p>No results found.</p>{offers}")
    for run in (workspace.scrape(urls, name="works"), workspace.run("works")):
        assert (run.complete, len(by_address(workspace, run))) == (True, 2)


def test_each_address_is_held_to_its_own_total(site, workspace):
    whole = serve(site, "oil", 12, caption="<p>12 results</p>")
    short = serve(site, "ink", 7, 101, caption="<p>9 results</p>")
    run = workspace.scrape([whole, short])
    assert (run.complete, run.items) == (False, 19)
    assert run.warnings[0].startswith(f"{short}: The page says '9 results', but 7 items")


def test_pages_are_limited_for_each_address_and_rows_for_all(workspace, urls):
    assert [
        len(found) for found in by_address(workspace, workspace.scrape(urls, pages=1)).values()
    ] == [5, 4, 5]
    assert [
        len(found) for found in by_address(workspace, workspace.scrape(urls, items=14)).values()
    ] == [12, 2]


def test_an_item_of_two_listings_is_a_row_of_each_unless_there_is_a_key(site, workspace):
    urls = [serve(site, "oil", 7), serve(site, "new", 7, 5)]
    assert workspace.scrape(urls).items == 14
    assert workspace.scrape(urls, key="link").items == 11
    assert workspace.scrape(urls, key="link,listing_url").items == 14


def test_each_value_of_a_form_is_searched_for(site, workspace):
    form = '<form method="post"><input name="q"><button>Search</button></form>'
    found = {b"q=oil": cards(1, 5), b"q=ink": cards(11, 14), b"q=wax": "<p>No results found.</p>"}
    site.pages["/search"] = lambda request: page(form + found.get(request.body, ""))
    url, each = f"{site.url}/search", {"medium": "wax,oil,ink"}
    first = workspace.scrape(url, fill={"q": "{medium}"}, each=each, name="works")
    for run in (first, workspace.run("works")):
        rows = list(workspace.rows(run.dataset_id))
        assert (run.complete, [row["title"] for row in rows]) == (True, titles(5) + titles(4, 11))
        assert [row["listing_medium"] for row in rows] == ["oil"] * 5 + ["ink"] * 4


def test_a_short_first_listing_does_not_hide_the_others_pages(workspace, urls):
    assert workspace.scrape([urls[1], urls[0]]).items == 16


def test_apis_on_two_sites_page_each_by_itself(site, other_site, workspace):
    urls = [serve_api(site, by_page(records(4))), serve_api(other_site, by_page(records(25, 101)))]
    run = workspace.scrape(urls, headers={"X-Key": "mine"})
    assert (run.complete, by_address(workspace, run)) == (
        True,
        {urls[0]: titles(4), urls[1]: titles(25, 101)},
    )
    assert not any("X-Key" in request.headers for request in other_site.requests)


def test_an_interrupted_run_goes_on_at_its_address(site, workspace, urls):
    def interrupt(progress):
        if progress.pages == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        workspace.scrape(urls, on_progress=interrupt)
    [run] = workspace.resume()
    assert (run.complete, by_address(workspace, run)) == (True, everything(urls))


def test_a_recipe_file_keeps_the_addresses(site, workspace, urls, tmp_path, monkeypatch):
    workspace.scrape([site.url + "/list/{m}", urls[2]], each={"m": "oil,ink"}, name="works")
    workspace.export_recipe("works", tmp_path / "works.toml")
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "127.0.0.1")
    with Workspace.open(tmp_path / "other.db") as other:
        assert by_address(other, other.run(tmp_path / "works.toml")) == everything(urls)


@pytest.mark.parametrize(
    ("url", "each", "message"),
    [
        ("/list/{a}", {"b": "1"}, r"no URL or filled value has \{b\}"),
        ("/list/{a}/{b}", {"a": "1"}, "no values are given for b"),
        ("/list/{a}", {"a": ""}, "No values"),
        ("/{a}/{b}", {"a": list(range(200)), "b": list(range(200))}, "at most 10,000 addresses"),
    ],
)
def test_names_and_values_must_fit(site, workspace, url, each, message):
    with pytest.raises(UsageError, match=message):
        workspace.scrape(site.url + url, each=each)
    assert not site.requests


def test_each_address_keeps_its_own_heading_and_one_with_nothing_gives_no_rows(site, workspace):
    urls = [
        serve(site, name, size, 100 * size, caption=f"<h2>Works in {name}</h2>")
        for name, size in (("oil", 1), ("ink", 8), ("wax", 7))
    ]
    apology = "<p>Sorry, we could not find anything here.</p><h2>You may also like</h2>"
    site.pages["/list/clay"] = page(f'{apology}<div id="works">{cards(1, 4)}</div>')
    run = workspace.scrape([*urls, f"{site.url}/list/clay"])
    found = {(row["listing_url"], row["section"]) for row in workspace.rows(run.dataset_id)}
    assert found == {(url, f"Works in {url[-3:]}") for url in urls}
