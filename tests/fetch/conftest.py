import os
import socket
import ssl
from contextlib import ExitStack, closing

import pytest
import trustme
from support.pacing import RecordingPacer
from support.proxy import Proxy
from support.site import Site

from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.options import FetchOptions, checked_access


@pytest.fixture
def pacer():
    return RecordingPacer()


@pytest.fixture
def fetcher(site, pacer):
    with ExitStack() as stack:

        def make(headers=None, cookies=None, proxy=None, stop=None, home=None, **options):
            access = checked_access(home or site.url, headers or {}, cookies or {}, proxy)
            usual = {"access": access, "delay": 0, "backoff": 0}
            return stack.enter_context(
                closing(Fetcher(FetchOptions(**usual | options), pacer, stop))
            )

        site.pages["/"] = "hello"
        yield make


@pytest.fixture
def proxy(monkeypatch):
    """The environment's proxy. Without it, only `direct.test` is found, at 127.0.0.1."""
    look_up = socket.getaddrinfo

    def look_up_here(host, *arguments, **options):
        if host not in ("127.0.0.1", "direct.test"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_here)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with closing(Proxy()) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("https_proxy", proxy.url)
        yield proxy


@pytest.fixture
def secure_site(monkeypatch, tmp_path):
    """A site whose certificate, for `shop.test`, is from a root that the system trusts."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("shop.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "roots.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots.pem"))
    with closing(Site(tls)) as site:
        yield site
