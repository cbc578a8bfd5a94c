import pytest
import sqlalchemy as sa
from support.curation import approved, link, new_job, read

from gleanery import ConflictError, NotFoundError, UsageError
from gleanery.core.errors import WorkspaceError

NORTH, SOUTH = "https://north.example/", "https://south.example/"
SHOW = {"title": "Salt and Iron", "start_ts": "2027-03-04", "venue_name": "Kiln Hall"}


def statuses(workspace):
    return {e["name"]: e["review_status"] for e in workspace.entities("artists")}


def test_review_goes_from_job_to_page_to_entity(each_workspace):
    job = new_job(each_workspace)
    ana, _ = read(each_workspace, "Ana Roig", "Bo Lind", job=job)
    read(each_workspace, SHOW, type="events", job=job)
    read(each_workspace, "Cy Marsh", page=SOUTH)
    each_workspace.approve(ana)
    (page,) = each_workspace.review_pages(job=job)
    assert (page["page_url"], page["pending_review"], page["approved"]) == (NORTH, 2, 1)
    assert page["types"] == {"artists": 2, "events": 1}
    assert [e["name"] for e in each_workspace.entities(job="latest")] == ["Cy Marsh"]
    assert [e["name"] for e in each_workspace.entities("artist", status="approved")] == ["Ana Roig"]


def test_approving_a_page_leaves_its_rejections_and_other_pages(workspace):
    _, bo = read(workspace, "Ana Roig", "Bo Lind")
    read(workspace, "Cy Marsh", page=SOUTH)
    workspace.reject(bo)
    assert workspace.approve(page=NORTH)["count"] == 1
    assert statuses(workspace) == {
        "Ana Roig": "approved",
        "Bo Lind": "rejected",
        "Cy Marsh": "pending_review",
    }


def test_approving_twice_changes_and_logs_nothing(workspace):
    (ana,) = approved(workspace, "Ana Roig")
    before = workspace.entity(ana)
    assert workspace.approve(ana)["action_id"] is None
    assert (workspace.entity(ana), len(workspace.audit())) == (before, 1)


def test_nothing_is_approved_if_one_id_is_wrong_or_none_is_named(workspace):
    (ana,) = read(workspace, "Ana Roig")
    with pytest.raises(NotFoundError, match="ent_nope"):
        workspace.approve([ana, "ent_nope"])
    with pytest.raises(UsageError, match="Say what to approve"):
        workspace.approve()
    assert workspace.approve([])["count"] == workspace.approve([], page=[])["count"] == 0
    assert statuses(workspace) == {"Ana Roig": "pending_review"}


def test_an_edit_outlives_extraction_while_other_fields_follow_the_page(each_workspace):
    (ana,) = read(each_workspace, {"name": "Ana Roig", "bio": "Paints.", "birth_year": 1970})
    each_workspace.approve(ana)
    each_workspace.edit(ana, {"name": "Ana Roig", "bio": "Sculpts.", "birth_year": None})
    assert each_workspace.entity(ana)["review_status"] == "approved"
    later = {"name": "ANA ROIG", "bio": "Draws.", "birth_year": 1971}
    assert read(each_workspace, later) == [ana]
    entity = each_workspace.entity(ana)
    assert (entity["name"], entity["bio"], entity["birth_year"]) == ("ANA ROIG", "Sculpts.", None)
    each_workspace.edit(ana, reset="bio")
    assert each_workspace.golden_record(ana)["bio"] == "Draws."


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"website": "javascript:alert(1)"}, "website: .* not an http"),
        ({"boi": "x"}, "Did you mean bio"),
        ({"name": " "}, "needs its name"),
        ({"birth_year": "soon"}, "not a year"),
    ],
)
def test_a_wrong_edit_is_explained(workspace, values, message):
    (ana,) = read(workspace, "Ana Roig")
    with pytest.raises(UsageError, match=message):
        workspace.edit(ana, values)


def test_a_changed_approved_entity_is_flagged_until_it_is_approved_again(workspace):
    (ana,) = read(workspace, "Ana Roig")
    workspace.approve(ana)
    read(workspace, "Ana Roig")
    assert workspace.entities(status="changed") == []
    read(workspace, {"name": "Ana Roig", "bio": "Paints."})
    assert [e["review_status"] for e in workspace.entities(status="changed")] == ["approved"]
    assert workspace.approve(status="changed")["count"] == 1
    assert workspace.entities(status="changed") == []


@pytest.mark.parametrize(
    "later",
    [
        SHOW | {"start_ts": "2027-03-04T20:00"},
        SHOW | {"venue_name": None},
        SHOW | {"title": "Salt and Iron (sold out)"},
        SHOW | {"title": "SALT AND IRON", "venue_name": "Kiln Hall, Leith"},
    ],
)
def test_a_rejection_stays_when_an_entity_is_read_better(workspace, later):
    other_night = SHOW | {"start_ts": "2027-03-05"}
    show, other = read(workspace, SHOW, other_night, type="events")
    workspace.reject(show)
    assert read(workspace, other_night, later, type="events") == [show, other]
    assert workspace.entity(show)["review_status"] == "rejected"
    assert workspace.entity(show)["title"] == later["title"]


def test_the_next_night_of_a_series_is_a_new_entity(workspace):
    weekly = SHOW | {"url": "https://north.example/salt"}
    (first,) = read(workspace, weekly, type="events")
    workspace.reject(first)
    (second,) = read(workspace, weekly | {"start_ts": "2027-03-11"}, type="events")
    assert workspace.entity(second)["review_status"] == "pending_review"
    assert workspace.entity(first)["start_ts"] == "2027-03-04"


