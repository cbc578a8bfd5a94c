import io
import json

import icalendar
import pytest
from support.calendars import calendar, day, served, stamp, vevent
from support.site import Reply
from support.venue import marked, page, paths

from gleanery.core.errors import GleaneryError

ANNOUNCED = '<link rel="alternate" type="text/calendar" href="/cal.ics">'
HALL = "LOCATION:Weir Hall\\, 4 Mill Lane\\, Leeds"
SWIM, TIDE = vevent("swim@kiln", "Night Swim", 10, HALL), vevent("tide@kiln", "Low Tide", 12, HALL)
ADA = {"performer": {"@type": "Person", "name": "Ada Reyl"}}


def home(*links):
    return page("Home", "", *links, head=ANNOUNCED)


def swim_page(ahead=10, **more):
    return marked("Night Swim", f"{day(ahead)}T19:30", **more)


def events(workspace):
    return sorted(workspace.entities("events"), key=lambda event: event["start_ts"])


def titles(workspace):
    return [event["title"] for event in events(workspace) if not event["vanished_at"]]


def approve_all(workspace):
    workspace.approve([entity["id"] for entity in workspace.entities()])


def test_an_announced_calendar_gives_events_and_their_venue(site, each_workspace):
    lines = HALL, "STATUS:CANCELLED", "URL:https://kiln.example/swim", "DESCRIPTION:By candlelight"
    feed = served("X-WR-TIMEZONE:Europe/London", vevent("a", "Night Swim", 10, *lines))
    site.pages = {"/": home(), "/cal.ics": feed}
    crawl = each_workspace.crawl(site.url)
    assert (crawl.complete, crawl.entities) == (True, {"events": 1, "galleries": 1})
    (event,), (venue,) = events(each_workspace), each_workspace.entities("galleries")
    expected = {
        "start_ts": f"{day(10)}T19:30:00",
        "timezone": "Europe/London",
        "venue_name": "Weir Hall",
        "status": "cancelled",
        "url": "https://kiln.example/swim",
        "description": "By candlelight",
        "page_url": f"{site.url}/cal.ics",
        "method": "feed",
    }
    assert {name: event[name] for name in expected} == expected
    assert (venue["name"], venue["address"]) == ("Weir Hall", "4 Mill Lane, Leeds")
    assert [one.url for one in each_workspace.read_crawl("latest")] == [f"{site.url}/"]
    assert "BEGIN:VEVENT" in each_workspace.page(f"{site.url}/cal.ics")["html"]


@pytest.mark.parametrize("path", ["/cal.ics", "/export"])
@pytest.mark.parametrize("kind", ["text/calendar", "text/plain", "text/html"])
def test_a_feed_can_be_the_start(site, workspace, path, kind):
    site.pages = {path: Reply(calendar(SWIM, TIDE), headers={"Content-Type": kind})}
    address = site.url.replace("http:", "webcal:") + path
    assert workspace.crawl(address, max_pages=1).entities["events"] == 2
    assert set(site.paths) == {path}
    site.requests.clear()
    again = workspace.crawl(address)
    assert (again.reused, again.entities["events"], site.paths) == (1, 2, [])


def test_a_feed_and_its_pages_make_one_event_with_what_each_knows(site, each_workspace):
    listing = marked("Night Swim", day(10), "/swim")
    site.pages = {"/": home("/list"), "/list": listing, "/cal.ics": served(SWIM, TIDE)}
    site.pages["/swim"] = swim_page(
        **ADA, location={"@type": "MusicVenue", "name": "The Weir Hall"}
    )
    each_workspace.add_review_rule(min_confidence=0.5)
    crawl = each_workspace.crawl(site.url)
    assert (crawl.entities["events"], crawl.entities["galleries"]) == (2, 1)
    swim, _ = before = events(each_workspace)
    assert (swim["participants"], swim["changed_since_review"]) == (["Ada Reyl"], False)
    each_workspace.export_golden("events", text := io.StringIO(), format="ics")
    assert len(icalendar.Calendar.from_ical(text.getvalue()).events) == 2
    each_workspace.crawl(site.url, refresh=True)
    each_workspace.extract("latest", again=True)
    each_workspace.crawl(f"{site.url}/cal.ics", refresh=True)
    assert events(each_workspace) == before


