"""A stand-in for OpenAI's embeddings route, with its documented limits."""

import base64
import json
import zlib

import numpy as np

from support.providers import KEYS
from support.site import Reply


def direction(text, width=8):
    """The unit vector that the stand-in means by a text."""
    vector = np.random.default_rng(zlib.crc32(text.encode())).normal(size=width)
    return (vector / np.linalg.norm(vector)).astype("<f4")


def answer(body, status=200, **headers):
    return Reply(json.dumps(body), status, {"Content-Type": "application/json"} | headers)


def failure(status, message="It went wrong.", code=None, **headers):
    return answer({"error": {"message": message, "type": "error", "code": code}}, status, **headers)


class EmbeddingService:
    """`script` holds replies, or functions of the request, to give first; None is a true answer."""

    def __init__(self, provider):
        self.site = provider.site
        self.inputs = []
        self.script = []
        self.width = 8
        self.site.pages["/openai/v1/embeddings"] = lambda request: self._serve("openai", request)
        self.site.pages["/server/v1/embeddings"] = lambda request: self._serve("server", request)

    def _serve(self, api, request):
        body = json.loads(request.body)
        texts = body["input"]
        self.inputs.append(texts)
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if key != KEYS[api] and (key or api == "openai"):
            return failure(401, f"Incorrect API key provided: {key}")
        tokens = [len(text.encode()) for text in texts]
        if len(texts) > 2048 or max(tokens) > 8192 or sum(tokens) > 300_000 or not all(texts):
            return failure(400, "The input is beyond a limit.")
        scripted = self.script.pop(0) if self.script else None
        if reply := scripted(request) if callable(scripted) else scripted:
            return reply
        # The compatible server sends plain numbers whatever is asked. Neither keeps the order.
        is_packed = api == "openai" and body.get("encoding_format") == "base64"
        rows = [3 * direction(text, self.width) for text in texts]
        data = [
            {"index": n, "embedding": base64.b64encode(row).decode() if is_packed else row.tolist()}
            for n, row in enumerate(rows)
        ]
        return answer({"data": data[::-1], "usage": {"prompt_tokens": sum(tokens)}})
