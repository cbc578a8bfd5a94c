import re
from pathlib import Path
from typing import get_args

import pytest

from gleanery import UsageError
from gleanery.core.entities.cleaning import UnfitValueError, clean_value
from gleanery.core.entities.types import (
    RESERVED,
    EntityField,
    EntityType,
    Kind,
    MergeRule,
    preset_types,
    read_type,
    type_text,
)

MANUAL = (Path(__file__).parents[3] / "docs/reference/entity-types.md").read_text("utf-8")


def read(text, encoding="utf-8"):
    Path("type.toml").write_text(text, encoding)
    return read_type(Path("type.toml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", preset_types())
def test_a_shown_type_reads_back_the_same(name, encoding):
    preset = preset_types()[name]
    assert read(type_text(preset), encoding).fingerprint == preset.fingerprint


def test_the_manual_names_every_key_and_its_example_is_a_type():
    words = [
        *EntityType.model_fields,
        *EntityField.model_fields,
        *get_args(Kind),
        *get_args(MergeRule),
    ]
    assert [word for word in [*words, *RESERVED] if f"`{word}`" not in MANUAL] == []
    assert read(re.search(r"```toml\n(.*?)```", MANUAL, re.S)[1]).label == "title"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "The key fields is missing"),
        ('[fields.a]\nknid = "url"', "Did you mean kind?"),
        ('[fields.a]\nkind = "link"', "fields.a.kind is 'link'"),
        ("[fields.id]", "id is reserved"),
        ('[fields."Job Title"]', "lower-case letters"),
        ('identity = "titel"\n[fields.title]', "Did you mean title?"),
        ("[fields.a]\nmultiple = true", "it is not multiple"),
        ('[fields]\na = "text"', "as a table"),
        ("[fields.a", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_type_file_is_named(text, cause):
    with pytest.raises(UsageError, match=re.escape(cause)):
        read(f'name = "jobs"\n{text}')


@pytest.mark.parametrize(
    ("kind", "given", "stored"),
    [
        ("text", " two\n words ", "two words"),
        ("long_text", "two\nlines ", "two\nlines"),
        ("code", "007", "007"),
        ("code", 310.0, "310"),
        ("url", "example.org/a", "https://example.org/a"),
        ("email", "mailto:ines@example.org?subject=x", "ines@example.org"),
        ("number", "1,234.5", 1234.5),
        ("number", "1.5E+3", 1500),
        ("number", "08", 8),
        ("year", "b. 1961", 1961),
        ("year", "1,961", 1961),
        ("date", "2026-03", "2026-03"),
        ("date", "20260331", "2026-03-31"),
        ("date", "31. März 2026, 19:30", "2026-03-31T19:30:00"),
        ("date", "2026-03-31 19:30Z", "2026-03-31T19:30:00+00:00"),
    ],
)
def test_values_are_cleaned_by_their_kind(kind, given, stored):
    assert clean_value(EntityField(kind=kind), given) == stored


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("url", "javascript:alert(1)"),
        ("email", "ines at home"),
        ("phone", "4.42079E+11"),
        ("number", "1,234"),
        ("number", float("inf")),
        ("year", "1961-2020"),
        ("date", "03/04/2026"),
        ("date", "2026-02-30"),
        ("date", 46085),
        ("text", ["one", "two"]),
    ],
)
def test_an_unfit_value_is_refused(kind, given):
    with pytest.raises(UnfitValueError):
        clean_value(EntityField(kind=kind), given)
