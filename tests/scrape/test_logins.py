import json
import os
import pty
import subprocess
import sys
import termios
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote_plus

import pytest
from support.assistant import assistant
from support.catalogue import page, titles
from support.forms import (
    ARTIST,
    LOGIN_FORM,
    PASSWORD,
    WORKS,
    Members,
    cookie,
    results,
    sent,
    titles_by,
)
from support.processes import until
from support.site import Reply, redirect

from gleanery import GleaneryError, UsageError, Workspace
from gleanery.fetch.fetcher import Fetcher, Payload
from gleanery.fetch.options import Access, FetchOptions
from gleanery.jobs import passwords
from gleanery.scrape.pages import Pages
from gleanery.store import schema
from gleanery.store.database import Database
from gleanery.store.pacing import SharedPacer

ADA = {"login": "ada", "password": PASSWORD}
ALL = titles(len(WORKS))


def titles_of(rows):
    return [row["title"] for row in rows]


def assert_not_stored():
    stored = b"".join(path.read_bytes() for path in Path().glob("workspace.db*"))
    assert stored
    assert PASSWORD.split()[0].encode() not in stored


def assert_not_sent_to(site):
    assert not any(PASSWORD.split()[0] in f"{r.path} {r.body}" for r in site.requests)


@pytest.fixture
def members(site):
    return Members(site)


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.setenv("GLEANERY_BROWSER", "/no/browser")


def test_a_login_takes_no_browser_and_its_password_is_not_kept(no_browser, members, workspace):
    run = workspace.scrape(members.url, name="works", **ADA)
    assert (run.complete, titles_of(workspace.rows("works"))) == (True, ALL)
    assert passwords.find(run.job_id) is None
    with pytest.raises(UsageError, match="no password for 'ada'"):
        workspace.run("works")
    assert workspace.run("works", password=PASSWORD).complete
    assert members.attempts == [PASSWORD, PASSWORD]
    assert_not_stored()


CLOSED = {
    "a redirect": None,
    "status 401": lambda r: Reply(page('<a href="/login">Log in</a>'), 401),
    "status 403": lambda r: Reply("Forbidden", 403),
    "the form in its place": lambda r: page(LOGIN_FORM.format(action="/login")),
    "a public part": lambda r: page(f'<a href="/login">Log in</a>{results("", 1)[0]}'),
}


@pytest.mark.parametrize("when_closed", CLOSED.values(), ids=CLOSED)
def test_a_login_that_expires_is_renewed(no_browser, when_closed, site, scrape):
    members = Members(site, lifetime=2, when_closed=when_closed)
    run, rows = scrape(members.url, concurrency=3, **ADA)
    assert (run.complete, titles_of(rows)) == (True, ALL)
    assert len(members.attempts) >= 3


def test_a_wrong_password_is_tried_once_and_not_shown(members, workspace):
    with pytest.raises(
        GleaneryError, match=r"did not accept the login of 'ada'.*incorrect"
    ) as caught:
        workspace.scrape(members.url, login="ada", password="guess-123")
    assert members.attempts == ["guess-123"]
    assert "guess-123" not in caught.value.explain("cli") + json.dumps(workspace.jobs())


@pytest.mark.parametrize("answer", [redirect("/"), Reply(status=503), Reply("No", 401)])
def test_a_password_is_not_sent_again_whatever_the_answer(answer, members, site, workspace):
    members.handlers["/login"] = lambda request: answer if request.body else page(members.form)
    with pytest.raises(GleaneryError):
        workspace.scrape(members.url, **ADA)
    assert sum(bool(request.body) for request in site.requests) == 1


def test_a_password_that_changes_midway_leaves_an_incomplete_run(site, workspace):
    members = Members(site, lifetime=3)

    def change(progress):
        members.password = "another"

    run = workspace.scrape(members.url, on_progress=change, **ADA)
    assert (run.complete, run.items > 0, len(members.attempts)) == (False, True, 2)


def test_pages_closed_to_the_user_do_not_cause_a_login_each(members, workspace):
    members.handlers |= {f"/works/{n}": lambda r: Reply("Forbidden", 403) for n in WORKS}
    assert not workspace.scrape(members.url, details=True, **ADA).complete
    assert len(members.attempts) <= 3


