"""An address that is JSON, a feed or a table."""

import base64
import json
import re

import pytest
from support.apis import as_json, by_page, records, serve_api
from support.catalogue import page, titles
from support.docs import ROOT
from support.site import Reply, in_turn

from gleanery.core.errors import FetchError, NoListError, UsageError

WORKS = records(25)


def window(first):
    return WORKS[int(first) : int(first) + 10]


def more_after(first):
    return int(first) + 10 < len(WORKS)


def token(first):
    return (
        base64.b64encode(f"at:{int(first) + 10}".encode()).decode() if more_after(first) else None
    )


def place(cursor):
    return int(base64.b64decode(cursor)[3:]) if cursor else 0


def next_url(query, prefix=""):
    first = query.get("at", 0)
    return f"{prefix}?at={int(first) + 10}" if more_after(first) else None


def link_header(query):
    link = next_url(query, "/api/works")
    headers = {"Link": f'</api/works>; rel="first", <{link}>; rel="next"'} if link else {}
    return as_json(window(query.get("at", 0)), **headers)


def relay(query):
    first = place(json.loads(query.get("variables", "{}")).get("c"))
    edges = [{"cursor": "x", "node": work | {"__typename": "Work"}} for work in window(first)]
    info = {"hasNextPage": more_after(first), "endCursor": token(first) or "end"}
    return {"data": {"works": {"edges": edges, "pageInfo": info}}}


def past_the_end_is_missing(query):
    return window((int(query.get("page", 1)) - 1) * 10) or as_json({"detail": "No page."}, 404)


APIS = {
    "next url": (
        "",
        lambda q: {"count": 25, "next": next_url(q), "results": window(q.get("at", 0))},
    ),
    "hal": (
        "",
        lambda q: {
            "_embedded": {"works": window(q.get("at", 0))},
            "_links": {"self": {"href": "/api"}, "next": {"href": next_url(q, "/api/works")}},
        },
    ),
    "listed links": (
        "",
        lambda q: {
            "links": [{"rel": "next", "href": next_url(q)}],
            "items": window(q.get("at", 0)),
        },
    ),
    "link header": ("", link_header),
    "cursor": (
        "",
        lambda q: {
            "members": window(place(q.get("cursor"))),
            "response_metadata": {"next_cursor": token(place(q.get("cursor"))) or ""},
        },
    ),
    "page token": (
        "",
        lambda q: {
            "items": window(place(q.get("pageToken"))),
            "nextPageToken": token(place(q.get("pageToken"))),
        },
    ),
    "last id": (
        "",
        lambda q: {
            "data": window(q.get("starting_after", 0)),
            "has_more": more_after(q.get("starting_after", 0)),
        },
    ),
    "graphql": ("?query=query($c:String){works(after:$c){edges}}&variables={}", relay),
    "echoed offset": (
        "",
        lambda q: {
            "issues": window(q.get("startAt", 0)),
            "startAt": int(q.get("startAt", 0)),
            "total": 25,
        },
    ),
    "offset and total": ("", lambda q: {"works": window(q.get("skip", 0)), "total": 25}),
    "given offset": ("?offset=0&limit=10", lambda q: window(q["offset"])),
    "transfer limit": (
        "",
        lambda q: {
            "features": window(q.get("resultOffset", 0)),
            "exceededTransferLimit": more_after(q.get("resultOffset", 0)),
        },
    ),
    "forum": (
        "",
        lambda q: {
            "users": records(40),
            "topic_list": {"topics": window(q.get("at", 0)), "more_topics_url": next_url(q)},
        },
    ),
    "row count": ("", lambda q: {"response": {"rows": window(q.get("start", 0)), "rowCount": 25}}),
    "nested page": (
        "",
        lambda q: {
            "data": window(10 * int(q.get("pagination[page]", 1)) - 10),
            "meta": {"pagination": {"page": int(q.get("pagination[page]", 1)), "total": 25}},
        },
    ),
    "page number": (
        "",
        lambda q: {"data": window(10 * int(q.get("page[number]", 0))), "total": 25},
    ),
    "timeline": ("", lambda q: window(q.get("after", 0))),
    "page": ("", by_page(WORKS)),
    "page from zero": (
        "",
        lambda q: {"content": window(int(q.get("page", 0)) * 10), "totalPages": 3},
    ),
    "bare list": ("", past_the_end_is_missing),
    "search hits": (
        "?from=0",
        lambda q: {
            "hits": {
                "total": {"value": 25},
                "hits": [{"_score": 1.0, "_source": work} for work in window(q["from"])],
            },
            "aggregations": {"years": {"buckets": [{"key": n, "count": n} for n in range(40)]}},
        },
    ),
}


