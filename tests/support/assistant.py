"""The official MCP client, called from tests that are not asynchronous."""

import os
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


class Assistant:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def attempt(self, tool, **arguments):
        return self._portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        result = self.attempt(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.attempt(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text


@asynccontextmanager
async def _connected(url, token, mode):
    if url is None:
        arguments = ["-m", "gleanery", "mcp"]
        command = StdioServerParameters(
            command=sys.executable, args=arguments, env=dict(os.environ)
        )
        async with Client(command, mode=mode) as client:
            yield client
        return
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=100, trust_env=False) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


@contextmanager
def assistant(url=None, token=None, mode="auto"):
    """With no URL, it starts `gleanery mcp`."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(_connected(url, token, mode)) as client,
    ):
        yield Assistant(portal, client)
