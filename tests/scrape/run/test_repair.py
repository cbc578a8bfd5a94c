import json

import pytest
from support.catalogue import ARTISTS, card, cards, numbers, page, path_of, titles
from support.redesigns import RENAMED, TITLE, markup, publish, table, true_rows
from support.scripted import serve_scripted

from benchmarks.healing import REDESIGNS, run_case

OLD, NEW = range(1, 13), range(5, 17)
DESIGNS = {
    "one class renamed": lambda n: card(n).replace('"price"', '"cost"'),
    "all classes renamed": RENAMED,
    "classes swapped": markup(
        '<div class="card">' + TITLE + '<span class="date">{artist}</span> '
        '<span class="artist">{price}</span> <span class="price">{date}</span></div>'
    ),
    "no classes, another order": markup(
        "<article><p>{date}</p><p>{price}</p>" + TITLE + "<p>{artist}</p></article>"
    ),
    "fields run together": markup(
        "<article>" + TITLE + "<p>{artist} · {date} · {price}</p></article>"
    ),
    "labels added": markup(
        "<article>"
        + TITLE
        + "<p>Painted by {artist}</p><p>Posted: {date}</p><p>Price: {price}</p></article>"
    ),
    "some rows in other markup": lambda n: RENAMED(n).replace(
        '"k3"', '"k3"' if n % 3 else '"sale"'
    ),
}


@pytest.fixture
def works(site, workspace):
    return workspace.scrape(publish(site, OLD), name="works")


@pytest.mark.parametrize("later", [NEW, range(40, 52)], ids=["some rows new", "all rows new"])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_redesign_is_repaired_under_the_same_names(site, workspace, works, design, later):
    publish(site, later, DESIGNS[design])
    run = workspace.run("works")
    assert run.complete, run.warnings
    assert list(workspace.rows("works")) == true_rows(site, later)
    assert run.repairs and workspace.recipe("works")["source_version"] == 2
    assert workspace.run("works").warnings == []


def test_a_repair_is_told_and_changes_no_other_recipe(site, each_workspace):
    workspace, url = each_workspace, publish(site, OLD)
    workspace.scrape(url, name="works")
    workspace.scrape(url, name="other")
    publish(site, NEW, DESIGNS["one class renamed"])
    run = workspace.run("works")
    assert run.repairs == ["price went missing at .price, and was found at .cost."]
    assert "version 2" in run.warnings[0] and run.repairs[0] in run.warnings
    source = workspace.source("works")
    assert (source["version"], source["validation"]["status"]) == (2, "validated")
    assert source["pagination"]["ai_analysis"]["model_used"] is None
    assert workspace.recipe("other")["source_version"] == 1
    assert workspace.run("other").complete and workspace.source("other")["version"] == 2


def test_a_recipe_survives_one_redesign_after_another(site, workspace, works):
    for step, design in enumerate(DESIGNS.values(), 1):
        publish(site, range(4 * step, 4 * step + 12), design)
        assert workspace.run("works").complete
        assert list(workspace.rows("works")) == true_rows(site, range(4 * step, 4 * step + 12))


@pytest.mark.parametrize(
    ("design", "said"),
    [
        (lambda n: card(n, price=""), "price went missing"),
        (lambda n: card(n, price=f"Room {titles(1, n)[0]}"), "price changed from prices to text"),
        (lambda n: card(n, date=f"{n}"), "date changed from dates to numbers"),
        (lambda n: RENAMED(n).replace(ARTISTS[n % 4], f"Gallery {'ABC'[n % 3]}"), "artist went"),
    ],
)
def test_a_lost_column_stops_the_run_and_is_named(
    site, workspace, works, cli, tmp_path, design, said
):
    (tmp_path / "rows.csv").write_text("yesterday's rows")
    publish(site, NEW, design)
    done = cli("run", "works", "-o", "rows.csv", "--json")
    run = json.loads(done.stdout)
    assert (done.returncode, run["stop_reason"]) == (3, "column_lost") and said in done.stderr
    assert workspace.dataset("works")["id"] == works.dataset_id
    validation = workspace.source("works")["validation"]
    assert validation["status"] == "failed" and said in validation["issues"][0]
    assert (tmp_path / "rows.csv").read_text() == "yesterday's rows"
    publish(site, NEW)
    assert workspace.run("works").complete


