"""The server in this process, and a client for it."""

import threading
from contextlib import contextmanager

import httpx2

from gleanery import Workspace
from gleanery.server.startup import run_server
from support.processes import until


class Client(httpx2.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=100, trust_env=False)
        self.url = url

    def read(self, path, **params):
        return answered(self.get(f"/api{path}", params=params))

    def act(self, path, status=200, **body):
        return answered(self.post(f"/api{path}", json=body), status)

    def ended(self, job_id):
        return until(lambda: (job := self.read(f"/jobs/{job_id}"))["finished_at"] and job)

    def run(self, path, **body):
        """Start long work, and return its job once that has ended."""
        return self.ended(self.act(path, 202, **body)["job_id"])


def answered(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


@contextmanager
def served(location=None, **options):
    """The client has the server's `workspace`."""
    with (
        Workspace.open(location) as workspace,
        run_server(workspace, threading.Event(), **options) as url,
        Client(url) as client,
    ):
        client.workspace = workspace
        yield client
