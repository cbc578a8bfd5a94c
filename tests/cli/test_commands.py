import csv
import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from support.catalogue import card, path_of, serve_listing, titles
from support.site import Reply

import gleanery


def titles_in_csv(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return [row["title"] for row in csv.DictReader(file)]


def test_scrape_writes_the_file_and_keeps_stdout_clear(site, cli):
    done = cli("scrape", serve_listing(site), "-o", "rows.csv")
    assert (done.returncode, done.stdout, titles_in_csv("rows.csv")) == (0, "", titles(20))
    assert "Complete: 20 rows and 6 columns from 4 pages" in done.stderr


def test_rows_go_down_a_pipe(site, cli):
    url = serve_listing(site)
    assert [json.loads(line)["title"] for line in cli("scrape", url).stdout.splitlines()] == titles(
        20
    )
    done = cli("scrape", url, "--format", "csv", "--fields", "price,date", "--items", "1")
    assert done.stdout.splitlines() == ["price,date", "137.5,2025-12-30"]


def test_an_incomplete_run_exits_3_and_still_writes(site, cli):
    url = serve_listing(site)
    site.pages[path_of(3)] = Reply(status=500)
    done = cli("scrape", url, "-o", "rows.csv", "--json")
    run = json.loads(done.stdout)
    assert (done.returncode, titles_in_csv("rows.csv")) == (3, titles(10))
    assert (run["status"], run["strategy"], run["pages"], run["items"]) == (
        "failed",
        "next_link",
        2,
        10,
    )
    assert all(
        run[key] for key in ("source_id", "recipe_id", "dataset_id", "stop_reason", "warnings")
    )
    again = cli("export", run["dataset_id"], "-o", "again.csv")
    assert (again.returncode, titles_in_csv("again.csv")) == (3, titles(10))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["scrape", "SITE/absent", "-o", "rows.csv"], 1, "HTTP 404"),
        (["scrape", "SITE/list", "--header", "oops"], 2, "Name: value"),
        (["scrape", "SITE/list", "--default", "oops"], 2, "--default FIELD=VALUE"),
        (["scrape", "SITE/list", "--format", "xlsx"], 2, "needs a file"),
        (["scrape", "SITE/list", "--pages", "many"], 2, "--pages"),
        (["export", "absent", "-o", "rows.csv"], 1, "no dataset or recipe 'absent'"),
    ],
)
def test_a_failure_has_its_status_and_cause_and_writes_nothing(
    site, cli, arguments, status, message
):
    Path("rows.csv").write_text("earlier")
    done = cli(*(argument.replace("SITE", site.url) for argument in arguments))
    assert (done.returncode, done.stdout, Path("rows.csv").read_text()) == (status, "", "earlier")
    assert message in done.stderr


def test_records_are_listed_and_shown(site, cli, workspace):
    run = workspace.scrape(serve_listing(site), name="[bold]works")
    for kind, record, detail in (
        ("sources", run.source_id, "div.card"),
        ("recipes", run.recipe_id, "[bold]works"),
        ("datasets", run.dataset_id, titles(1)[0]),
    ):
        assert len(cli(kind).stdout.splitlines()) == 2
        assert [one["id"] for one in json.loads(cli(kind, "list", "--json").stdout)["items"]] == [
            record
        ]
        assert detail in cli(kind, "show", "[bold]works").stdout


def test_the_workspace_may_be_named_before_or_after_the_command(site, cli):
    cli("--db", "other.db", "scrape", serve_listing(site), "--name", "works")
    assert len(cli("export", "works", "--db", "other.db").stdout.splitlines()) == 20
    assert cli("export", "works").returncode == 1


def test_only_the_workspace_may_be_named_between_a_group_and_its_command(cli):
    assert "new workspace: other.db" in cli("jobs", "--db", "other.db", "list").stderr
    done = cli("jobs", "--limit", "3", "list")
    assert (done.returncode, "Write --limit after `list`" in done.stderr) == (2, True)


def test_wrong_usage_makes_no_workspace(cli):
    assert cli("export", "works", "--json", "--db", "other.db").returncode == 2
    assert not Path("other.db").exists()


def test_a_terminal_gets_progress_and_a_preview_in_which_text_stays_text(site):
    url = serve_listing(site, card=lambda n: card(n, title=f"[red]Work {n}[/] \x1b]0;owned\x07"))
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    command = [sys.executable, "-m", "gleanery", "scrape", url]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"\x1b]0;" not in shown
    text = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())
    assert all(part in text for part in ("━", "[red]Work 1[/]", "137.5", "Complete: 20 rows"))


def test_version_and_help_load_none_of_the_machinery(cli):
    assert cli("--version").stdout == f"gleanery {gleanery.__version__}\n"
    code = "import sys, gleanery.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sqlalchemy", "aiohttp", "selectolax", "playwright", "babel"} & set(loaded)


def test_ctrl_c_while_the_command_loads_prints_nothing(tmp_path):
    (tmp_path / "typer.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    done = subprocess.run(
        [Path(sys.executable).with_name("gleanery"), "--version"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        capture_output=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")


def test_an_incomplete_rerun_says_where_the_complete_rows_are(site, cli):
    url = serve_listing(site)
    third, site.pages[path_of(3)] = site.pages[path_of(3)], Reply(status=404)
    assert "last complete run" not in cli("scrape", url, "--name", "works").stderr
    site.pages[path_of(3)] = third
    cli("scrape", url, "--name", "works")
    site.pages[path_of(3)] = Reply(status=404)
    assert "are kept: gleanery export works -o" in cli("run", "works", "-o", "rows.csv").stderr


def test_a_workspace_that_a_flag_makes_is_announced_once(cli):
    assert "Made a new workspace: typo.db" in cli("datasets", "--db", "typo.db").stderr
    assert "Made" not in cli("datasets", "--db", "typo.db").stderr


def test_a_delay_in_seconds_is_refused_with_its_unit(site, cli):
    done = cli("scrape", serve_listing(site), "--delay", "0.5")
    assert (done.returncode, "milliseconds" in done.stderr) == (2, True)
