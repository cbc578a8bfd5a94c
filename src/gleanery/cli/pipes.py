"""Lets the reader of a pipe leave early, as `head` does.

What is printed after that is dropped, so a command still finishes its work and exits with the
status that the work earned.
"""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO


class _TolerantPipe(io.FileIO):
    raises_when_closed = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except (BrokenPipeError, ConnectionResetError) as error:
            if self.raises_when_closed:
                raise BrokenPipeError from error
            return len(data)


def tolerate_closed_pipes() -> None:
    sys.stdout, sys.stderr = _wrap_if_pipe(sys.stdout), _wrap_if_pipe(sys.stderr)


@contextmanager
def stop_when_pipe_closes() -> Iterator[None]:
    """End a block that only prints as soon as the reader of standard output has left."""
    pipe = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if not isinstance(pipe, _TolerantPipe):
        yield
        return
    pipe.raises_when_closed = True
    try:
        with suppress(BrokenPipeError):
            yield
    finally:
        pipe.raises_when_closed = False


def _wrap_if_pipe(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    mode = os.fstat(stream.fileno()).st_mode
    if not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_TolerantPipe(stream.fileno(), "w", closefd=False)),
        encoding=stream.encoding,
        errors=stream.errors,
        line_buffering=stream.line_buffering or stream.write_through,
    )
