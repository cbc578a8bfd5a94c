from pathlib import Path

import pytest

TOO_LONG = "é" * 200


@pytest.mark.parametrize(
    "arguments",
    [
        ("scrape", f"./{TOO_LONG}"),
        ("links", "-o", f"{TOO_LONG}.csv"),
        ("backup", f"{TOO_LONG}.db"),
        ("datasets", "--db", f"{TOO_LONG}.db"),
        ("dedupe", "~names.csv", "-o", f"{TOO_LONG}.csv"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_name_too_long_for_the_disk_is_named_as_the_cause(cli, arguments):
    Path("~names.csv").write_text("name\nAda Brel\nAda Brel\n")
    cli("add", "https://example.org/hub")
    done = cli(*arguments)
    assert done.returncode in (1, 2)
    assert "too long" in " ".join(done.stderr.split())


def test_a_file_whose_name_starts_with_a_tilde_is_read_and_written(cli):
    Path("~hubs.txt").write_text("https://example.org/hub\n")
    assert cli("add", "~hubs.txt", "--db", "~mine.db").returncode == 0
    assert cli("backup", "~copy.db", "--db", "~mine.db").returncode == 0
    assert "1 already" in cli("add", "~hubs.txt", "--db", "~copy.db").stderr
