"""The made-up tables that the matcher is fitted on."""

from random import Random

import pytest

from benchmarks.generated_tables import FAMILIES


@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_decides_the_table(family):
    generate = FAMILIES[family]
    assert generate(Random(1), 40) == generate(Random(1), 40)
    assert generate(Random(1), 40) != generate(Random(2), 40)


@pytest.mark.parametrize("size", [6, 80])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_row_has_the_same_columns_and_a_label(family, size):
    for seed in range(10):
        table = FAMILIES[family](Random(seed), size)
        assert len(table.records) == len(table.clusters) == size
        assert table.sources is None or len(table.sources) == size
        assert len({tuple(row) for row in table.records}) == 1
        assert all(isinstance(value, str) for row in table.records for value in row.values())


@pytest.mark.parametrize("family", FAMILIES)
def test_identical_rows_are_labelled_as_one_thing(family):
    for seed in range(5):
        table = FAMILIES[family](Random(seed), 150)
        labels = {}
        for row, cluster in zip(table.records, table.clusters, strict=True):
            assert labels.setdefault(tuple(row.values()), cluster) == cluster


@pytest.mark.parametrize("family", FAMILIES)
def test_only_registers_never_have_duplicates(family):
    tables = [FAMILIES[family](Random(seed), 40) for seed in range(8)]
    assert any(len(set(table.clusters)) < 40 for table in tables) == (family != "registers")