def test_a_lost_column_that_the_recipe_does_not_keep_stops_nothing(site, workspace):
    workspace.scrape(publish(site, OLD), name="works", fields="title,price")
    publish(site, NEW, lambda n: card(n, artist=""))
    assert workspace.run("works").complete
    assert [row["price"] for row in workspace.rows("works")] == [100 + n * 37.5 for n in NEW]


@pytest.mark.parametrize(
    "body",
    [
        "<p>We are down for maintenance.</p>",
        "<h2>Not found. Popular:</h2><ul>"
        + "".join(f'<li><a href="/works/{n}">{titles(1, n)[0]}</a></li>' for n in OLD)
        + "</ul>",
    ],
)
def test_a_page_without_the_listing_is_not_taken_for_it(site, workspace, works, body):
    site.pages["/list"] = page(body)
    run = workspace.run("works")
    assert run.stop_reason in ("page_failed", "items_lost", "column_lost") and run.items == 0
    assert workspace.dataset("works")["id"] == works.dataset_id


def test_a_column_that_breaks_on_a_later_page_is_not_passed_as_blank(site, workspace):
    workspace.scrape(publish(site, range(1, 41), size=5), name="works")
    publish(site, range(1, 41), lambda n: card(n) if n < 36 else card(n, price="ask"), size=5)
    run = workspace.run("works")
    assert run.stop_reason == "column_lost"
    assert run.warnings[0].startswith("price changed from prices to text, such as 'ask' on page 8")


def test_changes_of_data_alone_are_never_repaired(site, workspace, works):
    changes = [
        (range(100, 112), card),
        (range(100, 112), lambda n: card(n, price=f"${n * 911:,}", artist="Someone Else")),
        (range(100, 103), card),
        (range(100, 140), lambda n: card(n, price="Sold") if n % 2 else card(n)),
    ]
    for later, design in changes:
        publish(site, later, design)
        run = workspace.run("works")
        assert (run.complete, run.repairs, run.items) == (True, [], len(later)), run.warnings


def test_a_rare_column_may_be_empty_and_is_found_when_it_comes_back_renamed(site, workspace):
    def badged(name, *sold):
        badge = f'<em class="{name}">Reserved</em></div>'
        return lambda n: card(n).replace("</div>", badge) if n in sold else card(n)

    workspace.scrape(publish(site, OLD, badged("status", 2, 5, 7)), name="works")
    publish(site, OLD)
    run = workspace.run("works")
    assert run.complete and run.warnings[0].startswith("status is empty")
    publish(site, OLD, badged("flag", 3, 9))
    assert workspace.run("works").complete
    assert [n for n, row in enumerate(workspace.rows("works"), 1) if row["status"]] == [3, 9]


@pytest.mark.parametrize("later", [OLD, range(40, 52)], ids=["known rows", "all rows new"])
def test_look_alike_columns_that_swap_places_are_put_back(site, workspace, later):
    def rows(numbers):
        return [(titles(1, n)[0], n * 7 % 50, n * 11 % 50) for n in numbers]

    workspace.scrape(table(site, ["Name", "Won", "Lost"], rows(OLD)), name="t")
    table(site, ["Name", "Lost", "Won"], [(name, b, a) for name, a, b in rows(later)])
    assert workspace.run("t").complete
    assert [tuple(row.values()) for row in workspace.rows("t")] == rows(later)


def test_look_alike_columns_that_nothing_tells_apart_are_not_guessed(site, workspace):
    workspace.scrape(
        table(
            site, ["Name", "Won", "Lost"], [(titles(1, n)[0], n * 7 % 50, n * 11 % 50) for n in OLD]
        ),
        name="t",
    )
    bare = "<article><h3>{}</h3><p>{}</p><p>{}</p></article>"
    publish(site, range(40, 52), lambda n: bare.format(titles(1, n)[0], n * 11 % 50, n * 7 % 50))
    assert workspace.run("t").stop_reason == "column_lost"


def test_a_list_that_the_user_narrowed_is_not_widened(site, workspace):
    def marked(design):
        return lambda n: design(n).replace('class="card"', f'class="card {"pick" * (n % 2)}"')

    workspace.scrape(publish(site, OLD, marked(card)), name="works", item_selector=".pick")
    publish(site, NEW, marked(DESIGNS["one class renamed"]))
    assert workspace.run("works").items == 6
    publish(site, NEW, RENAMED)
    assert not workspace.run("works").complete


