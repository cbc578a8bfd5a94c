"""Limits, fields, types and deduplication."""

import pytest
from support.catalogue import card, cards, next_link, page, path_of, serve_listing, titles, work

from gleanery import UsageError
from gleanery.scrape.run import job


def test_an_item_limit_stops_within_a_page_and_fetches_no_further(site, scrape):
    run, rows = scrape(serve_listing(site, pages=9), items=12)
    assert (run.complete, run.stop_reason, [r["title"] for r in rows]) == (
        True,
        "item_limit",
        titles(12),
    )
    assert len(site.paths) == 3


def test_a_date_range_stops_a_sorted_listing_early(site, scrape):
    run, rows = scrape(serve_listing(site, pages=9), since=work(8)["date"], until=work(3)["date"])
    assert (run.complete, run.stop_reason) == (True, "date_range")
    assert ([row["title"] for row in rows], len(site.paths)) == (titles(6, 3), 3)


def test_a_date_range_reads_an_unsorted_listing_to_its_end(site, scrape):
    def shuffled(n):
        return card(n, date="2025-06-01" if n == 20 else f"2020-0{n * 5 % 9 + 1}-01")

    run, rows = scrape(
        serve_listing(site, card=shuffled, caption="<p>20 results</p>"), since="2025-01-01"
    )
    assert (run.complete, [row["title"] for row in rows]) == (True, titles(1, 20))


def test_fields_are_chosen_required_and_filled_in(site, scrape):
    def gappy(n):
        return card(
            n, **{"price": "Price on request"} if n == 2 else {"artist": ""} if n == 3 else {}
        )

    url = serve_listing(site, card=gappy, caption="<p>20 results</p>")
    run, rows = scrape(url, fields="price,title", required=["artist"], defaults={"price": "0"})
    assert [list(row.items()) for row in rows[1:3]] == [
        [("price", 0), ("title", work(2)["title"])],
        [("price", 250), ("title", work(4)["title"])],
    ]
    assert (run.complete, run.warnings) == (
        True,
        ["Left out 1 row with no artist, which is required."],
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fields": ["titel"]}, "no field 'titel'. Did you mean title"),
        ({"defaults": {"price": "lots"}}, "must be a number"),
        ({"types": {"price": "money"}}, "cannot be of type"),
        ({"since": "3/4/2025"}, "write a date as"),
        ({"since": "2025-02-01", "until": "2025-01-01"}, "range is empty"),
        ({"since": "2025-02-01", "date_field": "artist"}, "`date_field`: date"),
        ({"pages": 0}, "1 or more"),
        ({"delay": -1}, "delay is -1"),
        ({"engine": "curl"}, "no engine"),
        ({"item_selector": "p["}, "not a CSS selector"),
        ({"output": "rows.doc"}, "Cannot tell the format"),
    ],
)
def test_a_mistaken_option_is_named(site, workspace, options, message):
    with pytest.raises(UsageError, match=message):
        workspace.scrape(serve_listing(site), **options)
    assert workspace.datasets() == []


def test_rows_that_an_earlier_page_had_are_dropped_unless_wanted(site, scrape):
    site.pages["/list"] = page(cards(1, 5) + next_link(1, 2))
    site.pages[path_of(2)] = page(card(5, price="$1.00") + cards(6, 9))
    assert [row["title"] for row in scrape(site.url + "/list")[1]] == titles(9)
    assert scrape(site.url + "/list", keep_duplicates=True)[0].items == 10
    assert scrape(site.url + "/list", key="artist")[0].items == 4


def test_rows_that_share_the_users_key_neither_end_the_run_nor_fall_short(site, scrape):
    def last_is_new(n):
        return card(n, **{"artist": "Kim Oduya"} if n == 30 else {})

    url = serve_listing(site, pages=6, card=last_is_new, caption="<p>30 results</p>")
    run, rows = scrape(url, key="artist")
    assert (run.complete, len(rows), rows[-1]["artist"]) == (True, 5, "Kim Oduya")