def test_a_login_in_two_steps(no_browser, members, scrape):
    def ask_user(request):
        if not request.body:
            return page(
                '<form method="post"><input type="email" name="id"><button>Next</button></form>'
            )
        user = f'<input type="hidden" name="user" value="{sent(request)["id"]}">'
        form = LOGIN_FORM.replace('<label>User <input name="user"></label>', user)
        return page(form.format(action="/password"))

    members.handlers |= {"/login": ask_user, "/password": members.login}
    assert titles_of(scrape(members.url, **ADA)[1]) == ALL


def test_a_login_page_that_nothing_links_to_can_be_named(site, scrape):
    members = Members(site, when_closed=CLOSED["status 403"])
    members.handlers["/staff/door"] = members.handlers.pop("/login")
    with pytest.raises(GleaneryError, match="no login form was found"):
        scrape(members.url, **ADA)
    assert titles_of(scrape(members.url, login_url="/staff/door", **ADA)[1]) == ALL
    with pytest.raises(UsageError, match="login page must be at"):
        scrape(members.url, login_url="http://127.0.0.1:1/door", **ADA)


def test_a_search_that_the_session_held_is_made_again_after_a_login(no_browser, site, scrape):
    members, searches = Members(site, lifetime=3), {}

    def find(request):
        fields, key = sent(request), cookie(request, "sid")
        if not fields:
            return page('<form method="post"><input name="q"><button>Search</button></form>')
        number = int(fields.get("page", 1))
        shown, has_more = results(searches.setdefault(key, fields.get("q", "")), number)
        return page(shown + (f'<a href="/list?page={number + 1}">Next</a>' if has_more else ""))

    members.handlers["/list"] = members.guarded(find)
    run, rows = scrape(members.url, fill={"q": ARTIST}, **ADA)
    assert (run.complete, titles_of(rows)) == (True, titles_by(ARTIST))
    assert len(members.attempts) > 1


@pytest.mark.parametrize("way", ["action", "redirect", "login page", "address"])
def test_the_password_goes_to_no_other_origin(loopback_allowed, way, members, other_site, scrape):
    other_site.fallback = page(members.form)
    elsewhere = f"{other_site.url}/login"
    members.handlers["/login"] = {
        "action": lambda r: page(LOGIN_FORM.format(action=elsewhere)),
        "redirect": lambda r: redirect(elsewhere, 307) if r.body else page(members.form),
        "login page": lambda r: redirect(elsewhere),
        "address": lambda r: page(members.form.replace("post", "get")),
    }[way]
    with pytest.raises(GleaneryError, match=r"goes only to|passed on to"):
        scrape(members.url, **ADA)
    assert_not_sent_to(other_site)
    assert not any(quote_plus(PASSWORD) in path for path in members.site.paths)


def scripted_form(target):
    return f"""<div id="box"></div><p id="note"></p><script>
    box.innerHTML = '<input id=u placeholder=User><input id=p type=password>'
      + '<button id=b>Log in</button>';
    b.onclick = async () => {{
      const body = new URLSearchParams({{user: u.value, pw: p.value, csrf: 't0k'}});
      const answer = await fetch('{target}', {{method: 'POST', body}});
      if (answer.redirected) location = '/list'; else note.textContent = 'Wrong password';
    }}</script>"""


def test_a_login_that_scripts_send_is_shared_with_plain_requests(chromium, site, scrape):
    members = Members(site, lifetime=4)
    members.form = scripted_form("/login")
    run, rows = scrape(members.url, **ADA)
    assert (run.complete, titles_of(rows)) == (True, ALL)
    assert "Chrome" not in site.requests[-1].headers["User-Agent"]
    assert_not_stored()


def test_a_wrong_password_is_tried_once_in_the_browser(chromium, members, scrape):
    members.form = scripted_form("/login")
    with pytest.raises(GleaneryError, match=r"did not accept.*Wrong password"):
        scrape(members.url, login="ada", password="guess-123")
    assert members.attempts == ["guess-123"]


@pytest.mark.parametrize("way", ["script", "redirect"])
def test_the_browser_sends_the_password_to_no_other_origin(
    chromium, loopback_allowed, way, members, other_site, scrape
):
    members.handlers["/relay"] = lambda request: redirect(other_site.url, 307)
    members.form = scripted_form(other_site.url if way == "script" else "/relay")
    with pytest.raises(GleaneryError, match="would send the password to"):
        scrape(members.url, **ADA)
    assert_not_sent_to(other_site)


