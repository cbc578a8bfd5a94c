from pathlib import Path

import openpyxl
import pytest
from support.curation import approved
from support.server import served

from gleanery import UsageError


def test_an_added_entity_is_cleaned_approved_logged_and_undone(each_workspace):
    workspace = each_workspace
    values = {"title": "  Kiln   Night ", "start_ts": "4 March 2031", "url": "kiln.example/night"}
    added = workspace.add_entity("event", values, note="From a poster")
    record = workspace.golden_record(added["golden_id"])
    assert [record[name] for name in (*values, "status")] == [
        "Kiln Night",
        "2031-03-04",
        "https://kiln.example/night",
        "scheduled",
    ]
    (origin,) = record["lineage"]["fields"]["title"]["origins"]
    assert (origin["place"], origin["job_id"]) == ({"added_by": "local"}, None)
    (entry,) = workspace.audit(added["entity_id"])
    assert (entry["action"], entry["note"]) == ("add_entity", "From a poster")
    undone = workspace.undo()
    assert workspace.golden_records() == workspace.entities(status="pending") == []
    workspace.undo(undone["action_id"])
    assert [one["entity_id"] for one in workspace.golden_records()] == [added["golden_id"]]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"title": " ", "start_ts": "2031-03-04"}, "needs its title"),
        ({"title": "Night", "start_ts": "soon"}, "start_ts: 'soon'"),
        ({"title": "Night", "url": "javascript:alert(1)"}, "not an http"),
        ({"title": "Night", "venue": "Hall"}, "no field 'venue'"),
        ({"title": "Night", "start_ts": "2031-03-04", "end_ts": "2031-03-01"}, "would be before"),
    ],
)
def test_what_an_edit_would_refuse_is_not_added(workspace, values, message):
    with pytest.raises(UsageError, match=message):
        workspace.add_entity("events", values)
    assert workspace.entities() == workspace.audit() == []


def test_it_is_matched_merged_and_edited_like_any_other(workspace, monkeypatch):
    monkeypatch.setenv("GLEANERY_EMBEDDER", "none")
    crawled, *_ = approved(
        workspace, {"name": "Ines Varga", "birth_year": 1971}, "Jo Ng", "Olaf Brandt"
    )
    latest = workspace.crawls()[0]["id"]
    added = workspace.add_entity("artists", {"name": "Varga, Inés", "birth_year": "1971"})
    assert workspace.crawls()[0]["id"] == latest
    workspace.find_duplicates()
    (pair,) = workspace.pairs()
    workspace.merge(pair["link_id"], commit=True)
    workspace.edit(added["entity_id"], {"birth_year": 1972})
    record = workspace.golden_record(crawled)
    assert (record["source_ids"], record["birth_year"]) == ([crawled, added["entity_id"]], 1972)


def test_a_curator_adds_one_over_rest_and_the_app_shows_who(workspace):
    token = workspace.create_token("ines")["token"]
    with served(login=True, concurrency=None) as server:
        server.headers["Authorization"] = f"Bearer {token}"
        server.act("/extracted/artists", 422, fields={"birth_year": 1971})
        added = server.act("/extracted/artists", 201, fields={"name": "Jo Ng"})
        assert server.read(f"/extracted/artists/{added['entity_id']}")["method"] == "manual"
        assert "added by hand by ines" in server.get(f"/golden/{added['golden_id']}").text
        assert "Jo Ng" in server.get(f"/review?job=all&edit={added['entity_id']}").text


def test_a_value_traces_to_its_row_or_to_its_curator(workspace, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "250")
    book = openpyxl.Workbook()
    book.active.title = "Members"
    for row in (["name"], ["Jo Ng"], [], ["Ines Varga"]):
        book.active.append(row)
    book.save("people.xlsx")
    workspace.import_file("people.xlsx", "artists")
    workspace.approve(type="artists")
    record = workspace.golden_records("artists", where="name contains varga")[0]["entity_id"]
    assert cli("review", "add", "artists", "name=I. Varga", "birth_year=1971").returncode == 0
    workspace.add_to_golden(record, workspace.entities(page="manual:local")[0]["id"])
    imported, typed = cli("golden", "show", record).stdout.strip().splitlines()[-2:]
    assert Path("people.xlsx").resolve().as_uri() in imported
    assert "sheet Members, row 4" in imported
    assert "added by hand by local" in typed
    with served(concurrency=None) as server:
        assert "people.xlsx, sheet Members, row 4" in server.get(f"/golden/{record}").text
