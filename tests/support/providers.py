"""A stand-in for Anthropic's Messages API and OpenAI's Chat Completions, errors included."""

import json
from dataclasses import dataclass

from support.site import Reply, Site

KEYS = {"anthropic": "sk-ant-SECRET-1", "openai": "sk-proj-SECRET-2", "server": "own-SECRET-3"}
MODELS = {
    "anthropic": "anthropic:claude-haiku-4-5",
    "openai": "openai:gpt-4.1-mini",
    "server": "server:small",
}


@dataclass
class Says:
    """A reply with status 200. `end` is `done`, `truncated` or `refused`."""

    text: str
    end: str = "done"
    tokens: tuple | None = (1000, 100)


@dataclass
class Fails:
    status: int
    kind: str = "api_error"
    message: str = "It went wrong."
    retry_after: str | None = None


@dataclass
class Call:
    api: str
    headers: dict
    body: dict

    @property
    def schema(self):
        if self.api == "anthropic":
            return self.body["output_config"]["format"]["schema"]
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def instructions(self):
        return self.body.get("system") or self.body["messages"][0]["content"]

    @property
    def data(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[0]["text"]


class Provider:
    """Gives its answers in turn, and then keeps to the last.

    An answer is a dict (sent as the model's JSON), Says, Fails, a raw Reply, or a function of
    the Call that returns one of those.
    """

    def __init__(self):
        self.site = Site()
        self.calls = []
        self._answers = [Fails(500)]
        self.site.pages = {
            "/anthropic/v1/messages": lambda request: self._serve("anthropic", request),
            "/openai/v1/chat/completions": lambda request: self._serve("openai", request),
            "/server/v1/chat/completions": lambda request: self._serve("server", request),
        }
        self.environment = {
            "ANTHROPIC_BASE_URL": f"{self.site.url}/anthropic",
            "ANTHROPIC_API_KEY": KEYS["anthropic"],
            "OPENAI_BASE_URL": f"{self.site.url}/openai/v1",
            "OPENAI_API_KEY": KEYS["openai"],
            "GLEANERY_MODEL_URL": f"{self.site.url}/server/v1",
            "GLEANERY_MODEL_KEY": KEYS["server"],
        }

    def answers(self, *answers):
        self._answers = list(answers)

    def advises(self, *, wish=None, page=None, fields=()):
        """Answer recon's three questions. What is not given is "nothing to add"."""

        def answer(call):
            asked = call.schema["properties"]
            given = wish if "pages" in asked else page if "item_selector" in asked else None
            if "pages" in asked or "item_selector" in asked:
                blank = {n: [] if p.get("type") == "array" else None for n, p in asked.items()}
                return blank | (given or {}) if isinstance(given, dict | None) else given
            if not isinstance(fields, list | tuple):
                return fields
            blank = {"column": None, "selector": None, "attribute": None}
            return {"fields": [blank | field for field in fields]}

        self.answers(answer)

    def close(self):
        self.site.close()

    def _serve(self, api, request):
        call = Call(api, request.headers, json.loads(request.body))
        self.calls.append(call)
        answer = _objection(call) or (
            self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        )
        answer = answer(call) if callable(answer) else answer
        if isinstance(answer, Reply):
            return answer
        headers = {"Content-Type": "application/json"}
        if isinstance(answer, Fails):
            headers |= {"Retry-After": answer.retry_after} if answer.retry_after else {}
            return Reply(json.dumps(_error(api, answer)), answer.status, headers)
        said = answer if isinstance(answer, Says) else Says(json.dumps(answer), tokens=_usage(call))
        body = (_message if api == "anthropic" else _completion)(call.body["model"], said)
        return Reply(json.dumps(body), 200, headers)


def _usage(call):
    """In thousands. A compatible server that counts too few seems to have cut the prompt."""
    thousands = 1 + len(call.instructions + call.data) // 4000 * (call.api == "server")
    return 1000 * thousands, 100


def _objection(call):
    """What the real service would turn away."""
    key = call.headers.get("X-Api-Key") or call.headers.get("Authorization", "")[len("Bearer ") :]
    if key != KEYS[call.api] and (key or call.api != "server"):
        return Fails(401, "authentication_error", f"Incorrect API key provided: {key}")
    body = call.body
    if call.api == "anthropic":
        is_prefilled = body["messages"][-1]["role"] == "assistant"
        if is_prefilled or {"temperature", "tool_choice"} & set(body) or "max_tokens" not in body:
            return Fails(400, "invalid_request_error", "This model does not take that.")
    if call.api == "openai" and "max_tokens" in body:
        return Fails(400, "invalid_request_error", "Use 'max_completion_tokens' instead.")
    for part in (call.schema, *call.schema.get("$defs", {}).values()):
        is_whole = call.api == "anthropic" or set(part["required"]) == set(part["properties"])
        if part.get("additionalProperties") is not False or not is_whole:
            return Fails(400, "invalid_request_error", "The schema is not strict.")
    return None


def _error(api, failure):
    error = {"type": failure.kind, "message": failure.message}
    if api == "anthropic":
        return {"type": "error", "error": error}
    return {"error": error | {"code": failure.kind, "param": None}}


def _message(model, said):
    ends = {"done": "end_turn", "truncated": "max_tokens", "refused": "refusal"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": said.text}] if said.text else [],
        "stop_reason": ends[said.end],
        "stop_sequence": None,
        "usage": {"input_tokens": said.tokens[0], "output_tokens": said.tokens[1]},
    }


def _completion(model, said):
    message = {"role": "assistant", "content": said.text, "refusal": None}
    if said.end == "refused":
        message |= {"content": None, "refusal": said.text}
    end = "length" if said.end == "truncated" else "stop"
    names = ("prompt_tokens", "completion_tokens", "total_tokens")
    usage = said.tokens and dict(zip(names, (*said.tokens, sum(said.tokens)), strict=True))
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": end}],
        "usage": usage,
    }
