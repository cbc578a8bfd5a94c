"""The number of curators who must agree on a merge is the workspace's, not a process's."""

import pytest
from support.curation import approved, link

from gleanery import UsageError, Workspace
from gleanery.workspace.users import UserWorkspace


@pytest.mark.parametrize("own_setting", ["", "1"])
def test_a_process_with_another_environment_only_votes(location, monkeypatch, own_setting):
    with Workspace.open(location) as early:
        a, b = approved(early, "Ada Marr", "A. Marr")
        pair = link(early, a, b)
        monkeypatch.setenv("GLEANERY_MERGE_VOTES", "2")
        Workspace.open(location).close()
        monkeypatch.setenv("GLEANERY_MERGE_VOTES", own_setting)
        with Workspace.open(location) as late:
            for workspace in (early, late):
                workspace.merge(pair, commit=True)
                workspace.merge_above(0.5, commit=True)
                workspace.commit(pair)
                workspace.add_to_golden(a, b)
        assert (early.pair(pair)["votes"], len(early.golden_records())) == (["local"], 2)


def test_the_command_sets_the_number_and_the_log_shows_it(cli, workspace):
    pair = link(workspace, *approved(workspace, "Ada Marr", "A. Marr"))
    assert cli("pairs", "votes", "3").stdout == "3\n"
    assert "3 curators must agree" in cli("pairs", "merge", pair).stderr
    cli("pairs", "votes", "1")
    assert workspace.audit()[0]["summary"] == "A merge now needs 1 vote, not 3."
    assert workspace.undo()["summary"].endswith("3 curators must agree.")
    assert workspace.merge(pair)["count"] == 1


def test_the_number_is_not_lowered_against_the_setting(monkeypatch):
    monkeypatch.setenv("GLEANERY_MERGE_VOTES", "2")
    with Workspace.open() as workspace, pytest.raises(UsageError, match="Remove it first"):
        workspace.set_votes_needed(1)


def test_a_merge_keeps_the_note_of_an_earlier_vote(workspace):
    pair = link(workspace, *approved(workspace, "Ada Marr", "A. Marr"))
    workspace.set_votes_needed(2)
    UserWorkspace(workspace, "ines").merge(pair, note="Same studio.")
    workspace.merge(pair)
    merged = workspace.pair(pair)
    assert (merged["curator_decision"], merged["curator_notes"]) == ("merged", "Same studio.")
