"""Finds, and where it can installs, the programs that tests need: Chromium and PostgreSQL."""

import os
import shutil
import subprocess
from pathlib import Path

import platformdirs
import pytest

from gleanery.fetch.browser.chromium import find_browser

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
# PostgreSQL refuses to run as root, and another user cannot read root's home.
CACHE = (
    Path("/var/cache/gleanery-tests") if IS_ROOT else platformdirs.user_cache_path("gleanery-tests")
)
POSTGRES = CACHE / "postgres"


def chromium():
    from playwright.sync_api import sync_playwright

    if found := find_browser(None, None):
        return found
    with sync_playwright() as playwright:
        return find_browser(None, playwright.chromium.executable_path)


def postgres_bin():
    """The folder of a PostgreSQL server's programs."""
    on_path = shutil.which("initdb")
    folders = [POSTGRES / "bin", *Path("/usr/lib/postgresql").glob("*/bin")]
    if on_path:
        folders.append(Path(on_path).resolve().parent)
    return next((folder for folder in folders if (folder / "postgres").exists()), None)


def install_missing():
    if not chromium() and IS_ROOT and shutil.which("apt-get"):
        _attempt("Chromium", "apt-get", "update", "-qq")
        _attempt(
            "Chromium", "apt-get", "install", "-y", "-qq", "--no-install-recommends", "chromium"
        )
    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if conda and not (os.environ.get("TEST_POSTGRES_URL") or postgres_bin()):
        shutil.rmtree(POSTGRES, ignore_errors=True)
        channel = ("--override-channels", "-c", "conda-forge")
        _attempt("PostgreSQL", conda, "create", "-y", "-p", POSTGRES, *channel, "postgresql")


def missing(what):
    """Skip the test that needs a missing program. In CI that is a failure."""
    message = f"{what} is not installed, and `./run test` could not install it"
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def _attempt(what, *command):
    print(f"Installing {what}: {' '.join(map(str, command))}", flush=True)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout[-2000:], done.stderr[-2000:], flush=True)
