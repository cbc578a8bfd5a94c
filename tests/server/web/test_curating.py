import re

import pytest
from playwright.sync_api import expect
from support.curation import approved, link, read
from support.processes import until
from support.venue import marked, page


def pairs_of(workspace, count):
    """Their links, in the order in which they are shown."""
    ids = approved(workspace, *(f"Artist {n // 2}{' Jr' * (n % 2)}" for n in range(2 * count)))
    return [link(workspace, *ids[2 * n : 2 * n + 2], 0.99 - n / 1000) for n in range(count)]


def decisions(workspace, links):
    return "".join(workspace.pair(one)["curator_decision"][0] for one in links)


def test_a_crawl_becomes_a_golden_record_which_is_split_again(site, server, visitor):
    picasso = {"@type": "Person", "name": "Pablo Picasso"}
    site.pages = {
        "/": page("Calendar", "", "/1", "/2", "/3", "/gone"),
        "/1": marked("Paintings", performer=picasso | {"description": "Spanish painter."}),
        "/2": marked("Prints", "2031-05-01", performer=picasso | {"description": "Cubist."}),
        "/3": marked("Opening", "2031-06-01", performer={"@type": "Person", "name": "Jo Ng"}),
    }
    visitor.open(f"{server.url}/crawl")
    visitor.fill("Seed URL", site.url)
    visitor.press("Start crawl")
    visitor.sees_heading("Completed")
    visitor.follow("Errors")
    visitor.sees("404")
    visitor.follow("Review what it found")
    visitor.press("Expand all")
    visitor.sees("description: Cubist.")
    visitor.page.get_by_label("Select Jo Ng").check()
    visitor.follow("Edit Pablo Picasso")
    visitor.fill("Birth year", "long ago")
    visitor.finds_it_accessible()
    visitor.press("Save")
    expect(visitor.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("long ago")
    visitor.was_refused(422)
    visitor.fill("Birth year", "1881")
    visitor.page.keyboard.press("Enter")
    visitor.sees("Edited birth_year")
    visitor.sees("1 entity selected")
    visitor.press("Reject")
    visitor.sees("Rejected the artist 'Jo Ng'")
    visitor.page.get_by_label("Select the pages shown").check()
    visitor.sees("3 pages selected")
    visitor.finds_it_accessible()
    visitor.press("Approve & queue similarity")
    visitor.sees("Approved 2 artists")
    visitor.page.get_by_role("link", name="See the pairs").click()
    visitor.sees("same name")
    expect(visitor.page.locator("mark").first).to_have_text("Spanish painter")
    visitor.finds_it_accessible()
    visitor.page.keyboard.press("p")
    visitor.page.get_by_label("Cubist.").check()
    expect(visitor.page.locator("#result-bio")).to_contain_text("Chosen by a curator")
    visitor.press("Merge")
    visitor.sees("No pair is waiting")
    visitor.go("Golden")
    visitor.sees("2 merged")
    assert "Pablo Picasso,Cubist." in visitor.downloads("CSV")
    visitor.follow("Pablo Picasso")
    visitor.sees("1881")
    visitor.press("Use this")
    visitor.sees("Also: Cubist.")
    visitor.finds_it_accessible()
    visitor.page.get_by_role("checkbox").last.check()
    visitor.press("Split off the ticked")
    visitor.sees("Split into 2 records")
    assert [one["source_count"] for one in server.workspace.golden_records("artists")] == [1, 1]
    visitor.page.locator("#toasts").get_by_text("Undo").click()
    visitor.sees("2 sources")


def test_twenty_pairs_are_decided_with_twenty_keys(server, visitor):
    links = pairs_of(server.workspace, 20)
    visitor.open(f"{server.url}/similarity")
    for key in (keys := "mdmmd" * 4):
        visitor.page.keyboard.press(key)
    visitor.sees("No pair is waiting")
    assert decisions(server.workspace, links) == keys


def test_a_pair_can_be_skipped_and_a_decision_undone(server, visitor):
    links = pairs_of(server.workspace, 34)
    shown = visitor.page.locator("[data-pair]:visible")
    visitor.open(f"{server.url}/similarity")
    for key in "smuudsm":
        visitor.page.keyboard.press(key)
    until(lambda: visitor.page.title() and decisions(server.workspace, links[:4]) == "dpmp")
    visitor.page.reload()
    expect(shown).to_have_attribute("data-pair", links[3])
    for _ in links[3:]:
        expect(shown).to_be_visible()
        visitor.page.keyboard.press("d")
    visitor.follow("Start from the first")
    expect(shown).to_have_attribute("data-pair", links[1])
    assert decisions(server.workspace, links) == "dpm" + "d" * 31


def test_a_pair_decided_elsewhere_is_not_claimed_or_undone(server, visitor):
    links = pairs_of(server.workspace, 3)
    visitor.open(f"{server.url}/similarity")
    server.workspace.merge(links[0], commit=True)
    visitor.page.keyboard.press("m")
    visitor.sees("Already merged elsewhere")
    expect(visitor.page.locator("[data-key=u]")).to_be_disabled()
    visitor.page.get_by_label("Job").focus()
    visitor.page.keyboard.press("d")
    visitor.page.reload()
    assert decisions(server.workspace, links) == "mpp"


def test_records_that_were_never_proposed_can_be_merged(server, visitor):
    approved(server.workspace, "MoMA", "Museum of Modern Art", type="galleries")
    visitor.open(f"{server.url}/golden")
    for name in ("MoMA", "Museum of Modern Art"):
        visitor.page.get_by_label(f"Select {name}").check()
    visitor.page.keyboard.press("Enter")
    visitor.page.keyboard.press("Enter")
    visitor.sees("2 sources would become one gallery")
    assert len(server.workspace.golden_records()) == 2
    visitor.press("Merge")
    visitor.sees("History")
    assert len(server.workspace.golden_records()) == 1
    visitor.page.go_back()
    visitor.sees("History")


@pytest.mark.parametrize("key", ["Escape", "Enter"])
def test_the_dialog_gives_the_focus_back_and_leaves_the_address(server, visitor, key):
    read(server.workspace, {"name": "Ada Marr", "socials": ["a.example/1", "b.example/2"]})
    visitor.open(f"{server.url}/review")
    visitor.follow("Edit Ada Marr")
    expect(visitor.page.get_by_role("dialog")).to_be_visible()
    visitor.page.keyboard.press(key)
    expect(visitor.page.get_by_label("Edit Ada Marr")).to_be_focused()
    expect(visitor.page).not_to_have_url(re.compile("edit="))
    assert server.workspace.entities()[0]["edits"] == {}
