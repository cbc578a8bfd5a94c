import re

import pytest
from support.providers import MODELS, Fails, Says
from support.site import Reply
from support.venue import marked, page

from gleanery.core.entities.types import preset_types
from gleanery.core.tokens import estimate_tokens
from gleanery.html.document import Document
from gleanery.html.markdown import split_page

FIELDS = preset_types()["events"].fields
PROSE = """<p>We end with Night Swim, when Ada Reyl sings on 4 March 2031.
Take your seat for the first note, at 7:30pm.</p>"""
SWIM = {"title": "Night Swim", "start_ts": "2031-03-04T19:30"}


def events(*given):
    empty = {name: [] if field.multiple else None for name, field in FIELDS.items()}
    return {"events": [empty | one for one in given]}


def by_model(workspace, site, **options):
    options = {"model": MODELS["openai"], "type": "events", "sitemaps": False} | options
    return workspace.crawl(site.url, **options)


def test_an_entity_records_where_and_how_it_was_read(site, each_workspace):
    site.pages = {"/": marked("Night Swim")}
    crawl = each_workspace.crawl(site.url)
    (event,) = each_workspace.entities("events", job=crawl.job_id)
    assert (event["page_url"], event["method"]) == (f"{site.url}/", "json-ld")
    assert (event["confidence"], "Night Swim" in event["source_text"]) == (0.9, True)


def test_extracting_again_keeps_each_entity_and_its_decisions(site, each_workspace):
    site.pages = {"/": marked("Night Swim")}
    assert each_workspace.crawl(site.url, extract=False).entities == {}
    assert each_workspace.extract("latest").entities == {"events": 1}
    (event,) = each_workspace.entities("events")
    each_workspace.approve([event["id"]])
    each_workspace.extract(site.url, again=True)
    site.pages = {"/": marked("Night Swim", description="With candles")}
    each_workspace.crawl(site.url, refresh=True)
    (now,) = each_workspace.entities("events")
    assert (now["id"], now["review_status"]) == (event["id"], "approved")
    assert (now["description"], now["changed_since_review"]) == ("With candles", True)


def test_the_entities_of_a_page_that_is_gone_are_marked_and_kept(site, workspace):
    site.pages = {"/": page("Home", "", "/a"), "/a": marked("Night Swim")}
    workspace.crawl(site.url)
    site.pages["/a"] = Reply(status=410)
    assert workspace.crawl(site.url, refresh=True).entities == {}
    assert [bool(event["vanished_at"]) for event in workspace.entities("events")] == [True]


@pytest.mark.parametrize("api", MODELS)
def test_a_model_reads_what_the_rules_cannot(site, provider, workspace, api):
    site.pages = {"/": page("A letter", PROSE)}
    provider.answers(events(SWIM | {"participants": ["Ada Reyl"]}))
    assert by_model(workspace, site, model=MODELS[api]).complete
    (event,) = workspace.entities("events")
    assert (event["start_ts"], event["participants"]) == ("2031-03-04T19:30:00", ["Ada Reyl"])
    assert (event["method"], event["flags"]) == ("model", [])
    assert "Ada Reyl sings" in event["source_text"]


def test_a_model_reads_a_type_of_the_users_own(site, workspace, provider, tmp_path):
    (tmp_path / "t.toml").write_text('name = "boats"\n[fields.copy]\n[fields.feet]\nkind="number"')
    workspace.add_type("t.toml")
    site.pages = {"/": page("For sale", "<p>The Heron is 32 feet long.</p>")}
    provider.answers({"boats": [{"copy": "Heron", "feet": "32"}, {"copy": "Ark", "feet": None}]})
    by_model(workspace, site, type="boats")
    assert [(boat["copy"], boat["feet"]) for boat in workspace.entities("boats")] == [("Heron", 32)]


@pytest.mark.parametrize("start", ["2031-03-05T19:30", "2032-03-04", "2031-03-04T21:00"])
def test_what_the_page_does_not_say_is_dropped_or_flagged(site, workspace, provider, start):
    site.pages = {"/": page("A letter", PROSE)}
    made_up = {"participants": ["Ada Reyl", "Bo Nobody"], "url": "https://tickets.example/swim"}
    provider.answers(events(SWIM | made_up | {"start_ts": start}, {"title": "Dawn Chorus"}))
    crawl = by_model(workspace, site)
    (event,) = workspace.entities("events")
    assert (event["participants"], event["url"], event["confidence"]) == (["Ada Reyl"], None, 0.5)
    assert [flag.split(":")[0] for flag in event["flags"]] == [
        "The page does not state the start_ts that the model gave.",
        "Left out url",
        "Left out participants",
    ]
    assert "Dropped 1 name" in crawl.warnings[0]