def test_the_browser_shares_a_plain_login_and_renews_it(chromium, site, scrape):
    members = Members(site, lifetime=7)
    app = """<div id="works"></div><button id="more">Load more</button><script>let n = 0;
    (more.onclick = async () => { const got = await fetch('/part?page=' + ++n);
      if (got.ok) works.innerHTML += await got.text(); more.hidden = n == 4 })()</script>"""

    def part(request):
        return results("", int(sent(request)["page"]), size=6)[0][len('<div id="works">') : -6]

    members.handlers |= {
        "/list": members.guarded(lambda r: page(app)),
        "/part": members.guarded(part),
    }
    members.when_closed = lambda r: Reply(status=401) if "part" in r.path else redirect("/login")
    run, rows = scrape(members.url, **ADA)
    assert (run.complete, titles_of(rows)) == (True, ALL)
    assert len(members.attempts) > 1
    assert not any("Chrome" in r.headers["User-Agent"] for r in site.requests if r.body)


def test_an_app_that_asks_in_a_dialog_and_keeps_a_token(chromium, members, scrape):
    app = """<button id="open_">Sign in</button><div id="box"></div><script>
    const show = async () => { open_.remove();
      const got = await fetch('/part', {headers: {Token: localStorage.token}});
      box.innerHTML = await got.text() };
    const ask = (type, next) => {
      box.innerHTML = `<h2>Sign in</h2><form><input type=${type}><button>Continue</button></form>`;
      box.onsubmit = event => { event.preventDefault(); next(event.target[0].value) } };
    open_.onclick = () => ask('email', user => ask('password', async pw => {
      const body = new URLSearchParams({user, pw});
      localStorage.token = await (await fetch('/token', {method: 'POST', body})).text(); show() }));
    if (localStorage.token) show()</script>"""
    members.handlers.clear()
    members.handlers |= {
        "/list": lambda r: f"<!doctype html><title>Works</title>{app}",
        "/token": lambda r: "good" if sent(r) == {"user": "a@b.org", "pw": PASSWORD} else "bad",
        "/part": lambda r: (
            results("", 1, 24)[0] if r.headers["Token"] == "good" else Reply("", 401)
        ),
    }
    assert titles_of(scrape(members.url, login="a@b.org", password=PASSWORD)[1]) == ALL
    assert_not_stored()


def test_requests_for_data_sign_in_too(no_browser, site):
    members = Members(site, lifetime=1, when_closed=lambda request: Reply(status=401))
    rows = Reply("[1, 2]", headers={"Content-Type": "application/json"})
    members.handlers["/api"] = members.guarded(lambda request: rows)
    options = FetchOptions(Access(site.url, granted=True, login="ada"), delay=0)
    with (
        closing(Database("pages.db")) as database,
        closing(Pages(Fetcher(options, SharedPacer(database)), password=PASSWORD)) as pages,
    ):
        assert pages.peek(f"{site.url}/api").body == b"[1, 2]"
        assert pages.send(f"{site.url}/api?page=2", Payload(body=b"{}")).body == b"[1, 2]"
    assert len(members.attempts) == 2


def test_a_job_is_left_to_the_worker_that_has_its_password(members, workspace):
    run = workspace.scrape(members.url, background=True, **ADA)
    with workspace._database.write() as connection:
        alive = {"id": "worker_1", "process": "1@elsewhere", "expires_at": time.time() + 3}
        connection.execute(schema.workers.insert().values(alive))
        connection.execute(schema.jobs.update().values(pinned_to="1@elsewhere"))
    workspace.work(until_idle=True)
    assert workspace.wait(run.job_id).complete
    assert members.site.requests[0].at >= alive["expires_at"]


def test_an_interrupted_run_waits_for_its_password(members, workspace):
    def interrupt(progress):
        raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        workspace.scrape(members.url, name="works", on_progress=interrupt, **ADA)
    job_id = workspace.jobs()[0]["id"]
    passwords.drop(job_id)  # as when the process ends
    assert [run.warnings[0].code for run in workspace.resume()] == ["password_needed"]
    assert workspace.resume(job_id, password=PASSWORD)[0].complete
    assert titles_of(workspace.rows("works")) == ALL


