import json

import pytest

from gleanery import read_entities

VISIT = "<nav><a href=/w>What's on</a><a href=/v>Visit</a><a href=/h>Venue hire</a></nav>"
ARTIST = "<nav><a href=/w>Works</a><a href=/cv>CV</a><a href=/c>Contact</a></nav>"


def read(url, title, body):
    html = f"<html lang=en><title>{title}</title><body>{body}</body></html>"
    return read_entities(html, url, fetched_at="2027-02-20")


def cards(*places):
    titles = ("Salt Songs", "Night Ferry", "Paper Birds", "Low Water")
    return "".join(
        f"<div><h3>{title}</h3><p>{day} March 2027, 8pm</p>{place}</div>"
        for day, (title, place) in enumerate(zip(titles, places, strict=False), 4)
    )


def marked(*locations):
    events = [
        {"@type": "Event", "name": f"Night {day}", "startDate": f"2027-03-{day}", "location": place}
        for day, place in enumerate(locations, 10)
    ]
    return f"<script type=application/ld+json>{json.dumps(events)}</script>"


def names(found):
    return [venue["name"] for venue in found["galleries"]]


def venues_of_events(found):
    return [event.get("venue_name") for event in found["events"]]


@pytest.mark.parametrize(
    ("title", "markup"),
    [
        ("Home | Blaue Mühle", ""),
        ("Blaue Mühle: live music since 1990", ""),
        ("Welcome to Blaue Mühle", ""),
        ("Blaue Mühle Programme", ""),
        ("Events", "<a href=/><img alt='Blaue Mühle logo'></a>"),
        ("Events", "<footer>Copyright © 2019–2027 Blaue Mühle GmbH. All rights reserved.</footer>"),
        ("Events", "<footer>Blaue Mühle<br>Uferstraße 4<br>24143 Kiel</footer>"),
        ("Events", "<p>Come early: the bar of the Blaue Mühle opens an hour before each show.</p>"),
    ],
)
def test_a_venue_is_named_wherever_its_site_names_it(title, markup):
    found = read("https://blauemuehle.example/", title, VISIT + cards("", "", "") + markup)
    assert names(found) == ["Blaue Mühle"]
    assert venues_of_events(found) == ["Blaue Mühle"] * 3


def test_rooms_give_way_to_their_house_and_online_events_stay_online():
    places = ("Studio 2", "Orwin Family Gallery", "Online", "TBA")
    body = VISIT + cards(*(f"<p>Location: {place}</p>" for place in places))
    found = read("https://weirmuseum.example/events", "Events | Weir Museum", body)
    assert names(found) == ["Weir Museum"]
    assert venues_of_events(found) == ["Weir Museum", "Weir Museum", "Online", None]


def test_a_venue_s_event_at_another_address_keeps_its_own_host():
    body = VISIT + cards("", "<p>Venue: Tanner Library, 9 Bark Street, Leeds</p>", "")
    found = read("https://weirmuseum.example/events", "Events | Weir Museum", body)
    assert venues_of_events(found) == ["Weir Museum", "Tanner Library", "Weir Museum"]
    library = found["galleries"][1]
    assert (library["address"], library.get("website")) == ("9 Bark Street, Leeds", None)


def test_one_venue_under_two_spellings_is_one_and_its_branches_are_two():
    spellings = ["Tanner Hall", "Tanner Hall", "The Tanner Hall Leeds", "Tanner Hall - Studio 1"]
    places = [*spellings, "Orbit Cinema York", "Orbit Cinema Bath"]
    body = marked(*({"@type": "Place", "name": name} for name in places))
    found = read("https://whatson.example/", "Things to do | North Guide", body)
    assert names(found) == ["Tanner Hall", "Orbit Cinema York", "Orbit Cinema Bath"]
    assert venues_of_events(found)[:4] == ["Tanner Hall"] * 4


def test_towns_streets_and_festivals_are_no_venues():
    places = ("Leeds", "Otter Creek, VT", "4 Weir Street", "Saltmarsh Festival", "Tanner Hall")
    body = marked(*({"@type": "Place", "name": name} for name in places))
    assert names(read("https://adareyl.example/live", "Ada Reyl", ARTIST + body)) == ["Tanner Hall"]


