import json
import tomllib
from pathlib import Path

import pytest
from support.catalogue import card, numbers, serve_listing, titles
from support.redesigns import RENAMED, publish, true_rows

from gleanery import GleaneryError, UsageError, Workspace

SMALL = """\
url = "https://example.org/list"
[items]
selector = ".card"
[[fields]]
name = "title"
selector = "h3"
"""


@pytest.fixture
def elsewhere(monkeypatch, tmp_path):
    """Another workspace, whose settings let it reach the test's site."""
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "127.0.0.1")
    with Workspace.open(tmp_path / "other.db") as workspace:
        yield workspace


def edit(old, new, path=Path("works.toml")):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"pages": 2, "fields": "date,price,currency", "description": 'Ünï "q"\\\nline two'},
        {
            "items": 7,
            "key": "title",
            "types": {"price": "string"},
            "required": "artist",
            "raw": True,
        },
        {
            "since": "2025-12-20",
            "defaults": {"price": 0},
            "item_selector": ".card",
            "engine": "http",
        },
    ],
)
def test_a_file_gives_the_same_rows_and_the_same_file_elsewhere(
    site, each_workspace, elsewhere, options
):
    each_workspace.scrape(serve_listing(site, pager=numbers), name="works", **options)
    text = each_workspace.export_recipe("works", "works.toml")
    for workspace in (elsewhere, elsewhere, each_workspace):
        run = workspace.run("works.toml")
        assert (run.complete, run.warnings) == (True, [])
        assert list(workspace.rows("works")) == list(each_workspace.rows("works"))
        assert (workspace.export_recipe("works"), workspace.source("works")["version"]) == (text, 1)


def test_no_secret_is_written_and_a_key_in_the_url_comes_from_a_variable(
    site, workspace, elsewhere, monkeypatch
):
    publish(site, range(1, 7))
    site.pages["/list?api_key=s3cret4&q=a"] = site.pages["/list"]
    url = f"http://me:s3cret3@127.0.0.1:{site.port}/list?api_key=s3cret4&q=a"
    workspace.scrape(url, name="works", headers={"X-Key": "s3cret1"}, cookies={"id": "s3cret2"})
    text = workspace.export_recipe("works", "works.toml")
    assert "s3cret" not in text and "Basic" not in text
    with pytest.raises(UsageError, match=r"url: .*GLEANERY_SECRET_API_KEY"):
        elsewhere.run("works.toml")
    monkeypatch.setenv("GLEANERY_SECRET_API_KEY", "s3cret4")
    assert elsewhere.run("works.toml").items == 6 and "Cookie" not in site.requests[-1].headers
    assert workspace.run("works.toml").complete
    assert site.requests[-1].headers["Cookie"] == "id=s3cret2"


def test_a_file_reads_no_other_variable_and_grants_no_private_address(site, workspace, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "s3cret")
    Path("a.toml").write_text(
        SMALL.replace("https://example.org/list", site.url + "/?a=${OTHER_KEY}")
    )
    with pytest.raises(GleaneryError, match="GLEANERY_ALLOW_HOSTS"):
        workspace.run("a.toml")
    assert site.requests == [] and "s3cret" not in workspace.recipe("a")["base_url"]


def test_a_file_written_by_hand_needs_only_its_selectors(site, elsewhere):
    more = '[[fields]]\nname = "cost"\nselector = ".price"\n[paging]\nnext_selector = "a.next"\n'
    Path("mine.toml").write_text(
        SMALL.replace("https://example.org/list", serve_listing(site)) + more
    )
    assert elsewhere.run(Path("mine.toml")).items == 20
    assert next(elsewhere.rows("mine")) == {"title": titles(1)[0], "cost": 137.5}


