from pathlib import Path

import pytest

from gleanery import ConflictError, UsageError

BOOKS = """name = "books"
[fields.title]
[fields.price]
kind = "number"
[fields.published]
kind = "date"
"""


def written(name, text, encoding="utf-8"):
    Path(name).write_text(text, encoding)
    return Path(name)


def held(workspace, type, *fields):
    return sorted(tuple(entity[name] for name in fields) for entity in workspace.entities(type))


def test_a_file_as_a_spreadsheet_saves_it_goes_to_review(each_workspace):
    text = (
        "Programm Frühjahr;;;\n\nTITEL;Datum;Uhrzeit;Artists\n"
        "Nachtschwimmen;04.03.2027;19:30;Ada Reyl|Bo Dijk\n;;;\nMorgenröte;14.03.2027;;\n"
    )
    report = each_workspace.import_file(written("a.csv", text, "cp1252"), "event")
    assert (report["new"], report["mapping"]["start_ts"]) == (2, ["Datum", "Uhrzeit"])
    assert held(each_workspace, "events", "title", "start_ts", "participants") == [
        ("Morgenröte", "2027-03-14", None),
        ("Nachtschwimmen", "2027-03-04T19:30:00", ["Ada Reyl", "Bo Dijk"]),
    ]
    assert each_workspace.crawls(report["job_id"])[0]["entities"] == {"events": 2}


@pytest.mark.parametrize(
    ("time", "start", "end"),
    [
        ("8-11pm", "T20:00:00", "2027-03-04T23:00:00"),
        ("22:00-03:00", "T22:00:00", "2027-03-05T03:00:00"),
        ("Doors 7pm", "T19:00:00", None),
        ("19:30+01:00", "T19:30:00+01:00", None),
    ],
)
def test_a_column_of_times_joins_its_date(workspace, time, start, end):
    workspace.import_file(written("a.csv", f"Event,Date,Time\nTide,2027-03-04,{time}\n"), "events")
    assert held(workspace, "events", "start_ts", "end_ts") == [(f"2027-03-04{start}", end)]


def test_a_time_that_reads_as_a_year_is_reported_with_the_form_to_use(cli):
    rows = "Ebb,2027-03-02,18:00\nFlood,2027-03-03,19:00\n"
    file = written("a.csv", "Event,Date,Time\n" + rows + "Tide,2027-03-04,1930\n")
    said = " ".join(cli("import", file, "--as", "events").stderr.split())
    assert "column 'Time': it reads as a second date. A time is written like 19:30." in said


def test_a_file_that_is_not_there_is_wrong_usage_and_a_dataset_a_failure(cli):
    ends = [cli("import", name, "--as", "events").returncode for name in ("gone.csv", "gone")]
    assert ends == [2, 1]


def test_columns_are_mapped_by_the_user(workspace):
    file = written("a.csv", "Vorname,Nachname,Jahrgang\nAda,Reyl,1971\n")
    with pytest.raises(UsageError, match="the column of name in `mapping`"):
        workspace.import_file(file, "artists")
    mapping = {"name": ["vorname", "NACHNAME"], "birth_year": "Jahrgang"}
    workspace.import_file(file, "artists", mapping=mapping)
    assert held(workspace, "artists", "name", "birth_year") == [("Ada Reyl", 1971)]


@pytest.mark.parametrize(
    ("row", "remedy", "option", "values"),
    [
        ("Salt;1,234;2027", "`decimal`", {"decimal": "comma"}, (1.234, "2027")),
        ("Salt;5;03/04/2027", "`date_order`", {"date_order": "mdy"}, (5, "2027-03-04")),
    ],
)
def test_what_reads_two_ways_waits_for_the_users_word(workspace, row, remedy, option, values):
    file, type = written("a.csv", f"title;price;published\n{row}\n"), written("t.toml", BOOKS)
    with pytest.raises(UsageError, match=f"(?s)Row 2.*two ways.*{remedy}"):
        workspace.import_file(file, type)
    workspace.import_file(file, type, **option)
    assert held(workspace, "books", "price", "published") == [values]


def test_one_unfit_cell_stops_the_whole_import_unless_it_may_be_left_out(each_workspace):
    file = written("a.csv", "name,born\nAda Reyl,1971\nBo Dijk,long ago\n,1980\n")
    with pytest.raises(UsageError, match=r"Row 3, column .born.: 'long ago' is not a year"):
        each_workspace.import_file(file, "artists")
    assert each_workspace.import_file(file, "artists", dry_run=True)["problem_count"] == 2
    assert (each_workspace.entities(), each_workspace.crawls()) == ([], [])
    report = each_workspace.import_file(file, "artists", skip_unfit=True)
    assert (report["new"], report["flagged"], report["skipped"]) == (2, 1, 1)


def test_importing_a_file_again_follows_its_changes(workspace):
    workspace.import_file(
        written("a.csv", "name,born\nAda Reyl,1971\nBo Dijk,\nCy Oko,\n"), "artists"
    )
    again = written("a.csv", "name,born\nDev Rao,\nCy Oko,\nAda Reyl,1972\n")
    report = workspace.import_file(again, "artists")
    assert [report[name] for name in ("new", "changed", "unchanged", "vanished")] == [1, 1, 1, 1]


def test_a_type_may_change_unless_a_stored_value_would_suffer(each_workspace):
    file = written("a.csv", "title,price\nSalt,12.5\n")
    each_workspace.import_file(file, written("t.toml", BOOKS))
    added = each_workspace.add_type(written("t.toml", BOOKS + "[fields.isbn]"))
    assert (added["version"], added["changes"]) == (2, ["Added the field isbn."])
    with pytest.raises(ConflictError, match="price cannot change"):
        each_workspace.add_type(written("t.toml", BOOKS.replace('"number"', '"url"')))
    exported = written("t.toml", each_workspace.export_type("book"))
    assert each_workspace.add_type(exported)["changes"] == []


def test_a_value_traces_to_the_row_that_it_has_moved_to(workspace):
    file = Path("artists.csv")
    file.write_text("name\nAda Reyl\n")
    workspace.import_file(file, "artists")
    (ada,) = workspace.entities("artists")
    workspace.approve([ada["id"]])
    file.write_text("name\nPia Holm\nAda Reyl\n")
    workspace.import_file(file, "artists")
    (record,) = workspace.golden_records("artists")
    assert workspace.golden_record(record["entity_id"])["lineage"]["places"][ada["id"]]["row"] == 3
