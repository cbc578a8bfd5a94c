import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def states(done):
    return {part["part"]: part["state"] for part in json.loads(done.stdout)["parts"]}


def test_it_says_what_is_ready_and_makes_nothing(cli, chromium):
    done = cli("doctor", "--json")
    found = states(done)
    assert (done.returncode, found["database"], found["browser"]) == (0, "ready", "ready")
    assert found["language model"] == "absent"
    assert not Path("workspace.db").exists()


def test_what_is_set_and_fails_is_broken_with_its_cause(cli, monkeypatch):
    Path("notes.db").write_text("mine" * 100)
    for name, value in {"BROWSER": "./none", "MODEL": "openai:gpt-5", "EMBEDDER": "./none"}.items():
        monkeypatch.setenv(f"GLEANERY_{name}", value)
    done = cli("doctor", "--db", "notes.db")
    assert (done.returncode, done.stdout.count(" broken ")) == (1, 4)
    for cause in ("not a database", "No browser was found at", "OPENAI_API_KEY", "not a folder"):
        assert cause in done.stdout


def test_a_wrong_setting_is_a_finding(cli, monkeypatch):
    monkeypatch.setenv("GLEANERY_DELAY", "soon")
    assert states(cli("doctor", "--json")) == {"settings": "broken"}


def test_help_groups_the_commands_and_shows_switches_without_a_value(cli):
    assert "Collect links" in cli("--help").stdout
    assert "<bool>" not in cli("--help").stdout + cli("review", "approve", "--help").stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("cra", ["crawl", "crawls"]), ("golden ex", ["export"]), ("scrape --det", ["--details"])],
)
def test_bash_completes_commands_and_flags(typed, offered):
    script = """source <(gleanery --show-completion; true)
    COMP_WORDS=(gleanery $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _gleanery_completion gleanery; echo "${COMPREPLY[@]}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(
        ["bash", "-c", script, "bash", typed], env=os.environ | {"PATH": path}, text=True
    )
    assert printed.split() == offered