def test_a_feed_that_appears_later_takes_over_the_pages_entity(site, each_workspace):
    site.pages = {"/": page("Home", "", "/swim"), "/swim": swim_page(**ADA)}
    each_workspace.crawl(site.url)
    approve_all(each_workspace)
    (before,) = events(each_workspace)
    site.pages |= {"/": home("/swim"), "/cal.ics": served(SWIM)}
    each_workspace.crawl(site.url, refresh=True)
    site.pages["/cal.ics"] = served(vevent("swim@kiln", "Night Swim", 20, HALL))
    each_workspace.crawl(site.url, refresh=True)
    each_workspace.extract("latest", again=True)  # the page still has the old date
    (now,) = events(each_workspace)
    assert (now["id"], now["review_status"]) == (before["id"], "approved")
    assert (now["start_ts"][:10], now["participants"]) == (day(20), ["Ada Reyl"])


def test_a_page_goes_on_with_the_entity_when_the_site_drops_its_feed(site, workspace):
    site.pages = {"/": home("/swim"), "/swim": swim_page(), "/cal.ics": served(SWIM)}
    workspace.crawl(site.url)
    (before,) = events(workspace)
    site.pages = {"/": page("Home", "", "/swim"), "/swim": swim_page(**ADA)}
    workspace.crawl(site.url, refresh=True)
    assert [(e["id"], e["participants"]) for e in events(workspace)] == [
        (before["id"], ["Ada Reyl"])
    ]


def test_a_cancellation_on_the_page_alone_counts(site, workspace):
    site.pages = {"/": home("/swim"), "/swim": swim_page(), "/cal.ics": served(SWIM)}
    workspace.crawl(site.url)
    site.pages["/swim"] = swim_page(eventStatus="https://schema.org/EventCancelled")
    workspace.crawl(site.url, refresh=True)
    assert [event["status"] for event in events(workspace)] == ["cancelled"]


@pytest.mark.parametrize(
    "other",
    [
        marked("Night Swim", f"{day(10)}T14:00"),
        marked("Night Swim", f"{day(11)}T19:30"),
        marked("Morning Dip", f"{day(10)}T19:30"),
        swim_page(location={"@type": "Place", "name": "Ashgrove Museum"}),
    ],
    ids=["hour", "day", "title", "venue"],
)
def test_another_event_on_a_page_is_kept(site, workspace, other):
    site.pages = {"/": home("/other"), "/other": other, "/cal.ics": served(SWIM)}
    assert workspace.crawl(site.url).entities["events"] == 2


def test_a_page_gives_the_local_time_to_a_feed_in_utc(site, workspace):
    feed = served(vevent("a", "Night Swim", f"DTSTART:{stamp(11, '0030')}Z"))
    site.pages = {"/": home("/swim"), "/swim": swim_page(), "/cal.ics": feed}
    for _ in range(2):
        workspace.crawl(site.url, refresh=True)
        assert [one["start_ts"] for one in events(workspace)] == [f"{day(10)}T19:30:00-05:00"]


def test_an_occurrence_that_moves_keeps_its_entity(site, workspace):
    series = vevent("a", "Life Drawing", 7, "RRULE:FREQ=WEEKLY;COUNT=3")
    site.pages = {"/cal.ics": served(series)}
    workspace.crawl(f"{site.url}/cal.ics")
    ids = [event["id"] for event in events(workspace)]
    moved = vevent("a", "Life Drawing", 30, f"RECURRENCE-ID:{stamp(14)}")
    site.pages = {"/cal.ics": served(series, moved)}
    workspace.crawl(f"{site.url}/cal.ics", refresh=True)
    now = [(event["id"], event["start_ts"][:10]) for event in events(workspace)]
    assert now == [(ids[0], day(7)), (ids[2], day(21)), (ids[1], day(30))]


def test_a_feed_that_numbers_its_events_passes_no_decision_on(site, workspace):
    site.pages = {"/cal.ics": served(vevent("1", "Night Swim", 10), vevent("2", "Low Tide", 12))}
    workspace.crawl(f"{site.url}/cal.ics")
    approve_all(workspace)
    site.pages = {"/cal.ics": served(vevent("1", "Low Tide", 12), vevent("2", "Ebb", 15))}
    workspace.crawl(f"{site.url}/cal.ics", refresh=True)
    now = [(event["title"], event["review_status"]) for event in events(workspace)]
    assert now == [("Night Swim", "approved"), ("Low Tide", "approved"), ("Ebb", "pending_review")]


