import sqlalchemy as sa
from support.interface import broken, documented_tables, offered, pinned


def test_all_that_was_offered_still_is_and_all_that_is_offered_is_pinned(server):
    pins, now = pinned(), offered(server)
    assert list(broken(pins, now)) == []
    assert now == pins, "To pin what is new, run `python -m support.interface` in tests."


def test_a_lost_or_newly_needed_argument_is_a_break_and_a_new_option_is_none():
    pins = {"f": {"a@0", "!a", "b"}}
    assert list(broken(pins, {"f": {"a@0", "b", "c"}})) == []
    assert list(broken(pins, {"f": {"a@0", "!a", "!c"}})) == ["f lacks b", "f now needs !c"]
    assert list(broken(pins, {})) == ["f is gone"]


def test_the_documented_tables_have_their_columns(database):
    tables = documented_tables()
    assert len(tables) > 10
    with database.read() as connection:
        for name, columns in tables.items():
            assert columns <= {one["name"] for one in sa.inspect(connection).get_columns(name)}
