"""Asks a model about a hub page and its links. It answers by number, so it can invent no URL."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from pydantic import BaseModel, Field

from gleanery.ai.model import LanguageModel
from gleanery.collect.sightings import Scored
from gleanery.core.errors import ModelOutputError, ModelTruncatedError
from gleanery.core.sentences import first_sentences, shorten
from gleanery.core.text import clean
from gleanery.core.tokens import estimate_tokens, first_tokens
from gleanery.extract.links.context import ROOM
from gleanery.extract.links.hub import Hub
from gleanery.extract.links.kinds import Kind
from gleanery.extract.links.links import Link

SCALE = """\
1 is squarely on the topic, 0.6 is mostly on it, 0.3 is just worth a look, and 0 has nothing to do \
with it"""

_SMALL_BATCH, _BATCH = 10, 40
_SMALL_BATCH_TOKENS, _BATCH_TOKENS, _PAGE_TOKENS = 1_800, 10_000, 1_200
_LINKS_TASK = """\
The data lists numbered links from one web page. A reader is surveying this topic: {topic}
Answer for every number, in JSON. `context` is one sentence on what the link leads to, from what \
the data says and no more. `relevancy` is from 0 to 1: {scale}. Judge each link by itself: all or \
none may be relevant."""
_PAGE_TASK = """\
The data is the start of a web page from which links are collected for a survey of this topic: \
{topic}
Answer in JSON. `kind` is `paper_page` for the page of a single paper, and `blocked_content` for a \
captcha, login or paywall in place of the page. `comments` describes the page, and its use to the \
survey, in two to four sentences."""


class _Verdict(BaseModel):
    number: int
    context: str
    relevancy: float


class _Verdicts(BaseModel):
    links: list[_Verdict] = Field(max_length=2 * _BATCH)


class PageVerdict(BaseModel):
    kind: Kind
    comments: str


def ask_about_hub(model: LanguageModel, topic: str, hub: Hub, url: str) -> PageVerdict:
    data = f"Title: {hub.title[:200]}\nAddress: {url}\nLinks: {len(hub.links)}\n\n{hub.opening}"
    task, start = _PAGE_TASK.format(topic=topic), partial(first_tokens, data)
    verdict = model.ask_fitted("hub page", task, start, PageVerdict, _PAGE_TOKENS)
    return PageVerdict(kind=verdict.kind, comments=first_sentences(clean(verdict.comments), 1000))


def ask_about_links(model: LanguageModel, topic: str, links: Sequence[Link]) -> list[Scored]:
    size, wanted = (
        (_SMALL_BATCH, _SMALL_BATCH_TOKENS) if model.may_be_small else (_BATCH, _BATCH_TOKENS)
    )
    task = _LINKS_TASK.format(topic=topic, scale=SCALE)
    batches = _batches(links, size, model.room_for(task, _Verdicts, wanted))
    return [scored for batch in batches for scored in _ask(model, task, batch)]


def _batches(links: Sequence[Link], size: int, room: int) -> Iterator[list[Link]]:
    """Each has at most `size` links, in at most `room` tokens."""
    batch: list[Link] = []
    used = 0
    for link in links:
        tokens = estimate_tokens(_line(size, link))
        if batch and (len(batch) == size or used + tokens > room):
            yield batch
            batch, used = [], 0
        batch.append(link)
        used += tokens
    if batch:
        yield batch


def _line(number: int, link: Link) -> str:
    told = {"url": link.url[:200], "text": link.text[:200], "context": link.context}
    return json.dumps({"number": number} | told, ensure_ascii=False)


def _ask(model: LanguageModel, task: str, links: Sequence[Link]) -> Iterator[Scored]:
    """What the answer leaves out, or has no room for, is asked again in smaller batches."""
    data = "\n".join(_line(number, link) for number, link in enumerate(links, 1))
    try:
        verdicts = model.ask("links", task, data, _Verdicts).links
    except ModelTruncatedError:
        if len(links) == 1:
            raise
        verdicts = []
    sound = {v.number: v for v in reversed(verdicts) if 0 <= v.relevancy <= 1}
    missing = []
    for number, link in enumerate(links, 1):
        if verdict := sound.get(number):
            context = shorten(clean(verdict.context), ROOM) or link.context
            yield Scored(link._replace(context=context), verdict.relevancy)
        else:
            missing.append(link)
    if missing and len(links) == 1:
        raise ModelOutputError(f"{model.name} gave no score from 0 to 1 for {links[0].url}.")
    half = (len(links) + 1) // 2
    for start in range(0, len(missing), half):
        yield from _ask(model, task, missing[start : start + half])
