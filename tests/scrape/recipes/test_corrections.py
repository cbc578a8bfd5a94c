"""Examples and new names, on a first scrape and on a recipe that has a history."""

import json
import re

import pytest
from support.catalogue import page

from gleanery.core.errors import NoListError, UsageError

SELLERS = ["Ann Lee", "Bo Chen", "Cy Diaz", "Di Evans", "Ed Fox", "Flo Gray", "Gus Hill", "Hal Ito"]
TOWNS = ["Leeds", "York", "New Malden"]
THINGS = "Lamp Chair Table Clock Mirror Kettle Basket Carpet Easel Globe Hammock Inkwell".split()


def card(n, classes=("who", "price")):
    who, price = classes
    return (
        f'<li class="ad" data-sku="K{700 + n * 7}"><h3><a href="/ad/{n}">Old {THINGS[n]}</a></h3>'
        f'<span class="{price}">${10 + n * 3}.50</span> <span class="{who}">{SELLERS[n % 8]}</span>'
        f'<p class="note">Listed in {TOWNS[n % 3]} with {n + 2} photos</p>'
        "</li>"
    )


def serve(site, numbers=range(8), beside="", **markup):
    items = "".join(card(n, **markup) for n in numbers)
    site.pages["/ads"] = page(f"<main><ul>{items}</ul></main>{beside}")
    return f"{site.url}/ads"


def rows_of(workspace, run):
    assert run.complete, run.warnings
    return list(workspace.rows(run.dataset_id))


def column(workspace, run, name):
    return [row[name] for row in rows_of(workspace, run)]


def test_an_example_names_its_column_and_the_others_stay(site, workspace):
    plain = rows_of(workspace, workspace.scrape(serve(site), name="plain"))
    run = workspace.scrape(serve(site), examples={"seller": "Bo Chen"})
    assert column(workspace, run, "seller") == SELLERS
    assert list(rows_of(workspace, run)[0].values()) == list(plain[0].values())


def test_options_use_the_new_names(site, workspace):
    run = workspace.scrape(
        serve(site),
        examples={"seller": "Bo Chen"},
        renames={"price": "cost"},
        fields="seller,cost,cost_currency",
        key="seller",
        types={"cost": "string"},
    )
    first = {"seller": "Ann Lee", "cost": "$10.50", "cost_currency": "USD"}
    assert rows_of(workspace, run)[0] == first


@pytest.mark.parametrize("verb", ["run", "scrape"])
def test_a_corrected_recipe_keeps_its_options_and_its_history(site, workspace, verb):
    url = serve(site)
    workspace.scrape(url, name="ads", items=6, fields="title,price", key="title", required="price")
    corrections = {"examples": {"seller": "Ann Lee"}, "renames": {"price": "cost", "title": "ad"}}
    for _ in range(2):
        if verb == "run":
            run = workspace.run("ads", **corrections)
        else:
            run = workspace.scrape(url, name="ads", **corrections)
        assert workspace.changes("ads")["unchanged"] == 6
    for later in (run, workspace.run("ads")):
        rows = rows_of(workspace, later)
        assert len(rows) == 6 and rows[1] == {"ad": "Old Chair", "cost": 13.5, "seller": "Bo Chen"}
        assert not later.repairs
    assert workspace.recipe("ads")["extraction"]["deduplicate_field"] == "ad"


def test_a_later_scrape_under_its_name_keeps_the_corrections(site, workspace):
    workspace.scrape(serve(site), name="ads", examples={"seller": "Bo Chen"})
    run = workspace.scrape(serve(site), name="ads", items=2)
    assert column(workspace, run, "seller") == SELLERS[:2]
    run = workspace.scrape(serve(site), name="ads", redefine=True)
    assert "seller" not in rows_of(workspace, run)[0]


def test_changes_follow_a_column_through_several_names(site, workspace):
    first = workspace.scrape(serve(site), name="ads")
    workspace.run("ads", renames={"price": "cost"})
    site.pages["/ads"] = site.pages["/ads"].replace("$13.50", "$12.00")
    workspace.run("ads", renames={"cost": "asking"})
    changes = workspace.changes("ads", before=first.dataset_id)
    [changed] = changes["changed"]
    assert changed["fields"] == [{"field": "asking", "before": 13.5, "after": 12}]
    assert not (changes["added"] or changes["removed"] or changes["warnings"])


def test_appended_rows_take_the_new_names(site, workspace):
    workspace.scrape(serve(site), name="ads")
    workspace.update_recipe("ads", append=True)
    serve(site, range(4, 12))
    rows = rows_of(workspace, workspace.run("ads", renames={"price": "cost"}))
    assert [row["cost"] for row in rows] == [10.5 + 3 * n for n in range(12)]
    assert "price" not in rows[0]