def test_one_link_on_two_dates_is_two_rows(site, scrape):
    site.pages["/list"] = page(cards(1, 5) + next_link(1, 2))
    site.pages[path_of(2)] = page(card(5, date="2026-01-01") + cards(6, 9))
    assert scrape(site.url + "/list")[0].items == 10


@pytest.mark.parametrize("commit_pages", [1, 100])
def test_a_late_page_can_change_how_a_whole_column_reads(
    site, each_workspace, monkeypatch, commit_pages
):
    monkeypatch.setattr(job, "STEP_PAGES", commit_pages)

    def late(n):
        lot = f'<span class="lot">{"007" if n == 19 else n + 100}</span></div>'
        return card(n, date=f"{n if n == 20 else n % 12 + 1:02}/03/2025").replace("</div>", lot)

    run = each_workspace.scrape(serve_listing(site, card=late))
    rows = list(each_workspace.rows(run.dataset_id))
    assert [(row["date"], row["lot"]) for row in (rows[0], rows[18])] == [
        ("2025-03-02", "101"),
        ("2025-03-08", "007"),
    ]
    assert run.warnings == []


def test_dates_that_stay_ambiguous_are_reported_and_can_be_settled(site, scrape):
    url = serve_listing(site, card=lambda n: card(n, date=f"0{n % 9 + 1}/03/2025"))
    run, rows = scrape(url)
    assert rows[0]["date"] == "2025-02-03"
    assert "read month first" in run.warnings[0] and "`date_order` to dmy" in run.warnings[0].hint
    run, rows = scrape(url, date_order="dmy")
    assert (rows[0]["date"], run.warnings) == ("2025-03-02", [])


def test_a_value_that_does_not_fit_is_reported_and_its_wording_kept(site, workspace):
    run = workspace.scrape(
        serve_listing(site, card=lambda n: card(n, **{"price": "$5 - $9"} if n == 7 else {}))
    )
    assert list(workspace.rows(run.dataset_id))[6]["price"] is None
    assert [row["price"] for row in workspace.rows(run.dataset_id, displayed=True)][5:7] == [
        "$325.00",
        "$5 - $9",
    ]
    assert "1 value such as '$5 - $9'" in run.warnings[0]


def test_prices_for_different_periods_stay_text(site, scrape):
    url = serve_listing(
        site, card=lambda n: card(n, price=f"£{n}0 per {'day' if n % 3 else 'year'}")
    )
    assert scrape(url)[1][0]["price"] == "£10 per day"
    run, rows = scrape(url, types={"price": "number"})
    assert rows[0]["price"] == 10 and "different periods (day, year)" in run.warnings[0]


def test_a_declared_type_holds_for_its_run_alone(site, scrape):
    url = serve_listing(site)
    row = scrape(url, types={"price": "string"})[1][0]
    assert (row["price"], row["currency"]) == ("$137.50", "USD")
    assert scrape(url)[1][0]["price"] == 137.5


def test_raw_content_is_added_on_request(site, each_workspace):
    run = each_workspace.scrape(
        serve_listing(site, card=lambda n: card(n, artist=f"A\0&#0;{n}x")), raw=True
    )
    row = next(each_workspace.rows(run.dataset_id))
    assert f"[{work(1)['title']}]({site.url}/works/1)" in row["raw_markdown"]
    assert row["raw_html"].startswith('<div class="card"')


@pytest.mark.parametrize(
    ("head", "options"),
    [
        ('<link rel="canonical" href="https://example.org/list">', {}),
        ("<!-- saved from url=(0024)https://example.org/list -->", {}),
        ("", {"base_url": "example.org"}),
    ],
)
def test_a_saved_file_is_read_and_nothing_is_fetched(tmp_path, scrape, head, options):
    path = tmp_path / "my wörks.html"
    path.write_text(page("<p>50 results</p>" + cards(1, 5) + next_link(1, 9), head), "utf-16")
    run, rows = scrape(path.name, **options)
    assert (run.complete, len(rows), rows[0]["link"]) == (True, 5, "https://example.org/works/1")
    assert "one page of a longer listing" in run.warnings[0]


def test_a_missing_file_is_not_taken_for_a_host(scrape):
    with pytest.raises(UsageError, match=r"no file works\.html"):
        scrape("works.html")