def rows_of(workspace, run):
    assert run.complete, run.warnings
    return list(workspace.rows(run.dataset_id))


@pytest.mark.parametrize("kind", APIS)
def test_every_page_of_an_api_is_read_and_read_again(site, workspace, kind):
    query, answer = APIS[kind]
    run = workspace.scrape(serve_api(site, answer) + query, name="works")
    assert rows_of(workspace, run) == WORKS
    site.requests.clear()
    again = workspace.run("works")
    assert (rows_of(workspace, again), again.repairs) == (WORKS, [])
    assert len(site.paths) <= 4


def test_nested_values_become_typed_columns_named_after_their_keys(site, workspace):
    posts = [
        {
            "postId": n,
            "name": {"rendered": f"Salt &amp; <em>Smoke</em> {n}"},
            "html_url": f"/posts/{n}",
            "createdAt": 1767225600 + n,
            "zip": f"0{n}234",
            "author": {"displayName": "Ann Lee", "id": 7},
            "tags": [{"label": "oil"}, {"label": f"t{n}"}],
            "_links": {"self": "/api/1"},
            "note": None,
        }
        for n in (1, 2, 3)
    ]
    site.pages["/posts"] = as_json({"data": posts})
    assert rows_of(workspace, workspace.scrape(f"{site.url}/posts"))[0] == {
        "post_id": 1,
        "name": "Salt & Smoke 1",
        "html_url": f"{site.url}/posts/1",
        "created_at": "2026-01-01T00:00:01+00:00",
        "zip": "01234",
        "author_display_name": "Ann Lee",
        "author_id": 7,
        "tags_label": ["oil", "t1"],
    }


