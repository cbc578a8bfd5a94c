"""What a command costs. Memory is read from /proc, and counts its children."""

import ctypes
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

GLEANERY = str(Path(sys.executable).with_name("gleanery"))
_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    seconds: float
    megabytes: list[float]
    """Ten samples a second."""
    left_behind: int


def cost_of(*command: object) -> Cost:
    start, samples, seen = time.perf_counter(), [0.0], set[Path]()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), **quiet) as process:
        while process.poll() is None:
            family = list(_family(Path("/proc", str(process.pid))))
            seen.update(family)
            samples.append(sum(map(_megabytes, family)))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"{command} failed: {process.communicate()[1].decode()}")
    return Cost(seconds, samples, sum(_megabytes(one) > 0 for one in seen))


def seconds_in_turn(commands: Sequence[Sequence[object]], rounds: int) -> list[float]:
    """The median of each, run in turn so that all meet the same load."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, times, strict=True):
            start = time.perf_counter()
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
            taken.append(time.perf_counter() - start)
    return list(map(median, times))


def cpu_seconds_of(*command: object) -> float:
    """With all its descendants. Some of a browser's outlive their parent, and are adopted here."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    before, others = resource.getrusage(resource.RUSAGE_CHILDREN), _own_children()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    while orphans := _own_children() - others:
        os.waitpid(orphans.pop(), 0)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _own_children() -> set[int]:
    lists = Path("/proc/self").glob("task/*/children")
    return {int(child) for children in lists for child in children.read_text().split()}


def _family(process: Path) -> Iterator[Path]:
    yield process
    with suppress(OSError):  # it has ended
        for children in process.glob("task/*/children"):
            for child in children.read_text().split():
                yield from _family(Path("/proc", child))


def _megabytes(process: Path) -> float:
    """Its share of the memory that it has in common with others."""
    with suppress(OSError, IndexError):
        return int((process / "smaps_rollup").read_text().partition("Pss:")[2].split()[0]) / 1024
    return 0
