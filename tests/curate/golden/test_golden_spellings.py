from datetime import UTC, datetime
from types import SimpleNamespace

from gleanery.core.entities.types import EntityType
from gleanery.curate.golden.selection import pick_values


def test_a_golden_record_lists_a_name_once_with_or_without_its_stroke():
    fields = {"title": {}, "authors": {"kind": "person", "multiple": True}}
    books = EntityType.model_validate({"name": "books", "fields": fields})
    sources = [
        SimpleNamespace(
            id=name,
            fields={"title": "Essays", "authors": [name]},
            edits={},
            preferred=None,
            vanished_at=None,
            updated_at=datetime(2026, 1, 1, tzinfo=UTC),
        )
        for name in ("Søren Holm", "Soren Holm")
    ]
    assert pick_values(books, sources)["authors"].value == ["Søren Holm"]
