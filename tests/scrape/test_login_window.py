import os
import pty
import shutil
import subprocess
import sys
import threading

import pytest
from support.catalogue import page
from support.forms import WORKS, Members
from support.site import Reply

from gleanery import GleaneryError, NotFoundError, UsageError
from gleanery.store.site_logins import save_login
from gleanery.workspace.users import UserWorkspace


@pytest.fixture
def display(chromium, monkeypatch):
    server = shutil.which("Xvfb") or pytest.skip("Xvfb is not installed")
    reading, writing = os.pipe()
    with subprocess.Popen([server, "-displayfd", str(writing)], pass_fds=[writing]) as process:
        os.close(writing)
        with os.fdopen(reading) as numbers:
            monkeypatch.setenv("DISPLAY", f":{numbers.readline().strip()}")
        yield
        process.terminate()


def keep(workspace, members, user="local", expires=None):
    members.start_session()
    cookie = {"name": "sid", "value": list(members.sessions)[-1], "expires": expires}
    save_login(workspace._database, user, members.site.url, [cookie])


def test_the_cookies_of_a_window_serve_later_runs_until_forgotten(display, cli, site, workspace):
    members = Members(site)
    members.handlers["/sso"] = lambda request: Reply(page("Hello"), 200, members.start_session())
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\n")
    command = [sys.executable, "-m", "gleanery", "login", f"{site.url}/sso"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=120)
    os.close(keyboard), os.close(terminal)
    assert (done.returncode, f"Kept 1 cookie of {site.url}" in done.stderr) == (0, True)
    assert "Gleanery" in site.requests[0].headers["User-Agent"]
    assert workspace.scrape(members.url, name="works").items == len(WORKS)
    assert workspace.run("works").complete
    assert next(iter(members.sessions)) not in cli("login", "--json").stdout
    assert cli("login", "--forget", site.url).returncode == 0
    assert not workspace.run("works").complete


def test_a_window_in_which_no_cookie_was_set_keeps_nothing(display, site, workspace):
    stop = threading.Event()
    site.pages["/"] = lambda request: stop.set() or page("Welcome")
    with pytest.raises(GleaneryError, match="set no cookie"):
        workspace.login(site.url, stop=stop)
    assert workspace.logins() == []


def test_without_a_display_the_command_says_what_else_to_do(cli, monkeypatch, site):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    done = cli("login", site.url)
    assert (done.returncode, "no display" in done.stderr, "--cookie" in done.stderr) == (
        1,
        True,
        True,
    )


def test_kept_cookies_serve_one_user_and_one_origin(each_workspace, site, other_site):
    members, others = Members(site), Members(other_site)
    keep(each_workspace, members, user="grace")
    with pytest.raises(GleaneryError):
        each_workspace.scrape(members.url)
    with pytest.raises(NotFoundError):
        each_workspace.forget_login(members.url)
    keep(each_workspace, members)
    with pytest.raises(GleaneryError):
        each_workspace.scrape(others.url)
    assert not any("Cookie" in request.headers for request in site.requests + other_site.requests)
    assert each_workspace.scrape(members.url).complete


def test_an_expired_cookie_is_not_sent(site, workspace):
    keep(workspace, members := Members(site), expires=1)
    with pytest.raises(GleaneryError) as caught:
        workspace.scrape(members.url)
    assert caught.value.code == "login_needed"


def test_a_server_lists_and_forgets_logins_and_opens_no_window(server, site):
    keep(server.workspace, Members(site))
    assert [one["origin"] for one in server.read("/logins")["items"]] == [site.url]
    assert server.delete("/api/logins", params={"url": site.url}).json() == {"forgotten": 1}
    with pytest.raises(UsageError, match="opens no window"):
        UserWorkspace(server.workspace).login(site.url)