@pytest.mark.parametrize("chosen", [None, "a.next"])
def test_a_new_pager_is_found(site, workspace, chosen):
    workspace.scrape(publish(site, OLD, size=4), name="works", next_selector=chosen)
    publish(site, NEW, size=4, pager=numbers)
    run = workspace.run("works")
    assert "paging changed" in run.repairs[0]
    assert list(workspace.rows("works")) == true_rows(site, NEW)
    assert workspace.run("works").warnings == []


def test_a_pager_that_is_gone_does_not_pass_for_a_short_listing(site, workspace):
    workspace.scrape(publish(site, OLD, size=4), name="works")
    publish(site, OLD, size=4, pager=lambda number, last: "")
    assert workspace.run("works").stop_reason == "paging_lost"
    site.pages.clear()
    publish(site, range(1, 4), size=4)
    run = workspace.run("works")
    assert run.complete and run.warnings == ["The listing has 3 rows, down from 12."]


def test_old_rows_on_later_pages_help_and_no_page_is_fetched_twice(site, workspace):
    workspace.scrape(publish(site, OLD, size=4), name="works")
    later = [*range(20, 24), *OLD]
    publish(site, later, DESIGNS["fields run together"], size=4)
    site.requests.clear()
    assert workspace.run("works").complete
    assert site.paths == [path_of(n) for n in (1, 2, 3, 4)]
    assert list(workspace.rows("works")) == true_rows(site, later)


def test_a_site_that_moves_to_scripts_is_followed_into_the_browser(
    site, workspace, works, chromium
):
    script = f"works.innerHTML = {json.dumps(''.join(map(RENAMED, NEW)))}".replace("</", "<\\/")
    site.pages["/list"] = page(f'<div id="works"></div><script>{script}</script>')
    assert workspace.run("works").complete
    assert list(workspace.rows("works")) == true_rows(site, NEW)


def test_links_that_give_way_to_a_button_are_followed(site, workspace, chromium):
    workspace.scrape(publish(site, range(1, 37), size=12), name="works")
    serve_scripted(site, "button")
    run = workspace.run("works")
    assert (run.complete, run.strategy, run.items) == (True, "load_more_button", 36)


def test_fields_from_json_ld_are_joined_again_after_a_repair(site, workspace):
    def serve(numbers, body):
        things = [
            {
                "@type": "Product",
                "name": titles(1, n)[0],
                "url": f"/works/{n}",
                "description": f"W-{n}",
            }
            for n in numbers
        ]
        data = json.dumps({"@type": "ItemList", "itemListElement": things})
        site.pages["/list"] = page(body, f'<script type="application/ld+json">{data}</script>')

    serve(OLD, cards(1, 12))
    workspace.scrape(f"{site.url}/list", name="works")
    serve(NEW, "".join(RENAMED(n).replace("h3", "h4") for n in NEW))
    assert workspace.run("works").complete
    assert [row["description"] for row in workspace.rows("works")] == [f"W-{n}" for n in NEW]


@pytest.mark.parametrize("redesign", [*REDESIGNS, "removed", "none"])
@pytest.mark.parametrize("listing", ["trade-directory", "departures"])
def test_a_sample_of_the_benchmark_comes_out_right(listing, redesign):
    result = run_case(listing, redesign)
    assert (result.outcome, result.faults) == ("RIGHT", [])


def test_the_benchmark_finds_fault_with_selectors_that_were_not_repaired(monkeypatch):
    monkeypatch.setattr("gleanery.extract.repair.repair.may_have_changed", lambda *arguments: False)
    assert run_case("town-statistics", "reorder").outcome == "WRONG"


@pytest.mark.parametrize(
    "sale",
    [
        '<s class="price">{old}</s> <span class="deal">{new}</span>',
        '<span class="price price--old">{old}</span> <span class="price price--now">{new}</span>',
        '<span class="was">{old}</span> <span class="now">{new}</span>',
        '<span class="price">Was {old} Now {new}</span>',
    ],
)
def test_a_sale_gives_the_new_price_though_the_remembered_one_still_shows(
    site, workspace, works, sale
):
    def design(n):
        old, new = (f"${(100 + n * 37.5) * share:,.2f}" for share in (1, 0.8))
        usual = f'<span class="price">{old}</span>'
        return card(n).replace(usual, sale.format(old=old, new=new) if n % 3 == 0 else usual)

    publish(site, OLD, design)
    assert workspace.run("works").complete
    prices = [(100 + n * 37.5) * (1 if n % 3 else 0.8) for n in OLD]
    assert [row["price"] for row in workspace.rows("works")] == pytest.approx(prices)


