import json
from datetime import date

import pytest
from support.calendars import calendar, vevent

from gleanery.extract.event_feeds.discovery import find_feeds
from gleanery.extract.event_feeds.events import FeedError, FeedPage
from gleanery.extract.event_feeds.reader import read_whole_feed
from gleanery.extract.event_feeds.venues import parse_location
from gleanery.html.document import Document

URL = "https://kiln.example/whats-on"
BERLIN = "DTSTART;TZID=Europe/Berlin:20310304T193000"


def read(text):
    return read_whole_feed([FeedPage(URL, text)], date(2031, 3, 1))


def times(*parts):
    return [(e.start_text, e.end_text, e.zone) for e in read(calendar(*parts)).events]


@pytest.mark.parametrize(
    ("head", "lines", "expected"),
    [
        (
            "",
            f"{BERLIN}|DURATION:PT2H",
            ("2031-03-04T19:30:00", "2031-03-04T21:30:00", "Europe/Berlin"),
        ),
        (
            "",
            f"{BERLIN}|DTEND:20310304T200000Z",
            ("2031-03-04T19:30:00", "2031-03-04T21:00:00", "Europe/Berlin"),
        ),
        (
            "X-WR-TIMEZONE:America/New_York",
            "DTSTART:20310705T003000Z",
            ("2031-07-04T20:30:00", "", "America/New_York"),
        ),
        ("X-WR-TIMEZONE:America/New_York", BERLIN, ("2031-03-04T19:30:00", "", "Europe/Berlin")),
        (
            "X-WR-TIMEZONE:Europe/Oslo",
            "DTSTART:20310304T193000",
            ("2031-03-04T19:30:00", "", "Europe/Oslo"),
        ),
        ("", "DTSTART:20310304T193000", ("2031-03-04T19:30:00", "", "")),
        ("", "DTSTART:20310304T193000Z", ("2031-03-04T19:30:00+00:00", "", "")),
        (
            "",
            'DTSTART;TZID="W. Europe Standard Time":20310304T193000',
            ("2031-03-04T19:30:00", "", "Europe/Berlin"),
        ),
        (
            "",
            "DTSTART;TZID=/vendor.example/1/Europe/Rome:20310304T193000",
            ("2031-03-04T19:30:00", "", "Europe/Rome"),
        ),
        ("", "DTSTART;TZID=Our Time:20310304T193000", ("2031-03-04T19:30:00", "", "")),
        ("", "DTSTART;VALUE=DATE:20310304|DTEND;VALUE=DATE:20310305", ("2031-03-04", "", "")),
        ("", "DTSTART;VALUE=DATE:20310304|DTEND;VALUE=DATE:20310304", ("2031-03-04", "", "")),
        (
            "",
            "DTSTART;VALUE=DATE:20310304|DTEND;VALUE=DATE:20310401",
            ("2031-03-04", "2031-03-31", ""),
        ),
        ("", "DTSTART:20310304T193000  ", ("2031-03-04T19:30:00", "", "")),
        ("", "DTSTART:20310304|DTEND:|RRULE:", ("2031-03-04", "", "")),
    ],
)
def test_times_are_the_venues_own(head, lines, expected):
    assert times(head, vevent("a", "Tide", *lines.split("|"))) == [expected]


def test_a_series_keeps_its_hour_and_has_its_exceptions():
    def override(day, *lines):
        slot = f"RECURRENCE-ID;TZID=Europe/Berlin:{day}T193000"
        return "\n".join(["BEGIN:VEVENT", "UID:a", slot, *lines, "END:VEVENT"])

    rule = "RRULE:FREQ=WEEKLY;UNTIL=20310401T173000Z"
    more = "EXDATE:20310311T183000Z", "RDATE;TZID=Europe/Berlin:20310410T180000"
    moved = override("20310318", "DTSTART;TZID=Europe/Berlin:20310320T200000")
    series = vevent("a", "Tide", BERLIN, rule, *more)
    events = read(calendar(series, moved, override("20310325", "STATUS:CANCELLED"))).events
    assert [(e.uid, e.title, e.start_text[5:16], e.status) for e in events] == [
        ("a 2031-03-04", "Tide", "03-04T19:30", ""),
        ("a 2031-03-18", "Tide", "03-20T20:00", ""),
        ("a 2031-03-25", "Tide", "03-25T19:30", "cancelled"),
        ("a 2031-04-01", "Tide", "04-01T19:30", ""),
        ("a 2031-04-10", "Tide", "04-10T18:00", ""),
    ]