CITIES = [{"city": "Leeds", "size": 1}, {"city": "York", "size": 2}]
SHAPES = {
    "lines": "\n".join(map(json.dumps, CITIES)),
    "guarded": ")]}',\n" + json.dumps(CITIES),
    "header row": json.dumps([["city", "size"], ["Leeds", "1"], ["York", "2"]]),
    "columns and rows": json.dumps(
        {"columns": [{"name": "city"}, {"name": "size"}], "rows": [["Leeds", 1], ["York", 2]]}
    ),
    "by column": json.dumps({"unit": "km", "daily": {"city": ["Leeds", "York"], "size": [1, 2]}}),
    "after its metadata": json.dumps([{"page": 1, "pages": 1}, CITIES]),
    "features": json.dumps({"features": [{"properties": city} for city in CITIES]}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_records_are_found_in_any_shape_and_under_any_type(site, workspace, shape):
    site.pages["/cities"] = Reply(SHAPES[shape], headers={"Content-Type": "text/plain"})
    rows = rows_of(workspace, workspace.scrape(f"{site.url}/cities"))
    assert rows == CITIES


def test_a_key_that_first_appears_on_a_later_page_is_a_column(site, workspace):
    works = [*WORKS[:-1], WORKS[-1] | {"sold": "2026-01-02"}]
    rows = rows_of(workspace, workspace.scrape(serve_api(site, by_page(works))))
    assert [row["sold"] for row in rows] == [None] * 24 + ["2026-01-02"]


def test_a_run_is_held_to_the_stated_total(site, workspace):
    run = workspace.scrape(serve_api(site, lambda query: {"results": window(0), "total": 25}))
    assert (run.complete, run.stop_reason, run.items) == (False, "shortfall", 10)


def test_an_answer_that_promises_more_and_gives_no_way_on_is_incomplete(site, workspace):
    run = workspace.scrape(serve_api(site, lambda query: {"results": window(0), "has_more": True}))
    assert (run.complete, run.stop_reason, run.items) == (False, "paging_lost", 10)


def test_a_run_from_a_later_offset_is_held_to_what_is_left(site, workspace):
    url = serve_api(site, lambda query: {"results": window(query["offset"]), "total": 25})
    assert rows_of(workspace, workspace.scrape(f"{url}?offset=10")) == WORKS[10:]


@pytest.mark.parametrize(
    "bad",
    [
        as_json({"error": "Rate limit exceeded"}),
        Reply('{"data": [{"id": 21', headers={"Content-Type": "application/json"}),
        Reply(page("<p>Please log in.</p>")),
        as_json({"message": "Gone"}, 404),
        as_json({"data": [], "total": 25}),
    ],
)
def test_a_bad_answer_in_place_of_the_last_page_is_no_end(site, workspace, bad):
    url = serve_api(site, by_page(WORKS))
    site.pages["/api/works?page=3"] = bad
    run = workspace.scrape(url)
    assert (run.complete, run.items) == (False, 20)


def test_an_answer_that_is_bad_once_is_asked_for_again(site, workspace):
    url, third = serve_api(site, by_page(WORKS)), as_json(by_page(WORKS)({"page": 3}))
    site.pages["/api/works?page=3"] = in_turn(as_json({"error": "Try again"}), third)
    assert rows_of(workspace, workspace.scrape(url)) == WORKS


def test_json_with_no_records_says_so(site, workspace):
    site.pages["/one"] = as_json({"name": "Leeds", "size": 1})
    site.pages["/none"] = as_json({"results": [], "facets": records(5)})
    with pytest.raises(NoListError, match="no list of records"):
        workspace.scrape(f"{site.url}/one")
    with pytest.raises(NoListError, match="has no records"):
        workspace.scrape(f"{site.url}/none")


def test_an_error_with_status_200_is_not_learned(site, workspace):
    site.pages["/api"] = as_json({"errors": [{"message": "Bad key"}, {"message": "Quota"}]})
    with pytest.raises(FetchError, match="Bad key"):
        workspace.scrape(f"{site.url}/api")


def test_the_user_can_name_another_list(site, workspace):
    site.pages["/api"] = as_json({"results": WORKS, "meta": {"towns": [{"town": "York"}]}})
    run = workspace.scrape(f"{site.url}/api", item_selector="meta.towns")
    assert rows_of(workspace, run) == [{"town": "York"}]
    with pytest.raises(UsageError, match=r"Its lists are: results, meta\.towns"):
        workspace.scrape(f"{site.url}/api", item_selector="towns")


def test_a_browsable_api_is_asked_for_json(site, workspace):
    def reply(request):
        data = {"results": WORKS}
        is_page = request.headers["Accept"].startswith("text/html")
        return (
            page(f"<pre>HTTP 200 OK\n{json.dumps(data, indent=2)}</pre>")
            if is_page
            else as_json(data)
        )

    site.pages["/api"] = reply
    assert rows_of(workspace, workspace.scrape(f"{site.url}/api")) == WORKS


def rss(numbers, following=""):
    items = "".join(
        f"<item><title>Salt &amp; Smoke {n}</title><link>/posts/{n}</link>"
        f"<pubDate>Mon, 0{n} Dec 2025 23:30:00 -0500</pubDate><dc:creator>Zoë Müller</dc:creator>"
        "<category>oil</category><description>&lt;p&gt;Low tide&lt;/p&gt;</description></item>"
        for n in numbers
    )
    link = following and f'<atom:link rel="next" href="{following}"/>'
    names = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:atom="http://www.w3.org/2005/Atom"'
    body = f'<?xml version="1.0"?><rss version="2.0" {names}><channel>{link}{items}</channel></rss>'
    return Reply(body, headers={"Content-Type": "text/xml"})


def test_a_feed_is_followed_and_keeps_its_time_zone(site, workspace):
    site.pages |= {"/feed": rss([1, 2], "/feed?page=2"), "/feed?page=2": rss([3])}
    rows = rows_of(workspace, workspace.scrape(f"{site.url}/feed"))
    assert [row["link"] for row in rows] == [f"{site.url}/posts/{n}" for n in (1, 2, 3)]
    assert rows[0] | {"link": ""} == {
        "title": "Salt & Smoke 1",
        "link": "",
        "date": "2025-12-01T23:30:00-05:00",
        "author": "Zoë Müller",
        "description": "Low tide",
        "categories": ["oil"],
    }


def test_a_feed_with_pages_that_it_does_not_link_says_how_to_get_them(site, workspace):
    def feed(*numbers):
        generator = "<channel><generator>https://wordpress.org/?v=6.4</generator>"
        return Reply(rss(numbers).body.replace("<channel>", generator))

    site.pages |= {"/feed": feed(1, 2), "/feed?paged=1": feed(1, 2), "/feed?paged=2": feed(3)}
    assert "add ?paged=1" in " ".join(workspace.scrape(f"{site.url}/feed").warnings)
    run = workspace.scrape(f"{site.url}/feed?paged=1")
    assert len(rows_of(workspace, run)) == 3
    assert "latest" not in " ".join(run.warnings)


def test_a_feed_that_breaks_off_is_refused(site, workspace):
    whole = rss([1, 2, 3])
    site.pages["/feed"] = Reply(whole.body[:-200], headers=whole.headers)
    with pytest.raises(FetchError, match="breaks off"):
        workspace.scrape(f"{site.url}/feed")


def test_a_table_is_read_as_a_spreadsheet_saved_it(site, workspace):
    text = "Künstler;Preis (EUR);Datum;Notiz\r\nZoë <b>M</b>;1.234,50;24.12.2025;\r\n"
    text += "Bo;7,25;01.02.2025;\r\n"
    kind = {"Content-Type": "application/octet-stream"}
    site.pages["/werke.csv"] = Reply(text.encode("utf-8-sig"), headers=kind)
    assert rows_of(workspace, workspace.scrape(f"{site.url}/werke.csv")) == [
        {"künstler": "Zoë <b>M</b>", "preis_eur": 1234.5, "datum": "2025-12-24", "notiz": None},
        {"künstler": "Bo", "preis_eur": 7.25, "datum": "2025-02-01", "notiz": None},
    ]
    assert site.paths == ["/werke.csv"]


def test_changes_and_details_work_as_for_a_page(site, workspace):
    works = [work | {"url": f"/works/{work['id']}"} for work in records(6)]
    for work in works:
        facts = f"<h2>{work['title']}</h2><dl><dt>Medium</dt><dd>oil {work['id']}</dd></dl>"
        site.pages[work["url"]] = page(facts)
    url = serve_api(site, lambda query: works)
    rows = rows_of(workspace, workspace.scrape(url, name="works", details=True))
    assert [row["medium"] for row in rows] == [f"oil {n}" for n in range(1, 7)]
    works[2] = works[2] | {"price": 5}
    del works[0]
    workspace.run("works")
    found = workspace.changes("works")
    assert [len(found[kind]) for kind in ("added", "removed", "changed")] == [0, 1, 1]


def test_an_api_that_renames_its_keys_and_paging_is_repaired(site, workspace):
    workspace.scrape(serve_api(site, by_page(WORKS)), name="works")

    def renamed(query):
        works = [
            {
                "id": w["id"],
                "label": w["title"],
                "by": {"name": w["artist"]},
                "cost": w["price"],
                "date": w["date"],
            }
            for w in window(query.get("at", 0))
        ]
        return {"v2": {"items": works}, "next": next_url(query)}

    serve_api(site, renamed)
    run = workspace.run("works")
    assert rows_of(workspace, run) == WORKS
    assert "price moved from price to cost." in run.repairs
    assert workspace.run("works").repairs == []


def test_an_api_that_drops_a_key_fails_the_run(site, workspace):
    workspace.scrape(serve_api(site, by_page(WORKS)), name="works")
    serve_api(site, by_page([{**work, "price": None, "weight": 3} for work in WORKS]))
    run = workspace.run("works")
    assert (run.complete, run.stop_reason) == (False, "column_lost")
    assert "price went missing" in run.warnings[0]


def test_an_api_that_grows_beyond_one_page_is_followed(site, workspace):
    workspace.scrape(serve_api(site, by_page(WORKS[:7])), name="works")
    serve_api(site, by_page(WORKS))
    assert rows_of(workspace, workspace.run("works")) == WORKS


def test_limits_count_pages_and_rows(site, workspace):
    url = serve_api(site, by_page(WORKS))
    assert [workspace.scrape(url, **limit).items for limit in ({"pages": 2}, {"items": 12})] == [
        20,
        12,
    ]


def test_its_recipe_file_runs_elsewhere(site, workspace, tmp_path, monkeypatch):
    workspace.scrape(serve_api(site, APIS["cursor"][1]), name="works")
    workspace.export_recipe("works", tmp_path / "works.toml")
    assert workspace.run(tmp_path / "works.toml").repairs == []
    assert workspace.recipe("works")["source_version"] == 1
    workspace.delete_recipe("works")
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "127.0.0.1")
    with type(workspace).open(tmp_path / "other.db") as other:
        assert rows_of(other, other.run(tmp_path / "works.toml")) == WORKS


def test_a_file_written_by_hand_can_post_a_query_but_no_change(
    site, workspace, tmp_path, monkeypatch
):
    url = serve_api(site, lambda body: relay({"variables": json.dumps(body.get("variables", {}))}))
    text = f"""url = "{url}"
        [api]
        body = '{{"query": "query($c: String) {{ works(after: $c) {{ edges }} }}"}}'
        records = "data.works.edges"
        [[fields]]
        name = "title"
        path = "node.title"
    """
    (path := tmp_path / "works.toml").write_text(text)
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "127.0.0.1")
    with type(workspace).open(tmp_path / "other.db") as other:
        assert [row["title"] for row in rows_of(other, other.run(path))] == titles(25)
        path.write_text(text.replace('"query(', '"mutation('))
        with pytest.raises(UsageError, match="a recipe only reads"):
            other.run(path)
        path.write_text(text.replace("node.title", "[@, @]"))
        with pytest.raises(UsageError, match="path of the field 'title'"):
            other.run(path)


