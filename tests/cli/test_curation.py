import json
import subprocess
import sys

import icalendar
import openpyxl
import pytest
from support.curation import approved, clusters, link, read


@pytest.fixture(autouse=True)
def no_embedder(isolated, monkeypatch):
    monkeypatch.setenv("GLEANERY_EMBEDDER", "none")


@pytest.fixture
def answer(cli):
    def run(*arguments):
        done = cli(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def ask(replies, *flags):
    command = [sys.executable, "-m", "gleanery", "pairs", "ask", "--json", *flags]
    done = subprocess.run(command, input=replies, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def test_an_entity_is_edited_rejected_and_brought_back(cli, answer, workspace):
    ana, bo = read(workspace, "Ana Roig", "Bo [bold]Lind")
    assert "Bo [bold]Lind" in cli("review", "list").stdout
    cli("review", "edit", ana, "birth_year=1961")
    cli("review", "reject", bo, "--note", "a curator")
    assert answer("review", "approve", "--job", "latest")["count"] == 1
    assert [(r["name"], r["birth_year"]) for r in answer("golden")["items"]] == [("Ana Roig", 1961)]
    assert "a curator" in cli("audit", bo).stdout

    cli("undo")
    cli("undo")
    assert answer("review")["items"][0]["pending_review"] == 2


def test_a_decision_that_names_nothing_changes_nothing(cli, workspace):
    (ana,) = read(workspace, "Ana Roig")
    assert cli("review", "approve").returncode == 2
    unknown = cli("review", "approve", ana, "ent_none")
    assert unknown.returncode == 1
    assert "ent_none" in unknown.stderr
    assert workspace.entity(ana)["review_status"] == "pending_review"


def test_a_rule_approves_what_waits(answer, workspace):
    read(workspace, "Ana Roig", method="json-ld", confidence=0.95)
    read(workspace, "Bo Lind", page="https://south.example/")
    assert answer("rules", "add", "--method", "json-ld")["approved"] == 1
    assert [r["name"] for r in answer("golden")["items"]] == ["Ana Roig"]


def test_duplicates_are_found_previewed_published_and_split(cli, answer, workspace):
    (first,) = read(workspace, {"name": "Inés Valcárcel", "birth_year": 1961})
    records = {"name": "Valcarcel, Ines", "birth_year": 1961, "bio": "Paints."}, "Odile Marchetti"
    read(workspace, *records, page="https://south.example/")
    assert answer("review", "approve", "--all", "--similarity")["similarity"]["pairs"] == 1
    assert "birth year" in cli("pairs").stdout.replace("\n", " ")

    assert answer("pairs", "merge", "--above", "0.85")["count"] == 1
    assert "Paints." in cli("golden", "preview").stdout
    assert answer("golden")["total"] == 3
    (record,) = answer("golden", "commit", "--primary", first)["golden_ids"]
    shown = cli("golden", "show", record).stdout
    assert "Inés Valcárcel" in shown
    assert "https://south.example/" in shown

    assert len(answer("golden", "split", record)["golden_ids"]) == 2
    refused = cli(
        "pairs", "merge", answer("pairs", "--decision", "dismissed")["items"][0]["link_id"]
    )
    assert refused.returncode == 1
    assert "dismissed" in refused.stderr


def test_questions_start_with_the_least_certain_pair_and_store_each_answer(workspace):
    a, b, c, d, e, f = approved(workspace, "Ana Roig", "A. Roig", "Bo", "Bo L", "Cy", "Cy M")
    link(workspace, a, b, 0.55), link(workspace, c, d, 0.3), link(workspace, e, f, 0.95)
    counts, shown = ask("maybe\ny\ns\nn\n")
    assert counts == {"merged": 1, "dismissed": 1, "skipped": 1}
    assert shown.index("A. Roig") < shown.index("Bo L") < shown.index("Cy M")
    assert "No such pair is left" in shown
    assert [p["source_a_id"] for p in workspace.pairs(decision="dismissed")] == [e]
    workspace.commit()
    assert frozenset({a, b}) in clusters(workspace)


def test_the_end_of_input_ends_the_questions(workspace):
    a, b = approved(workspace, "Ana Roig", "A. Roig")
    link(workspace, a, b, 0.5)
    assert ask("")[0] == {"merged": 0, "dismissed": 0, "skipped": 0}
    assert len(workspace.pairs(min_similarity=0)) == 1


def test_a_pair_that_a_curator_proposed_can_be_asked_about(cli, workspace, monkeypatch):
    monkeypatch.setenv("GLEANERY_MERGE_VOTES", "2")
    a, b = approved(workspace, "Ana Roig", "A. Roig")
    assert "2 curators must agree" in cli("golden", "add", a, b).stderr
    assert ask("n\n")[0]["dismissed"] == 1


def test_the_total_of_a_list_counts_beyond_its_limit(answer, workspace):
    read(workspace, "Ana Roig", "Bo Lind", "Cy Moss")
    listed = answer("review", "list", "--limit", "1")
    assert (len(listed["items"]), listed["total"]) == (1, 3)


def test_a_flag_before_a_command_is_not_passed_over(cli):
    done = cli("types", "--json", "list")
    assert done.returncode == 2 and "Write --json after `list`" in done.stderr


def test_exports_keep_each_dates_precision_and_zone(cli, workspace, tmp_path):
    starts = ["2027-03", "2027-03-04", "2027-03-05T20:00", "2027-03-06T20:00+01:00"]
    events = [{"title": f"=Night {n}", "start_ts": start} for n, start in enumerate(starts)]
    approved(workspace, *events, type="events")
    stored = [record["start_ts"] for record in workspace.golden_records()]

    assert cli("golden", "export", "events", "-o", "e.xlsx").returncode == 0
    header, *rows = openpyxl.load_workbook(tmp_path / "e.xlsx").active.iter_rows()
    column = {cell.value: place for place, cell in enumerate(header)}
    cells = [row[column["start_ts"]].value for row in rows]
    assert [str(cell) for cell in cells] == [
        *("2027-03", "2027-03-04 00:00:00", "2027-03-05 20:00:00", stored[3])
    ]
    assert {row[column["title"]].data_type for row in rows} == {"s"}

    done = cli("golden", "export", "events", "-o", "e.ics")
    calendar = icalendar.Calendar.from_ical((tmp_path / "e.ics").read_bytes())
    assert [event.start.isoformat() for event in calendar.events] == [
        *("2027-03-04", "2027-03-05T20:00:00", "2027-03-06T19:00:00+00:00")
    ]
    assert "Night 0" in done.stderr


def test_an_import_that_changes_an_approved_entity_says_that_it_stays_approved(cli, tmp_path):
    table = tmp_path / "artists.csv"
    table.write_text("name,birth_year\nAna Roig,1961\n")
    assert "stay approved" not in cli("import", str(table), "--as", "artists").stderr
    cli("review", "approve", "--all")
    table.write_text("name,birth_year\nAna Roig,1962\n")
    said = cli("import", str(table), "--as", "artists").stderr
    assert "stay approved" in said
    assert "Ana Roig" in cli(*said.partition("gleanery ")[2].splitlines()[0].split()).stdout
