import csv
import io
import json
import logging
import re
from pathlib import Path
from xml.etree import ElementTree

import feedparser
import httpx2
import pytest
from support import catalogue, hubs
from support.catalogue import serve_listing, titles
from support.curation import approved, link
from support.server import Client, served
from support.subscriber import read_events

from gleanery import ConflictError, NotFoundError, UsageError, Workspace
from gleanery.workspace.users import UserWorkspace

NIGHT = {"title": "Kiln Night", "start_ts": "2031-03-04T20:00", "timezone": "Europe/Berlin"}
FAIR = {"title": "Print Fair", "start_ts": "2031-04-01", "venue_name": "Kiln Hall"}


@pytest.fixture
def server(loopback_allowed):
    """It asks for a token, which its client lacks."""
    with Workspace.open() as workspace:
        workspace.create_token("ines")
    with served(login=True, concurrency=None) as client:
        yield client


def publish(server, *dataset, **options):
    return server.workspace.create_publication(*dataset, **options, server=server.url)["url"]


def feed_ids(response):
    feed = feedparser.parse(response.content)
    assert (feed.version, feed.bozo) == ("atom10", False)
    return {entry.title: entry.id for entry in feed.entries}


def test_a_calendar_follows_its_records_and_keeps_their_uids(location):
    with served(location, concurrency=None) as server:
        workspace = server.workspace
        night, fair = approved(workspace, NIGHT, FAIR, type="events")
        url = publish(server, golden="events", format="ics")
        first = server.get(url)
        assert first.headers["content-type"] == "text/calendar; charset=utf-8"
        before = {event["SUMMARY"]: event for event in read_events(first.content)}
        assert before["Kiln Night"]["DTSTART"] == "20310304T200000"
        assert before["Print Fair"]["LOCATION"] == "Kiln Hall"
        known = {"If-None-Match": f'"other", W/{first.headers["etag"]}'}
        same = server.get(url, headers=known)
        assert (same.status_code, same.content) == (304, b"")
        assert server.head(url).headers["etag"] == same.headers["etag"] == first.headers["etag"]

        workspace.edit(night, {"start_ts": "2031-03-11T20:00"})
        (twin,) = approved(workspace, NIGHT | {"start_ts": "2031-03-11"}, type="events")
        workspace.merge(link(workspace, night, twin), commit=True)
        workspace.reject(fair)
        (moved,) = read_events(server.get(url, headers=known).content)
        assert (moved["UID"], moved["DTSTART"]) == (before["Kiln Night"]["UID"], "20310311T200000")


def test_a_recipes_link_serves_its_latest_complete_run_under_the_same_ids(server, site):
    workspace = server.workspace
    first = workspace.scrape(serve_listing(site, pages=2), name="works")
    feed, calendar = (publish(server, "works", format=format) for format in ("atom", "ics"))
    pinned = publish(server, first.dataset_id, format="json")
    before, uids = server.get(feed), {e["UID"] for e in read_events(server.get(calendar).content)}
    assert list(feed_ids(before)) == titles(10)
    workspace.run("works")
    assert server.get(feed, headers={"If-None-Match": before.headers["etag"]}).status_code == 304

    serve_listing(site, pages=2, size=6, card=lambda n: catalogue.card(n, price=f"${n}.00"))
    assert workspace.run("works").complete
    after = feed_ids(server.get(feed))
    assert list(after) == titles(12)
    assert feed_ids(before).items() <= after.items()
    assert uids < {event["UID"] for event in read_events(server.get(calendar).content)}
    assert len(server.get(pinned).json()) == 10

    del site.pages["/list?page=2"]
    assert not workspace.run("works").complete
    assert feed_ids(server.get(feed)) == after


def test_a_link_opens_its_own_rows_and_nothing_else(server, site):
    server.workspace.scrape(serve_listing(site), name="works")
    url = publish(server, "works", where="price < 200", sort="-price")
    secret = Path(url).stem
    for query in ("", "?where=price>0", "?format=json&dataset=collected&sort=price"):
        rows = csv.DictReader(io.StringIO(server.get(url + query).text))
        assert [row["title"] for row in rows] == titles(2)[::-1]
    assert Client(server.url, secret).get("/api/datasets").status_code == 401
    assert server.get(f"/published/{secret}.csv/%2E%2E/%2E%2E/api/datasets").status_code == 404
    assert server.post(url).status_code == 405
    # Apps send headers of their own.
    odd = {"Authorization": "Basic eDp5", "Origin": "moz-extension://reader"}
    assert server.get(url, headers=odd).status_code == 200


def test_revoked_unknown_and_orphaned_links_get_the_same_answer(server, site):
    workspace, listing = server.workspace, serve_listing(site, pages=1)
    workspace.scrape(listing, name="works")
    live, revoked = publish(server, golden="events"), publish(server, golden="events")
    orphaned = publish(server, "works")
    ines = UserWorkspace(workspace, "ines")
    of_former_user = ines.create_publication(golden="events", server=server.url)["url"]
    assert {server.get(url).status_code for url in (revoked, orphaned, of_former_user)} == {200}
    workspace.revoke_publication(revoked)
    workspace.revoke_token("ines")
    workspace.delete_recipe("works")
    workspace.scrape(listing, name="works")
    others = [f"/published/{'0' * 64}.csv", "/published/", live[:-4], f"{live[:-4]}.json"]
    answers = [server.get(url) for url in (revoked, orphaned, of_former_user, *others)]
    assert {(one.status_code, one.text) for one in answers} == {(404, answers[0].text)}
    assert server.get(live).status_code == 200


