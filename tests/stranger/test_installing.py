"""Installs with no extras, outside the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.catalogue import serve_listing, titles
from support.venue import marked

ROOT = Path(__file__).parents[2]
PINNED = ("-c", ROOT / "constraints.txt")
HOME_PAGE = """
import threading, urllib.request
from gleanery import Workspace
from gleanery.server.startup import run_server
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
with Workspace.open() as workspace, run_server(workspace, threading.Event()) as url:
    print([direct.open(url + path).status for path in ("/", "/static/app.js")])
"""


def ran(*command, status=0, **how):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **how)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    return done.stdout + done.stderr * bool(status)


def as_repository(folder):
    """The files as they are now, committed or not."""
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    who = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for step in (["init"], ["add", "."], [*who, "commit", "--no-gpg-sign", "-m", "All"]):
        ran("git", *step, cwd=folder)
    return folder


@pytest.mark.timeout(1200)
def test_a_wheel_and_a_git_url_each_install_whole_and_work(site, tmp_path):
    source, programs = as_repository(tmp_path / "source"), tmp_path / "environment" / "bin"
    python, gleanery = programs / "python", programs / "gleanery"
    pip = (sys.executable, "-m", "pip", "--python", python)
    ran(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", "built", source)
    (wheel,) = Path("built").glob("*.whl")
    files = {str(f.relative_to(source / "src")) for f in (source / "src").rglob("*") if f.is_file()}
    assert files - set(zipfile.ZipFile(wheel).namelist()) == set()
    ran(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    url, site.pages["/venue"] = serve_listing(site), marked("Kiln Night")

    for package in (wheel, f"git+{source.as_uri()}"):
        ran(*pip, "uninstall", "--yes", "gleanery")
        ran(*pip, "install", "--no-compile", *PINNED, package)
        rows = map(json.loads, ran(gleanery, "scrape", url, "--name", "works").splitlines())
        assert [row["title"] for row in rows] == titles(20)

    ran(gleanery, "crawl", f"{site.url}/venue")
    assert "Kiln Night" in ran(gleanery, "review", "list")
    assert "[200, 200]" in ran(python, "-c", HOME_PAGE)
    installed = {one["name"].lower() for one in json.loads(ran(*pip, "list", "--format=json"))}
    assert installed.isdisjoint({"torch", "playwright", "pyarrow", "pandas"})
    lacks = {
        "browser": ("scrape", url, "--engine", "browser"),
        "llm": ("scrape", url, "--model", "ollama:any"),
        "parquet": ("export", "works", "-o", "works.parquet"),
    }
    report = ran(gleanery, "doctor")
    assert 'pip install "playwright>=' in report
    for extra, command in lacks.items():
        assert f"[{extra}]" in report
        assert f"[{extra}]" in ran(gleanery, *command, status=1)
