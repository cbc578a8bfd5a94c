"""A reader that leaves early, as `head` does."""

import os
import subprocess
import sys

import pytest
from support.catalogue import path_of, serve_listing
from support.site import Reply


def unread(*arguments, with_messages=False):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "gleanery", *arguments]
    errors = writer if with_messages else subprocess.PIPE
    done = subprocess.run(command, stdout=writer, stderr=errors, text=True, timeout=120)
    os.close(writer)
    return done


@pytest.mark.parametrize(
    "command",
    [
        "export works",
        "export works --format csv -o /dev/stdout",
        "recipes",
        "datasets --json",
        "--help",
    ],
)
def test_a_command_ends_quietly(site, workspace, command):
    workspace.scrape(serve_listing(site, size=100), name="works")
    done = unread(*command.split())
    assert (done.returncode, "pipe" in done.stderr.lower()) == (0, False)


def test_an_incomplete_run_still_says_so(site):
    url = serve_listing(site, size=100)
    site.pages[path_of(3)] = Reply("", 500)
    done = unread("scrape", url)
    assert (done.returncode, "Incomplete" in done.stderr) == (3, True)
    assert unread("scrape", url, with_messages=True).returncode == 3
