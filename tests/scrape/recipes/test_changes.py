import json

import pytest
from support.catalogue import card, titles, work
from support.redesigns import RENAMED, publish, table

from gleanery import NotFoundError, UsageError
from gleanery.core.values.dates.cells import has_only_aged


def summary(found):
    return [len(found[kind]) for kind in ("added", "changed", "removed")]


def edits(found):
    return [tuple(one.values()) for change in found["changed"] for one in change["fields"]]


@pytest.fixture
def between(site, workspace):
    """The changes between two states of a table."""

    def between(headers, before, after, **options):
        workspace.scrape(table(site, headers, before), name="t", **options)
        table(site, headers, after)
        assert workspace.run("t").complete
        return workspace.changes("t")

    return between


def test_rows_are_added_changed_and_removed_by_their_link(site, each_workspace):
    workspace, new = each_workspace, {2: {"price": "$9.00"}, 3: {"title": "Renamed"}}
    workspace.scrape(publish(site, range(1, 9)), name="works")
    publish(site, range(9, 1, -1), lambda n: card(n, **new.get(n, {})))
    workspace.run("works")
    found = workspace.changes("works")
    assert [row["title"] for row in found["added"] + found["removed"]] == [
        *titles(1, 9),
        *titles(1),
    ]
    assert edits(found) == [("title", work(3)["title"], "Renamed"), ("price", 175, 9)]
    assert found["changed"][0]["key"] == {"link": f"{site.url}/works/3"}
    assert (found["key"], found["unchanged"], found["warnings"]) == (["link"], 5, [])


def test_the_link_is_the_key_even_where_it_is_no_column(site, workspace):
    workspace.scrape(publish(site, range(1, 9)), name="works", fields="title")
    publish(site, range(1, 9), lambda n: card(n, **{"title": "New"} if n == 2 else {}))
    workspace.run("works")
    assert edits(workspace.changes("works")) == [("title", work(2)["title"], "New")]


def test_a_redesign_and_tracking_parameters_are_no_change(site, workspace):
    def tracked(card, value):
        return lambda n: card(n).replace(f"/works/{n}", f"/works/{n}?utm_source={value}")

    workspace.scrape(publish(site, range(1, 9), tracked(card, "a")), name="works")
    publish(site, range(1, 9), tracked(RENAMED, "b"))
    assert workspace.run("works").repairs
    assert summary(workspace.changes("works")) == [0, 0, 0]


def test_a_new_order_is_no_change_even_with_a_column_of_ranks(between):
    names = titles(6)
    ranked = [list(enumerate(order, 1)) for order in (names, names[::-1])]
    assert summary(between(["Rank", "Name"], *ranked)) == [0, 0, 0]


def test_an_age_that_grows_is_no_change_and_one_that_shrinks_is(between):
    before = zip(
        titles(4), ["3 hours ago", "23 hours ago", "5 minutes ago", "2 days ago"], strict=True
    )
    after = zip(titles(4), ["5 hours ago", "yesterday", "5 minutes ago", "1 hour ago"], strict=True)
    found = between(["Name", "Updated"], before, after)
    assert [change["row"]["title"] for change in found["changed"]] == titles(1, 4)


@pytest.mark.parametrize(
    ("before", "after", "aged"),
    [
        ("by ann, 3 hours ago | hide", "by ann, 1 day ago | hide", True),
        ("vor 3 Stunden", "vor 2 Tagen", True),
        ("an hour ago", "2 hours ago", True),
        ("in 3 days", "in 2 days", True),
        ("6 days ago", "3 March 2025", True),
        ("by ann 3 hours ago", "by bob 4 hours ago", False),
        ("12 points 3 hours ago", "13 points 4 hours ago", False),
        ("3 hours", "4 hours", False),
    ],
)
def test_only_ages_may_differ_in_a_text_that_has_aged(before, after, aged):
    assert has_only_aged(before, after) is aged


def test_rows_with_no_link_go_by_their_name(between):
    before = [(name, 10 + n * 3) for n, name in enumerate(titles(6))]
    found = between(["Name", "Stock"], before, [(before[0][0], 99), *before[2:], ("New one", 13)])
    assert (summary(found), edits(found)) == ([1, 1, 1], [("stock", 10, 99)])


def test_one_name_on_several_dates_is_several_items(between):
    nights = [(name, f"2025-03-1{day}", "open") for name in titles(3) for day in (1, 2, 3)]
    after = [(*nights[1][:2], "sold out"), *nights[2:]]
    found = between(["Show", "Date", "Status"], [(*nights[0][:2], "few left"), *nights[1:]], after)
    assert (summary(found), edits(found)) == ([0, 1, 1], [("status", "open", "sold out")])


def test_the_recipes_key_outranks_the_name(between):
    before = [(name, f"X{n}q") for n, name in enumerate(titles(6))]
    found = between(["Name", "Shelf"], before, [("Other", "X0q"), *before[1:]], key="shelf")
    assert (found["key"], summary(found)) == (["shelf"], [0, 1, 0])


def test_any_two_runs_can_be_compared_by_any_key(site, workspace):
    first = workspace.scrape(publish(site, range(1, 7)), name="works")
    with pytest.raises(NotFoundError, match="two complete runs"):
        workspace.changes("works")
    for last in (8, 9):
        publish(site, range(1, last))
        workspace.run("works")
    assert summary(workspace.changes("works")) == [1, 0, 0]
    assert summary(workspace.changes("works", before=first.dataset_id, key="date")) == [2, 0, 0]
    with pytest.raises(UsageError, match="no field 'sku'"):
        workspace.changes("works", key="sku")


def test_many_changes_are_read_a_part_at_a_time(site, workspace, cli):
    workspace.scrape(publish(site, range(1, 9)), name="works")
    publish(site, range(3, 12), lambda n: card(n, **{"price": "$9.00"} if n < 5 else {}))
    workspace.run("works")
    with workspace.stream_changes("works") as changes:
        assert changes.counts == {"added": 3, "changed": 2, "removed": 2}
        part = changes.window(limit=4, offset=2)
    assert ([kind for kind, _ in part], part.total) == (
        ["added", "changed", "changed", "removed"],
        7,
    )
    assert json.loads(cli("changes", "works", "--json").stdout) == workspace.changes("works")
