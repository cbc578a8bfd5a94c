import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import icalendar
import openpyxl
import pyarrow.parquet
import pytest
from support.curation import approved, clusters, link, read

from gleanery import ConflictError, UsageError

SHORT = {"name": "Ana Roig", "bio": "Paints.", "website": "roig.example", "birth_year": 1970}
LONG = {"name": "Roig, Ana", "bio": "Paints harbours at night.", "website": "ana.example"}


def golden_id(workspace, entity):
    return workspace.entity(entity)["golden_id"]


def merged(workspace, *records, type="artists"):
    ids = approved(workspace, *records, type=type)
    workspace.commit([link(workspace, a, b) for a, b in pairwise(ids)])
    return ids


def test_a_merge_marks_and_a_commit_publishes_under_the_oldest_id(each_workspace):
    a, b = approved(each_workspace, SHORT, LONG)
    old, young = golden_id(each_workspace, a), golden_id(each_workspace, b)
    pair = link(each_workspace, a, b)
    each_workspace.merge(pair, note="same studio")
    assert len(each_workspace.golden_records()) == 2
    assert each_workspace.commit()["golden_ids"] == [old]
    assert [(r["entity_id"], r["source_count"]) for r in each_workspace.golden_records()] == [
        (old, 2)
    ]
    assert each_workspace.golden_record(young)["entity_id"] == old
    assert each_workspace.commit(pair)["action_id"] is None
    assert each_workspace.pairs(decision="merged")[0]["curator_notes"] == "same studio"
    each_workspace.undo()
    assert (golden_id(each_workspace, a), golden_id(each_workspace, b)) == (old, young)


def test_a_preview_is_what_the_commit_makes_and_changes_nothing(each_workspace):
    a, b = approved(each_workspace, SHORT, LONG)
    pair = link(each_workspace, a, b)
    (seen,) = each_workspace.preview(pair, choices={"name": b})
    assert seen["lineage"]["fields"]["bio"]["candidates"] == [
        {"value": SHORT["bio"], "entity_ids": [a]},
        {"value": LONG["bio"], "entity_ids": [b]},
    ]
    assert len(each_workspace.golden_records()) == 2
    assert (len(each_workspace.pairs()), len(each_workspace.audit())) == (1, 1)
    each_workspace.commit(pair, choices={"name": b})
    made = each_workspace.golden_record(a)
    assert made["lineage"]["fields"] == seen["lineage"]["fields"]
    assert (made["entity_id"], made["name"]) == (seen["entity_id"], "Roig, Ana")


def test_values_come_by_choice_then_union_then_primary_then_rule(workspace):
    first = SHORT | {"socials": ["https://social.example/ana"]}
    second = LONG | {"socials": ["http://www.social.example/ana/", "https://clips.example/ana"]}
    a, b = merged(workspace, first, second)
    record = workspace.golden_record(a)
    assert (record["name"], record["bio"]) == ("Ana Roig", LONG["bio"])
    assert record["websites"] == ["https://roig.example/", "https://ana.example/"]
    workspace.choose(a, primary=a)
    record = workspace.golden_record(a)
    assert (record["bio"], record["primary_id"], len(record["socials"])) == ("Paints.", a, 2)
    workspace.choose(a, primary=b, choices={"bio": a, "socials": a})
    record = workspace.golden_record(a)
    assert (record["name"], record["bio"], record["birth_year"]) == ("Roig, Ana", "Paints.", 1970)
    assert record["socials"] == first["socials"]


def test_a_day_gives_way_to_the_same_day_with_its_hour(workspace):
    shows = [{"title": "Salt", "start_ts": start} for start in ("2027-03-04T20:00", "2027-03-04")]
    a, _ = merged(workspace, *shows, type="events")
    assert workspace.golden_record(a)["start_ts"] == "2027-03-04T20:00:00"


def test_a_choice_must_be_of_a_source_that_has_the_value(workspace):
    a, b, stranger = approved(workspace, SHORT, LONG, "Bo Lind")
    pair = link(workspace, a, b)
    with pytest.raises(UsageError, match="not among the sources"):
        workspace.commit(pair, primary=stranger)
    with pytest.raises(UsageError, match="has no birth_year"):
        workspace.commit(pair, choices={"birth_year": b})
    assert len(workspace.golden_records()) == 3


def test_each_value_traces_to_its_entity_page_and_job(workspace):
    a, b = merged(workspace, SHORT, LONG)
    (origin,) = workspace.golden_record(a)["lineage"]["fields"]["bio"]["origins"]
    entity = workspace.entity(b)
    assert (origin["entity_id"], origin["page_url"]) == (b, entity["page_url"])
    assert [origin["job_id"]] == entity["job_ids"]


