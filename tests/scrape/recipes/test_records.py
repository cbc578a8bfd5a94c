"""Sources, recipes and datasets, as they are kept and reused."""

import json

import pytest
from support.catalogue import cards, next_link, page, path_of, serve_listing, titles
from support.site import Reply

from gleanery import NotFoundError, UsageError, Workspace
from gleanery.workspace.users import UserWorkspace


def test_a_source_has_its_structure_sample_validation_and_usage(site, each_workspace):
    url = serve_listing(site)
    source = each_workspace.source(each_workspace.scrape(url).source_id)
    navigation = source["pagination"]["navigation_schema"]
    assert (source["url"], source["domain"], source["pagination"]["confidence"]) == (
        url,
        "127.0.0.1",
        "high",
    )
    assert (navigation["item_selector"], navigation["next_selector"]) == ("div.card", "a.next")
    assert (navigation["href_template"], navigation["page_param"]) == (url + "?page={page}", "page")
    assert {f["name"]: f["selector"] for f in source["content_structure"]["typical_fields"]} == {
        "title": "h3 a",
        "link": "h3 a",
        "artist": ".artist",
        "price": ".price",
        "currency": ".price",
        "date": ".date",
    }
    assert [item["title"] for item in source["sample"]["sample_items"]] == titles(5)
    assert titles(1)[0] in source["sample"]["markdown_excerpt"]
    assert source["pagination"]["ai_analysis"]["model_used"] is None
    assert (source["validation"]["status"], source["validation"]["success_rate"]) == (
        "validated",
        1,
    )
    assert source["usage_stats"]["avg_items_per_page"] == 5


def test_a_source_and_its_recipe_are_reused_by_canonical_url(site, each_workspace):
    url = serve_listing(site)
    site.pages["/list?utm_source=mail"] = site.pages["/list"]
    first = each_workspace.scrape(url, pages=1)
    second = each_workspace.scrape(url + "?utm_source=mail#top")
    named = each_workspace.scrape(url, name="works")
    assert first.source_id == second.source_id == named.source_id
    assert first.recipe_id == second.recipe_id != named.recipe_id
    assert (first.items, second.items) == (5, 20)
    source = each_workspace.source(url)
    assert (
        source["version"],
        source["usage_stats"]["recipe_count"],
        source["usage_stats"]["total_scrapes"],
    ) == (1, 2, 3)


def test_a_redesigned_page_is_mended_as_a_new_version(site, workspace):
    url = serve_listing(site)
    workspace.scrape(url, name="before")
    site.pages = {path: html.replace('"price"', '"cost"') for path, html in site.pages.items()}
    run = workspace.scrape(url, name="after")
    assert next(workspace.rows("after"))["price"] == 137.5
    assert "Repaired" in run.warnings[0]
    assert [workspace.recipe(name)["source_version"] for name in ("before", "after")] == [1, 2]


def test_a_listing_that_outgrows_its_one_page_is_followed(site, workspace):
    workspace.scrape(serve_listing(site, pages=1))
    assert workspace.scrape(serve_listing(site, pages=3)).items == 15


def test_a_listing_that_grows_a_button_is_not_taken_for_whole(site, workspace, monkeypatch):
    url = serve_listing(site, pages=1)
    workspace.scrape(url, engine="http")
    site.pages["/list"] = page(cards(1, 5) + "<button onclick='more()'>Load more</button>")
    assert workspace.scrape(url, engine="http").stop_reason == "needs_browser"


def test_only_a_complete_run_becomes_the_active_dataset(site, each_workspace):
    url = serve_listing(site)
    good = each_workspace.scrape(url, name="works")
    site.pages[path_of(3)] = Reply(status=500)
    bad = each_workspace.scrape(url, name="works")
    runs = each_workspace.recipe("works")["datasets"]
    assert (runs["active_id"], runs["total_runs"]) == (good.dataset_id, 2)
    assert (runs["last_run"]["status"], runs["last_run"]["errors"]) == ("failed", 1)
    assert [len(list(each_workspace.rows(name))) for name in ("works", bad.dataset_id)] == [20, 10]
    assert [d["stop_reason"] for d in each_workspace.datasets("works")] == [
        "page_failed",
        "no_next_link",
    ]
    assert each_workspace.source("works")["validation"]["success_rate"] == 0.5


def test_a_name_stays_with_its_listing(site, workspace):
    site.pages["/other"] = page(cards(1, 5) + next_link(1, 1))
    workspace.scrape(serve_listing(site), name="works")
    with pytest.raises(UsageError, match="Choose another name"):
        workspace.scrape(site.url + "/other", name="works")


def test_credentials_are_sent_and_never_shown(site, workspace):
    url = serve_listing(site).replace("//", "//me:hunter2@")
    workspace.scrape(url, name="works", headers={"X-Key": "hunter2"}, cookies={"id": "hunter2"})
    sent = site.requests[-1].headers
    assert (sent["X-Key"], sent["Cookie"], sent["Authorization"]) == (
        "hunter2",
        "id=hunter2",
        "Basic bWU6aHVudGVyMg==",
    )
    shown = json.dumps([workspace.source("works"), workspace.recipes(), workspace.datasets()])
    assert "hunter2" not in shown and "bWU6" not in shown


@pytest.mark.parametrize("verb", ["source", "recipe", "dataset", "rows", "resume"])
def test_an_unknown_name_is_named(each_workspace, verb):
    with pytest.raises(NotFoundError, match="'absent'"):
        getattr(each_workspace, verb)("absent")


def test_another_users_names_are_not_shown_with_a_shared_source(site, location, loopback_allowed):
    url = serve_listing(site)
    with Workspace.open(location) as host:
        ann, bo = UserWorkspace(host, "ann"), UserWorkspace(host, "bo")
        ann.scrape(url)
        bo.scrape(url, renames={"artist": "suspect"})
        assert "suspect" in json.dumps(bo.source(url))
        assert "suspect" not in json.dumps([ann.source(url), ann.sources()])
