import json

import pytest

from gleanery import read_entities

SHOWS = [("Salt Choir", 4), ("Juniper Static", 11), ("The Glass Orchard", 18), ("Pale Motel", 25)]
CARD = "<article {marks}>{above}<h3><a href=/e/{day}>{title}</a></h3><p>{when}</p>{below}</article>"
LAYOUTS = {
    "cards": CARD,
    "rows": "<tr {marks}><td>{when}</td><td><a href=/e/{day}>{title}</a></td><td>{below}</td></tr>",
    "siblings": "<h3>{title}</h3><p>{when}</p>{below}",
    "lines": "<li {marks}>{when} – <a href=/e/{day}>{title}</a> {below}</li>",
}


def events(body, lang="en", **options):
    html = f"<html lang={lang}><title>What's on | Kelder</title><body>{body}</body></html>"
    found = read_entities(html, "https://kelder.example/events", fetched_at="2027-02-20", **options)
    return next(iter(found.values())) if options else found["events"]


def programme(layout="cards", **second):
    plain = {"marks": "", "above": "", "below": ""}
    shows = [plain | {"title": t, "day": d, "when": f"March {d}, 2027, 8pm"} for t, d in SHOWS]
    shows[1] |= second
    body = "".join(LAYOUTS[layout].format(**show) for show in shows)
    return "<h1>Upcoming events</h1>" + (
        f"<table>{body}</table>" if layout == "rows" else f"<div>{body}</div>"
    )


def statuses(body):
    return [(event["title"], event["status"]) for event in events(body)]


def with_second(status, title="Juniper Static"):
    return [(title, status) if day == 11 else (name, "scheduled") for name, day in SHOWS]


def json_ld(**event):
    event = {"@context": "https://schema.org", "@type": "Event"} | event
    return f'<script type="application/ld+json">{json.dumps(event)}</script>'


@pytest.mark.parametrize(
    ("title", "status"),
    [
        ("CANCELLED: Juniper Static", "cancelled"),
        ("CANCELED Juniper Static", "cancelled"),
        ("Juniper Static (cancelled due to illness)", "cancelled"),
        ("Juniper Static - POSTPONED", "postponed"),
        ("Juniper Static – postponed until further notice", "postponed"),
        ("*** Postponed *** Juniper Static", "postponed"),
        ("SOLD OUT: CANCELLED: Juniper Static", "cancelled"),
        ("+++ ABGESAGT +++ Juniper Static", "cancelled"),
        ("Fällt aus! Juniper Static", "cancelled"),
        ("Absage: Juniper Static", "cancelled"),
        ("[ANNULE] Juniper Static", "cancelled"),
        ("Juniper Static / Reporté", "postponed"),
        ("❌ Cancelled ❌ Juniper Static", "cancelled"),
        ("Juniper Static (POSTPONED - new date TBA)", "postponed"),
        ("APLAZADO | Juniper Static", "postponed"),
        ("INSTÄLLT! Juniper Static", "cancelled"),
        ("ODWOŁANY Juniper Static", "cancelled"),
        ("【公演中止】Juniper Static", "cancelled"),
        ("<span class=flag>Cancelled</span> Juniper Static", "cancelled"),
        ("Juniper Static <small>Rinviato</small>", "postponed"),
        ("<del>Juniper Static</del> cancelled", "cancelled"),
        ("Juniper Static (rescheduled from January 8)", "scheduled"),
    ],
)
def test_a_mark_in_a_title_becomes_the_status(title, status):
    assert statuses(programme(title=title)) == with_second(status)


@pytest.mark.parametrize(
    "title",
    [
        "Cancel Culture: a talk",
        "Cancelled Futures",
        "CANCELLED FUTURES",
        "Christmas Is Cancelled",
        "The Postponed Wedding",
        "Who Gets Cancelled?",
        "Reporte: Crónica del Sur",
    ],
)
def test_a_title_may_be_about_cancelling(title):
    assert statuses(programme(title=title)) == with_second("scheduled", title)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("badge", "status"),
    [
        ("<span class=badge>Cancelled</span>", "cancelled"),
        ("<strong>Postponed</strong>", "postponed"),
        ("<b>Gaat niet door</b>", "cancelled"),
        ("<span>Отменено</span>", "cancelled"),
        ("<em>(cancelled due to illness)</em>", "cancelled"),
    ],
)
def test_a_badge_reaches_its_own_event_and_no_other(layout, badge, status):
    assert statuses(programme(layout, below=badge)) == with_second(status)


