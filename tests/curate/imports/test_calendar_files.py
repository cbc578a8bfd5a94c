import pytest
from support.calendars import calendar, day, vevent

from gleanery.core.errors import UsageError

HALL = "LOCATION:Weir Hall\\, 4 Mill Lane\\, Leeds"
ZONE = "X-WR-TIMEZONE:Europe/London"


@pytest.fixture
def load(workspace, tmp_path):
    def load(text, type="events", **options):
        (tmp_path / "a.ics").write_bytes(text if isinstance(text, bytes) else text.encode())
        return workspace.import_file(tmp_path / "a.ics", type, **options)

    return load


def test_a_calendar_gives_its_events_or_its_venues(workspace, load):
    text = calendar(
        ZONE, vevent("a", "Tide", 3, HALL, "STATUS:CANCELLED", "RRULE:FREQ=DAILY;COUNT=2")
    )
    assert (load(text)["new"], load(text)["unchanged"], load(text, "galleries")["new"]) == (2, 2, 1)
    names = ("start_ts", "timezone", "venue_name", "status")
    assert sorted(tuple(map(event.get, names)) for event in workspace.entities("events")) == [
        (f"{day(ahead)}T19:30:00", "Europe/London", "Weir Hall", "cancelled") for ahead in (3, 4)
    ]
    assert [one["address"] for one in workspace.entities("galleries")] == ["4 Mill Lane, Leeds"]


def test_an_event_that_moves_keeps_its_entity(load):
    load(calendar(vevent("a", "Tide", 3)))
    report = load(calendar(vevent("a", "Tide, again", 9)))
    assert (report["new"], report["changed"], report["vanished"]) == (0, 1, 0)


def test_a_fold_may_split_a_character(load):
    text = calendar(vevent("a", "Café", 3)).encode().replace(b"\xc3", b"\xc3\r\n ")
    assert load(text)["sample"][0]["title"] == "Café"


def test_a_broken_calendar_changes_nothing(workspace, load):
    tide = vevent("a", "Tide", 3)
    load(calendar(tide, vevent("b", "Ebb", 4)))
    with pytest.raises(UsageError, match="breaks off"):
        load(calendar(tide)[:-10])
    with pytest.raises(UsageError, match="BEGIN:VCALENDAR"):
        load("title,start\nTide,2031-03-04\n")
    secondly = calendar(tide, vevent("b", "Ebb", 4, "RRULE:FREQ=SECONDLY"))
    with pytest.raises(UsageError, match="'Ebb': it repeats more often"):
        load(secondly)
    assert load(secondly, skip_unfit=True)["complete"] is False
    assert [one["vanished_at"] for one in workspace.entities()] == [None, None]
