"""Pages with their menus, pagers and sidebars, where events, artists and venues must agree."""

import json
from pathlib import Path

import pytest

from benchmarks.entities.scoring import Tally
from gleanery import read_entities

SITES = Path(__file__).parents[3] / "benchmarks" / "entities" / "sites"
MISREAD_ARTISTS = {"festival-day-cards", "party-brands", "pub-gig-guide", "teatro-of-a-foundation"}
"""Each has one name that its words alone do not settle."""


def read(body, title="Kelder", url="https://kelder.example/events", **options):
    html = f"<html lang=en><title>{title}</title><body>{body}</body></html>"
    return read_entities(html, url, fetched_at="2027-02-20", **options)


@pytest.mark.parametrize("name", sorted(file.stem for file in SITES.glob("*.html")))
def test_a_whole_page_is_read_as_labelled(name):
    labels = json.loads((SITES / f"{name}.json").read_bytes())
    html = (SITES / f"{name}.html").read_bytes()

    faults = Tally().add(labels, read_entities(html, labels["url"], fetched_at="2027-02-20"))

    assert [fault for fault in faults if not fault.startswith("artists")] == []
    assert len(faults) <= (name in MISREAD_ARTISTS), faults


def test_a_name_is_not_both_a_venue_and_an_artist():
    hall = {"name": "Weir Hall"}
    event = {"@type": "MusicEvent", "name": "Spring Ball", "startDate": "2027-03-04T20:00"}
    event |= {"location": hall, "performer": [hall, {"name": "Ada Reyl"}]}

    found = read(f"<script type=application/ld+json>{json.dumps(event)}</script>")

    assert [artist["name"] for artist in found["artists"]] == ["Ada Reyl"]
    assert [venue["name"] for venue in found["galleries"]] == ["Weir Hall"]


def test_a_festivals_days_are_read_from_its_menu():
    menu = "<nav><a href=/>Undertow</a><p>13–16 May 2027</p><a href=/about>About</a></nav>"

    found = read(f"{menu}<h1>Our story</h1>", "Story | Undertow", "https://undertow.example/story")

    assert [(e["title"], e["start_ts"]) for e in found["events"]] == [("Undertow", "2027-05-13")]


def test_the_days_in_a_festivals_header_are_not_those_of_its_talk():
    body = """<header><p>Hull, 13–16 May 2027</p></header><h1>Reading the River</h1>
    <h4>Location</h4><h3>The Ropewalk</h3><h4>Day</h4><p>Sat 15 May</p><h4>Time</h4><p>2pm</p>"""

    found = read(body, "Reading the River | Undertow", "https://undertow.example/events/river")

    assert [(e["title"], e["start_ts"][:16]) for e in found["events"]] == [
        ("Reading the River", "2027-05-15T14:00")
    ]


@pytest.mark.parametrize("remark", ["2° piano", "Sunny, at low tide", "A 360° stage"])
def test_a_degree_sign_or_a_word_for_weather_makes_no_forecast(remark):
    titles = ["Salt Choir", "Low Water", "Night Swim"]
    cards = (f"<li><h3>{t}</h3><p>{d} March 2027, 8pm<p>{remark}" for d, t in enumerate(titles, 4))

    assert [event["title"] for event in read(f"<ul>{''.join(cards)}</ul>")["events"]] == titles


def test_a_rosters_cards_are_no_pager_for_having_a_back():
    names = ["Ada Reyl", "Dev Malhotra", "Pia Holm", "Ilse Varga"]
    cards = "".join(f"<a href=/artists/x><div class=card-back>{n}</div></a>" for n in names)

    found = read(f"<h1>Artists</h1>{cards}", "Artists | Kelder", "https://kelder.example/artists")

    assert [artist["name"] for artist in found["artists"]] == names
