"""Each reference page names exactly what the program offers, and every link leads somewhere."""

import inspect
import re

import pytest
import typer
from support.assistant import assistant
from support.docs import (
    PAGES,
    ROOT,
    code_spans,
    first_column,
    reference,
    table_rows,
    without_examples,
)
from support.interface import attributes, parameters

import gleanery
from gleanery.cli.main import app
from gleanery.core.settings import Settings

COMMON_FLAGS = {"--db", "--json"}
PUBLIC = {name: getattr(gleanery, name) for name in gleanery.__all__}


def flags_of(command):
    options = [one for one in command.params if one.param_type_name == "option"]
    return {flag for one in options for flag in (*one.opts, *one.secondary_opts)}


def commands_under(command, name):
    if not hasattr(command, "commands"):
        yield name, command
        return
    for word, inner in command.commands.items():
        yield from commands_under(inner, f"{name} {word}")


def test_every_command_is_listed_with_its_own_flags():
    listed = {
        re.match(r"`([a-z ]+)", usage)[1].strip(): set(code_spans(flags))
        for usage, _, flags in table_rows(reference("commands"), "Command")
    }
    commands = commands_under(typer.main.get_command(app), "gleanery")
    assert listed == {name: flags_of(command) - COMMON_FLAGS for name, command in commands}


def test_the_common_flags_are_listed_with_the_commands_that_lack_them():
    root = typer.main.get_command(app)
    introduction = reference("commands").partition("\n## ")[0]
    meanings = {
        span.split()[0]: meaning
        for flags, meaning in table_rows(introduction, "Flag")
        for span in code_spans(flags)
    }
    assert meanings.keys() == flags_of(root) | COMMON_FLAGS
    for flag in COMMON_FLAGS:
        lacking = {n for n, one in commands_under(root, "gleanery") if flag not in flags_of(one)}
        assert {f"gleanery {name}" for name in code_spans(meanings[flag])} == lacking


def test_every_setting_is_listed_with_its_variable():
    listed = {
        (key, variable) for key, variable, *_ in table_rows(reference("settings"), "In the file")
    }
    assert listed == {(f"`{name}`", f"`GLEANERY_{name.upper()}`") for name in Settings.model_fields}


def listed_signatures(heading):
    """The parameters of each call in the Python reference, with `**options` written out."""
    page = reference("python")
    options = {name: code_spans(names) for name, names in table_rows(page, "Options of")}
    found = {}
    for call in first_column(page, heading):
        name, _, arguments = call.removesuffix(")").partition("(")
        keywords = [one if "=" in one else f"{one}=None" for one in options.get(f"`{name}`", ())]
        arguments = arguments.replace("**options", ", ".join(["*", *keywords]))
        found[name] = set(parameters(eval(f"lambda {arguments}: None")))
    return found


def test_every_function_is_listed_with_its_signature():
    functions = {name: one for name, one in PUBLIC.items() if inspect.isfunction(one)}
    assert listed_signatures("Function") == {n: set(parameters(f)) for n, f in functions.items()}


def test_every_method_is_listed_with_its_signature():
    methods = {n: one for n, one in inspect.getmembers(gleanery.Workspace) if n[0] != "_"}
    assert listed_signatures("Method") == {n: set(parameters(one)) for n, one in methods.items()}


def test_every_class_is_listed_with_its_attributes():
    page = reference("python")
    classes = {n: one for n, one in PUBLIC.items() if inspect.isclass(one) and n != "Workspace"}
    errors = {name for name, one in classes.items() if issubclass(one, Exception)}
    assert set(first_column(page, "Error")) == errors
    listed = {name.strip("`"): set(code_spans(names)) for name, names in table_rows(page, "Class")}
    assert listed == {name: attributes(classes[name]) for name in classes.keys() - errors}


def test_every_route_is_listed(server):
    paths = server.get("/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert set(first_column(reference("rest"), "Route")) == routes


def test_every_tool_is_listed_with_its_required_arguments(server):
    listed = {}
    for call in first_column(reference("mcp"), "Tool"):
        name, *arguments = re.findall(r"[\w=]+", call)
        listed[name] = {one for one in arguments if "=" not in one}
    with assistant(server.url) as mcp:
        tools = mcp.tools()
    assert listed == {n: set(tool.input_schema.get("required", ())) for n, tool in tools.items()}


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", without_examples(page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    """Each link's file, and its anchor or an empty string."""
    prose = re.sub(r"`[^`\n]*`", "code", without_examples(page.read_text("utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_links_of_a_page_lead_somewhere(page):
    for target, anchor in relative_links(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), target


def test_the_index_links_to_every_page():
    linked = {target for target, _ in relative_links(ROOT / "docs" / "README.md")}
    assert {page.resolve() for page in ROOT.glob("docs/*/*.md")} - linked == set()
