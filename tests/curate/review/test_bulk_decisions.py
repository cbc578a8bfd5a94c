"""Decisions and imports that take several transactions. A batch is four rows here."""

import itertools
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.curation import clusters, link

from gleanery import ConflictError
from gleanery.store import batches

COUNT = 12


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "ROWS_PER_WRITE", 4)
    monkeypatch.setattr(batches, "_PAUSE_SECONDS", 0)


@pytest.fixture
def before_second_batch(monkeypatch):
    """Has something happen once, between two batches. No transaction is open then."""
    write_batch = batches.write_batch

    def arrange(happening):
        waiting = [happening]

        def write(database, number):
            if number == 1 and waiting:
                waiting.pop()()
            return write_batch(database, number)

        monkeypatch.setattr(batches, "write_batch", write)

    return arrange


@pytest.fixture
def stopped(before_second_batch):
    def stop():
        raise KeyboardInterrupt

    @contextmanager
    def half_way():
        before_second_batch(stop)
        with pytest.raises(KeyboardInterrupt):
            yield

    return half_way


def load(workspace, bio="Paints."):
    rows = "".join(f"Artist {number},{bio}\n" for number in range(COUNT))
    Path("people.csv").write_text(f"name,bio\n{rows}")
    return workspace.import_file("people.csv", "artists")


def ids(workspace, status=None):
    return [one["id"] for one in workspace.entities(status=status)]


def pairs(workspace):
    load(workspace)
    workspace.approve(status="pending")
    members = ids(workspace)
    return [link(workspace, *members[at : at + 2]) for at in range(0, COUNT, 2)]


def test_an_approval_in_batches_is_one_action_to_read_undo_and_redo(each_workspace):
    load(each_workspace)
    outcome = each_workspace.approve(status="pending")
    (entry,) = each_workspace.audit()
    assert (outcome["count"], entry["summary"]) == (COUNT, "Approved 12 artists.")
    assert sorted(entry["changes"]["entities"]) == ids(each_workspace, "approved")
    records = clusters(each_workspace)
    undone = each_workspace.undo()
    assert (undone["count"], each_workspace.golden_records()) == (COUNT, [])
    each_workspace.undo(undone["action_id"])
    assert (clusters(each_workspace), len(each_workspace.audit())) == (records, 3)


def test_a_decision_made_between_two_batches_stands(each_workspace, before_second_batch):
    load(each_workspace)
    last = ids(each_workspace)[-1]
    before_second_batch(lambda: each_workspace.reject(last))
    outcome = each_workspace.approve(status="pending")
    assert (outcome["count"], ids(each_workspace, "rejected")) == (COUNT - 1, [last])
    each_workspace.undo(outcome["action_id"])
    assert (ids(each_workspace, "approved"), ids(each_workspace, "rejected")) == ([], [last])


def test_a_stopped_approval_says_so_and_can_be_undone(workspace, stopped):
    load(workspace)
    with stopped():
        workspace.approve(status="pending")
    (entry,) = workspace.audit()
    assert entry["summary"] == "Approved 4 artists. It has not finished."
    assert (entry["complete"], len(workspace.golden_records())) == (False, 4)
    workspace.undo()
    assert len(ids(workspace, "pending")) == COUNT


def test_a_stopped_undo_goes_on_where_it_was(each_workspace, stopped):
    load(each_workspace)
    each_workspace.approve(status="pending")
    with stopped():
        each_workspace.undo()
    assert len(ids(each_workspace, "approved")) == COUNT - 4
    each_workspace.undo()
    undoing, approval = each_workspace.audit()
    assert (undoing["complete"], approval["undone_by"]) == (True, undoing["id"])
    assert len(ids(each_workspace, "pending")) == COUNT


def test_undoing_a_running_action_stops_it(workspace, before_second_batch):
    load(workspace)
    before_second_batch(workspace.undo)
    with pytest.raises(ConflictError, match="undoes this one"):
        workspace.approve(status="pending")
    assert len(ids(workspace, "pending")) == COUNT


def test_an_undo_that_a_later_batch_would_refuse_changes_nothing(workspace):
    load(workspace)
    approval = workspace.approve(status="pending")["action_id"]
    workspace.reject(ids(workspace)[0])
    with pytest.raises(ConflictError, match="a later decision"):
        workspace.undo(approval)
    assert len(ids(workspace, "approved")) == COUNT - 1


def test_merging_and_publishing_in_batches_are_one_action_each(each_workspace):
    pairs(each_workspace)
    assert each_workspace.merge_above(0.8)["count"] == len(each_workspace.preview()) == 6
    last = ids(each_workspace)[-1]
    published = each_workspace.commit(primary=last)
    assert (published["count"], len(published["golden_ids"])) == (6, 6)
    assert each_workspace.golden_record(last)["name"] == "Artist 11"
    each_workspace.undo()
    assert len(clusters(each_workspace)) == COUNT
    each_workspace.undo()
    assert len(each_workspace.pairs()) == 6


def test_publishing_leaves_a_pair_that_is_reopened_meanwhile(workspace, before_second_batch):
    links = pairs(workspace)
    workspace.merge(links)
    before_second_batch(lambda: workspace.reopen_pairs(links[-1]))
    assert workspace.commit()["count"] == 5
    assert workspace.pair(links[-1])["curator_decision"] == "pending"


def test_a_merge_that_a_later_batch_would_refuse_changes_nothing(workspace):
    links = pairs(workspace)
    chain = [link(workspace, *two) for two in itertools.pairwise(ids(workspace)[-3:])]
    workspace.dismiss(link(workspace, *ids(workspace)[-3::2]))
    with pytest.raises(ConflictError, match="dismissed as different"):
        workspace.merge([*links, *chain])
    assert workspace.pairs(decision="merged") == []


def test_a_stopped_import_is_incomplete_until_it_is_repeated(each_workspace, stopped):
    each_workspace.add_review_rule()
    with stopped():
        load(each_workspace)
    (job,) = each_workspace.crawls()
    assert (job["complete"], job["entities"]) == (False, {"artists": 4})
    report = load(each_workspace)
    assert (report["job_id"], report["new"], report["unchanged"]) == (job["id"], COUNT - 4, 4)
    assert [(one["complete"], one["warnings"]) for one in each_workspace.crawls()] == [(True, [])]
    assert [one["summary"] for one in each_workspace.audit()][:-1] == ["Approved 12 artists."]


def test_an_edit_made_during_an_import_stands(workspace, before_second_batch):
    load(workspace)
    last = ids(workspace)[-1]
    before_second_batch(lambda: workspace.edit(last, {"bio": "Sculpts."}))
    assert load(workspace, "Draws.")["changed"] == COUNT
    assert workspace.entity(last)["bio"] == "Sculpts."


def test_two_imports_of_a_file_at_once_make_no_duplicate(workspace, before_second_batch):
    before_second_batch(lambda: load(workspace, "Draws."))
    with pytest.raises(ConflictError, match="taken its place"):
        load(workspace)
    assert [one["bio"] for one in workspace.entities()] == ["Draws."] * COUNT
