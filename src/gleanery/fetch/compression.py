"""Undoes a reply's Content-Encoding. The HTTP client would pass a cut stream off as a whole one."""

import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import brotli  # type: ignore[import-untyped]

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED_ENCODINGS = "gzip, deflate, br, zstd"
_MAX_STREAMS = 10_000  # each one copies all the data that follows it


class Decompressed(NamedTuple):
    data: bytes
    is_whole: bool
    """False if the stream is cut off or damaged, or holds more than the limit."""


def is_compressed(content_encoding: str) -> bool:
    return bool(_codings(content_encoding))


def decompress(data: bytes, content_encoding: str, limit: int) -> Decompressed:
    """Stops just past `limit` bytes, so that a small reply cannot fill the memory."""
    result = Decompressed(data, True)
    for coding in reversed(_codings(content_encoding)):
        try:
            result = _DECODERS[coding](result.data, limit + 1)
        except (zlib.error, brotli.error, zstd.ZstdError):
            return Decompressed(b"", False)
        if not result.is_whole:
            break
    return result


def _codings(content_encoding: str) -> list[str]:
    """As browsers do, this passes over other values, such as `identity` or a charset."""
    names = (name.strip().removeprefix("x-") for name in content_encoding.lower().split(","))
    return [name for name in names if name in _DECODERS]


def _read_streams(
    new_decoder: Callable[[], Any], start: bytes, data: bytes, max_bytes: int
) -> Decompressed:
    """Reads on while another stream follows, beginning with `start`. Other bytes are junk."""
    output = bytearray()
    for _ in range(_MAX_STREAMS):
        decoder = new_decoder()
        output += decoder.decompress(data, max_bytes - len(output))
        if not decoder.eof or len(output) >= max_bytes:
            break
        data = decoder.unused_data
        if not (data and data.startswith(start[: len(data)])):
            return Decompressed(bytes(output), True)
    return Decompressed(bytes(output), False)


def _read_deflate(data: bytes, max_bytes: int) -> Decompressed:
    """Many servers leave out the zlib header that the standard asks for."""
    has_header = len(data) > 1 and data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    window = zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS
    return _read_streams(partial(zlib.decompressobj, window), data[:2], data, max_bytes)


def _read_brotli(data: bytes, max_bytes: int) -> Decompressed:
    decoder = brotli.Decompressor()
    output = decoder.process(data, output_buffer_limit=max_bytes)
    return Decompressed(output[:max_bytes], decoder.is_finished() and len(output) < max_bytes)


_DECODERS: dict[str, Callable[[bytes, int], Decompressed]] = {
    "gzip": partial(_read_streams, partial(zlib.decompressobj, 16 + zlib.MAX_WBITS), b"\x1f\x8b"),
    "deflate": _read_deflate,
    "br": _read_brotli,
    "zstd": partial(_read_streams, zstd.ZstdDecompressor, b"\x28\xb5\x2f\xfd"),
}
