"""One worker against three, on 60 slow hosts: `python -m benchmarks.workers POSTGRESQL_URL`.

Each host is a loopback address with a listing of 10 pages, and takes a second for each.
"""

import asyncio
import multiprocessing
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import psycopg
import sqlalchemy as sa
from aiohttp import web

from gleanery import Workspace

HOSTS, PAGES, SECONDS, CONCURRENCY = 60, 10, 1.0, 4


async def listing(request: web.Request) -> web.Response:
    await asyncio.sleep(SECONDS)
    page = int(request.query.get("page", 1))
    rows = "".join(
        f'<li><a href="/works/{n}">Work number {n}</a> <span>${n}.50</span></li>'
        for n in range(page * 10, page * 10 + 10)
    )
    following = f'<a href="/?page={page + 1}">Next</a>' * (page < PAGES)
    return web.Response(text=f"<ul>{rows}</ul>{following}", content_type="text/html")


def serve(sockets: list[socket.socket]) -> None:
    app = web.Application()
    app.router.add_get("/", listing)
    web.run_app(app, sock=sockets, print=None)


def pages_a_second(location: str, urls: list[str], workers: int) -> float:
    command = [sys.executable, "-m", "gleanery", "worker", "--db", location]
    with Workspace.open(location) as workspace, ExitStack() as stack:
        for _ in range(workers):
            process = stack.enter_context(
                subprocess.Popen(
                    [*command, "--concurrency", str(CONCURRENCY)], stderr=subprocess.DEVNULL
                )
            )
            stack.callback(process.send_signal, signal.SIGTERM)
        while len(workspace.workers()) < workers:
            time.sleep(0.2)
        start = time.monotonic()
        queued = [workspace.scrape(url, delay=200, background=True) for url in urls]
        runs = [workspace.wait(run.job_id) for run in queued]
        seconds = time.monotonic() - start
    if not all(run.complete and run.pages == PAGES for run in runs):
        sys.exit("A run was not complete.")
    print(f"{workers} at work: {seconds:.1f} s, {HOSTS * PAGES / seconds:.2f} pages a second")
    return HOSTS * PAGES / seconds


def main(server: str) -> None:
    sockets = [socket.create_server((f"127.0.1.{n + 1}", 0)) for n in range(HOSTS)]
    urls = ["http://{}:{}/".format(*one.getsockname()) for one in sockets]
    multiprocessing.Process(target=serve, args=(sockets,), daemon=True).start()
    rates = []
    with psycopg.connect(server, autocommit=True) as admin:
        for workers in (1, 3):
            name = f"benchmark_{secrets.token_hex(4)}"
            admin.execute(f"CREATE DATABASE {name}")
            try:
                location = sa.make_url(server).set(database=name).render_as_string(False)
                rates.append(pages_a_second(location, urls, workers))
            finally:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    print(f"Three workers have {rates[1] / rates[0]:.2f} times the throughput of one.")


if __name__ == "__main__":
    main(sys.argv[1])