def test_edits_rejections_and_new_readings_flow_through(workspace):
    a, b, c = merged(workspace, SHORT, LONG, "A. Roig")
    record = golden_id(workspace, a)
    workspace.edit(b, {"bio": "Paints harbours by day."})
    assert workspace.golden_records()[0]["bio"] == "Paints harbours by day."
    workspace.reject(b)
    assert clusters(workspace) == {frozenset([a, c])}
    assert workspace.golden_records()[0]["bio"] == "Paints."
    read(workspace, SHORT | {"bio": "Etches."}, page=workspace.entity(a)["page_url"])
    assert workspace.golden_records()[0]["bio"] == "Etches."
    workspace.reject([a, c])
    assert workspace.golden_records() == []
    workspace.approve(c)
    assert [(r["entity_id"], r["name"]) for r in workspace.golden_records()] == [
        (record, "A. Roig")
    ]


def test_a_merge_against_a_dismissal_is_refused_and_names_it(each_workspace):
    a, b, c = approved(each_workspace, "Ana Roig", "A. Roig", "Abel Roig")
    ab, bc, ac = (link(each_workspace, *pair) for pair in [(a, b), (b, c), (a, c)])
    each_workspace.dismiss(ac, note="her brother")
    each_workspace.merge(ab)
    assert each_workspace.pairs() == []
    with pytest.raises(ConflictError, match=rf"'Ana Roig' and 'Abel Roig' \({ac}\).*her brother"):
        each_workspace.merge(bc)
    with pytest.raises(ConflictError, match=f"{ac} was dismissed"):
        each_workspace.merge(ac)
    with pytest.raises(ConflictError, match=ac):
        each_workspace.add_to_golden(b, c)
    each_workspace.reopen_pairs(ac)
    assert {pair["link_id"] for pair in each_workspace.pairs()} == {bc, ac}


def test_a_pair_that_merges_imply_is_hidden_and_cannot_be_dismissed(workspace):
    a, _, c = merged(workspace, "Ana Roig", "A. Roig", "Roig, Ana")
    implied = link(workspace, a, c)
    assert workspace.pairs() == []
    with pytest.raises(ConflictError, match="Split their golden record"):
        workspace.dismiss(implied)


def test_two_curators_cannot_merge_past_a_dismissal_at_once(each_workspace):
    for _ in range(5):
        a, b, c = approved(each_workspace, "Ana Roig", "A. Roig", "Abel Roig")
        each_workspace.dismiss(link(each_workspace, a, c))
        links = [link(each_workspace, a, b), link(each_workspace, b, c)]
        with ThreadPoolExecutor(2) as pool:
            tries = [pool.submit(each_workspace.merge, one, commit=True) for one in links]
        assert sorted(type(one.exception()).__name__ for one in tries) == [
            "ContradictionError",
            "NoneType",
        ]


def test_merging_in_bulk_clusters_and_does_not_chain(workspace):
    a, b, c, d, e = approved(workspace, "Ana Roig", "A. Roig", "Abel Roig", "Bo Lind", "Lind, Bo")
    for pair in [(a, b, 0.97), (b, c, 0.93), (a, c, 0.1), (d, e, 0.99)]:
        link(workspace, *pair)
    done = workspace.merge_above(0.9, commit=True)
    assert (done["count"], done["left"]) == (2, 1)
    assert clusters(workspace) == {frozenset([a, b]), frozenset([c]), frozenset([d, e])}
    workspace.undo()
    assert len(workspace.golden_records()) == 5


def test_a_split_leaves_the_id_with_those_who_stay_and_keeps_them_together(each_workspace):
    a, b, c, d = merged(each_workspace, "Ana Roig", "A. Roig", "Roig, Ana", "Ana Roig Pons")
    record = golden_id(each_workspace, a)
    each_workspace.split(record, [a, c], note="two painters")
    assert clusters(each_workspace) == {frozenset([a, c]), frozenset([b, d])}
    assert golden_id(each_workspace, b) == record != golden_id(each_workspace, a)
    with pytest.raises(ConflictError, match="two painters"):
        each_workspace.add_to_golden(record, a)
    each_workspace.undo()
    assert each_workspace.golden_record(record)["source_ids"] == [a, b, c, d]
    each_workspace.split(record)
    assert len(clusters(each_workspace)) == 4
    assert golden_id(each_workspace, a) == record


def test_records_that_were_never_proposed_can_be_joined(workspace):
    a, b = merged(workspace, SHORT, LONG)
    c, d = merged(workspace, "La Roja", "Roja")
    workspace.choose(c, choices={"name": d})
    (show,) = approved(workspace, "Salt", type="events")
    with pytest.raises(UsageError, match="one of the events"):
        workspace.add_to_golden(a, show)
    workspace.add_to_golden(golden_id(workspace, c), golden_id(workspace, b))
    (record,) = workspace.golden_records("artists")
    assert (record["source_count"], record["name"]) == (4, "Roja")