def test_an_example_chooses_the_list_and_names_its_column(site, workspace):
    towns = [{"n": "York", "size": 2}, {"n": "Leeds", "size": 8}]
    site.pages["/api"] = as_json({"results": WORKS, "towns": towns})
    run = workspace.scrape(f"{site.url}/api", name="towns", examples={"town": "leeds"})
    assert rows_of(workspace, run)[0] == {"town": "York", "size": 2}
    workspace.run("towns", renames={"size": "people"})
    assert rows_of(workspace, workspace.run("towns"))[0] == {"town": "York", "people": 2}
    with pytest.raises(UsageError, match="No record"):
        workspace.run("towns", examples={"river": "Ouse"})


def test_a_path_need_not_be_css_but_a_pages_selector_must(site, workspace):
    site.pages["/api"] = as_json(
        {"days": [{"works": WORKS[:2]}, {"works": WORKS[2:5]}], "x": WORKS}
    )
    site.pages["/page"] = page("<p>Works</p>")
    assert (
        rows_of(workspace, workspace.scrape(f"{site.url}/api", item_selector="days[].works[]"))
        == WORKS[:5]
    )
    with pytest.raises(UsageError, match="selector"):
        workspace.scrape(f"{site.url}/page", item_selector="days[].works[]")


@pytest.mark.parametrize(
    "bad", [as_json({"message": "Rate limit exceeded"}, 403), as_json({"error": "Backend timeout"})]
)
def test_a_failure_of_page_two_is_not_taken_for_a_single_page(site, workspace, bad):
    run = workspace.scrape(serve_api(site, lambda query: bad if query else window(0)))
    assert (run.complete, run.items) == (False, 10)


