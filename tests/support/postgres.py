"""A PostgreSQL server of the tests' own."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager

from support.programs import IS_ROOT


@contextmanager
def running_server(programs):
    """Gives its URL, and a function that crashes and restarts it."""
    folder = tempfile.mkdtemp(prefix="gleanery-pg-")
    if IS_ROOT:
        shutil.chown(folder, "nobody")

    def run(program, *arguments):
        command = [programs / program, "-D", f"{folder}/data", *arguments]
        user = "nobody" if IS_ROOT else None
        done = subprocess.run(command, user=user, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def restart():
        run("pg_ctl", "stop", "-m", "immediate")
        time.sleep(3)  # so that every client notices
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", options)

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off"
    try:
        run("initdb", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", options)
        try:
            yield f"postgresql://tests@127.0.0.1:{port}/postgres", restart
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
    finally:
        shutil.rmtree(folder)
