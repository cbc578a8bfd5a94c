"""Runs one case through the public library, on a loopback server, and says how it ended."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Literal

from benchmarks.healing.catalog import LISTINGS
from benchmarks.healing.judge import Columns, find_faults, map_columns
from benchmarks.healing.layouts import PATH
from benchmarks.healing.scenario import Scenario, Version
from gleanery import Run, Workspace

Outcome = Literal["RIGHT", "STOPPED", "WRONG", "UNREAD"]
Rerun = Callable[[Workspace, str], Run]


@dataclass
class Result:
    listing: str
    redesign: str
    outcome: Outcome = "UNREAD"  # the first scrape misread the page, so there was nothing to heal
    repaired: bool = False
    columns: int = 0
    unmapped: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def run_case(
    listing: str,
    redesign: str,
    seed: int = 1,
    *,
    keep: Path | None = None,
    rerun: Rerun = lambda workspace, name: workspace.run(name),
) -> Result:
    """Scrape a listing, redesign it, and judge what `rerun` then makes of it."""
    scenario, result = Scenario(LISTINGS[listing], redesign, seed), Result(listing, redesign)
    pages: dict[str, str] = {}

    def publish(version: Version, stage: str) -> Version:
        pages.update(version.pages)
        for number, html in enumerate(version.pages.values(), 1) if keep else ():
            keep.mkdir(parents=True, exist_ok=True)
            (keep / f"{listing}.{redesign}.{stage}-{number}.html").write_text(html, "utf-8")
        return version

    with (
        TemporaryDirectory() as folder,
        serve(pages) as origin,
        Workspace.open(Path(folder, "healing.db")) as workspace,
    ):
        before = publish(scenario.before(), "before")
        first = workspace.scrape(origin + PATH, name=listing, delay=0, engine="http")
        if not first.complete or first.items != len(before.rows):
            result.faults = [f"{first.items} of {len(before.rows)} rows ({first.stop_reason})"]
            return result
        columns = map_columns(list(workspace.rows(listing)), before.rows, before.layout, origin)
        result.columns = len(columns)
        result.unmapped = [name for name, readings in columns.items() if not readings]
        read = {reading.field for readings in columns.values() for reading in readings}
        removed = scenario.field_to_remove(read) if redesign == "removed" else None
        if len(result.unmapped) > len(columns) / 2 or (redesign == "removed" and not removed):
            result.faults = ["too few columns hold a true field"]
            return result

        after = publish(scenario.after(without=removed), "after")
        version = workspace.recipe(listing)["source_version"]
        try:
            run = rerun(workspace, listing)
        except Exception as error:  # noqa: BLE001 - any failure is an outcome to report
            result.outcome, result.faults = "WRONG", [repr(error)]
            return result
        result.warnings = list(run.warnings)
        result.repaired = workspace.recipe(listing)["source_version"] > version
        if workspace.dataset(listing)["id"] != (run if run.complete else first).dataset_id:
            result.outcome, result.faults = "WRONG", ["the wrong dataset is active"]
        elif removed:
            result.outcome, result.faults = _judge_removal(run, columns, removed)
        elif not run.complete:
            result.outcome, result.faults = "STOPPED", [str(run.stop_reason)]
        else:
            result.faults = find_faults(columns, list(workspace.rows(run.dataset_id)), after.rows)
            if redesign == "none" and result.repaired:
                result.faults.append("a new Source version, with nothing to repair")
            result.outcome = "WRONG" if result.faults else "RIGHT"
    return result


def _judge_removal(run: Run, columns: Columns, removed: str) -> tuple[Outcome, list[str]]:
    gone = [name for name, found in columns.items() if {r.field for r in found} == {removed}]
    if run.complete:
        return "WRONG", [f"complete, although {', '.join(gone)} is gone"]
    if any(re.search(rf"\b{re.escape(name)}\b", said) for name in gone for said in run.warnings):
        return "RIGHT", []
    return "STOPPED", [f"no warning names {', '.join(gone)}"]


@contextmanager
def serve(pages: dict[str, str]) -> Iterator[str]:
    """Yields the site's origin. `pages` maps paths to HTML, and may change meanwhile."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            page = pages.get(self.path.removesuffix("?page=1"))
            body = (page or "Not found").encode()
            self.send_response(200 if page else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
