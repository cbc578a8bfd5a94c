"""Examples and new names, on a first scrape and on a recipe that has a history."""

import pytest
from support.catalogue import page

from gleanery import UsageError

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
