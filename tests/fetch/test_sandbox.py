import os
from pathlib import Path

import pytest

from gleanery.core import loop
from gleanery.core.errors import MissingPartError
from gleanery.fetch.browser import chromium as launching


def check_browser(chromium, when_sandboxed):
    """Starts Chromium through a script, which says what a start in the sandbox comes to."""
    script = Path("browser").absolute()
    script.write_text(
        f'#!/bin/sh\ncase "$*" in *--no-sandbox*) echo off >> starts;; *) echo on >> starts; '
        f'{when_sandboxed};; esac\nexec "{chromium}" --no-sandbox "$@"\n'
    )
    script.chmod(0o700)
    return loop.result(loop.submit(launching.check_browser(str(script))))


def starts():
    return Path("starts").read_text().split()


@pytest.fixture(autouse=True)
def ordinary_user(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)


def test_the_sandbox_is_used_where_it_works(chromium):
    assert check_browser(chromium, "true").endswith("starts in its sandbox.")
    assert starts() == ["on"]


def test_root_is_told_that_there_is_none(chromium, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert "without its sandbox: Chromium has none for root" in check_browser(chromium, "true")
    assert starts() == ["off"]


def test_a_system_without_user_namespaces_is_told_so(chromium):
    assert "user namespaces" in check_browser(chromium, "echo 'No usable sandbox!' >&2; exit 1")
    assert starts() == ["on", "off"]


def test_another_failure_is_no_reason_to_give_the_sandbox_up(chromium):
    with pytest.raises(MissingPartError, match="did not start"):
        check_browser(chromium, "echo 'Out of memory' >&2; exit 1")
    assert starts() == ["on"]
