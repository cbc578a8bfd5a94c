"""A button acts on what its curator was shown, and leaves the work of others alone."""

from collections import Counter

from playwright.sync_api import expect
from support.catalogue import serve_listing
from support.curation import approved, link, new_job, read


def statuses(workspace, type="artists"):
    return Counter(one["review_status"] for one in workspace.entities(type))


def artists(workspace, count, **how):
    return read(workspace, *(f"Artist {number}" for number in range(count)), **how)


def test_a_ticked_page_under_a_filter_acts_on_the_entities_shown(server, visitor):
    server.workspace.approve(artists(server.workspace, 125)[:3])
    visitor.open(f"{server.url}/review")
    visitor.page.get_by_label("Show", exact=False).first.select_option("approved")
    expect(visitor.page.locator(".entity")).to_have_count(3)
    expect(visitor.page.get_by_role("button", name="Approve all")).to_have_count(0)
    visitor.page.get_by_label("Select north.example").check()
    visitor.sees("1 page selected: 3 entities in all")
    visitor.press("Reject")
    visitor.sees("Rejected 3 artists")
    assert statuses(server.workspace) == {"pending_review": 122, "rejected": 3}


def test_a_ticked_page_leaves_what_is_beyond_the_list_or_was_decided_meanwhile(server, visitor):
    ids = artists(server.workspace, 60)
    visitor.open(f"{server.url}/review")
    server.workspace.reject(ids[0])
    visitor.page.get_by_label("Select the pages shown").check()
    visitor.press("Approve")
    visitor.sees("Approved 24 artists. Left 1")
    visitor.follow("Show all 60")
    visitor.follow("Next")
    expect(visitor.page.locator(".entity")).to_have_count(10)
    visitor.page.get_by_label("Select the pages shown").check()
    visitor.press("Reject")
    visitor.sees("Rejected 10 artists")
    assert statuses(server.workspace) == {"approved": 24, "rejected": 11, "pending_review": 25}


def test_approve_all_leaves_other_types_and_later_arrivals(server, visitor):
    job = new_job(server.workspace)
    artists(server.workspace, 2, job=job)
    read(server.workspace, "Kiln Hall", type="galleries", job=job)
    visitor.open(f"{server.url}/review?type=artists")
    artists(server.workspace, 3, job=job)
    visitor.press("Approve all 2 pending")
    visitor.sees("Approved 2 artists.")
    assert len(server.workspace.entities(status="pending")) == 2


def test_merge_all_and_publish_leave_what_was_not_in_view(server, visitor):
    workspace = server.workspace
    links = [link(workspace, *approved(workspace, f"A{n}", f"B{n}")) for n in range(2)]
    visitor.open(f"{server.url}/similarity")
    late = link(workspace, *approved(workspace, "Kiln", "The Kiln", type="galleries"))
    visitor.press("Merge all from 85%")
    visitor.sees("Merged and published 2 pairs")
    workspace.reopen_pairs(links[0])
    workspace.merge([links[0], late])
    visitor.open(f"{server.url}/golden?type=artists")
    visitor.press("Publish")
    visitor.sees("Published 1 merge")
    assert not workspace.pair(late)["committed"]


def test_the_dialog_saves_only_the_fields_that_were_changed(server, visitor):
    bio = 'Paints "<b>",\r\n\r\nand draws.'
    socials = ["a.example/1", "b.example/2"]
    (ada,) = read(server.workspace, {"name": "Ada Mar", "bio": bio, "socials": socials})
    server.workspace.edit(ada, {"nationality": 'Irish "&" Côte'})
    visitor.open(f"{server.url}/review?edit={ada}")
    theirs = {"name": "Ada Marr", "bio": "Sculpts.", "socials": ["https://c.example/"]}
    server.workspace.edit(ada, theirs)
    visitor.fill("Birth year", "1950")
    visitor.fill("Nationality", "Irish")
    visitor.press("Save")
    visitor.sees("Edited nationality, birth_year of")
    mine = {"birth_year": 1950, "nationality": "Irish"}
    assert server.workspace.entity(ada)["edits"] == theirs | mine


def test_the_dialog_overwrites_or_drops_no_edit_that_it_did_not_show(server, visitor):
    (ada,) = read(server.workspace, "Ada Marr")
    server.workspace.edit(ada, {"bio": "Paints."})
    visitor.open(f"{server.url}/review?edit={ada}")
    server.workspace.edit(ada, {"birth_year": 1951})
    visitor.fill("Birth year", "1950")
    visitor.press("Save")
    visitor.sees("another curator has meanwhile changed birth_year to 1951")
    visitor.was_refused(409)
    visitor.press("Drop all edits")
    visitor.sees("Edited bio of")
    assert server.workspace.entity(ada)["edits"] == {"birth_year": 1951}


def test_an_entity_sent_back_whole_changes_only_what_differs(server):
    (ada,) = read(server.workspace, {"name": "Ada Mar", "bio": "Paints."})
    stale = server.read(f"/extracted/artists/{ada}")
    server.workspace.edit(ada, {"name": "Ada Marr"})
    server.workspace.approve(ada)
    now = server.patch(f"/api/extracted/artists/{ada}", json=stale | {"bio": None}).json()
    assert (now["name"], now["bio"], now["review_status"]) == ("Ada Marr", None, "approved")


def test_an_event_is_marked_as_cancelled_in_the_dialog(server, visitor):
    show = {"title": "Salt", "start_ts": "2031-03-04T20:00+01:00", "status": "scheduled"}
    (salt,) = read(server.workspace, show, type="events")
    visitor.open(f"{server.url}/review?edit={salt}")
    visitor.page.get_by_role("dialog").get_by_label("Status").select_option("cancelled")
    visitor.press("Save")
    expect(visitor.page.locator(".entity .actions")).to_contain_text("Cancelled")
    assert server.workspace.entity(salt)["edits"] == {"status": "cancelled"}


def test_a_recipes_settings_save_only_what_was_changed(site, server, visitor):
    workspace = server.workspace

    workspace.scrape(serve_listing(site, 1), name="works")
    workspace.update_recipe("works", keep=1)
    visitor.open(f"{server.url}/datasets/{workspace.dataset('works')['id']}/settings")
    workspace.update_recipe("works", keep=9, append=True)
    workspace.schedule("works", "0 7 1 1 *")
    visitor.page.get_by_label("Status").select_option("paused")
    visitor.press("Save")
    visitor.sees("Saved.")
    recipe = workspace.recipe("works")
    assert (recipe["status"], recipe["schedule"]["cron"]) == ("paused", "0 7 1 1 *")
    assert (recipe["retention"]["keep"], recipe["retention"]["append"]) == (9, True)