def test_an_empty_page_with_a_cursor_is_no_end(site, workspace):
    pages = {None: (window(0), "b"), "b": ([], "c"), "c": (WORKS[10:], None)}
    keys = ("files", "nextPageToken")
    url = serve_api(site, lambda q: dict(zip(keys, pages[q.get("pageToken")], strict=True)))
    assert rows_of(workspace, workspace.scrape(url)) == WORKS


def test_a_cursor_whose_parameter_is_not_found_makes_the_run_incomplete(site, workspace):
    run = workspace.scrape(serve_api(site, lambda query: {"rows": WORKS, "next_key": "abc"}))
    assert (run.complete, run.stop_reason) == (False, "paging_lost")
    assert "Put its paging parameter in the address" in run.warnings[1]


def test_values_are_kept_whole_and_in_line(site, workspace):
    things = [
        {
            "size": size,
            "weight": "n/a" if size == "XL" else 2,
            "note": "One\n  two",
            "variants": [{"sku": "A", "was": None}, {"sku": "B", "was": "9.50"}],
            "index": {f"word{size}{n}": [n] for n in range(30)},
            "+1": 1,
        }
        for size in ("36", "38", "40", "XL")
    ]
    site.pages["/things"] = as_json(things)
    rows = rows_of(workspace, workspace.scrape(f"{site.url}/things"))
    assert json.loads(rows[3].pop("index")) == things[3]["index"]
    assert rows[3] == {
        "size": "XL",
        "weight": None,
        "note": "One\n  two",
        "variants_sku": ["A", "B"],
        "variants_was": [None, 9.5],
        "plus_1": 1,
    }