def test_a_dropped_event_vanishes_unless_it_is_past_or_a_page_has_it(site, workspace):
    feed = served(vevent("p", "Old Show", -3), SWIM, TIDE)
    site.pages = {"/": home("/swim"), "/swim": swim_page(), "/cal.ics": feed}
    workspace.crawl(site.url)
    site.pages["/cal.ics"] = served()
    workspace.crawl(site.url, refresh=True)
    assert titles(workspace) == ["Old Show", "Night Swim"]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Reply(calendar(SWIM, TIDE)[:-60]), "breaks off"),
        (Reply(page("Back soon")), "no feed"),
        (Reply(""), "empty"),
        (Reply(status=503), "503"),
        (served(SWIM, vevent("tide@kiln", "Low Tide", 12, "RRULE:FREQ=SECONDLY")), "more often"),
    ],
)
def test_a_broken_feed_is_reported_and_loses_nothing(site, workspace, reply, why):
    site.pages = {"/": home("/swim"), "/swim": swim_page(), "/cal.ics": served(SWIM, TIDE)}
    workspace.crawl(site.url)
    before = events(workspace)
    site.pages |= {"/cal.ics": reply, "/swim": swim_page(image="/new.jpg")}
    crawl = workspace.crawl(site.url, refresh=True)
    assert (crawl.complete, why in crawl.warnings[0]) == (False, True)
    assert events(workspace) == before


def test_a_cut_feed_as_the_start_fails_and_a_retry_reads_a_mended_one(site, workspace):
    site.pages = {"/": home(), "/cal.ics": Reply(calendar(SWIM)[:-20])}
    with pytest.raises(GleaneryError, match="breaks off"):
        workspace.crawl(f"{site.url}/cal.ics")
    crawl = workspace.crawl(site.url)
    site.pages["/cal.ics"] = served(SWIM)
    assert (crawl.complete, workspace.retry_crawl(crawl.job_id).complete) == (False, True)
    assert titles(workspace) == ["Night Swim"]


@pytest.mark.parametrize("form", ["/ics/{}.ics", "/e/{}/?ical=1", "/download?id={}"])
def test_a_file_for_each_event_does_not_use_up_the_pages(site, workspace, form):
    for n in range(12):
        link = f'<a href="{form.format(n)}">Add to calendar</a></p></body>'
        site.pages[f"/e/{n}"] = marked(f"Show {n}", day(n + 1)).replace("</p></body>", link)
        site.pages[form.format(n)] = served(vevent(n, f"Show {n}", n + 1))
    site.pages["/"] = page("Home", "", *(f"/e/{n}" for n in range(12)), "/ics/all.ics")
    site.pages["/ics/all.ics"] = served(SWIM, TIDE)
    crawl = workspace.crawl(site.url, max_pages=15, sitemaps=False)
    assert (crawl.stop_reason, crawl.entities["events"]) == ("end_of_site", 14)


def test_pages_whose_addresses_look_like_feeds_are_crawled(site, workspace):
    site.pages = {f"/ics/{n}": page(f"Course {n}", f"<p>Number {n}</p>") for n in range(30)}
    site.pages["/"] = page("Home", "", *site.pages)
    assert workspace.crawl(site.url, sitemaps=False).pages == 31
    assert len(site.paths) == 32


def test_feeds_obey_robots_txt_and_patterns(site, workspace):
    site.pages = {"/": home(), "/cal.ics": served(SWIM)}
    assert workspace.crawl(site.url, exclude=".ics").complete
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /cal")
    crawl = workspace.crawl(site.url)
    assert (crawl.complete, "/cal.ics" in site.paths) == (True, False)
    assert "robots.txt" in paths(workspace, crawl, "skipped")["/cal.ics"]


def test_a_feed_on_another_host_is_under_the_address_policy(
    site, other_site, workspace, monkeypatch
):
    site.pages = {"/": page("Home", head=ANNOUNCED.replace("/cal.", f"{other_site.url}/cal."))}
    other_site.pages = {"/cal.ics": served(SWIM)}
    assert (workspace.crawl(site.url).entities, other_site.requests) == ({}, [])
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "127.0.0.1")
    with type(workspace).open() as allowed:
        assert allowed.crawl(site.url).entities["events"] == 1