def test_appended_rows_are_empty_in_a_new_field(site, workspace):
    workspace.scrape(serve(site), name="ads")
    workspace.update_recipe("ads", append=True)
    serve(site, range(4, 12))
    run = workspace.run("ads", examples={"town": "York"})
    assert column(workspace, run, "town")[2:6] == [None, None, "York", "New Malden"]
    assert run.items == 12


def test_a_scheduled_recipe_is_corrected_by_a_run_and_only_tried_by_a_scrape(site, workspace):
    workspace.scrape(serve(site), name="ads", renames={"price": "cost"})
    before = workspace.schedule("ads", "@daily")
    trial = workspace.scrape(serve(site), name="ads", examples={"seller": "Ann Lee"})
    assert trial.recipe_name == "ads-trial" and workspace.recipe("ads") == before
    assert {"cost", "seller"} <= rows_of(workspace, trial)[0].keys()
    workspace.run("ads", examples={"seller": "Ann Lee"})
    assert workspace.recipe("ads")["schedule"]["cron"] == "@daily"
    assert column(workspace, workspace.run("ads"), "seller") == SELLERS


def test_other_scrapes_get_none_of_the_names(site, workspace):
    plain = rows_of(workspace, workspace.scrape(serve(site), name="ads"))
    workspace.run("ads", examples={"seller": "Ann Lee"}, renames={"price": "cost"})
    assert rows_of(workspace, workspace.scrape(serve(site), name="other")) == plain


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ({"renames": {"prise": "cost"}}, "Did you mean price"),
        ({"renames": {"price": "title"}}, "Two fields"),
        ({"renames": {"currency": "unit"}}, "named after its price"),
        ({"renames": {"price": "raw_html"}}, "outside the listing"),
        ({"examples": {"a,b": "Ann Lee"}}, "no comma"),
        ({"examples": {"seller": " "}}, "is empty"),
        ({"examples": {"seller": "Zed Quill"}, "renames": {"price": "cost"}}, "Zed Quill"),
    ],
)
def test_a_correction_that_fails_changes_nothing(site, workspace, corrections, message):
    workspace.scrape(serve(site), name="ads")
    before = workspace.recipe("ads")
    with pytest.raises(UsageError, match=message):
        workspace.run("ads", **corrections)
    assert workspace.recipe("ads") == before


def test_a_failed_example_names_the_nearest_text(site, cli):
    result = cli("scrape", serve(site), "--example", "seller=Anne Leigh")
    assert result.returncode == 2 and "The nearest text is 'Ann Lee'" in result.stderr


def test_a_new_field_lasts_and_is_repaired(site, workspace):
    workspace.scrape(serve(site), name="ads")
    run = workspace.run("ads", examples={"town": "York", "sku": "K707", "seller": "Ann Lee"})
    assert column(workspace, run, "town")[:3] == TOWNS
    assert "town is in 8 of 8 rows: 'Leeds', 'York', 'New Malden'" in run.notes[0]
    assert workspace.changes("ads")["unchanged"] == 8
    serve(site, range(2, 10), classes=("vendor", "price"))
    site.pages["/ads"] = site.pages["/ads"].replace('"note"', '"small-print"')
    run = workspace.run("ads")
    assert run.repairs and column(workspace, run, "seller")[0] == "Cy Diaz"
    assert column(workspace, run, "town")[:2] == ["New Malden", "Leeds"]
    assert column(workspace, run, "sku")[0] == "K714"


def test_the_source_holds_no_example(site, workspace):
    workspace.scrape(serve(site), examples={"town": "York", "seller": "Ann Lee"})
    shared = json.dumps(workspace.sources())
    assert "York" not in shared and "Ann Lee" not in shared


def test_examples_outlast_a_fresh_analysis(site, workspace):
    workspace.scrape(serve(site), name="ads", examples={"town": "York", "seller": "Ann Lee"})
    before = rows_of(workspace, workspace.run("ads", renames={"town": "place"}))
    assert rows_of(workspace, workspace.run("ads", relearn=True)) == before
    assert not workspace.changes("ads")["warnings"]


def test_an_example_mends_a_column_that_repair_cannot_find(site, workspace):
    workspace.scrape(serve(site), name="ads", examples={"seller": "Ann Lee"})
    site.pages["/ads"] = re.sub(
        r'<span class="who">(\w+) \w+</span>', r'<i data-by="@\1"></i>', site.pages["/ads"]
    )
    assert workspace.run("ads").stop_reason == "column_lost"
    workspace.run("ads", examples={"seller": "@Bo"})
    assert column(workspace, workspace.run("ads"), "seller")[:2] == ["@Ann", "@Bo"]


