"""Deleting gives the space back."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.catalogue import serve_listing

from gleanery import Workspace


def size_on_disk():
    return sum(file.stat().st_size for file in Path().glob("workspace.db*"))


def filled(site, runs):
    with Workspace.open() as workspace:
        workspace.scrape(serve_listing(site, pages=10, size=100), name="works", raw=True)
        for _ in range(runs - 1):
            workspace.run("works")
    return size_on_disk()


@pytest.mark.parametrize("is_old", [False, True])
def test_deleting_a_recipe_shrinks_a_workspace_that_stays_open(site, is_old):
    full = filled(site, runs=1)
    if is_old:
        with closing(sqlite3.connect("workspace.db")) as connection:
            connection.executescript("PRAGMA auto_vacuum = NONE; VACUUM")
    with Workspace.open() as workspace:
        workspace.delete_recipe("works")
        assert size_on_disk() < full / 2


def test_keeping_fewer_datasets_shrinks_the_workspace(site):
    full = filled(site, runs=3)
    with Workspace.open() as workspace:
        workspace.update_recipe("works", keep=1)
        assert size_on_disk() < full / 2
        workspace.run("works")
    assert size_on_disk() < full / 2


def test_a_recipe_is_deleted_from_either_database(site, each_workspace):
    each_workspace.scrape(serve_listing(site), name="works")
    assert (each_workspace.delete_recipe("works"), each_workspace.datasets()) == (1, [])