def test_a_series_in_utc_keeps_its_local_hour_over_a_change_of_the_clocks():
    series = vevent("a", "Tide", "DTSTART:20310325T183000Z", "RRULE:FREQ=WEEKLY;COUNT=2")
    starts = [start for start, *_ in times("X-WR-TIMEZONE:Europe/Berlin", series)]
    assert starts == ["2031-03-25T19:30:00", "2031-04-01T19:30:00"]


def test_a_last_day_without_a_time_is_part_of_the_series():
    starts = times(vevent("a", "Tide", BERLIN, "RRULE:FREQ=DAILY;UNTIL=20310306"))
    assert [start[:10] for start, *_ in starts] == ["2031-03-04", "2031-03-05", "2031-03-06"]


def test_an_endless_series_stops_at_the_horizon_and_a_short_one_is_whole():
    endless = vevent("a", "Tide", "DTSTART;VALUE=DATE:20100101", "RRULE:FREQ=DAILY")
    feed = read(calendar(endless))
    assert (feed.events[0].start_text, feed.events[-1].start_text) == ("2031-01-30", "2032-02-29")
    assert "2032-02-29" in feed.notes[0]
    assert len(times(vevent("a", "Tide", "DTSTART:20100101", "RRULE:FREQ=YEARLY;COUNT=3"))) == 3


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("RRULE:FREQ=SECONDLY", "more often"),
        ("RRULE:FREQ=DAILY;BYHOUR=1,2,3,4,5;BYMINUTE=1,2,3,4,5", "more often"),
        ("RRULE:FREQ=HOURLY", "2,000 times"),
        ("RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "no date"),
        ("RRULE:FREQ=DAILY;INTERVAL=0", "not valid"),
        ("RRULE:FREQ=OFTEN", "not valid"),
        ("EXDATE:soon", "EXDATE"),
        ("DTEND:20311345T000000", "DTEND"),
    ],
)
def test_an_event_that_cannot_be_read_is_named_and_the_rest_are_kept(line, why):
    feed = read(calendar(vevent("a", "Tide", BERLIN, line), vevent("b", "Ebb", BERLIN)))
    ((number, uid, reason),) = feed.problems
    assert (number, uid, "'Tide'" in reason, why in reason) == (1, "a", True, True)
    assert [event.title for event in feed.events] == ["Ebb"]


def test_rules_that_are_slow_to_follow_are_refused():
    with pytest.raises(FeedError, match="limit of 1,000,000"):
        read(calendar(vevent("a", "Tide", "DTSTART:10000101T100000", "RRULE:FREQ=HOURLY")))


def test_a_calendar_that_is_cut_anywhere_is_refused():
    whole = calendar(vevent("a", "Tide", BERLIN), vevent("b", "Ebb", BERLIN)).rstrip()
    for length in range(len(whole)):
        with pytest.raises(FeedError):
            read(whole[:length])


def test_events_that_share_a_uid_are_all_kept_unless_one_replaces_the_other():
    later = "DTSTART:20310306T100000"
    feed = read(calendar(vevent("a", "Tide", BERLIN), vevent("a", "Ebb", later)))
    assert len({event.key for event in feed.events}) == 2
    revised = times(vevent("a", "Tide", later, "SEQUENCE:1"), vevent("a", "Tide", BERLIN))
    assert revised == [("2031-03-06T10:00:00", "", "")]


def test_texts_are_unfolded_and_unescaped_and_an_alarms_are_not_the_events():
    alarm = "BEGIN:VALARM", "DESCRIPTION:Reminder", "TRIGGER:bad", "END:VALARM"
    lines = *alarm, "DESCRIPTION:One\\, two\\nand th\r\n ree", "URL:/e/1?a=1&copy=2"
    (event,) = read(calendar(vevent("a", "Salt &amp; Tide", BERLIN, *lines))).events
    assert (event.title, event.description) == ("Salt & Tide", "One, two\nand three")
    assert event.url == "https://kiln.example/e/1?a=1&copy=2"