def test_an_entity_that_vanishes_is_marked_and_comes_back_as_itself(workspace):
    ana, bo = read(workspace, "Ana Roig", "Bo Lind")
    workspace.approve(bo)
    assert read(workspace, "Ana Roig") == [ana]
    assert workspace.entity(bo)["vanished_at"]
    assert [record["name"] for record in workspace.golden_records()] == ["Bo Lind"]
    assert read(workspace, "Bo Lind", "Ana Roig") == [ana, bo]


def test_a_rule_approves_only_sure_and_unflagged_entities_and_is_logged_as_automatic(workspace):
    read(workspace, "Waiting", page=SOUTH, confidence=0.95)
    assert statuses(workspace) == {"Waiting": "pending_review"}
    rule = workspace.add_review_rule("artists")
    (sure,) = read(workspace, "Sure", page=f"{NORTH}1", confidence=0.95)
    read(workspace, "Unsure", page=f"{NORTH}2", confidence=0.6)
    read(workspace, "Flagged", page=f"{NORTH}3", confidence=0.95, flags=("The year is assumed.",))
    read(workspace, SHOW, type="events", confidence=1.0)
    assert {e["name"] for e in workspace.entities(status="approved")} == {"Waiting", "Sure"}
    assert workspace.entity(sure)["auto_reviewed"]
    assert [(a["user_id"], a["automatic"]) for a in workspace.audit(sure)] == [(rule["id"], True)]
    workspace.delete_review_rule(rule["id"])
    read(workspace, "Later", page=f"{NORTH}4", confidence=0.95)
    assert statuses(workspace)["Later"] == "pending_review"


def test_a_rule_does_not_overrule_a_curator(workspace):
    workspace.add_review_rule(min_confidence=0.5)
    (ana,) = read(workspace, "Ana Roig")
    workspace.reopen(ana)
    read(workspace, {"name": "Ana Roig", "bio": "Paints."})
    assert statuses(workspace) == {"Ana Roig": "pending_review"}


def test_undo_walks_back_through_ones_own_decisions(each_workspace):
    (ana,) = read(each_workspace, "Ana Roig")
    fresh = each_workspace.entity(ana)
    each_workspace.approve(ana)
    approved_once = each_workspace.entity(ana)
    each_workspace.edit(ana, {"bio": "Paints."})
    each_workspace.reject(ana, note="not an artist")
    assert [a["action"] for a in each_workspace.audit(ana)] == ["reject", "edit", "approve"]
    each_workspace.undo()
    assert each_workspace.golden_record(ana)["bio"] == "Paints."
    each_workspace.undo()
    assert each_workspace.entity(ana) | {"updated_at": 0} == approved_once | {"updated_at": 0}
    last = each_workspace.undo()
    assert each_workspace.entity(ana) | {"updated_at": 0} == fresh | {"updated_at": 0}
    with pytest.raises(NotFoundError, match="nothing to undo"):
        each_workspace.undo()
    each_workspace.undo(last["action_id"])
    assert each_workspace.entity(ana)["golden_id"] == approved_once["golden_id"]


def test_undo_does_not_overwrite_a_later_decision(workspace):
    (ana,) = read(workspace, "Ana Roig")
    approval = workspace.approve(ana)["action_id"]
    workspace.reject(ana)
    with pytest.raises(ConflictError, match="a later decision"):
        workspace.undo(approval)


def test_the_views_give_the_preset_in_columns_and_are_read_only(each_workspace):
    ana = {"name": "Ana Roig", "birth_year": 1970}
    pair = link(each_workspace, *approved(each_workspace, ana, "Roig, Ana"))
    each_workspace.merge(pair, commit=True)
    approved(each_workspace, SHOW, type="events")
    with each_workspace._database.read() as connection:

        def rows(query):
            return sorted(map(tuple, connection.execute(sa.text(query))))

        assert rows(
            "SELECT name, review_status FROM extracted_artists WHERE birth_year > 1900"
        ) == [("Ana Roig", "approved")]
        assert rows("SELECT link_id, curator_decision FROM artist_links") == [(pair, "merged")]
        assert rows("SELECT name, source_count FROM golden_artists") == [("Ana Roig", 2)]
        assert rows("SELECT title, start_ts, venue_text FROM golden_events") == [(*SHOW.values(),)]
        assert rows("SELECT * FROM gallery_links") == rows("SELECT * FROM golden_galleries") == []
    with pytest.raises(WorkspaceError), each_workspace._database.write() as connection:
        connection.execute(sa.text("DELETE FROM artist_links"))


def test_an_edit_cannot_put_the_end_before_the_start(workspace):
    read(workspace, {"name": "Ada Marr", "birth_year": 1950})
    (ada,) = workspace.entities()
    with pytest.raises(UsageError, match=r"death_year \(1900\) would be before birth_year"):
        workspace.edit(ada["id"], {"death_year": "1900"})
    workspace.edit(ada["id"], {"death_year": "1950"})


def test_an_edit_cannot_end_a_show_earlier_on_its_day(workspace):
    (show,) = read(workspace, SHOW | {"start_ts": "2027-03-04T20:00"}, type="events")
    with pytest.raises(UsageError, match="would be before start_ts"):
        workspace.edit(show, {"end_ts": "2027-03-04T19:00"})