def test_an_event_that_is_also_streamed_takes_place_at_its_venue():
    stream = {"@type": "VirtualLocation", "url": "https://stream.example/1"}
    body = marked([stream, {"@type": "Place", "name": "Tanner Hall"}])
    found = read("https://adareyl.example/live", "Ada Reyl", ARTIST + body)
    assert venues_of_events(found) == names(found) == ["Tanner Hall"]


def test_a_cv_gives_the_hosts_of_shows_but_no_schools_or_collections():
    body = """<h2>Education</h2><p>2009 Tanner Art Institute, Leeds</p>
        <h2>Selected exhibitions</h2><p>2026 <i>The Glass Museum</i>, Orbit, Berlin, Germany<br>
        2024 “Salt”, Weir Gallery, Otley<br>2023 Saltmarsh Biennial, Oslo</p>
        <h2>Collections</h2><p>2020 Ferry Museum, Oslo</p>"""
    found = read("https://adareyl.example/cv", "CV | Ada Reyl", ARTIST + body)
    assert names(found) == ["Orbit", "Weir Gallery"]


def test_a_tour_list_gives_each_date_its_venue_and_the_band_is_none():
    stops = ("Orbit, Leeds", "Tanner Hall, Bristol", "The Ferry, Otley")
    body = "<nav><a href=/t>Tour</a><a href=/d>Discography</a></nav>"
    body += cards(*(f"<p>{stop}</p>" for stop in stops))
    found = read("https://palemoths.example/tour", "Tour | Pale Moths", body)
    assert venues_of_events(found) == names(found) == ["Orbit", "Tanner Hall", "The Ferry"]


def test_a_festival_s_acts_play_at_the_host_in_its_headline():
    body = "<header><p>4–6 March 2027 at Tanner Hall</p></header><h1>Line-up</h1>"
    body += cards(*["<p class=location>Garden Stage</p>"] * 3)
    found = read("https://saltmarsh.example/lineup", "Line-up | Saltmarsh Festival", body)
    assert names(found) == ["Tanner Hall"]
    assert set(venues_of_events(found)) == {"Tanner Hall"}


def test_a_biography_names_no_host():
    body = (
        "<h1>Ada Reyl</h1><p>Her work has been shown at Weir Gallery and at the Ferry Museum.</p>"
    )
    assert names(read("https://adareyl.example/", "Ada Reyl", ARTIST + body)) == []


def test_a_venue_s_page_on_a_larger_site_does_not_get_that_site_s_contacts():
    body = (
        cards("", "") + "<footer>1 College Road, Otley <a href=tel:+441130000000>Call</a></footer>"
    )
    found = read("https://uni.example/art/now", "Now | Weir Gallery | Otley College", body)
    (gallery,) = found["galleries"]
    assert (gallery["name"], gallery.get("phone")) == ("Weir Gallery", None)


def test_more_evidence_gives_more_confidence():
    bare = read("https://orbit.example/", "Orbit", cards("", "", ""))
    footer = "<footer>Orbit<br>4 Weir Street, Leeds<br>© Orbit</footer>"
    signed = read("https://orbit.example/", "Orbit", VISIT + cards("", "", "") + footer)
    assert 0.4 <= bare["galleries"][0]["confidence"] < signed["galleries"][0]["confidence"]


def test_the_words_before_a_venue_are_no_part_of_its_name():
    line = "<b>3 DAYS</b> FROM 4–6 MARCH 2027 AT THE VENUE TANNER QUAYS"
    found = read("https://saltmarsh.example/", "Saltmarsh Festival", f"<h1>Line-up</h1><p>{line}")
    assert names(found) == ["TANNER QUAYS"]


def test_a_guest_and_their_instrument_are_no_venue_and_town():
    places = ("<p>Kiln Hall, Leeds</p>", "<p>Weir Theatre</p><p>with Pia Holm, cello</p>")
    found = read("https://adareyl.example/concerts", "Concerts | Ada Reyl", ARTIST + cards(*places))
    assert sorted(names(found)) == ["Kiln Hall", "Weir Theatre"]