@pytest.mark.parametrize(
    ("text", "name", "address"),
    [
        ("Weir Hall, 4 Mill Lane, Leeds, LS1 4AB", "Weir Hall", "4 Mill Lane, Leeds, LS1 4AB"),
        (
            "Kunsthaus Nord\nHafenstraße 12\n20359 Hamburg",
            "Kunsthaus Nord",
            "Hafenstraße 12, 20359 Hamburg",
        ),
        ("Studio 2, Weir Hall, 4 Mill Lane", "Weir Hall", "4 Mill Lane"),
        ("Weir Hall, Studio 2, 4 Mill Lane", "Weir Hall", "4 Mill Lane"),
        ("Gallery 46, 46 Ash Street, London", "Gallery 46", "46 Ash Street, London"),
        ("Weir Hall @ 4 Mill Lane, Leeds", "Weir Hall", "4 Mill Lane, Leeds"),
        ("Weir Hall - 4 Mill Lane, Leeds", "Weir Hall", "4 Mill Lane, Leeds"),
        ("4 Mill Lane, Leeds", "", "4 Mill Lane, Leeds"),
        ("The Kiln", "The Kiln", ""),
        ("https://stream.example/1", "", ""),
    ],
)
def test_a_location_is_a_name_and_an_address(text, name, address):
    assert parse_location(text)[:2] == (name, address)


@pytest.mark.parametrize(
    ("elements", "start"),
    [
        ("<ev:startdate>2031-03-04T19:30:00+01:00</ev:startdate>", "2031-03-04T19:30:00+01:00"),
        ("<xCal:dtstart>2031-03-04T19:30:00</xCal:dtstart>", "2031-03-04T19:30:00"),
        (
            "<mec:startDate>2031-03-04</mec:startDate><mec:startHour>7:30 pm</mec:startHour>",
            "2031-03-04T19:30:00",
        ),
        ("", None),
    ],
)
def test_only_an_events_own_date_makes_an_rss_item_an_event(elements, start):
    spaces = (
        'xmlns:ev="http://purl.org/rss/1.0/modules/event/" xmlns:xCal="urn:x" xmlns:mec="urn:m"'
    )
    item = (
        f"<title>Tide</title><link>{URL}/1</link><pubDate>Mon, 03 Feb 2031 10:00:00 GMT</pubDate>"
    )
    feed = read(
        f'<rss version="2.0" {spaces}><channel><item>{item}{elements}</item></channel></rss>'
    )
    expected = ([start], []) if start else ([], [f"{URL}/1"])
    assert ([event.start_text for event in feed.events], feed.links) == expected


def test_squarespace_times_are_in_the_sites_zone():
    place = {"addressTitle": "Weir Hall", "addressLine1": "4 Mill Lane", "addressLine2": "Troy, NY"}
    item = {"id": "5f", "title": "Salt &amp; Tide", "fullUrl": "/whats-on/tide", "location": place}
    site = {"website": {"timeZone": "America/New_York"}, "collection": {"typeName": "events"}}
    data = site | {"upcoming": [item | {"startDate": 1930437000412}], "past": []}
    feed = read(json.dumps(data | {"pagination": {"nextPageUrl": "/whats-on?offset=1"}}))
    (event,) = feed.events
    assert (event.title, event.start_text) == ("Salt & Tide", "2031-03-04T19:30:00")
    assert (event.url, event.venue.address) == (f"{URL}/tide", "4 Mill Lane, Troy, NY")
    assert feed.next_url == f"{URL}?offset=1&format=json"


@pytest.mark.parametrize(
    ("html", "found"),
    [
        ('<link rel=alternate type="text/calendar" href="/c">', [("/c", "calendar")]),
        ('<a href="webcal://kiln.example/c">Follow</a>', [("/c", "calendar")]),
        ('<a href="/get?id=3">Add to calendar</a>', [("/get?id=3", "file")]),
        (
            '<link rel=alternate type="application/rss+xml" href="/events/feed/">',
            [("/events/feed/", "events")],
        ),
        ('<link rel=alternate type="application/rss+xml" href="/comments/feed/">', []),
        (
            '<link rel=alternate href="/wp-json/tribe/events/v1/events/7">',
            [("/wp-json/tribe/events/v1/events?per_page=50", "platform")],
        ),
        (
            '<body class="collection-type-events view-list">',
            [("/whats-on?format=json", "platform")],
        ),
        ('<body class="collection-type-events view-item">', []),
        (
            '<a href="/musical">A musical</a> <a href="/how">How we came to love iCal</a>',
            [],
        ),
    ],
)
def test_feeds_are_found_on_a_page(html, found):
    links = find_feeds(Document(html, URL), ["https://kiln.example/tag/atom/"])
    assert [(one.url.removeprefix("https://kiln.example"), one.rank) for one in links] == found
