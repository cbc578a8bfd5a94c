import csv
import io
import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import icalendar
import pytest
from support.curation import approved, link
from support.providers import MODELS
from support.stored_workspace import FOLDER
from support.venue import page

from gleanery import UsageError, Workspace
from gleanery.core.entities.types import preset_types
from gleanery.files.exporters.ical import CalendarEvent, calendar_text

SHOWS = {"Salt Choir": 4, "Juniper Static": 11, "The Glass Orchard": 18}
SWIM = {"title": "Night Swim", "start_ts": "2031-03-04T20:00"}


def programme(second="March 11, 2031, 8pm"):
    whens = {title: f"March {day}, 2031, 8pm" for title, day in SHOWS.items()}
    cards = (whens | {"Juniper Static": second}).items()
    body = "".join(f"<article><h3>{title}</h3><p>{when}</p></article>" for title, when in cards)
    return page("Upcoming events", body)


def calendar(workspace):
    text = io.StringIO()
    workspace.export_golden("events", text, format="ics")
    return icalendar.Calendar.from_ical(text.getvalue()).events


def merged(workspace, *records):
    ids = approved(workspace, *records, type="events")
    workspace.commit([link(workspace, a, b) for a, b in pairwise(ids)])
    return ids


def imported(workspace, text):
    Path("events.csv").write_text(text, "utf-8")
    return workspace.import_file("events.csv", "events"), workspace.entities("events")


@pytest.mark.parametrize(
    ("second", "status", "in_calendar"),
    [
        ("March 11, 2031, 8pm <b class=badge>Cancelled</b>", "cancelled", "CANCELLED"),
        ("Cancelled", "cancelled", "CANCELLED"),
        ("May 6, 2031, 8pm</p><p>Rescheduled from March 11", "postponed", "TENTATIVE"),
    ],
)
def test_a_change_of_status_reaches_review_and_exports(
    site, workspace, second, status, in_calendar
):
    site.pages = {"/": programme()}
    workspace.crawl(site.url, type="events")
    workspace.approve([event["id"] for event in workspace.entities("events")])
    before = {event["uid"]: event for event in calendar(workspace)}
    site.pages = {"/": programme(second)}
    workspace.crawl(site.url, type="events", refresh=True)
    workspace.extract("latest", type="events", again=True)
    (changed,) = workspace.entities("events", status="changed")
    assert (changed["title"], changed["status"]) == ("Juniper Static", status)
    (off,) = [event for event in calendar(workspace) if event["status"] != "CONFIRMED"]
    was = before[off["uid"]]
    assert (off["status"], off.DTSTART) == (in_calendar, was.DTSTART)
    workspace.export_golden("events", "out.csv")
    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert [row["status"] for row in rows] == [status, "scheduled", "scheduled"]


@pytest.mark.parametrize("days", [[4], [4, 11, 18]])
def test_a_page_that_drops_its_dates_for_a_notice_cancels_them(site, workspace, days):
    dates = "".join(f"<li>March {day}, 2031, 8pm</li>" for day in days)
    site.pages = {"/": page("Night Swim", f"<ul>{dates}</ul><p>A concert. Tickets $15</p>")}
    workspace.crawl(site.url, type="events")
    workspace.approve([event["id"] for event in workspace.entities("events")])
    notice = "<p>This event has been cancelled. Ticket holders will be refunded.</p>"
    site.pages = {"/": page("Night Swim", notice)}
    workspace.crawl(site.url, type="events", refresh=True)
    workspace.extract("latest", type="events", again=True)
    assert len(workspace.entities("events", status="changed")) == len(days)
    assert [event["vanished_at"] for event in workspace.entities("events")] == [None] * len(days)
    exported = sorted((event.DTSTART.day, event["status"]) for event in calendar(workspace))
    assert exported == [(day, "CANCELLED") for day in days]


def test_a_cancellation_is_noticed_under_a_curators_edit(site, workspace):
    site.pages = {"/": programme("March 11, 2031, 8pm – postponed")}
    workspace.crawl(site.url, type="events")
    (event,) = [e["id"] for e in workspace.entities("events") if e["status"] == "postponed"]
    workspace.edit(event, {"status": "Scheduled"})
    workspace.approve([event])
    site.pages = {"/": programme("March 11, 2031, 8pm – cancelled")}
    workspace.crawl(site.url, type="events", refresh=True)
    assert [e["id"] for e in workspace.entities("events", status="changed")] == [event]


def test_one_source_cancels_a_golden_event_unless_a_curator_chooses_otherwise(each_workspace):
    live = SWIM | {"status": "scheduled", "venue_name": "Kelder"}
    a, _, _ = merged(each_workspace, live, live, SWIM | {"status": "cancelled"})
    each_workspace.choose(a, primary=a)
    assert each_workspace.golden_record(a)["status"] == "cancelled"
    each_workspace.choose(a, choices={"status": a})
    assert each_workspace.golden_record(a)["status"] == "scheduled"


