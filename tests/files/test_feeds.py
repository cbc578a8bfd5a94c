"""Calendars and feeds of tables whose columns have only their names to say what they hold."""

import io

import feedparser
import pytest
from support.subscriber import read_events

from gleanery import UsageError
from gleanery.files.exporters.formats import write_stream
from gleanery.files.exporters.table import ExportColumn, ExportTable


def written(format, *rows, dates=()):
    columns = [ExportColumn(name, "date" if name in dates else "string") for name in rows[0]]
    write_stream(ExportTable(columns, lambda: iter(rows)), stream := io.StringIO(), format)
    return stream.getvalue().encode()


def test_the_parts_of_an_event_are_found_by_their_usual_names():
    row = {"ende": "2031-03-05", "beginn": "2031-03-04", "titel": "Nacht", "ort": "Halle"}
    calendar = written("ics", row | {"status": "Abgesagt"}, dates=("beginn", "ende"))
    (event,) = read_events(calendar)
    shown = [event[name] for name in ("SUMMARY", "DTSTART", "DTEND", "LOCATION", "STATUS")]
    assert shown == ["Nacht", "20310304", "20310306", "Halle", "CANCELLED"]


def test_a_calendar_needs_a_date():
    with pytest.raises(UsageError, match="needs a date"):
        written("ics", {"title": "Night"})


def test_only_a_web_address_becomes_a_link():
    links = ["javascript:alert(1)", 'https://kiln.example/a"b\r\nX-EVIL:1']
    rows = [{"title": "Night", "link": link, "date": "2021-03-04"} for link in links]
    safe = [None, "https://kiln.example/a%22bX-EVIL:1"]
    assert [e.get("URL") for e in read_events(written("ics", *rows, dates=["date"]))] == safe
    entries = feedparser.parse(written("atom", *rows, dates=["date"])).entries
    assert [entry.links[0].href if "links" in entry else None for entry in entries] == safe
    assert entries[0].updated == "2021-03-04T00:00:00+00:00"


def test_rows_that_share_a_link_are_entries_of_their_own():
    row = {"title": "Night", "link": "https://kiln.example/"}
    first, again = (feedparser.parse(written("atom", row, row)).entries for _ in range(2))
    assert first[0].id != first[1].id
    assert [entry.id for entry in first] == [entry.id for entry in again]