def test_markup_and_the_model_make_one_entity(site, workspace, provider):
    site.pages = {"/": marked("Night Swim").replace("</h1>", f"</h1>{PROSE}")}
    provider.answers(events(SWIM | {"start_ts": "2031-03-04", "participants": ["Ada Reyl"]}))
    by_model(workspace, site)
    (event,) = workspace.entities("events")
    assert (event["start_ts"], event["participants"]) == ("2031-03-04T19:30:00", ["Ada Reyl"])


def test_an_unchanged_page_is_not_paid_for_twice(site, workspace, provider):
    site.pages = {"/": page("A letter", PROSE)}
    provider.answers(events(SWIM))
    by_model(workspace, site)
    by_model(workspace, site, refresh=True)
    workspace.extract("latest", model=MODELS["openai"], type="events", again=True)
    workspace.crawl(site.url, refresh=True)  # which must not undo the model's reading
    assert len(provider.calls) == 1
    assert [event["vanished_at"] for event in workspace.entities("events")] == [None]


RECORDS = {
    "cards": "<div><h3>Act {0}</h3><p>{1}</p><p>4 March 2031</p></div>",
    "siblings": "<h3>Act {0}</h3><p>{1}</p><p>4 March 2031</p>",
    "rows": "<tr><td>Act {0}</td><td>{1}</td><td>4 March 2031</td></tr>",
}


def long_page(form):
    records = "".join(RECORDS[form].format(n, "Words. " * (20 + n % 30)) for n in range(150))
    head = "<tr><th>Show</th><th>About</th><th>Day</th></tr>"
    return page("Season", f"<table>{head}{records}</table>" if form == "rows" else records)


@pytest.mark.parametrize("form", RECORDS)
@pytest.mark.parametrize("most", [999, 20])
def test_a_long_page_loses_no_record(site, workspace, provider, form, most):
    """The stand-in names the records that it sees whole, and runs out of room after `most`."""

    def answer(call):
        whole = re.findall(r"(Act \d+)(?:(?!Act )[\s\S])*?4 March 2031", call.data)
        found = events(*({"title": title, "start_ts": "2031-03-04"} for title in whole))
        return found if len(whole) <= most else Says("{", "truncated")

    site.pages = {"/": long_page(form)}
    provider.answers(answer)
    assert by_model(workspace, site).complete
    read = [event["title"] for event in workspace.entities("events") if event["method"] == "model"]
    assert sorted(read) == sorted(f"Act {n}" for n in range(150))
    assert len(provider.calls) > 2


def test_each_part_of_a_page_keeps_the_headings_above_it():
    parts = split_page(Document(long_page("rows"), "https://north.example/"), 1_000)
    assert all(estimate_tokens(part.text) < 1_050 for part in parts)
    assert all(part.text.startswith("# Season\n\n###### Show | About | Day") for part in parts)


def test_a_failing_model_loses_nothing_and_can_be_retried(site, workspace, provider):
    site.pages = {"/": marked("Dawn Chorus", "2031-01-01", "/a"), "/a": page("A letter", PROSE)}
    provider.answers(Fails(401))
    crawl = by_model(workspace, site)
    assert (crawl.complete, crawl.stop_reason) == (False, "extraction_failed")
    assert (crawl.entities, crawl.extraction_errors) == ({"events": 1}, 2)
    assert len(workspace.crawl_pages("latest", status="failed")) == 2
    provider.answers(lambda call: events(*[SWIM] * ("Night Swim" in call.data)))
    again = workspace.retry_crawl("latest")
    assert (again.complete, again.entities, again.extraction_errors) == (True, {"events": 2}, 0)
    assert site.paths == ["/", "/a"]


def test_the_spending_cap_stops_the_model_and_says_so(site, workspace, provider):
    site.pages = {"/": marked("Night Swim")}
    context = workspace._context
    context.settings = context.settings.overridden(model_budget=0.000001)
    crawl = by_model(workspace, site)
    assert (crawl.stop_reason, crawl.entities, provider.calls) == (
        "spending_cap",
        {"events": 1},
        [],
    )