def wordpress(site):
    api = "/wp-json/tribe/events/v1/"
    venue = {
        "venue": "Weir Hall",
        "address": "4 Mill Lane",
        "city": "Leeds",
        "phone": "0113 4960000",
    }

    def answer(id, title, ahead, **more):
        times = {"start_date": f"{day(ahead)} 19:30:00", "timezone": "Europe/London"}
        event = {"id": id, "title": title, "venue": venue, "all_day": False} | times
        body = json.dumps({"events": [event], "rest_url": site.url + api, "total": 2} | more)
        return Reply(body, headers={"Content-Type": "application/json"})

    following = f"{api}events?per_page=50&page=2"
    site.pages = {
        "/": page("Home", head=f'{ANNOUNCED}<link rel="alternate" href="{api}">'),
        f"{api}events?per_page=50": answer(1, "Night Swim", 10, next_rest_url=following),
        following: answer(2, "Low Tide", 12),
        "/cal.ics": served(vevent("x", "Night Swim", 10, HALL, "STATUS:CANCELLED")),
    }
    return following


def test_the_events_calendar_is_read_to_its_last_page_and_is_one_with_its_ical(site, workspace):
    wordpress(site)
    assert workspace.crawl(site.url).entities == {"events": 2, "galleries": 1}
    before = events(workspace)
    assert [event["status"] for event in before] == ["cancelled", "scheduled"]
    workspace.crawl(site.url, refresh=True)
    assert events(workspace) == before


def test_a_feed_of_which_a_page_is_missing_makes_nothing_vanish(site, workspace):
    second = wordpress(site)
    workspace.crawl(site.url)
    site.requests.clear()
    assert "goes on" in workspace.crawl(site.url, refresh=True, max_pages=2).warnings[0]
    assert len(site.paths) == 2
    del site.pages[second]
    assert "page 2" in workspace.crawl(site.url, refresh=True).warnings[0]
    assert titles(workspace) == ["Night Swim", "Low Tide"]


def test_a_squarespace_events_page_leads_to_its_json(site, workspace):
    listing = page("Events").replace("<body>", '<body class="collection-type-events view-list">')
    item = {"id": "5f", "title": "Night Swim", "startDate": 1930437000412}
    about = {"website": {"timeZone": "America/New_York"}, "collection": {"typeName": "events"}}
    body = json.dumps(about | {"upcoming": [item], "past": []})
    site.pages = {
        "/e": listing,
        "/e?format=json": Reply(body, headers={"Content-Type": "application/json"}),
    }
    workspace.crawl(f"{site.url}/e")
    assert [event["start_ts"] for event in events(workspace)] == ["2031-03-04T19:30:00"]


def test_an_rss_feed_with_only_publishing_dates_leads_to_its_pages(site, workspace):
    item = f"<title>News</title><link>{site.url}/swim</link><pubDate>3 Feb 2031 10:00 GMT</pubDate>"
    rss = f'<rss version="2.0"><channel><item>{item}</item></channel></rss>'
    site.pages = {"/n": Reply(rss, headers={"Content-Type": "text/xml"}), "/swim": swim_page()}
    workspace.crawl(f"{site.url}/n")
    assert [(e["title"], e["start_ts"][:10]) for e in events(workspace)] == [
        ("Night Swim", day(10))
    ]


def test_a_private_feeds_key_stays_out_of_review(site, workspace):
    path = "/cal.ics?token=k3yk3yk3yk3y"
    site.pages = {
        path: served(vevent("a", "Night Swim", 10, f"URL:{site.url}/e?token=k3yk3yk3yk3y"))
    }
    assert workspace.crawl(site.url + path, share=True).entities == {"events": 1}
    assert "k3yk3y" not in json.dumps(list(workspace.entities()))


def test_a_crawl_that_finds_nothing_says_what_it_saw(site, workspace):
    product = '<script type="application/ld+json">{"@type": "Product", "name": "Mug"}</script>'
    site.pages = {
        "/": page(
            "Shop", "<p>Prices as of 4 March 2021.</p>", "/app", "/closed", "/my", head=product
        ),
        "/app": page("App", '<div id="root"></div><script src="/app.js"></script>'),
        "/closed": Reply(status=403),
        "/my": Reply(status=401),
    }
    said = workspace.crawl(site.url, engine="http").warnings[-1]
    for fact in (
        "No entities were found in 2 pages.",
        "need the browser, and were read without it: 1.",
        "Blocked by the site: 1 more page.",
        "Behind a login: 1 more page.",
        "Pages with dates: 1.",
        "Structured data: Product (1 page).",
        "No page links to a feed.",
    ):
        assert fact in said
