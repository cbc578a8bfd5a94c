"""Schemathesis sends what the OpenAPI document allows, and what it does not."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.catalogue import serve_listing
from support.curation import approved, link
from support.server import served

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", "6")


@pytest.mark.timeout(3000)
def test_no_request_meets_a_server_error(site, location, monkeypatch):
    monkeypatch.setenv("GLEANERY_EMBEDDER", "none")
    # With no worker, no URL that is made up is ever fetched.
    with served(location, concurrency=None) as server:
        workspace = server.workspace
        run = workspace.scrape(serve_listing(site), name="works")
        workspace.run("works")
        crawl = workspace.crawl(f"{site.url}/list", max_pages=1)
        a, b = approved(workspace, "Ada Marr", "A. Marr")
        known = {
            "entity_type": "artists",
            "dataset_id": run.dataset_id,
            "recipe_id": workspace.scrape(f"{site.url}/list", name="spare").recipe_id,
            "source_id": run.source_id,
            "job_id": run.job_id,
            "jobId": crawl.job_id,
            "id": a,
            "linkId": link(workspace, a, b),
        }
        lines = [f'[dictionaries.{name}]\nvalues = ["{value}"]' for name, value in known.items()]
        lines.append("[parameters]")
        lines += [f'"path.{n}" = {{ dictionary = "{n}", probability = 0.8 }}' for n in known]
        Path("schemathesis.toml").write_text("\n".join(lines))
        checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}/openapi.json",
        ]
        command += ["--checks", checks, "--max-examples", EXAMPLES, "--seed", "1"]
        command += ["--phases", "fuzzing" if EXAMPLES == "6" else "coverage,fuzzing"]
        command += ["--suppress-health-check", "all", "--generation-database", "none"]
        command += ["-H", f"Authorization: Bearer {workspace.create_token('local')['token']}"]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
    assert "Authentication failed" not in done.stdout
    print(done.stdout[-2500:])