def test_edits_are_obeyed_and_not_repaired_away(site, workspace):
    workspace.scrape(publish(site, range(1, 13)), name="works")
    workspace.export_recipe("works", "works.toml")
    edit('name = "artist"', 'name = "painter"')
    edit(
        'selector = ".date"\ntype = "date"',
        'selector = ".date"\npattern = \'^(\\d+)\'\ntype = "number"',
    )
    edit("[fetching]", "[limits]\nitems = 3\n\n[datasets]\nkeep = 1\n\n[fetching]")
    run = workspace.run("works.toml")
    row = next(workspace.rows("works"))
    assert (run.items, run.repairs, row["date"], row["painter"]) == (3, [], 2025, "Tomás Brel")
    assert len(workspace.datasets()) == 1


def test_a_file_does_not_undo_a_repair_nor_serve_other_scrapes(site, workspace):
    url = publish(site, range(1, 13))
    workspace.scrape(url, name="works")
    workspace.export_recipe("works", "works.toml")
    edit('name = "artist"', 'name = "painter"')
    workspace.run("works.toml")
    assert "artist" in next(workspace.rows(workspace.scrape(url).dataset_id))
    publish(site, range(5, 17), RENAMED)
    assert workspace.run("works.toml").repairs
    run = workspace.run("works.toml")
    assert (run.complete, run.repairs) == (True, []) and "since been repaired" in run.warnings[0]


def test_dropping_a_lost_column_from_the_file_lets_the_rest_be_repaired(site, workspace):
    workspace.scrape(publish(site, range(1, 13)), name="works")
    publish(site, range(5, 17), lambda n: RENAMED(n).partition(' <span class="k4"')[0] + "</div>")
    assert not workspace.run("works").complete
    text = workspace.export_recipe("works")
    Path("works.toml").write_text(text[: text.rindex("[[fields]]")])
    assert workspace.run("works.toml").complete
    expected = [
        {k: v for k, v in row.items() if k != "date"} for row in true_rows(site, range(5, 17))
    ]
    assert list(workspace.rows("works")) == expected


def test_a_broken_selector_stops_a_run_in_a_workspace_with_no_history(site, workspace, elsewhere):
    workspace.scrape(publish(site, range(1, 13)), name="works")
    workspace.export_recipe("works", "works.toml")
    publish(site, range(1, 13), lambda n: card(n).replace('"price"', '"cost"'))
    run = elsewhere.run("works.toml")
    assert run.stop_reason == "column_lost" and run.warnings[0].startswith("price went missing")