@pytest.mark.parametrize(
    ("parts", "status"),
    [
        ({"above": "<div class=ribbon>Annullato</div>"}, "cancelled"),
        ({"above": "<img src=x.png alt=Cancelled>"}, "cancelled"),
        ({"above": "<span class=sr-only>Cancelled</span>"}, "cancelled"),
        ({"marks": "class='event event--canceled'"}, "cancelled"),
        ({"marks": "class='event status-postponed'"}, "postponed"),
        ({"marks": "data-event-status=cancelled"}, "cancelled"),
        ({"marks": "data-canceled=true"}, "cancelled"),
        ({"below": "<i class=tribe-events-status-label__text--canceled>Kuwa</i>"}, "cancelled"),
        ({"below": "<p>We are sorry to say that this show has been cancelled.</p>"}, "cancelled"),
        (
            {"below": "<p>Due to illness, the concert is postponed. Keep your ticket.</p>"},
            "postponed",
        ),
        ({"below": "<p>Das Konzert muss leider abgesagt werden.</p>"}, "cancelled"),
        ({"below": "<p>Ce spectacle est annulé en raison de la grève.</p>"}, "cancelled"),
        ({"below": "<p>Juniper Static has been cancelled.</p>"}, "cancelled"),
        ({"below": "<dl><dt>Status</dt><dd>Cancelled</dd></dl>"}, "cancelled"),
        ({"when": "March 11, 2027, 8pm – cancelled"}, "cancelled"),
        ({"when": "<s>March 11, 2027, 8pm</s> Cancelled"}, "cancelled"),
        ({"when": "Cancelled"}, "cancelled"),
        ({"below": "<p>SOLD OUT / CANCELLED</p>"}, "cancelled"),
        ({"below": "<p>Cancelled / Sold out</p>"}, "cancelled"),
        ({"below": "<p>Ausverkauft – verschoben</p>"}, "postponed"),
        ({"below": "<p>Sold out shows cannot be cancelled.</p>"}, "scheduled"),
        ({"below": "<p>Main Hall · Cancelled</p>"}, "cancelled"),
        ({"below": "<p>We regret that we have had to postpone this concert.</p>"}, "postponed"),
        ({"below": "<p>Das Konzert vom 11. März wird verschoben.</p>"}, "postponed"),
        ({"below": "<a href=/off>Cancelled and postponed shows</a>"}, "scheduled"),
        ({"below": "<p>Free cancellation until March 9</p>"}, "scheduled"),
        ({"below": "<p>If the show is <b>cancelled</b>, tickets are refunded.</p>"}, "scheduled"),
        ({"below": "<p>In case of rain, this event is cancelled.</p>"}, "scheduled"),
        ({"below": "<p>This event may be cancelled or postponed.</p>"}, "scheduled"),
        (
            {"below": "<p>Bei Regen fällt aus. Das Konzert entfällt, wenn es regnet.</p>"},
            "scheduled",
        ),
        ({"below": "<a href=/terms>Cancellation policy</a>"}, "scheduled"),
        ({"below": "<p>Tickets cannot be cancelled.</p>"}, "scheduled"),
        ({"below": "<p>Support: Low Tide (cancelled)</p>"}, "scheduled"),
        ({"below": "<p>Rescheduled from January 8, 2027</p>"}, "scheduled"),
        ({"below": "<p>Postponed from January 8</p>"}, "scheduled"),
        ({"below": "<p>Verlegt ins Huxleys</p>"}, "scheduled"),
        ({"below": "<span hidden>Cancelled</span><b class=d-none>Postponed</b>"}, "scheduled"),
        ({"below": "<b class=cancelled>Sold out</b>"}, "scheduled"),
        ({"marks": "class='not-cancelled tag-cancelled-futures' data-canceled=false"}, "scheduled"),
    ],
)
def test_what_a_card_says_of_its_event(parts, status):
    assert statuses(programme(**parts)) == with_second(status)