def test_a_worker_takes_the_sites_own_variable_first(members, monkeypatch, workspace):
    workspace.scrape(members.url, name="works", login="ada", background=True)
    monkeypatch.setenv("GLEANERY_PASSWORD", "that of another site")
    monkeypatch.setenv("GLEANERY_PASSWORD_127_0_0_1", PASSWORD)
    workspace.work(until_idle=True)
    assert titles_of(workspace.rows("works")) == ALL


def test_a_server_signs_in_only_with_the_password_of_the_request(members, monkeypatch, server):
    monkeypatch.setenv("GLEANERY_PASSWORD", PASSWORD)
    local = server.workspace.scrape(members.url, name="own", login="ada")
    members.attempts.clear()
    assert "no password" in server.act("/recipes", 422, url=members.url, login="ada")["detail"]
    assert "no password" in server.act("/recipes/own/run", 422)["detail"]
    assert server.run(f"/jobs/{local.job_id}/retry")["status"] == "failed"
    assert members.attempts == []
    job = server.run("/recipes", url=members.url, name="sent", **ADA)
    assert (job["complete"], job["result"]["items"]) == (True, len(WORKS))
    assert server.run(f"/jobs/{job['id']}/retry", password=PASSWORD)["complete"]
    assert_not_stored()


def test_an_assistant_can_search_and_is_not_offered_a_password(server, site):
    site.pages["/"] = page('<form action="/found"><input name="q"></form>')
    site.pages["/found?q=all"] = page(results("", 1, size=5)[0])
    with assistant(server.url) as mcp:
        assert "password" not in json.dumps([t.input_schema for t in mcp.tools().values()])
        assert mcp.call("scrape_url", url=[site.url], fill={"q": "all"})["result"]["items"] == 5


def test_the_command_asks_at_a_terminal_and_else_says_how(cli, members):
    done = cli("scrape", members.url, "--login", "ada")
    assert (done.returncode, "GLEANERY_PASSWORD" in done.stderr) == (2, True)
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "gleanery", "scrape", members.url, "--login", "ada"]
    with subprocess.Popen(
        command,
        stdin=terminal,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        until(lambda: not termios.tcgetattr(terminal)[3] & termios.ECHO)
        os.write(keyboard, f"{PASSWORD}\n".encode())
        rows, messages = process.communicate(timeout=100)
    os.close(keyboard), os.close(terminal)
    assert (process.returncode, len(rows.splitlines())) == (0, len(WORKS))
    assert b"Password of ada" in messages
    assert PASSWORD.encode() not in messages


def test_a_recipe_keeps_a_login_that_a_later_scrape_gives(site, workspace):
    members = Members(site, when_closed=lambda r: members.listing(r).replace("Sign out", ""))
    workspace.scrape(members.url, name="works")
    workspace.scrape(members.url, name="works", **ADA)
    assert workspace.run("works", password=PASSWORD).complete
    assert len(members.attempts) == 2


@pytest.mark.parametrize("verb", ["scrape", "run"])
def test_a_login_leaves_the_shared_source_alone(verb, site, workspace):
    members = Members(site, when_closed=lambda r: members.listing(r).replace("Sign out", ""))
    workspace.scrape(members.url, name="works")
    shared = workspace.source("works")
    arguments = {"url": members.url, "name": "works"} if verb == "scrape" else {"recipe": "works"}
    assert getattr(workspace, verb)(**arguments, **ADA).complete
    assert workspace.source("works")["id"] != shared["id"]
    assert workspace.source(shared["id"])["validation"] == shared["validation"]


def test_a_recipe_file_names_the_user_and_earns_no_password(members, workspace, monkeypatch):
    workspace.scrape(members.url, name="works", **ADA)
    text = workspace.export_recipe("works", "works.toml")
    assert 'login = "ada"' in text and PASSWORD not in text
    monkeypatch.setenv("GLEANERY_PASSWORD", PASSWORD)
    monkeypatch.setenv("GLEANERY_ALLOW_HOSTS", "127.0.0.1")
    with Workspace.open("other.db") as other:
        with pytest.raises(UsageError, match="no password for 'ada'"):
            other.run("works.toml")
        assert other.run("works.toml", login="ada").complete
        assert other.run("works.toml").complete
        assert titles_of(other.rows("works")) == ALL