def test_an_export_warns_of_its_types_merges_until_they_are_published(workspace):
    workspace.merge([link(workspace, *approved(workspace, SHORT, LONG))])
    (warning,) = workspace.export_golden("artists", "artists.csv")
    assert "1 merge that no one has published" in warning
    assert workspace.export_golden("events", "events.csv") == []
    workspace.commit()
    assert workspace.export_golden("artists", "artists.csv") == []


def test_records_are_exported_in_every_format(workspace, tmp_path):
    merged(workspace, SHORT | {"bio": "=1+1 and a very long formula indeed"}, LONG)
    for ending in ("csv", "json", "jsonl", "xlsx", "parquet"):
        assert workspace.export_golden("artists", tmp_path / f"out.{ending}") == []
    (row,) = json.loads((tmp_path / "out.json").read_text())
    assert (row["name"], row["birth_year"], row["source_count"]) == ("Ana Roig", 1970, 2)
    assert json.loads((tmp_path / "out.jsonl").read_text()) == row
    (text,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert json.loads(text["websites"]) == row["websites"]
    assert not text["bio"].startswith("=")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].value == "Ana Roig"
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["birth_year"].to_pylist() == [1970]


def test_events_go_to_a_calendar_as_precisely_as_they_are_known(workspace):
    rows = [
        ("Run", "2027-03-04", "2027-05-01", None),
        ("Floating", "2027-03-04T20:00", "2027-03-04T22:00", None),
        ("Offset", "2027-03-04T20:00+01:00", "2027-03-05", None),
        ("Zoned;\nEND:VEVENT", "2027-07-04T20:00", None, "Europe/Lisbon"),
        ("Some day", "2027-03", None, None),
    ]
    names = ("title", "start_ts", "end_ts", "timezone")
    shows = [dict(zip(names, row, strict=True), venue_name="Kiln, Leith") for row in rows]
    approved(workspace, *shows, type="events")
    text = io.StringIO()
    (warning,) = workspace.export_golden("events", text, format="ics")
    assert "'Some day'" in warning
    calendar = icalendar.Calendar.from_ical(text.getvalue())
    spans = {e["summary"]: (e.DTSTART, e.DTEND) for e in calendar.events}
    assert spans == {
        "Run": (date(2027, 3, 4), date(2027, 5, 2)),
        "Floating": tuple(map(datetime.fromisoformat, ["2027-03-04T20", "2027-03-04T22"])),
        "Offset": (datetime(2027, 3, 4, 19, tzinfo=UTC), datetime(2027, 3, 5, 23, tzinfo=UTC)),
        "Zoned; END:VEVENT": (datetime(2027, 7, 4, 20, tzinfo=ZoneInfo("Europe/Lisbon")), None),
    }
    assert [zone.tz_name for zone in calendar.timezones] == ["Europe/Lisbon"]
    assert {event["location"] for event in calendar.events} == {"Kiln, Leith"}
    with pytest.raises(UsageError, match="needs a date"):
        workspace.export_golden("galleries", text, format="ics")


def test_the_fullest_name_and_an_edited_value_win(workspace):
    ids = approved(
        workspace, {"name": "I. Varga", "bio": "A long text", "birth_year": 1961}, "Ilse Varga"
    )
    workspace.edit(ids[1], {"bio": "Mine"})
    workspace.add_to_golden(ids[0], ids[1:])
    assert [(r["name"], r["bio"]) for r in workspace.golden_records()] == [("Ilse Varga", "Mine")]


def test_a_changed_hour_flows_through_and_a_moved_show_is_warned_of(workspace):
    (first,) = read(workspace, {"title": "Tide", "start_ts": "2027-03-04T20:00"}, type="events")
    workspace.approve(first)
    later = {"title": "Tide", "start_ts": "2027-03-04T21:00"}
    assert read(workspace, later, type="events") == [first]
    assert workspace.golden_record(first)["start_ts"] == "2027-03-04T21:00:00"
    assert workspace.export_golden("events", "a.ics") == []
    read(workspace, later | {"start_ts": "2027-04-01T21:00"}, type="events")
    assert "1 event that no source has" in workspace.export_golden("events", "a.ics")[0]
    assert [entity["id"] for entity in workspace.entities(status="vanished")] == [first]


def test_of_equally_common_spellings_the_accented_and_natural_one_is_chosen(workspace):
    first, *others = approved(workspace, "BREL Tomas", "Tomas Brel", "Brel, Tomás", "Tomás Brel")
    workspace.merge([link(workspace, first, other) for other in others], commit=True)
    assert [record["name"] for record in workspace.golden_records()] == ["Tomás Brel"]