def test_an_example_corrects_the_title_and_the_old_one_stays(site, workspace):
    workspace.scrape(serve(site), name="ads")
    run = workspace.run("ads", examples={"title": "Bo Chen"})
    assert column(workspace, run, "title") == SELLERS
    assert column(workspace, run, "title_2")[0] == "Old Lamp"
    assert workspace.changes("ads")["unchanged"] == 8
    assert workspace.run("ads", examples={"title": "Bo Chen"}).complete
    assert workspace.changes("ads")["warnings"] == []


def test_a_renamed_link_still_leads_to_the_details(site, workspace):
    for n in range(8):
        site.pages[f"/ad/{n}"] = page(
            f"<h1>Old {THINGS[n]}</h1><dl><dt>Weight</dt><dd>{n + 1} kg</dd></dl>"
        )
    run = workspace.scrape(serve(site), name="ads", examples={"url": "/ad/2"}, details=True)
    assert (
        column(workspace, run, "weight")[:2] == [1, 2] and "link" not in rows_of(workspace, run)[0]
    )
    with pytest.raises(UsageError, match="detail pages cannot be renamed"):
        workspace.run("ads", renames={"weight": "mass"})
    with pytest.raises(UsageError, match="outside the listing"):
        workspace.run("ads", renames={"price": "weight"})


FAIRS = "<aside><ul class='fairs'>{}</ul></aside>".format(
    "".join(
        f"<li><a href='/fair/{n}'>{town} fair</a> <b class='stalls'>{n + 20} stalls</b></li>"
        for n, town in enumerate(TOWNS)
    )
)


def test_an_example_chooses_its_list_and_renames_apply_to_that(site, workspace):
    url = serve(site, beside=FAIRS)
    run = workspace.scrape(
        url, name="f", examples={"fair": "york fair"}, renames={"stalls": "size"}
    )
    for one in (run, workspace.run("f"), workspace.run("f", relearn=True)):
        assert rows_of(workspace, one)[0] == {
            "fair": "Leeds fair",
            "link": f"{site.url}/fair/0",
            "size": 20,
        }
    assert workspace.scrape(url, name="ads").items == 8


def test_a_run_keeps_its_list_and_a_scrape_may_change_it(site, workspace):
    url = serve(site, beside=FAIRS)
    workspace.scrape(url, name="ads", fields="title,price")
    with pytest.raises(UsageError, match="not in the recipe's list"):
        workspace.run("ads", examples={"fair": "York fair"})
    run = workspace.scrape(url, name="ads", examples={"fair": "York fair"})
    assert len(column(workspace, run, "fair")) == 3 and "replaces the recipe's" in run.warnings[0]


def test_a_new_field_is_read_on_every_page(site, workspace):
    for number in range(3):
        items = "".join(map(card, range(4 * number, 4 * number + 4)))
        pager = f'<a rel="next" href="/ads?page={number + 2}">Next</a>' * (number < 2)
        site.pages[f"/ads?page={number + 1}"] = page(f"<ul>{items}</ul>{pager}")
    run = workspace.scrape(f"{site.url}/ads?page=1", examples={"photos": "3"})
    assert column(workspace, run, "photos") == list(range(2, 14))


@pytest.mark.usefixtures("chromium")
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_value_that_a_script_adds_is_found_in_the_browser(site, workspace, is_stored):
    script = """<script>document.querySelectorAll(".ad").forEach((ad, n) =>
        ad.insertAdjacentHTML("beforeend", `<u class="stock">${n + 31} left</u>`))</script>"""
    pager = '<a rel="next" href="/more">Next</a>'
    url = serve(site, beside=pager + script)
    site.pages["/more"] = page(f"<main><ul>{''.join(map(card, range(8, 12)))}</ul></main>{script}")
    if is_stored:
        workspace.scrape(url, name="ads")
    run = workspace.scrape(url, name="ads", examples={"stock": "32 left"})
    assert column(workspace, run, "stock") == [*range(31, 39), *range(31, 35)]


def test_an_example_shows_a_list_that_is_too_plain_for_analysis(site, workspace):
    site.pages["/"] = "<h1>Stalls</h1><div><div>Ab</div><div>Cd</div><div>Ef</div></div>"
    with pytest.raises(NoListError):
        workspace.scrape(site.url)
    run = workspace.scrape(site.url, examples={"code": "cd"})
    assert column(workspace, run, "code") == ["Ab", "Cd", "Ef"]


def test_an_example_chooses_the_list_in_json_ld(site, workspace):
    things = json.dumps([{"@type": "Event", "name": f"{town} fair"} for town in TOWNS])
    url = serve(site, beside=f'<script type="application/ld+json">{things}</script>')
    workspace.scrape(url, name="fairs", examples={"fair": "York fair"})
    assert column(workspace, workspace.run("fairs"), "fair")[0] == "Leeds fair"