def test_values_that_move_under_unchanged_headers_are_data(site, workspace):
    def weeks(week):
        return [(titles(1, n)[0], n * 17 * week % 97, n * 17 * (week - 1) % 97) for n in OLD]

    workspace.scrape(table(site, ["Name", "Now", "Before"], weeks(2)), name="t")
    table(site, ["Name", "Now", "Before"], weeks(3))
    assert workspace.run("t").repairs == []
    assert [tuple(row.values()) for row in workspace.rows("t")] == weeks(3)


def test_a_later_page_in_other_markup_is_repaired_on_its_own(site, workspace):
    workspace.scrape(publish(site, range(1, 31), size=10), name="works")
    renamed, featured = DESIGNS["one class renamed"], lambda n: card(n).replace("card", "featured")
    publish(
        site,
        range(1, 31),
        lambda n: featured(n) if n == 14 else renamed(n) if n > 26 else card(n),
        size=10,
    )
    run = workspace.run("works")
    assert list(workspace.rows("works")) == true_rows(site, range(1, 31))
    assert [repair[:10] for repair in run.repairs] == ["On page 2:", "On page 3:"]


def test_a_later_page_whose_items_just_lack_a_value_is_data(site, workspace):
    workspace.scrape(publish(site, range(1, 27), size=10), name="works")
    publish(site, range(1, 27), lambda n: card(n, **{"artist": ""} if n > 20 else {}), size=10)
    run = workspace.run("works")
    assert run.complete and "artist was empty on all of page 3" in run.warnings[0]


@pytest.mark.parametrize(
    "around",
    [
        '<div class="card advert"><h3><a href="/ads/1">Buy!</a></h3></div>{}',
        "{}</div><aside><h2>Recently viewed</h2>" + cards(60, 62) + "</aside><div>",
        '<div class="wide">{0}</div><div class="narrow">{0}</div>',
    ],
    ids=["advert", "box beside", "second copy"],
)
def test_what_only_looks_like_an_item_is_left_out(site, workspace, works, around):
    publish(site, NEW, around=around)
    assert workspace.run("works").complete
    assert list(workspace.rows("works")) == true_rows(site, NEW)


def test_suggestions_on_an_empty_listing_are_not_its_rows(site, workspace, works):
    site.pages["/list"] = page(f"<p>No results found.</p><h2>You may like</h2>{cards(60, 63)}")
    assert workspace.run("works").stop_reason == "items_lost"


def test_a_badge_that_shifts_unnamed_fields_does_not_end_up_in_them(site, workspace):
    bare = "<article>" + TITLE + "BADGE<p>{artist}</p><p>{price}</p><p>{date}</p></article>"
    workspace.scrape(publish(site, OLD, markup(bare.replace("BADGE", ""))), name="works")
    publish(site, NEW, lambda n: markup(bare.replace("BADGE", "<p>New</p>" * (n > 12)))(n))
    assert workspace.run("works").complete
    assert [list(row.values()) for row in workspace.rows("works")] == [
        [row[name] for name in ("title", "link", "artist", "price", "currency", "date")]
        for row in true_rows(site, NEW)
    ]


def test_a_link_is_found_again_though_its_addresses_are_new(site, workspace, works):
    publish(site, NEW, lambda n: RENAMED(n).replace("h3", "h4").replace("/works/", "/p/item-"))
    assert workspace.run("works").complete
    assert next(workspace.rows("works"))["link"] == f"{site.url}/p/item-5"


def test_another_date_is_not_taken_for_one_that_is_gone(site, workspace, works):
    publish(site, range(40, 52), lambda n: RENAMED(n).replace('"k4">', '"k4">Closes '))
    assert workspace.run("works").stop_reason == "column_lost"


def test_a_list_of_values_is_not_read_together_with_its_holder():
    result = run_case("journal", "all-new", seed=11)
    assert (result.outcome, result.faults) == ("RIGHT", [])