def test_a_file_does_not_overwrite_a_recipe_for_another_site(site, workspace):
    workspace.scrape(serve_listing(site), name="works")
    Path("works.toml").write_text(SMALL)
    with pytest.raises(UsageError, match="with its `name`"):
        workspace.import_recipe("works.toml")
    assert workspace.import_recipe("works.toml", name="theirs")["base_url"].startswith("https")
    assert workspace.run("works").complete


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SMALL.replace("url =", "urll ="), "urll: There is no such key. Did you mean url?"),
        (SMALL.replace('url = "https', 'url = "ftp'), "url: "),
        (SMALL.replace("https://", "https://me:pw@"), "url: A recipe file holds no password"),
        (SMALL.replace('".card"', '".card["'), "items.selector: '.card[' is not a CSS"),
        (SMALL.replace('selector = "h3"', ""), "selector of the field 'title': It is missing"),
        (SMALL.replace('name = "title"', ""), "name of field number 1: It is missing"),
        (SMALL.replace("[[fields]]", "[fields]"), "fields: "),
        (
            SMALL + 'type = "integer"',
            "type of the field 'title': It is 'integer', and must be one of",
        ),
        (SMALL + 'pattern = "("', "pattern of the field 'title': It is not a regular"),
        (SMALL + 'type = "number"\ndefault = "x"', "default of the field 'title': "),
        (SMALL + 'type = "currency"', "type of the field 'title': A currency is read"),
        (SMALL + "hidden = true", "fields: Every field is hidden"),
        (SMALL + "pages = 3", "pages of the field 'title': It belongs under [limits]"),
        (SMALL + SMALL[SMALL.index("[[") :], "Two fields have this name"),
        (SMALL + '[limits]\npages = "3"', "limits.pages: It is '3', and must be a whole number"),
        (SMALL + "[limits]\npages = 0", "limits.pages: It is 0"),
        (SMALL + '[limits]\nsince = "March"', "limits: since is 'March'"),
        (SMALL + "[limits]\nsince = 2025-01-01", "limits.date_field: A date range needs"),
        (SMALL + '[rows]\nkey = "titel"', "rows.key: The listing has no field 'titel'"),
        (SMALL + "[rows]\ndetails = true", "rows.details: "),
        (SMALL + '[paging]\nstrategy = "spa"', "fetching.engine: spa needs browser"),
        (SMALL + '[paging]\nstrategy = "links"', "paging.strategy: It is 'links'"),
        (SMALL + '[paging]\nurl_template = "https://example.org/2"', "paging.url_template: "),
        (SMALL + "[fetching]\ndelay = -1", "fetching.delay: "),
        (SMALL + '[fetching]\ncookies = "id=s3cret"', "fetching.cookies: A recipe file holds no"),
        ("format = 2\n" + SMALL, "format: It is 2"),
        (SMALL + 'pattern = "\\d"', "single quotes"),
        ("", "url: It is missing"),
    ],
)
def test_a_mistake_is_named_by_its_key_and_stores_nothing(workspace, text, said):
    Path("a.toml").write_text(text)
    with pytest.raises(UsageError) as error:
        workspace.import_recipe("a.toml")
    assert said in str(error.value) and "a.toml" in str(error.value)
    assert "s3cret" not in str(error.value) and workspace.recipes() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(workspace, encoding):
    Path("a.toml").write_bytes(SMALL.replace("\n", "\r\n").encode(encoding))
    assert workspace.import_recipe("a.toml")["extraction"]["fields"][0]["name"] == "title"


def test_the_commands_see_a_recipe_through_its_life(site, cli):
    cli("scrape", publish(site, range(1, 7)), "--name", "works")
    assert tomllib.loads(cli("recipes", "export", "works").stdout)["name"] == "works"
    cli("recipes", "export", "works", "-o", "works.toml")
    assert cli("recipes", "import", "works.toml").returncode == 0
    assert "keeps the last 2" in cli("recipes", "set", "works", "--keep", "2").stderr
    publish(site, range(2, 8), lambda n: card(n, **{"price": "$1"} if n == 2 else {}))
    assert json.loads(cli("run", "works", "--json").stdout)["items"] == 6
    shown = cli("changes", "works")
    assert "1 added, 1 removed, 1 changed" in shown.stderr
    assert shown.stdout.splitlines()[-1].split()[-3:] == ["price", "175.0", "1"]
    assert len(json.loads(cli("changes", "works", "--json").stdout)["added"]) == 1
    cli("recipes", "pause", "works")
    assert (cli("run", "works").returncode, "paused" in cli("recipes").stdout) == (1, True)
    assert cli("recipes", "delete", "works").returncode == 2
    assert "2 datasets" in cli("recipes", "delete", "works", "--yes").stderr
    assert (cli("run", "works").returncode, cli("run", "nowhere.toml").returncode) == (1, 2)


def test_a_file_that_is_silent_on_datasets_does_not_stop_appending(site, workspace):
    workspace.scrape(publish(site, range(1, 9)), name="works")
    workspace.export_recipe("works", "works.toml")
    workspace.update_recipe("works", append=True)
    publish(site, range(5, 13))
    assert workspace.run("works.toml").items == 12


def test_a_recipe_moves_to_another_url_only_when_named_outright(site, workspace):
    workspace.scrape(publish(site, range(1, 9)), name="works")
    workspace.export_recipe("works", "works.toml")
    site.pages["/moved"] = site.pages.pop("/list")
    edit("/list", "/moved")
    with pytest.raises(UsageError, match="Change the name"):
        workspace.run("works.toml")
    workspace.import_recipe("works.toml", name="works")
    assert workspace.run("works").complete and len(workspace.datasets("works")) == 2
