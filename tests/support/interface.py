"""The documented interface as facts, and the file that pins them.

After adding to it, run `python -m support.interface` in `tests`. That never removes a fact.
A fact that starts with `!` is something that a caller must give, `?` a query parameter, and `>` a
key of a reply. `@N` is an argument's position.

test_docs.py checks that the docs list every command, flag, function, method and setting, so all
of those are pinned. Routes and tools have more keys than the docs name, and those are left out.
"""

import dataclasses
import inspect
import re
import tempfile

import typer

import gleanery
from gleanery.cli.main import app
from gleanery.core.settings import Settings
from support.assistant import assistant
from support.docs import ROOT, code_spans, reference, table_rows
from support.server import served

PINS = ROOT / "tests" / "promises" / "interface.txt"


def pinned():
    lines = PINS.read_text("utf-8").splitlines() if PINS.exists() else []
    parts = (line.partition(" :") for line in lines)
    return {name: set(facts.split()) for name, _, facts in parts}


def offered(server):
    found = dict(_python()) | dict(_commands(typer.main.get_command(app), "gleanery"))
    rest_words, mcp_words = _code_words("rest", "python"), _code_words("mcp", "python")
    for name, facts in _routes(server.get("/openapi.json").json()):
        found[name] = _keep_documented(facts, rest_words)
    with assistant(server.url) as mcp:
        for name, tool in mcp.tools().items():
            given, returned = tool.input_schema, tool.output_schema or {}
            facts = {*_members(given, given, ""), *_members(returned, returned, ">")}
            found[f"tool {name}"] = _keep_documented(facts, mcp_words)
    found |= {f"table {name}": columns for name, columns in documented_tables().items()}
    return found | {"settings": set(Settings.model_fields)}


def documented_tables():
    page = reference("tables")
    rows = table_rows(page, "Table") + table_rows(page, "View")
    return {
        name: set(re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", columns)))
        for names, columns in rows
        for name in re.findall(r"`(\w+)`", names)
    }


def broken(pins, now):
    """What a program that was written against the pins would miss."""
    for name, facts in pins.items():
        if name not in now:
            yield f"{name} is gone"
            continue
        yield from (f"{name} lacks {fact}" for fact in facts - now[name] if fact[0] != "!")
        yield from (f"{name} now needs {fact}" for fact in now[name] - facts if fact[0] == "!")


def _code_words(*pages):
    spans = [span for page in pages for span in code_spans(reference(page))]
    return set(re.findall(r"\w+", " ".join(spans)))


def _keep_documented(facts, words):
    """The keys that are among the words. Statuses and required keys always stay."""
    return {
        fact
        for fact in facts
        if fact[0] == "!" or fact.isdigit() or set(fact.lstrip("?>").split(".")) <= words
    }


def _python():
    for name in gleanery.__all__:
        thing = getattr(gleanery, name)
        if inspect.isfunction(thing):
            yield name, set(parameters(thing))
        elif not inspect.isclass(thing):
            yield name, set()
        elif issubclass(thing, Exception):
            yield name, {f"is:{base.__name__}" for base in thing.__mro__[1:-2]}
        else:
            yield name, attributes(thing)
    for name, method in inspect.getmembers(gleanery.Workspace):
        if name[0] != "_":
            yield f"Workspace.{name}", set(parameters(method))


def attributes(cls):
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    members = inspect.getmembers(cls, lambda one: not inspect.isroutine(one))
    return {field.name for field in fields} | {name for name, _ in members if name[0] != "_"}


def parameters(function):
    taken = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, one in enumerate(taken):
        yield one.name if one.kind == one.KEYWORD_ONLY else f"{one.name}@{place}"
        if one.default is one.empty:
            yield f"!{one.name}"
        elif one.default is not None:
            yield f"{one.name}={one.default!r}".replace(" ", "")


def _commands(command, name):
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    options = [one for one in command.params if one not in arguments]
    facts = {flag for one in options for flag in (*one.opts, *one.secondary_opts)}
    facts |= {f"!{one.opts[0]}" for one in options if one.required}
    for place, one in enumerate(arguments):
        facts |= {f"@{place}", *[f"!@{place}"] * one.required}
    yield name, facts
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {word}")


def _routes(document):
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            asked = [one for one in operation.get("parameters", ()) if one["in"] == "query"]
            facts = {f"?{one['name']}" for one in asked}
            facts |= {f"!?{one['name']}" for one in asked if one.get("required")}
            facts |= set(_members(_json_of(operation.get("requestBody", {})), document, ""))
            for status, answer in operation["responses"].items():
                if status[0] == "2":
                    facts |= {status, *_members(_json_of(answer), document, ">")}
            yield f"{method.upper()} {path}", facts


def _json_of(part):
    return part.get("content", {}).get("application/json", {}).get("schema", {})


def _members(schema, document, prefix):
    """Properties, two levels deep. Those of an answer start with `>`."""
    for step in schema["$ref"].split("/")[1:] if "$ref" in schema else ():
        schema = (document if "$ref" in schema else schema)[step]
    for inner in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
        yield from _members(inner, document, prefix)
    for name, inner in schema.get("properties", {}).items():
        yield prefix + name
        if not prefix and name in schema.get("required", ()):
            yield f"!{name}"
        if "." not in prefix:
            yield from _members(inner, document, f"{prefix}{name}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, served(f"{folder}/empty.db") as server:
        pins, now = pinned(), offered(server)
    if faults := list(broken(pins, now)):
        raise SystemExit("\n".join(faults))
    PINS.write_text("".join(f"{' '.join([f'{n} :', *sorted(now[n])])}\n" for n in sorted(now)))
