import json

import pytest

from gleanery import UsageError, read_entities

SHOWS = [("Salt Choir", 4), ("Juniper Static", 11), ("The Glass Orchard", 18)]
STARTS = [(title, f"2027-03-{day:02}T20:00:00") for title, day in SHOWS]


def read(
    body, *, title="What's on | Kelder", lang="en", url="https://kelder.example/events", **more
):
    html = f"<html lang={lang}><title>{title}</title><body>{body}</body></html>"
    return read_entities(html, url, **{"fetched_at": "2027-02-20"} | more)


def starts(body, **more):
    return [(event["title"], event["start_ts"]) for event in read(body, **more)["events"]]


def each(form):
    return "".join(form.format(title=title, day=day) for title, day in SHOWS)


def json_ld(**event):
    event = {"@context": "https://schema.org", "@type": "Event"} | event
    return f'<script type="application/ld+json">{json.dumps(event)}</script>'


@pytest.mark.parametrize(
    "body",
    [
        each("<div><i>Jazz</i><h3>{title}</h3><p>{day} March, 8pm</p><a href=/t>Tickets</a></div>"),
        each("<h3>{title}</h3><p>Some words on it.</p><p>March {day}, 2027 at 8:00 PM</p>"),
        each("<h4>{day} March 2027</h4><p><b>{title}</b></p><p>Doors 7pm / Show 8pm</p>"),
        "<p>" + each("{day} March, 8pm: {title}<br>"),
        "<table>" + each("<tr><td>2027-03-{day:02}<td>20:00<td>{title}<td>Main Hall<td>£9"),
        each(
            "<a href=/e/{day}><div><span>Mar</span><span>{day}</span></div>"
            "<div><div class=presents>Tide presents</div><div class=name>{title}</div>8pm</div></a>"
        ),
        each("<li><a href=/e/{day}>{title}</a> <time datetime=2027-03-{day:02}T20:00>Soon</time>"),
        "<h2>March 2027</h2>" + each("<div><div class=day>{day}</div><h3>{title}</h3>8pm</div>"),
    ],
)
def test_a_programme_is_read_in_any_layout(body):
    assert starts(body) == STARTS


@pytest.mark.parametrize(
    ("lang", "when"),
    [
        ("de", "Do. {day}.03. Einlass 19 Uhr, Beginn 20 Uhr"),
        ("fr", "jeudi {day} mars à 20h"),
        ("es", "jueves {day} de marzo de 2027, 20:00 h"),
        ("it", "giovedì {day} marzo ore 20.00"),
        ("nl", "do {day} mrt, aanvang 20:00 uur"),
        ("pt", "{day} de março às 20h00"),
        ("sv", "torsdag {day} mars kl. 20.00"),
        ("pl", "{day} marca 2027, godz. 20:00"),
    ],
)
def test_dates_are_read_in_european_languages(lang, when):
    assert starts(each(f"<div><h3>{{title}}</h3><p>{when}</p></div>"), lang=lang) == STARTS


def test_a_weeks_grid_gives_each_showing_its_day():
    days = "".join(f"<th>{day} March" for day in (4, 5, 6))
    film = f"<div><h2>{{}}</h2><table><tr>{days}<tr><td>18:00<td>-<td>20:30</table></div>"
    assert starts(film.format("1984") + film.format("North Wind")) == [
        (title, start)
        for title in ("1984", "North Wind")
        for start in ("2027-03-04T18:00:00", "2027-03-06T20:30:00")
    ]


def test_events_under_one_day_share_it():
    day = "<h2>{} March</h2><ul><li>10am <a href=/a>{}</a><li>7pm <a href=/b>{}</a></ul>"
    assert starts(day.format(4, "Clay Lab", "Salt Choir") + day.format(5, "Ink", "Tide")) == [
        ("Clay Lab", "2027-03-04T10:00:00"),
        ("Salt Choir", "2027-03-04T19:00:00"),
        ("Ink", "2027-03-05T10:00:00"),
        ("Tide", "2027-03-05T19:00:00"),
    ]


def test_each_performance_of_a_run_is_an_event():
    rows = "<li>Thu 4 March, 8pm, Main Hall<li>Fri 5 March 2pm, 7pm"
    body = f"<h1>Winter Light</h1><p>4 – 5 March 2027</p><h2>Dates</h2><ul>{rows}</ul>"
    assert [start for _, start in starts(body, title="Winter Light | Kelder")] == [
        "2027-03-04T20:00:00",
        "2027-03-05T14:00:00",
        "2027-03-05T19:00:00",
    ]


