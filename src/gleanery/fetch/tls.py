"""Checks certificates against the system's roots."""

import ssl
import sys
from functools import cache

import truststore


def system_roots() -> ssl.SSLContext:
    return _context(ssl.get_default_verify_paths())


@cache
def _context(paths: ssl.DefaultVerifyPaths) -> ssl.SSLContext:
    # On Linux truststore reads OpenSSL's file too, but again for each connection (30 ms).
    if sys.platform not in ("darwin", "win32") and paths.cafile:
        context = ssl.create_default_context()
    else:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["http/1.1"])
    return context
