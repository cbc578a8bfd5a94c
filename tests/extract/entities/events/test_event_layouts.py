"""What is one event and what is several, and which text beside a date is its title."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from gleanery import read_entities

LAYOUTS = Path(__file__).parents[4] / "benchmarks" / "entities" / "layouts"


def events(body, title="What's on | Kelder", url="https://kelder.example/events", lang="en"):
    html = f"<html lang={lang}><title>{title}</title><body>{body}</body></html>"
    return read_entities(html, url, types="events", fetched_at="2027-02-20")["events"]


def spans(body, **more):
    return [(e["title"], e["start_ts"], e["end_ts"]) for e in events(body, **more)]


def own_page(body):
    more = {"title": "Low Water | Kelder", "url": "https://kelder.example/exhibitions/low-water"}
    return spans(f"<main><h1>Low Water</h1>{body}</main>", **more)


@pytest.mark.parametrize(
    "body",
    [
        "<p>Opening Thursday, March 4 from 6-9pm, the exhibition runs through April 12, 2027.</p>",
        "<p>Low Water opens on March 4, 2027 with a talk by the painter, and can be seen in both of"
        " the rooms until April 12.</p>",
        "<p>Opening reception: Thursday, March 4, 6–8 pm</p><p>On view through April 12</p>",
        "<p class=post-date>February 2, 2027</p><p>March 4 – April 12</p>",
        "<div><b>Opens</b> 4 March 2027</div><div><b>Closes</b> 12 April 2027</div>",
        "<p>4 March – 12 April 2027</p><ul><li><a href=#a>Overview</a><li><a href=#b>Works</a></ul>"
        "<div id=a><h2>Overview</h2><p>4 March – 12 April 2027</div>"
        "<div id=b><h2>Press release</h2><p>4 March – 12 April 2027<p>Private view: 3 March, 6pm",
    ],
)
def test_an_exhibition_runs_from_its_opening_to_its_last_day(body):
    assert own_page(body) == [("Low Water", "2027-03-04", "2027-04-12")]


@pytest.mark.parametrize(
    "when",
    [
        "Through April 12",
        "On view through Monday, April 12",
        "Now – April 12",
        "<span>Through</span> <time datetime=2027-04-12>April 12</time>",
        "<div>Until</div><div>12 April</div>",
    ],
)
def test_a_last_day_is_no_start(when):
    assert own_page(f"<div>{when}</div>") == [("Low Water", None, "2027-04-12")]


@pytest.mark.parametrize("between", [" ", " – ", " to "])
def test_the_hour_after_a_repeated_date_is_the_end(between):
    when = f"Thu, Mar 4, 2027 7:00 PM{between}Thu, Mar 4, 2027 10:00 PM"
    assert own_page(f"<p>{when}</p>") == [
        ("Low Water", "2027-03-04T19:00:00", "2027-03-04T22:00:00")
    ]


@pytest.mark.parametrize("between", [" ", " – ", "<br>", "</p><p>"])
def test_a_night_past_midnight_is_one_event(between):
    when = f"Fri 5 March 2027 23:00{between}Sat 6 March 2027 06:00"
    assert own_page(f"<p>{when}</p>") == [
        ("Low Water", "2027-03-05T23:00:00", "2027-03-06T06:00:00")
    ]


@pytest.mark.parametrize("second", ["Sat 6 March 2027 11:00", "Fri 5 March 2027 22:00"])
def test_two_performances_stay_two(second):
    found = own_page(f"<ul><li>Fri 5 March 2027 19:30<li>{second}</ul>")
    assert [end for _, _, end in found] == [None, None]


@pytest.mark.parametrize(
    "act",
    [
        "<h3><a href=https://{0}.example/music>{0}</a></h3>",
        "<div class=title><a href=/artists/{0}>{0}</a></div>",
    ],
)
def test_a_line_up_under_one_time_is_one_event(act):
    bills = {4: ("Gravel", "Knot", "Wren"), 5: ("Lintels", "Onion"), 6: ("Marrow", "Ditch")}
    body = "".join(
        f"<div><p>{day} March 2027</p><p>21:00</p>{''.join(map(act.format, acts))}</div>"
        for day, acts in bills.items()
    )
    assert spans(body) == [(a[0], f"2027-03-0{day}T21:00:00", None) for day, a in bills.items()]


def test_acts_side_by_side_are_one_title():
    row = "<li><p>{0} March 2027</p><div><a href=/a/{1}>{1}</a>, <a href=/a/{2}>{2}</a></div>"
    bills = [(4, "Gravel", "Knot"), (5, "Lintels", "Onion"), (6, "Marrow", "Ditch")]
    found = spans("".join(row.format(*bill) for bill in bills))
    assert [title for title, _, _ in found] == ["Gravel, Knot", "Lintels, Onion", "Marrow, Ditch"]


def test_a_running_order_belongs_to_the_pages_event():
    sets = "".join(f"<li>{at} <b>{name}</b>" for at, name in (("20:00", "Ola"), ("22:00", "Haas")))
    assert own_page(f"<p>Friday 5 March 2027</p><ul>{sets}</ul>") == [
        ("Low Water", "2027-03-05T20:00:00", None)
    ]


def test_an_event_in_a_banner_and_in_the_list_is_read_once():
    card = "<li><h3><a href=/e/{0}>{0}</a></h3><p>{1} March 2027, 8pm</p>"
    cards = "".join(card.format(*one) for one in (("Gravel", 4), ("Onion", 5), ("Marrow", 6)))
    banner = "<div><h2><a href=/e/Onion>ONION</a></h2><div>5 March</div></div>"
    assert [start for _, start, _ in spans(f"{banner}<ul>{cards}</ul>")] == [
        f"2027-03-0{day}T20:00:00" for day in (4, 5, 6)
    ]


def test_a_day_that_the_page_does_not_spell_out_is_flagged():
    card = "<div><p class=date>{}</p><h3>{}</h3><p>8pm</p></div>"
    days = (("Tomorrow", "Gravel"), ("Thu, Mar 4", "Onion"), ("Fri, Mar 5", "Marrow"))
    first, second, _ = events("".join(card.format(*one) for one in days))
    assert (first["start_ts"], second["flags"]) == ("2027-02-21T20:00:00", [])
    assert "day of the fetch" in first["flags"][0]


def test_confidence_follows_the_evidence():
    bare = "<div><h3>{}</h3><p>{} March 2027</p></div>"
    full = "<div><h3><a href=/events/{0}>{0}</a></h3><p>{1} March 2027, doors 7pm</p>Tickets</div>"
    shows = (("Gravel", 4), ("Onion", 5), ("Marrow", 6))
    pages = ("".join(card.format(*show) for show in shows) for card in (bare, full))
    weak, strong = (
        events(page, title="Kelder", url="https://kelder.example/")[0] for page in pages
    )
    assert 0.4 < weak["confidence"] < 0.9 < strong["confidence"] < 1


@pytest.mark.parametrize("page", sorted(LAYOUTS.glob("*.html")), ids=lambda page: page.stem)
def test_a_labelled_layout_gives_its_days(page):
    labels = json.loads(page.with_suffix(".json").read_bytes())
    noon = datetime.fromisoformat(f"{labels['fetched_on']}T12:00Z")
    found = read_entities(page.read_bytes(), labels["url"], types="events", fetched_at=noon)
    counted = (e for e in found["events"] if e["title"] not in labels["optional_events"])
    days = {e["start_ts"][:10] for e in counted if e["start_ts"]}
    assert days == {event["start"][:10] for event in labels["events"]}
