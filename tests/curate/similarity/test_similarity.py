import json
import signal

import pytest
import sqlalchemy as sa
from support.curation import approved, clusters, read

from gleanery.jobs.outcomes import Interrupted
from gleanery.store.schema import entity_links, match_models

ARTISTS = [
    {"name": "Inés Valcárcel", "birth_year": 1961},
    {"name": "Valcarcel, Ines", "birth_year": 1961},
    {"name": "Tomas Brel", "birth_year": 1902},
    {"name": "Tomas Brel", "birth_year": 1977},
    {"name": "Odile Marchetti"},
]


@pytest.fixture(autouse=True)
def no_embedder(isolated, monkeypatch):
    monkeypatch.setenv("GLEANERY_EMBEDDER", "none")


def likely(workspace, **filters):
    return {(p["source_a_id"], p["source_b_id"]) for p in workspace.pairs(**filters)}


def test_duplicates_are_found_across_jobs_with_reasons_and_namesakes_are_not(each_workspace):
    ids = approved(each_workspace, *ARTISTS)
    read(each_workspace, ARTISTS[0], page="https://south.example/")
    done = each_workspace.find_duplicates()
    assert (done.complete, done.compared, done.pairs, done.warnings) == (True, 5, 1, [])
    (pair,) = each_workspace.pairs()
    assert (pair["source_a"]["id"], pair["source_b"]["id"]) == (ids[0], ids[1])
    assert "same birth year" in pair["reasons"]
    jobs = [each_workspace.entity(one)["job_ids"][0] for one in ids]
    assert [len(each_workspace.pairs(job=job)) for job in jobs] == [1, 1, 0, 0, 0]


def test_one_show_on_two_nights_stays_apart(workspace):
    show = {"title": "Salt and Iron", "venue_name": "Kiln Hall", "url": "kiln.example/salt"}
    starts = ["2027-03-04T20:00", "2027-03-04", "2027-03-05T20:00"]
    a, b, _ = approved(workspace, *(show | {"start_ts": s} for s in starts), type="events")
    workspace.find_duplicates("events")
    assert likely(workspace) == {(a, b)}


def test_only_new_and_changed_entities_are_compared_again(workspace):
    ids = approved(workspace, *ARTISTS)
    workspace.find_duplicates()
    before = workspace.pairs()
    assert workspace.find_duplicates().compared == 0
    (late,) = approved(workspace, "Marchetti, Odile")
    assert workspace.find_duplicates().compared == 1
    assert likely(workspace) == {(ids[0], ids[1]), (ids[4], late)}
    assert before[0] in workspace.pairs()
    workspace.edit(late, {"name": "Zeno Quist"})
    assert workspace.find_duplicates().compared == 1
    assert likely(workspace) == {(ids[0], ids[1])}
    assert workspace.find_duplicates(entities=ids[0]).compared == 1


def test_the_scores_of_an_earlier_matcher_are_worked_out_again(workspace):
    approved(workspace, *ARTISTS)
    workspace.find_duplicates()
    (before,) = workspace.pairs()
    with workspace._database.write() as connection:
        state = connection.scalar(sa.select(match_models.c.state))
        state["matcher"]["version"] = "1:0123456789abcdef"
        connection.execute(match_models.update().values(state=state))
        connection.execute(entity_links.update().values(similarity_score=0.999))
    assert workspace.find_duplicates().compared == len(ARTISTS)
    assert workspace.pairs()[0]["similarity_score"] == before["similarity_score"]
    assert workspace.find_duplicates().compared == 0


def test_matching_again_changes_no_decision(workspace):
    approved(workspace, *ARTISTS)
    workspace.find_duplicates()
    (pair,) = workspace.pairs()
    workspace.dismiss(pair["link_id"], note="cousins")
    assert workspace.find_duplicates(again=True).pairs == 0
    (kept,) = workspace.pairs(decision="dismissed")
    assert (kept["link_id"], kept["curator_notes"]) == (pair["link_id"], "cousins")


def test_a_gallery_on_every_page_needs_few_pairs_and_becomes_one_record(workspace):
    ids = approved(workspace, *["Kiln Hall"] * 60, "Kiln Hall Gallery", type="galleries")
    assert workspace.find_duplicates().pairs < 4 * len(ids)
    workspace.merge_above(0.85, commit=True)
    assert clusters(workspace) == {frozenset(ids)}


def test_dismissals_lower_the_scores_of_pairs_like_them(workspace):
    families = "Valcarcel Marchetti Okonkwo Lindqvist Szymanski Fairweather Abernathy Nakagawa"
    names = [f"{given} {family}" for family in families.split() for given in ("Ines", "I.")]
    approved(workspace, *names)
    workspace.find_duplicates()
    *taught, left = workspace.pairs(min_similarity=0.3)
    workspace.dismiss([pair["link_id"] for pair in taught])
    assert workspace.find_duplicates().compared == 0
    (now,) = [p for p in workspace.pairs(min_similarity=0) if p["link_id"] == left["link_id"]]
    assert now["similarity_score"] < left["similarity_score"] - 0.1


def test_matching_goes_on_without_its_embedder_and_says_so(monkeypatch, tmp_path, cli, workspace):
    approved(workspace, *ARTISTS)
    (tmp_path / "no-model").mkdir()
    monkeypatch.setenv("GLEANERY_EMBEDDER", str(tmp_path / "no-model"))
    done = cli("similarity", "--json")
    assert (done.returncode, json.loads(done.stdout)["pairs"]) == (0, 1)
    assert "without embeddings" in done.stderr


def test_an_interrupted_search_is_resumed_to_the_same_pairs(workspace):
    ids = approved(workspace, *ARTISTS)

    def interrupt(progress):
        if progress.summary.startswith("Comparing"):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(Interrupted):
        workspace.find_duplicates(on_progress=interrupt)
    (done,) = workspace.resume()
    assert (done.complete, done.compared) == (True, 5)
    assert likely(workspace) == {(ids[0], ids[1])}