def test_a_golden_event_takes_its_new_date_over_the_postponed_one(workspace):
    new = SWIM | {"start_ts": "2031-05-06T20:00", "status": "scheduled"}
    a, _ = merged(workspace, new, SWIM | {"status": "postponed"})
    record = workspace.golden_record(a)
    assert (record["start_ts"], record["status"]) == ("2031-05-06T20:00:00", "scheduled")


@pytest.mark.parametrize(
    ("older", "newer", "end"),
    [
        ({"end_ts": "2031-03-04T22:00"}, "2031-03-11T20:00", None),
        ({"end_ts": "2031-03-04T21:00"}, "2031-03-04T21:30", None),
        ({"end_ts": "2031-03-04T22:00"}, "2031-02-25T20:00", None),
        ({"end_ts": "2031-03-04T22:00"}, "2031-03-04T20:30", "2031-03-04T22:00:00"),
        ({"start_ts": "2031-03-04", "end_ts": "2031-05-01"}, "2031-03-05", "2031-05-01"),
    ],
)
def test_a_golden_event_takes_only_an_end_that_suits_its_start(workspace, older, newer, end):
    a, _ = merged(workspace, SWIM | older, SWIM | {"start_ts": newer})
    record = workspace.golden_record(a)
    assert (record["start_ts"][: len(newer)], record["end_ts"]) == (newer, end)


@pytest.mark.parametrize("other", ["2031-03-05T01:00Z", "2031-02-04T20:00"])
def test_a_source_with_no_later_date_leaves_a_golden_event_postponed(workspace, other):
    stale = SWIM | {"start_ts": other, "status": "scheduled"}
    a, _ = merged(workspace, SWIM | {"status": "postponed"}, stale)
    assert workspace.golden_record(a)["status"] == "postponed"


def test_a_chosen_end_brings_a_start_that_suits_it(workspace):
    later = {"start_ts": "2031-03-11T20:00", "end_ts": "2031-03-11T22:00"}
    a, _ = merged(workspace, SWIM | {"end_ts": "2031-03-04T22:00"}, SWIM | later)
    workspace.choose(a, choices={"end_ts": a})
    record = workspace.golden_record(a)
    assert (record["start_ts"], record["end_ts"]) == ("2031-03-04T20:00:00", "2031-03-04T22:00:00")


def test_choosing_an_end_before_the_chosen_start_is_refused(workspace):
    early = SWIM | {"end_ts": "2031-03-04T22:00"}
    a, b = merged(workspace, early, SWIM | {"start_ts": "2031-03-11T20:00"})
    with pytest.raises(UsageError, match="before the record's start"):
        workspace.choose(a, choices={"start_ts": b, "end_ts": a})


def test_a_zone_is_not_put_on_another_sources_hour(workspace):
    eastern = SWIM | {"timezone": "America/New_York"}
    a, _ = merged(workspace, eastern, SWIM | {"start_ts": "2031-03-04T17:00"})
    assert workspace.golden_record(a)["timezone"] is None


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Status", ["CONFIRMED", "CANCELLED", "Verschoben", "Sold out"]),
        (
            "eventStatus",
            ["", "https://schema.org/EventCancelled", "EventPostponed", "EventScheduled"],
        ),
        ("badge", ["New", "Canceled", "Postponed to May 6", "Cancellation policy"]),
        ("Cancelled?,Postponed", ["no,no", "yes,", "FALSE,x", ","]),
    ],
)
def test_a_table_gives_statuses(workspace, header, cells):
    rows = (f"Show {n},2031-03-0{n + 1},{cell}" for n, cell in enumerate(cells))
    _, events = imported(workspace, "\n".join([f"title,date,{header}", *rows]))
    assert [e["status"] for e in events] == ["scheduled", "cancelled", "postponed", "scheduled"]


def test_a_rows_title_gives_a_status_and_an_unknown_one_is_flagged(workspace):
    text = "title,date,status\nANNULÉ - Tide,2031-03-04,\nCancel Culture,2031-03-05,maybe"
    _, (tide, talk) = imported(workspace, text)
    assert (tide["title"], tide["status"], talk["status"]) == ("Tide", "cancelled", "scheduled")
    assert "maybe" in talk["flags"][0]