@pytest.mark.parametrize(
    "parts",
    [
        {"below": "<p>Postponed to May 6, 2027</p>"},
        {"below": "<p>Postponed until May 6, 2027</p>"},
        {"below": "<p>Die Veranstaltung wurde auf den 6. Mai 2027 verschoben.</p>"},
        {"below": "<p>Rescheduled to May 6, 2027, 8pm</p>"},
        {"below": "<b>Postponed</b><p>New date: May 6, 2027</p>"},
        {"when": "<s>March 11, 2027</s> May 6, 2027, 8pm", "above": "<b>Postponed</b>"},
    ],
)
def test_the_old_date_is_postponed_and_the_new_one_is_not(parts):
    found = [e for e in events(programme(**parts)) if e["title"] == "Juniper Static"]
    by_day = {event["start_ts"][:10]: event["status"] for event in found}
    assert by_day.pop("2027-03-11") == "postponed"
    assert by_day in ({}, {"2027-05-06": "scheduled"})


@pytest.mark.parametrize(
    ("title", "status"),
    [("JUNIPER STATIC CANCELLED", "cancelled"), ("Rescheduled: Tide", "scheduled")],
)
def test_a_mark_that_can_be_read_two_ways_is_flagged(title, status):
    second = events(programme(title=title))[1]
    assert (second["status"], len(second["flags"])) == (status, 1)


def test_a_badge_after_a_rule_belongs_to_the_event_below():
    form = "{}<h3>{}</h3><p>March {}, 2027, 8pm</p><hr>"
    body = "".join(form.format("<b>Cancelled</b>" * (d == 11), t, d) for t, d in SHOWS)
    assert statuses(f"<h1>Events</h1><div>{body}</div>") == with_second("cancelled")


def test_a_filter_or_a_legend_cancels_nothing():
    filters = "<ul><li><a href=?all>All</a><li><a href=?off>Cancelled</a></ul>"
    assert statuses(f"{filters}{programme()}<p>Cancelled</p>") == with_second("scheduled")


def test_a_heading_cancels_the_events_below_it():
    card = "<article><h3>{}</h3><p>March {}, 2027, 8pm</p></article>"
    a, b, c, d = (card.format(*show) for show in SHOWS)
    body = f"<h1>Events</h1>{a}<h2>Cancelled events</h2>{b}<h2>Later</h2>{c}{d}"
    assert statuses(body) == with_second("cancelled")


@pytest.mark.parametrize(
    "row",
    ["<li>March {}, 2027, 8pm {}</li>", "<tr><td>March {}, 2027</td><td>8pm</td><td>{}</td></tr>"],
)
def test_one_performance_of_several_is_cancelled(row):
    rows = "".join(row.format(day, "Cancelled" * (day == 11)) for _, day in SHOWS)
    rows = f"<table>{rows}</table>" if "<tr>" in row else f"<ul>{rows}</ul>"
    found = events(f"<main><h1>Night Swim</h1>{rows}</main>")
    assert [event["status"] for event in found] == [s for _, s in with_second("cancelled")]


@pytest.mark.parametrize(
    ("above", "below", "status"),
    [
        ("<div class=alert>This event has been cancelled</div>", "", "cancelled"),
        ("", "<section><h2>Important</h2><p>This show is postponed.</p></section>", "postponed"),
        ("", "<h2>Cancellation</h2><p>Bookings cancelled late are not refunded.</p>", "scheduled"),
        ("", "<aside><h3><a href=/e/2>Low Tide</a></h3><b>Cancelled</b></aside>", "scheduled"),
        ("", "<ul><li><b>Low Tide</b><div>Cancelled</div></li></ul>", "scheduled"),
    ],
)
def test_what_an_events_own_page_says(above, below, status):
    body = f"{above}<main><h1>Night Swim</h1><p>March 4, 2027, 8pm. Tickets $15</p>{below}</main>"
    assert statuses(body) == [("Night Swim", status)]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (json_ld(name="Tide", startDate="2027-03-04", eventStatus="EventPostponed"), "postponed"),
        (json_ld(name="Tide", startDate="2027-03-04", eventStatus="EventRescheduled"), "scheduled"),
        (
            json_ld(
                name="Tide", startDate="2027-03-04", eventStatus={"@id": "schema:EventCancelled"}
            ),
            "cancelled",
        ),
        (
            json_ld(name="Tide", startDate="2027-03-04", eventStatus="EventScheduled")
            + "<h1>Tide</h1><p>Cancelled</p>",
            "cancelled",
        ),
        (
            "<p itemscope itemtype=https://schema.org/Event><b itemprop=name>Tide</b>"
            "<link itemprop=eventStatus href=https://schema.org/EventCancelled>"
            "<meta itemprop=startDate content=2027-03-04>",
            "cancelled",
        ),
        (
            "<p class=vevent><b class=summary>Tide</b><abbr class=status title=CANCELLED>Off</abbr>"
            "<time class=dtstart datetime=2027-03-04></time>",
            "cancelled",
        ),
    ],
)
def test_markup_states_a_status(body, status):
    assert statuses(body) == [("Tide", status)]


