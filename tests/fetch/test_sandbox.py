import os
from pathlib import Path

import pytest

from gleanery.core import loop
from gleanery.core.errors import MissingPartError
from gleanery.fetch import chromium as launching


def try_out(chromium, when_sandboxed):
    """Starts Chromium through a script, which says what a start in the sandbox comes to."""
    script = Path("browser").absolute()
    script.write_text(
        f'#!/bin/sh\ncase "$*" in *--no-sandbox*) echo off >> starts;; *) echo on >> starts; '
        f'{when_sandboxed};; esac\nexec "{chromium}" --no-sandbox "$@"\n'
    )
    script.chmod(0o700)
    return loop.result(loop.submit(launching.try_out(str(script))))


def starts():
    return Path("starts").read_text().split()


@pytest.fixture(autouse=True)
def ordinary_user(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)


def test_the_sandbox_is_used_where_it_works(chromium):
    assert try_out(chromium, "true").endswith("starts in its sandbox.")
    assert starts() == ["on"]


def test_root_is_told_that_there_is_none(chromium, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert "without its sandbox: Chromium has none for root" in try_out(chromium, "true")
    assert starts() == ["off"]


def test_a_system_without_user_namespaces_is_told_so(chromium):
    assert "user namespaces" in try_out(chromium, "echo 'No usable sandbox!' >&2; exit 1")
    assert starts() == ["on", "off"]


def test_another_failure_is_no_reason_to_give_the_sandbox_up(chromium):
    with pytest.raises(MissingPartError, match="did not start"):
        try_out(chromium, "echo 'Out of memory' >&2; exit 1")
    assert starts() == ["on"]
