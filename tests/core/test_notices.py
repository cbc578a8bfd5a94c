"""Notices keep their codes wherever they go, and each front end gets its own hint."""

import ast
import copy
import pickle
import re
from pathlib import Path

import pytest
from pydantic import BaseModel

import gleanery
from gleanery.core.errors import FetchError, UsageError
from gleanery.core.notices import (
    Notice,
    StoredNotice,
    describe_notices,
    join_lines,
    load_hints,
    restate,
    with_hint,
)

GUESSED = Notice("The dates were read day first.", "date_order_guessed", other="mdy")


@pytest.mark.parametrize(
    ("front_end", "hint"),
    [
        ("cli", " If that is wrong, pass --date-order mdy."),
        ("api", " If that is wrong, set `date_order` to mdy."),
        ("web", ""),
    ],
)
def test_each_front_end_words_the_hint_in_its_own_terms(front_end, hint):
    assert with_hint(GUESSED, front_end) == f"The dates were read day first.{hint}"


def test_plain_text_is_shown_as_it_is():
    stored = "No list was found. Name its {items} with --item-selector."
    assert with_hint(stored, "web") == stored
    assert describe_notices([stored]) == [{"code": "general", "message": stored, "hint": None}]


def test_an_error_that_quotes_a_notice_keeps_its_code():
    refusal = FetchError("http://127.0.0.1/", Notice("robots.txt forbids it", "robots_forbids"))
    error = UsageError(restate(f"Cannot start. {refusal}", "plain", refusal))
    assert (error.code, error.__notes__) == ("robots_forbids", [error.hint])
    assert re.fullmatch(r"Cannot start.*forbids it\. If .* --ignore-robots\.", error.explain("cli"))
    assert error.explain("web") == str(error)


def test_a_note_on_an_error_gets_its_own_hint():
    error = UsageError("The database is locked.")
    error.add_note(Notice("What was stored is kept.", "interrupted"))
    assert error.explain("cli").endswith("is kept. `gleanery resume` goes on from here.")


def test_a_notice_survives_copying_and_a_checkpoint():
    class Checkpoint(BaseModel):
        warnings: list[StoredNotice]

    stored = Checkpoint(warnings=[GUESSED, "Plain."]).model_dump_json()
    loaded, plain = Checkpoint.model_validate_json(stored).warnings
    sent = pickle.loads(pickle.dumps(UsageError(GUESSED))).notice
    assert {one.hint for one in (loaded, sent, copy.deepcopy(GUESSED))} == {GUESSED.hint}
    assert (loaded, plain) == (GUESSED, "Plain.")


def test_only_the_command_line_is_told_of_flags_and_commands():
    for code, hints in load_hints().items():
        assert set(hints) <= {"cli", "api", "web"}, code
        assert not re.search(r"--\w|gleanery ", hints.get("api", "") + hints.get("web", "")), code


def test_each_line_of_an_error_has_its_own_hint():
    error = UsageError(join_lines([GUESSED, "Plain.", Notice("No list.", "no_list")]))
    first, second, third = error.explain("cli").splitlines()
    assert ("--date-order" in first, second, "--item-selector" in third) == (True, "Plain.", True)


def sources(*left_out):
    package = Path(gleanery.__file__).parent
    for path in package.rglob("*.py"):
        if not path.relative_to(package).as_posix().startswith(left_out):
            yield path, ast.parse(path.read_text("utf-8"))


def test_every_code_has_an_entry_whose_hints_it_can_fill_in():
    hints, literals = load_hints(), set()
    for path, tree in sources():
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant):
                literals.add(node.value)
            is_notice = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Notice"
            if is_notice and isinstance(code := node.args[-1], ast.Constant):
                assert code.value in hints, path
                notice = Notice("", code.value, **{one.arg: "x" for one in node.keywords})
                assert all(notice.hint_for(front_end) for front_end in hints[code.value])
    assert set(hints) <= literals


def test_no_feature_words_a_message_for_the_command_line():
    """Those left out serve the command line alone, or speak to whoever runs the server."""
    left_out = ("cli/", "deduplication/", "functions/doctor", "server/guard")
    left_out += ("scrape/recipe_files/exporter",)  # the comment that opens a recipe file
    sentence = re.compile(r"\w --[a-z]|^--[a-z-]+ [a-z]+ |`gleanery \w+(?:`| [a-z-])")
    found = []
    for path, tree in sources(*left_out):
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        texts = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
        found += [
            (path.name, node.value)
            for node in texts
            if id(node) not in docstrings and sentence.search(str(node.value))
        ]
    assert found == []
