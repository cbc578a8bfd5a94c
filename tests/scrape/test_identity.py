"""Neither a renaming nor a token in each link changes which rows count as the same."""

import secrets
from pathlib import Path

import pytest
from support.catalogue import card, next_link, page, path_of, serve_listing, titles

from gleanery.workspace.users import UserWorkspace

FORMS = [
    "/works/{n}?qid={page}",
    "/view?id={n}&sig={own}",
    "/s/{own}/works/{n}",
    "/works/{n};jsessionid={page}",
    "/go/{own}",
]


def serve(site, numbers, form="/works/{n}", shown=card):
    """`numbers` has those of each page's works. Every answer has new tokens."""

    def answer(number):
        def reply(request):
            token = secrets.token_hex(12)
            cards = (
                shown(n).replace(
                    f"/works/{n}", form.format(n=n, page=token, own=secrets.token_hex(12))
                )
                for n in numbers[number - 1]
            )
            return page(f"<div>{''.join(cards)}</div>{next_link(number, len(numbers))}")

        return reply

    site.pages |= {path_of(number): answer(number) for number in range(1, len(numbers) + 1)}
    return f"{site.url}/list"


def counts(found):
    return [len(found[kind]) for kind in ("added", "changed", "removed")]


def rename(workspace, *, with_roles=True):
    text = workspace.export_recipe("works")
    text = text.replace('name = "title"', 'name = "work"').replace('name = "link"', 'name = "page"')
    lines = (line for line in text.splitlines() if with_roles or not line.startswith("role"))
    Path("works.toml").write_text("\n".join(lines))
    workspace.import_recipe("works.toml")


@pytest.mark.parametrize("form", FORMS)
def test_a_token_makes_no_duplicate_no_repair_and_no_change(site, workspace, form):
    first = workspace.scrape(serve(site, [range(1, 9), range(7, 15)], form), name="works")
    serve(
        site,
        [range(2, 10), range(9, 16)],
        form,
        lambda n: card(n, **{"price": "$1.00"} if n == 3 else {}),
    )
    again = workspace.run("works", append=True)
    assert (first.items, again.items, again.complete, again.repairs) == (14, 15, True, [])
    found = workspace.changes("works")
    assert counts(found) == [1, 1, 0]
    assert [one["field"] for one in found["changed"][0]["fields"]] == ["price"]


def test_a_parameter_that_names_the_item_keeps_namesakes_apart(site, workspace):
    def untitled(n):
        return card(n, title="Untitled" if n % 4 else titles(1, n)[0], date="2025-01-01")

    form = "/view?sid={page}&id={n}"
    assert (
        workspace.scrape(
            serve(site, [range(1, 9), range(9, 17)], form, untitled), name="works"
        ).items
        == 16
    )
    serve(site, [range(2, 10), range(10, 18)], form, untitled)
    workspace.run("works")
    assert counts(workspace.changes("works")) == [1, 0, 1]


def test_one_link_that_moved_is_a_change_amid_tokens(site, workspace):
    def moved(n):
        return card(n).replace("/works/3", "/archive/works/3")

    workspace.scrape(serve(site, [range(1, 9)], FORMS[0]), name="works")
    serve(site, [range(1, 9)], FORMS[0], moved)
    workspace.run("works")
    assert counts(workspace.changes("works")) == [1, 0, 1]


@pytest.mark.parametrize("with_roles", [True, False])
def test_a_renaming_is_no_change_and_keeps_duplicates_out(site, workspace, with_roles):
    workspace.scrape(serve(site, [range(1, 9), range(9, 17)]), name="works")
    rename(workspace, with_roles=with_roles)
    serve(site, [range(1, 9), range(9, 16)])
    site.pages[path_of(2)] = page(card(8, price="$2.00") + "".join(map(card, range(9, 16))))
    run = workspace.run("works", append=True)
    found = workspace.changes("works")
    assert (run.items, counts(found), found["key"], found["warnings"]) == (
        16,
        [0, 0, 0],
        ["page"],
        [],
    )
    assert sorted(row["work"] for row in workspace.rows("works")) == sorted(titles(16))
    workspace.export("works", "works.md")
    assert f"]({site.url}/works/16)" in Path("works.md").read_text()


def test_a_renamed_title_still_tells_apart_rows_that_share_a_link(site, workspace):
    def shown(n):
        return card(n, date="2025-01-01").replace(f"/works/{n}", f"/works/{n % 5}")

    workspace.scrape(serve_listing(site, card=shown), name="works")
    rename(workspace)
    assert workspace.run("works").items == 20


def test_a_renamed_link_leads_to_the_details(site, workspace):
    site.pages |= {
        f"/works/{n}": page(f"<h2>{titles(1, n)[0]}</h2><dl><dt>Weight</dt><dd>{n} kg</dd></dl>")
        for n in range(1, 6)
    }
    workspace.scrape(
        serve_listing(site, pages=1), name="works", details=True, fields="title,weight"
    )
    rename(workspace)
    assert workspace.run("works").complete
    assert [row["weight"] for row in workspace.rows("works")] == [1, 2, 3, 4, 5]


def test_fields_renamed_before_the_first_run_keep_their_roles(site, loopback_allowed, workspace):
    guest = UserWorkspace(workspace)
    draft = guest.analyse(serve(site, [range(1, 9), range(7, 15)], FORMS[1]))
    guest.adopt(draft.job_id, name="works", renames={"title": "link", "link": "title"})
    assert [guest.run("works").items for _ in range(2)] == [14, 14]
    found = guest.changes("works")
    assert (counts(found), found["key"]) == ([0, 0, 0], ["title"])
    assert guest.items("works")[0]["source_url"].startswith(f"{site.url}/view?id=1&")


@pytest.mark.parametrize("form", FORMS[:3])
def test_neither_brings_an_approved_row_back_to_review(site, workspace, form):
    workspace.scrape(serve(site, [range(1, 9)], form), name="works")
    workspace.import_dataset("works", "events")
    workspace.approve([entity["id"] for entity in workspace.entities()])
    rename(workspace)
    workspace.run("works")
    result = workspace.import_dataset("works", "events")
    assert [result[name] for name in ("new", "changed", "vanished")] == [0, 0, 0]