def test_a_detail_page_gives_doors_end_zone_venue_and_acts():
    body = (
        "<main><h1>Salt Choir + Pale Motel</h1><p>Thursday 4 March 2027</p>"
        "<p>Doors 7pm</p><p>Show 8pm – 1am CET</p><p>Venue: Old Mill, 4 Weir Street</p></main>"
    )
    found = read(body, title="Salt Choir + Pale Motel | Kelder")
    (event,) = found["events"]
    assert [event[name] for name in ("doors_ts", "start_ts", "end_ts", "timezone")] == [
        "2027-03-04T19:00:00",
        "2027-03-04T20:00:00",
        "2027-03-05T01:00:00",
        "CET",
    ]
    assert (event["participants"], event["method"]) == (["Salt Choir", "Pale Motel"], "page")
    assert [(g["name"], g["address"]) for g in found["galleries"]] == [
        ("Old Mill", "4 Weir Street")
    ]


def test_a_range_keeps_its_precision():
    body = (
        "<div><h3>Low Water</h3>28 Nov 2026 – 24 Mar 2027</div><div><h3>Ledger</h3>May – July 2027"
    )
    assert [(e["start_ts"], e["end_ts"]) for e in read(body)["events"]] == [
        ("2026-11-28", "2027-03-24"),
        ("2027-05", "2027-07"),
    ]


def test_a_missing_year_follows_the_day_of_the_fetch_and_is_flagged():
    body = "<div><h3>Salt Choir</h3>30 December, 8pm</div><div><h3>Tide</h3>2 January, 8pm</div>"
    events = read(body, fetched_at="2031-12-01")["events"]
    assert [event["start_ts"][:10] for event in events] == ["2031-12-30", "2032-01-02"]
    assert events[1]["flags"] == ["The page gives no year, so 2032 was assumed."]


@pytest.mark.parametrize(
    ("method", "body"),
    [
        ("json-ld", json_ld(name="Tide", startDate="2027-03-04T20:00+01:00")),
        (
            "microdata",
            "<p itemscope itemtype=https://schema.org/MusicEvent><b itemprop=name>Tide</b>"
            "<meta itemprop=startDate content=2027-03-04T20:00+01:00>",
        ),
        (
            "microformats",
            "<p class=h-event><b class=p-name>Tide</b>"
            "<time class=dt-start datetime=2027-03-04T20:00+01:00></time>",
        ),
        (
            "opengraph",
            "<meta property=og:title content=Tide>"
            "<meta property=event:start_time content=2027-03-04T20:00+01:00>",
        ),
    ],
)
def test_structured_data_keeps_its_time_zone(method, body):
    (event,) = read(body)["events"]
    assert (event["title"], event["start_ts"]) == ("Tide", "2027-03-04T20:00:00+01:00")
    assert event["method"] == method


def test_the_text_corrects_the_time_of_the_markup():
    marked = json_ld(name="Tide", startDate="2027-03-05T04:00Z", location={"name": "Old Mill"})
    (event,) = read(f"{marked}<h1>Tide</h1><p>4 March 2027, 8pm</p>")["events"]
    assert (event["start_ts"], event["venue_name"]) == ("2027-03-04T20:00:00", "Old Mill")
    assert "markup gives the start as 2027-03-05T04:00" in event["flags"][0]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<h1>About us</h1><p>We opened on 4 March 1998, and have not closed since.</p>",
        "".join(
            f"<article><h2>Post {n}x</h2>{n} January 2027, 3 comments</article>" for n in "975"
        ),
        each("<li><h3>{title} poster</h3>£20. Delivery {day} March. <button>Add to cart</button>"),
        '<script type="application/ld+json">{"@type": "Event", "name": </script>',
        "".join(
            f"<h2>24.{n}. Event {word}</h2>" for n, word in ((4, "Loops"), (5, "Logs"), (6, "Ids"))
        ),
        "<h1>Event stamps</h1><pre>2027-03-04 20:00</pre>",
    ],
)
def test_a_page_without_entities_yields_none(body):
    found = read(body, title="Kelder", url="https://kelder.example/")
    assert found == {"artists": [], "galleries": [], "events": []}


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"url": "/events"}, "absolute"),
        ({"fetched_at": "soon"}, "date"),
        ({"types": "evnts"}, "events"),
    ],
)
def test_wrong_arguments_are_named(given, complaint):
    with pytest.raises(UsageError, match=complaint):
        read("", **given)
