"""Workers as processes of their own, and what they leave behind."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def worker(location, *flags, name="worker"):
    """It is ready once this is entered. What it prints is at `process.log`."""
    log = Path(f"{name}.log")
    command = [sys.executable, "-m", "gleanery", "worker", "--db", location, *map(str, flags)]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        process.log = log
        try:
            until(lambda: "is ready" in log.read_text() or process.poll() is not None)
            yield process
        finally:
            process.kill()
    assert "Traceback" not in log.read_text(), log.read_text()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never came to that."
        time.sleep(0.05)
    return result


def descendants(pid):
    children = [
        int(c)
        for file in Path(f"/proc/{pid}/task").glob("*/children")
        for c in file.read_text().split()
    ]
    return children + [grandchild for child in children for grandchild in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