def test_the_secret_is_neither_kept_nor_logged_nor_passed_on(server, site, caplog, capfd):
    workspace, listing = server.workspace, serve_listing(site, pages=1)
    workspace.scrape(listing, name="works")
    url = publish(server, "works", format="atom", where="price > 0")
    secret = Path(url).stem
    caplog.set_level(logging.DEBUG)
    answers = [server.get(url), server.post(url), server.get(f"{url}x")]
    workspace.scrape(listing, name="works", renames={"price": "cost"})
    answers.append(server.get(url))
    assert [one.status_code for one in answers] == [200, 405, 404, 503]
    assert "price" not in answers[-1].text
    assert {one.headers["referrer-policy"] for one in answers} == {"no-referrer"}
    workspace.revoke_publication(url)
    with pytest.raises(NotFoundError) as twice:
        workspace.revoke_publication(url)
    logged = [r.getMessage() for r in caplog.records if not r.name.startswith("http")]
    assert [line for line in logged if re.match("Cannot serve pub_.*'price'", line)]
    said = [logged, capfd.readouterr(), twice.value, workspace.publications()]
    said += [(one.text, dict(one.headers)) for one in answers]
    assert secret not in str(said)
    assert not [path for path in Path().glob("*.db*") if secret.encode() in path.read_bytes()]


def test_users_publish_list_and_revoke_only_their_own(server, site):
    workspace = server.workspace
    ines, bo = (Client(server.url, workspace.create_token(n)["token"]) for n in ("ines", "bo"))
    run = UserWorkspace(workspace, "ines").scrape(serve_listing(site, pages=1), name="works")
    workspace.scrape(serve_listing(site, pages=2), name="works")
    for name in ("works", run.dataset_id, run.recipe_id):
        bo.act("/publications", 404, dataset_id=name)
    made = ines.act("/publications", 201, dataset_id="works", format="json", where=["price > 150"])
    assert [row["title"] for row in server.get(made.pop("url")).json()] == titles(4, start=2)
    assert (ines.read("/publications")["items"], bo.read("/publications")["items"]) == ([made], [])
    assert workspace.publications() == [made]
    assert bo.delete(f"/api/publications/{made['id']}").status_code == 404
    assert ines.delete(f"/api/publications/{made['id']}").status_code == 204
    assert ines.read("/publications")["items"][0]["revoked_at"]


def test_the_reading_list_is_a_feed_without_the_key_of_its_hub(server, site):
    workspace, hub = server.workspace, "/hub?token=k3y0fTheHub99"
    site.pages[hub] = hubs.hub(*hubs.ON_BEES)
    workspace.add(site.url + hub)
    workspace.collect(topic=hubs.BEES)
    feed, table = (publish(server, "collected", format=format) for format in ("atom", "csv"))
    before = feed_ids(server.get(feed))
    assert before.keys() == {row["title"] for row in workspace.links()}
    assert "k3y0fTheHub99" not in server.get(feed).text + server.get(table).text
    workspace.add(f"{site.url}/more", phase="classify")
    assert before.items() < feed_ids(server.get(feed)).items()


def test_scraped_text_stays_text_in_each_format(server):
    title = '=HYPERLINK("x"); <script>alert(1)</script> &amp; ]]>, \\ żółw'
    text = "One\r\nEND:VEVENT\rBEGIN:VEVENT\x0cSUMMARY:Two \ufffe<b>" + "é" * 80
    approved(server.workspace, NIGHT | {"title": title, "description": text}, type="events")
    lines = "One\nEND:VEVENT\nBEGIN:VEVENT\nSUMMARY:Two <b>" + "é" * 80
    got = {
        format: server.get(publish(server, golden="events", format=format))
        for format in ("csv", "json", "ics", "atom")
    }
    assert next(csv.DictReader(io.StringIO(got["csv"].text)))["title"] == f"'{title}"
    assert got["json"].json()[0]["title"] == title
    (event,) = read_events(got["ics"].content)
    assert (event["SUMMARY"], event["DESCRIPTION"]) == (title, lines)
    (entry,) = feedparser.parse(got["atom"].content).entries
    assert (entry.title, entry.title_detail.type) == (title, "text/plain")
    content = ElementTree.fromstring(got["atom"].content).find("{*}entry/{*}content")
    assert (content.get("type"), len(content)) == ("text", 0)
    assert content.text.startswith(lines)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Name one thing"),
        ({"dataset": "works", "golden": "events"}, "Name one thing"),
        ({"golden": "events", "format": "xlsx"}, "Use one of csv, json, ics, atom"),
        ({"golden": "artists", "format": "ics"}, "A calendar needs a date"),
        ({"golden": "events", "where": "titel = x"}, "no field 'titel'"),
        ({"golden": "events", "server": "kiln"}, "server's address"),
    ],
)
def test_a_link_that_could_not_be_served_is_not_made(workspace, arguments, message):
    with pytest.raises(UsageError, match=message):
        workspace.create_publication(**arguments)
    assert workspace.publications() == []


def test_a_part_of_a_listing_is_not_published_as_the_whole(workspace, site):
    url = serve_listing(site, pages=3)
    del site.pages["/list?page=3"]
    workspace.scrape(url, name="works")
    with pytest.raises(ConflictError, match="incomplete"):
        workspace.create_publication("works")


def test_the_commands_make_list_and_revoke_a_link(server, cli):
    approved(server.workspace, NIGHT, FAIR, type="events")
    flags = ["--format", "ics", "--where", "title contains fair", "--server", server.url]
    url = cli("publish", "--golden", "events", *flags).stdout.strip()
    (event,) = read_events(httpx2.get(url, trust_env=False).content)
    assert event["SUMMARY"] == "Print Fair"
    (listed,) = json.loads(cli("publications", "--json").stdout)["items"]
    assert listed["id"] in cli("publications", "revoke", url).stderr
    assert server.get(url).status_code == 404
