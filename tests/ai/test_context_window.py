import json
import re

import pytest
from pydantic import BaseModel
from support.hubs import hub
from support.providers import MODELS, Fails, Says
from support.venue import page

from gleanery.core.errors import PromptTooLongError
from gleanery.core.tokens import estimate_tokens, first_tokens

SMALL = MODELS["server"]
JAPANESE = "養蜂家は冬の間も巣箱の重さを量り、蜜の残りを確かめます。"


class Colour(BaseModel):
    name: str


def tokens_in(call):
    """As a tokenizer of its own counts them: two for each character outside ASCII."""
    text = "".join(message["content"] for message in call.body["messages"])
    return len(re.findall(r"[!-~]{1,4}", text)) + 2 * len(re.findall(r"[^\x00-\x7f]", text))


def cutting(window, reply, *, keeps=None):
    """Answers as Ollama does, and with a wrong score where it has cut the prompt."""

    def answer(call):
        if tokens_in(call) > window:
            return Says(json.dumps(reply(call)).replace("0.9", "0.1"), tokens=(keeps or window, 9))
        return Says(json.dumps(reply(call)), tokens=(tokens_in(call), 9))

    return answer


def nothing(call):
    blanks = {"array": [], "string": "other", "number": 0.9}
    answer = {
        name: blanks.get(part.get("type")) for name, part in call.schema["properties"].items()
    }
    if "links" in answer:
        numbers = range(1, len(call.data.splitlines()) - 1)
        return {"links": [{"number": n, "context": "", "relevancy": 0.9} for n in numbers]}
    return answer | {"kind": "web_page"} if "summary" in answer else answer


@pytest.mark.parametrize("text", ["Plain words. " * 99, JAPANESE * 99, "1,234.50 € 🐝" * 99])
def test_a_text_is_cut_to_as_much_as_fits(text):
    start = first_tokens(text, 100)
    assert estimate_tokens(start) <= 100 < estimate_tokens(text[: len(start) + 1])


@pytest.mark.parametrize(
    ("data", "window", "keeps"),
    [(JAPANESE * 80, 4096, 4096), (JAPANESE * 80, 4096, 2050), ("A red kite. " * 900, 1500, 1500)],
    ids=["window", "half", "odd"],
)
def test_a_reply_to_a_cut_prompt_is_refused_and_not_cached(
    data, window, keeps, provider, open_model
):
    model = open_model(SMALL)
    provider.answers(cutting(window, lambda call: {"name": "guess"}, keeps=keeps))
    with pytest.raises(PromptTooLongError, match=f"to {keeps:,}.*OLLAMA_CONTEXT_LENGTH"):
        model.ask("test", "Name the colour.", data, Colour)
    provider.answers(cutting(99_999, lambda call: {"name": "red"}))
    assert model.ask("test", "Name the colour.", data, Colour).name == "red"


def test_a_whole_prompt_that_is_just_a_windows_size_is_answered(provider, open_model):
    provider.answers(*(Says('{"name": "red"}', tokens=(count, 9)) for count in (1024, 1043)))
    assert open_model(SMALL).ask("test", "Name the colour.", "Red. " * 500, Colour).name == "red"


@pytest.fixture
def japanese(site):
    links = [(f"{n} {JAPANESE * 9}", f"https://works.example/{n}") for n in range(20)]
    site.pages = {"/hub": hub(*links), "/": page("養蜂", f"<p>{JAPANESE * 400}</p>")}
    return site


def test_every_question_about_japanese_pages_fits_a_small_window(japanese, provider, workspace):
    provider.answers(cutting(4096, nothing))
    workspace.add(f"{japanese.url}/hub")
    workspace.add(japanese.url, phase="classify")
    assert workspace.collect(model=SMALL).complete
    assert workspace.classify(model=SMALL, limit=1).complete
    assert workspace.crawl(japanese.url, model=SMALL, sitemaps=False).complete
    workspace.scrape(f"{japanese.url}/hub", model=SMALL)
    assert max(map(tokens_in, provider.calls)) < 3500


def test_a_question_that_is_cut_is_asked_again_in_smaller_parts(japanese, provider, workspace):
    provider.answers(cutting(1024, nothing))
    workspace.add(japanese.url, phase="classify")
    assert workspace.classify(model=SMALL).complete
    provider.answers(cutting(1536, nothing))
    workspace.add(f"{japanese.url}/hub")
    assert workspace.collect(model=SMALL).complete
    assert [row["relevance"] for row in workspace.links()] == [0.9] * 21
    assert workspace.crawl(japanese.url, model=SMALL, type="events", sitemaps=False).complete


def test_a_question_that_is_turned_away_as_too_long_is_shortened(japanese, provider, workspace):
    too_long = Fails(400, message="the request exceeds the available context size")
    provider.answers(too_long, cutting(4096, nothing))
    workspace.add(japanese.url, phase="classify")
    assert workspace.classify(model=SMALL).complete
    assert len(provider.calls[1].data) < 0.6 * len(provider.calls[0].data)