def test_details_may_be_json_too(site, workspace):
    works = [{"title": w["title"], "url": f"/api/{w['id']}"} for w in WORKS[:6]]
    for work in WORKS[:6]:
        site.pages[f"/api/{work['id']}"] = as_json(
            {"data": work | {"owner": {"town": f"T{work['id']}"}}}
        )
    rows = rows_of(workspace, workspace.scrape(serve_api(site, lambda q: works), details=True))
    assert [(row["price"], row["owner_town"]) for row in rows] == [
        (w["price"], f"T{w['id']}") for w in WORKS[:6]
    ]


def test_a_tables_row_of_units_is_no_record(site, workspace):
    text = "name,weight,length\n,kg,mm\nBolt,2,30\nNut,1,8\nPin,3,12\n"
    site.pages["/parts.csv"] = Reply(text, headers={"Content-Type": "text/csv"})
    rows = rows_of(workspace, workspace.scrape(f"{site.url}/parts.csv"))
    assert [row["weight"] for row in rows] == [2, 1, 3]


def test_the_recipe_file_of_the_reference_runs(site, loopback_allowed, workspace, tmp_path):
    reference = (ROOT / "docs/reference/recipe-files.md").read_text("utf-8")
    text = re.findall(r"```toml\n(.*?)```", reference, re.DOTALL)[1]
    works = [{"name": w["title"], "artist": {"name": w["artist"]}} for w in WORKS]

    def answer(query):
        first = place(query.get("after"))
        return {"data": {"works": works[first : first + 10]}, "meta": {"next_cursor": token(first)}}

    serve_api(site, answer)
    (path := tmp_path / "works.toml").write_text(text.replace("https://example.org", site.url))
    run = workspace.run(path)
    assert (rows_of(workspace, run), run.repairs) == (
        [{"title": w["title"], "artist": w["artist"]} for w in WORKS],
        [],
    )


def test_an_api_that_filled_its_one_page_and_grew_is_followed(site, workspace):
    works = [{"title": title} for title in titles(10)]
    url = serve_api(site, lambda query: works[10 * int(query.get("page", 1)) - 10 :][:10])
    workspace.scrape(url, name="works")
    works += [{"title": title} for title in titles(5, 11)]
    assert rows_of(workspace, workspace.run("works")) == works
