"""Reads pages in another process, since threads cannot share out Python's own work.

The process ends when its input does, so it does not outlive a crawl that is killed.
"""

import gc
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from gleanery.crawl.digests import Digest, Sent, digest_of_sent


class ReaderLostError(Exception):
    """The process did not start, or has ended."""


class ReaderProcess:
    def __init__(self) -> None:
        # Unlike multiprocessing, this does not run the user's script again.
        start = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", start, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the crawl
            )
        except OSError as error:
            raise ReaderLostError(str(error)) from error

    def digests(self, pages: Sequence[Sent]) -> list[Digest | None]:
        """None for a page that could not be read there."""
        to, back = self._process.stdin, self._process.stdout
        assert to and back
        try:
            to.write(pickle.dumps(pages))
            to.flush()
            answers: list[Digest | None] = pickle.load(back)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise ReaderLostError(f"it has ended ({error})") from error
        return answers

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


def serve() -> None:
    gc.freeze()
    with suppress(EOFError):
        while pages := pickle.load(sys.stdin.buffer):
            sys.stdout.buffer.write(pickle.dumps(list(map(_attempt, pages))))
            sys.stdout.buffer.flush()


def _attempt(sent: Sent) -> Digest | None:
    try:
        return digest_of_sent(sent)
    except Exception:  # noqa: BLE001  the crawl reads it again itself, and so meets the error
        return None
