import inspect
from pathlib import Path

import typer
from support.assistant import assistant

import gleanery
from gleanery.cli.main import app
from gleanery.core.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"


def undocumented(names, pages):
    text = "".join(page.read_text("utf-8") for page in DOCS.glob(pages))
    return [name for name in names if name not in text]


def flags_and_commands(command):
    yield from (flag for option in command.params for flag in option.opts if flag.startswith("--"))
    for name, inner in getattr(command, "commands", {}).items():
        yield name
        yield from flags_and_commands(inner)


def test_every_command_and_flag_is_documented():
    names = [n for n in flags_and_commands(typer.main.get_command(app)) if "completion" not in n]
    assert len(names) > 30
    assert undocumented(names, "*.md") == []


def test_every_setting_is_documented():
    assert (
        undocumented([f"GLEANERY_{n.upper()}" for n in Settings.model_fields], "settings.md") == []
    )


def test_the_public_interface_is_documented():
    methods = [f"{name}(" for name, _ in inspect.getmembers(gleanery.Workspace) if name[0] != "_"]
    names = [name for name in gleanery.__all__ if getattr(gleanery, name) and name[0] != "_"]
    assert undocumented(names + methods, "*.md") == []


def test_every_route_and_tool_is_documented(server):
    paths = server.get("/openapi.json").json()["paths"]
    routes = [f"`{method.upper()} {path}`" for path in paths for method in paths[path]]
    assert len(routes) > 60
    assert undocumented(routes, "rest.md") == []
    with assistant(server.url) as mcp:
        assert undocumented([f"`{name}" for name in mcp.tools()], "mcp.md") == []
