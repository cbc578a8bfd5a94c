"""Crawls with credentials, in a workspace from before they were private."""

import hashlib
import json
import sqlite3
from contextlib import closing

import pytest
from support import stored_workspace

from gleanery import GleaneryError, Workspace
from gleanery.workspace.users import UserWorkspace

KEY = "s3cretvalue99"
SITE = "http://127.0.0.1:8001"
SCRIPT = (
    (stored_workspace.FOLDER / "0006.sql").read_text("utf-8").replace(stored_workspace.SITE, SITE)
)


def restore(script):
    with closing(sqlite3.connect("stored.db")) as database:
        database.executescript(script)
    return Workspace.open("stored.db")


def test_a_stored_crawls_key_is_hidden():
    with restore(SCRIPT.replace(f"{SITE}/venue", f"{SITE}/venue?token={KEY}")) as workspace:
        bo = UserWorkspace(workspace, "bo")
        assert KEY not in str([bo.crawls(), bo.jobs(), bo.entities(), bo.golden_records("events")])
        assert KEY in str(workspace.crawls())
        assert workspace.extract(f"{SITE}/venue?token={KEY}", again=True).complete
        assert KEY not in str(bo.entities())


def test_pages_stored_with_a_cookie_become_their_users_and_keep_their_entities():
    mark = hashlib.sha256(json.dumps([{}, {"a": "b"}]).encode()).hexdigest()[:16]
    changes = f"""
        UPDATE jobs SET arguments = json_set(arguments, '$.access.cookies.a', 'b')
        WHERE kind = 'crawl';
        UPDATE pages SET headers = '{{"gleanery-credentials": "{mark}"}}';"""
    with restore(SCRIPT + changes) as workspace:
        with pytest.raises(GleaneryError, match="No crawl"):
            UserWorkspace(workspace, "bo").page(f"{SITE}/1")
        before = [one["id"] for one in workspace.entities()]
        assert workspace.page(f"{SITE}/1")["entities"]
        assert workspace.extract(f"{SITE}/venue", again=True).complete
        assert [one["id"] for one in workspace.entities()] == before