def own_page(body, path="events/night-swim"):
    html = f"<html lang=en><title>Night Swim | Kelder</title><main>{body}</main></html>"
    found = read_entities(html, f"https://kelder.example/{path}", fetched_at="2027-02-20")
    return [(event["title"], event["status"]) for event in found["events"]]


OFF, OTHER = "<span class=badge>Cancelled</span>", "<a href=/>Low Tide</a>"
RELATED = "<h2>You may also like</h2>"


@pytest.mark.parametrize("markup", ["", json_ld(name="Night Swim", startDate="2027-03-04T20:00")])
@pytest.mark.parametrize(
    ("below", "status"),
    [
        (f"<aside>{RELATED}<div>{OTHER} {OFF}</div></aside>", "scheduled"),
        (f"{RELATED}<div>{OFF} {OTHER}</div>", "scheduled"),
        (f"{RELATED}<div>{OTHER}<p>8pm</p><p>This show is cancelled.</p></div>", "scheduled"),
        (f"{RELATED}<p>{OTHER} <img src=x.png alt=Cancelled></p>", "scheduled"),
        (f"<h2>Das könnte Sie auch interessieren</h2><p>{OTHER} <b>Abgesagt</b></p>", "scheduled"),
        (f"<aside><div>{OTHER} {OFF}</div></aside>", "scheduled"),
        (f"<div><a href=/events/tide>Low Tide</a> {OFF}</div>", "scheduled"),
        (f"<div><p><a href=/events/tide>Low Tide</a></p><p>{OFF}</p></div>", "scheduled"),
        (f"<aside>{OFF}</aside>", "cancelled"),
        (f"<aside><a href=/hall>Main Hall</a> {OFF}</aside>", "cancelled"),
        (f"<aside><a href=/buy>Buy tickets</a> {OFF}</aside>", "cancelled"),
        (f"{OFF}<aside>{RELATED}<div>{OTHER}</div></aside>", "cancelled"),
        (f"{RELATED}<p>{OTHER}</p><p>This event has been cancelled.</p>", "cancelled"),
    ],
)
def test_the_badge_of_another_show_is_not_the_pages_own(markup, below, status):
    body = f"{markup}<h1>Night Swim</h1><p>March 4, 2027, 8pm. Tickets $15</p>{below}"
    assert own_page(body) == [("Night Swim", status)]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (
            "<h1>Night Swim</h1><p>This event has been cancelled. We will refund you.</p>",
            "cancelled",
        ),
        ("<h1>Night Swim</h1><p>Dieses Konzert wird leider verschoben.</p>", "postponed"),
        (f"<h1>Night Swim</h1>{OFF}", "cancelled"),
        ("<h1>CANCELLED: Night Swim</h1><p>We will refund you.</p>", "cancelled"),
        ("<h1>Night Swim</h1><p>If this event is cancelled, we will refund you.</p>", None),
        (f"<h1>Night Swim</h1><aside>{RELATED}<div>{OTHER} {OFF}</div></aside>", None),
        ("<h1>Upcoming events</h1><p>This event has been cancelled.</p>", None),
    ],
)
def test_an_events_page_may_have_a_notice_in_place_of_its_date(body, status):
    assert own_page(body) == ([("Night Swim", status)] if status else [])


def test_a_cancelled_order_is_no_event():
    assert own_page(f"<h1>Blue Kettle</h1>{OFF}", "orders/7") == []


def test_a_type_with_no_field_for_it_has_the_status_in_its_title(tmp_path):
    path = tmp_path / "gigs.toml"
    path.write_text('name = "gigs"\nschema_org = ["Event"]\n[fields.title]')
    found = events(programme(below="<b>Abgesagt</b>"), types=[path])
    assert found[1]["title"] == "Cancelled: Juniper Static"