def test_an_imported_event_does_not_end_before_it_starts(workspace):
    text = (
        "title,start,end\nNight,2031-03-04 22:00,2031-03-04 02:00\nSlip,2031-03-04,2030-03-06\n"
        "Flight,2031-03-04T20:00+02:00,2031-03-04T19:30Z"
    )
    report, events = imported(workspace, text)
    assert [e["end_ts"] for e in events] == [
        "2031-03-05T02:00:00",
        None,
        "2031-03-04T19:30:00+00:00",
    ]
    assert "before the start in 2 rows" in report["warnings"][0]


@pytest.mark.parametrize(
    "text",
    [
        "title,start,timezone\nTide,2031-07-08 20:00,EST",
        "title,date,time\nTide,2031-07-08,8pm ET",
        "title,date,time\nTide,2031-07-08,5-7pm PT",
        'title,start\nTide,"July 8, 2031 8:00 PM EST"',
    ],
)
def test_an_imported_time_is_in_its_zone(workspace, text):
    _, (event,) = imported(workspace, text)
    workspace.approve([event["id"]])
    assert datetime(2031, 7, 9, tzinfo=UTC) == calendar(workspace)[0].DTSTART


def test_a_changed_event_has_a_higher_sequence():
    made, changed = "2031-01-01T10:00:00+00:00", "2031-01-01T10:01:00+00:00"
    entry = CalendarEvent("a", made, changed, "Tide", "2031-03-04", *[None] * 6)
    assert "SEQUENCE:60" in calendar_text([entry])[0]


def test_a_calendar_warns_of_a_zone_with_several_meanings(workspace):
    approved(workspace, SWIM | {"timezone": "IST"}, type="events")
    (warning,) = workspace.export_golden("events", io.StringIO(), format="ics")
    assert "'IST'" in warning


@pytest.mark.parametrize(
    ("said", "given", "status"),
    [
        ("Alas, we had no choice and cancelled it.", {"status": "Canceled"}, "cancelled"),
        ("Do come.", {"status": "cancelled"}, "scheduled"),
        ("Do come.", {}, "scheduled"),
        ("POSTPONED: Night Swim", {"title": "POSTPONED: Night Swim"}, "postponed"),
    ],
)
def test_a_models_status_counts_if_the_page_has_its_word(
    site, workspace, provider, said, given, status
):
    site.pages = {"/": page("A letter", f"<p>We end with Night Swim on 4 March 2031. {said}</p>")}
    empty = {n: [] if f.multiple else None for n, f in preset_types()["events"].fields.items()}
    provider.answers({"events": [empty | SWIM | {"start_ts": "2031-03-04"} | given]})
    workspace.crawl(site.url, model=MODELS["openai"], type="events")
    assert [(e["title"], e["status"]) for e in workspace.entities()] == [("Night Swim", status)]


@pytest.mark.parametrize("is_preset", [True, False])
def test_events_stored_without_a_status_get_one(is_preset):
    with closing(sqlite3.connect("stored.db")) as database, database:
        database.executescript((FOLDER / "0006.sql").read_text("utf-8"))
        database.execute("UPDATE entity_types SET is_preset = ? WHERE name = 'events'", [is_preset])
        marked = json.dumps({"name": "Night 1", "eventStatus": "https://schema.org/EventCancelled"})
        for title, text in (("Night 1", marked), ("Night 2", "POSTPONED: Night 2\n2 March 2031")):
            change = "UPDATE observations SET source_text = ? WHERE extracted LIKE ?"
            database.execute(change, [text, f'%"title":"{title}"%'])
    with Workspace.open("stored.db") as workspace:
        events = workspace.entities("events")
        assert [(e["status"], e["review_status"], e["changed_since_review"]) for e in events] == [
            ("cancelled", "approved", True),
            ("postponed", "approved", True),
            ("scheduled", "approved", False),
        ]
        assert [e["status"] for e in calendar(workspace)] == ["CANCELLED", "TENTATIVE", "CONFIRMED"]
    with closing(sqlite3.connect("stored.db")) as database:
        live = database.execute("SELECT title FROM golden_events WHERE status = 'scheduled'")
        assert live.fetchall() == [("Night 3",)]


def test_a_scraped_badge_and_zone_reach_review(site, workspace):
    card = "<article><h3><a href=/{1}>{0}</a></h3>{2}<p>July {1}, 2031, 8pm EST</p></article>"
    badges = {11: "<span class=flag>Cancelled</span>"}
    body = "".join(card.format(title, day, badges.get(day, "")) for title, day in SHOWS.items())
    site.pages = {"/": page("Upcoming events", body)}
    workspace.scrape(site.url, name="shows")
    workspace.import_dataset("shows", "events")
    assert [(e["start_ts"][8:], e["status"]) for e in workspace.entities("events")] == [
        ("04T20:00:00-04:00", "scheduled"),
        ("11T20:00:00-04:00", "cancelled"),
        ("18T20:00:00-04:00", "scheduled"),
    ]
