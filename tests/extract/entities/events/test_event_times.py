import json

import pytest

from gleanery import read_entities


def events(body, lang="en", url="https://kelder.example/events"):
    html = f"<html lang={lang}><title>Tide | Kelder</title><body>{body}</body></html>"
    return read_entities(html, url, fetched_at="2027-02-20")["events"]


def json_ld(**event):
    event = {"@context": "https://schema.org", "@type": "Event", "name": "Tide"} | event
    return f'<script type="application/ld+json">{json.dumps(event)}</script>'


def spans(**schedule):
    found = events(json_ld(eventSchedule={"@type": "Schedule"} | schedule))
    return [(event["start_ts"], event["end_ts"]) for event in found]


@pytest.mark.parametrize(
    ("time", "zone"),
    [
        ("8pm EST", "America/New_York"),
        ("8pm ET / 5pm PT", "America/New_York"),
        ("8pm PT / 11pm ET", "America/Los_Angeles"),
        ("8:00 p.m. (Pacific Time)", "America/Los_Angeles"),
        ("8pm ET – 10pm ET", "America/New_York"),
        ("Doors 7pm, show 8pm, ends 11pm MT", "America/Denver"),
        ("20:00 BST", "Europe/London"),
        ("8pm AEST", "Australia/Sydney"),
        ("20:00 GMT+2", "UTC+02:00"),
        ("20:00 Europe/Lisbon", "Europe/Lisbon"),
        ("8pm</p><p>All times are in Eastern Time.", "America/New_York"),
        ("8pm Central Library", None),
    ],
)
def test_a_named_zone_is_a_place(time, zone):
    (event,) = events(f"<h1>Tide</h1><p>July 8, 2027, {time}</p>")
    assert (event["start_ts"], event["timezone"], event["flags"]) == (
        "2027-07-08T20:00:00",
        zone,
        [],
    )


@pytest.mark.parametrize(
    ("written", "url", "zone", "is_flagged"),
    [
        ("IST", "https://kelder.example/", "IST", True),
        ("IST", "https://kelder.ie/", "Europe/Dublin", False),
        ("CST", "https://kelder.example/", "America/Chicago", True),
        ("CST", "https://kelder.cn/", "Asia/Shanghai", False),
    ],
)
def test_a_zone_with_several_meanings_is_settled_or_flagged(written, url, zone, is_flagged):
    (event,) = events(f"<h1>Tide</h1><p>July 8, 2027, 8pm {written}</p>", url=url)
    assert (event["timezone"], bool(event["flags"])) == (zone, is_flagged)


def test_the_zone_of_the_text_counts_before_a_templates_winter_offset():
    marked = json_ld(startDate="2027-07-08T20:00:00-05:00")
    (event,) = events(f"{marked}<h1>Tide</h1><p>July 8, 2027, 8pm EST</p>")
    assert (event["start_ts"], event["timezone"]) == ("2027-07-08T20:00:00", "America/New_York")


@pytest.mark.parametrize(
    ("end", "read"), [("2027-07-08T02:00", "2027-07-09T02:00:00"), ("1970-01-01", None)]
)
def test_no_event_ends_before_it_starts(end, read):
    (event,) = events(json_ld(startDate="2027-07-08T22:00", endDate=end))
    assert event["end_ts"] == read
    assert "before its start" in event["flags"][0]


def test_a_schedule_without_a_rule_is_one_event():
    schedule = {"startDate": "2027-03-04", "startTime": "22:00", "endTime": "02:00"}
    (event,) = events(json_ld(eventSchedule=schedule | {"scheduleTimezone": "Europe/Oslo"}))
    assert (event["start_ts"], event["end_ts"], event["timezone"]) == (
        "2027-03-04T22:00:00",
        "2027-03-05T02:00:00",
        "Europe/Oslo",
    )


def test_each_date_of_a_schedule_is_an_event():
    assert spans(
        startDate="2027-03-01",
        endDate="2027-03-18",
        repeatFrequency="P1W",
        byDay="https://schema.org/Thursday",
        exceptDate="2027-03-11",
        startTime="19:00:00+01:00",
        duration="PT1H30M",
    ) == [(f"2027-03-{d}T19:00:00+01:00", f"2027-03-{d}T20:30:00+01:00") for d in ("04", "18")]


@pytest.mark.parametrize(
    ("schedule", "days"),
    [
        ({"repeatFrequency": "P1M", "byDay": "2MO"}, ["03-08", "04-12", "05-10"]),
        ({"byDay": "Friday", "byMonthWeek": 1}, ["03-05", "04-02", "05-07"]),
        (
            {"startDate": "2027-03-01", "repeatFrequency": "P2W", "repeatCount": 2},
            ["03-01", "03-15"],
        ),
        (
            {"startDate": "2027-03-01", "endDate": "2027-03-31", "byMonthDay": [1, 15]},
            ["03-01", "03-15"],
        ),
    ],
)
def test_a_schedules_rule_gives_its_days(schedule, days):
    assert [start[5:] for start, _ in spans(**schedule)] == days


@pytest.mark.parametrize(
    "schedule",
    [
        {"byDay": "Someday"},
        {"repeatFrequency": "P1W"},
        {"byMonth": 2, "byMonthDay": 30},
        {"startDate": "soon"},
    ],
)
def test_a_schedule_that_gives_no_date_is_flagged(schedule):
    (event,) = events(json_ld(eventSchedule=schedule))
    assert (event["start_ts"], "schedule" in event["flags"][0]) == (None, True)


@pytest.mark.parametrize("shown", ["March 4 – 6, 2027", "March 5, 2027, 7pm", "Every day at 7pm"])
def test_the_text_of_a_series_adds_no_event_and_cancels_all(shown):
    schedule = {"startDate": "2027-03-04", "endDate": "2027-03-06", "repeatFrequency": "P1D"}
    marked = json_ld(eventSchedule=schedule | {"startTime": "19:00"})
    found = events(f"{marked}<h1>Tide</h1><p>{shown}</p><p>This event is cancelled.</p>")
    assert [(e["start_ts"], e["end_ts"], e["status"]) for e in found] == [
        (f"2027-03-0{day}T19:00:00", None, "cancelled") for day in (4, 5, 6)
    ]


def test_the_offset_of_the_markup_settles_a_zone_with_several_meanings():
    marked = json_ld(startDate="2027-07-08T20:00:00+08:00")
    (event,) = events(f"{marked}<h1>Tide</h1><p>July 8, 2027, 8pm CST</p>")
    assert (event["timezone"], event["flags"]) == ("Asia/Shanghai", [])


def test_a_buddhist_year_in_markup_is_converted():
    (event,) = events(json_ld(startDate="2570-03-13T19:00"), lang="th")
    assert event["start_ts"] == "2027-03-13T19:00:00"


@pytest.mark.parametrize("time", ["noon to midnight", "9pm–midnight", "21:00 till Midnight"])
def test_a_range_may_end_at_midnight(time):
    (event,) = events(f"<h1>Tide</h1><p>July 8, 2027, {time}</p>")
    assert event["end_ts"] == "2027-07-09T00:00:00"
