"""Asks a language model about hub pages, their links, and the articles that they lead to.

The model answers for links by number, so it can invent no URL.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pydantic import BaseModel, Field

from gleanery.ai.model import LanguageModel
from gleanery.collect.links import ScoredLink
from gleanery.core.errors import ModelOutputError, ModelTruncatedError
from gleanery.core.text import clean, first_sentences, fold_key, shorten
from gleanery.core.tokens import estimate_tokens, first_tokens
from gleanery.core.values.context import Culture
from gleanery.core.values.dates.cells import parse_absolute_date
from gleanery.extract.articles import MAX_SUMMARY, Article, ArticleKind
from gleanery.extract.content.authors import parse_authors
from gleanery.extract.links.hub import Hub, HubKind
from gleanery.extract.links.links import MAX_CONTEXT, HubLink
from gleanery.matching.relevance import MOST_CATEGORIES, Category, narrowest

_SCALE = """\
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

_SMALL_ARTICLE_TOKENS, _ARTICLE_TOKENS = 1_800, 6_000
_ARTICLE_TASK = """\
The data is the start of a web page or a PDF. Describe it in JSON for a reader who is surveying \
this topic: {topic}
Copy `title` and `authors` as it has them. `date` is that of its publication, in ISO 8601 and no \
more precise than it says. Use null or an empty list for what is not given. `summary` is two or \
three sentences on what it says. `relevance` is from 0 to 1: {scale}."""
_CATEGORIES_TASK = "\n`categories` names up to {most} of these, the best first, or none:\n{listed}"


class _Verdict(BaseModel):
    number: int
    context: str
    relevancy: float


class _Verdicts(BaseModel):
    links: list[_Verdict] = Field(max_length=2 * _BATCH)


class PageVerdict(BaseModel):
    kind: HubKind
    comments: str


def ask_about_hub(model: LanguageModel, topic: str, hub: Hub, url: str) -> PageVerdict:
    data = f"Title: {hub.title[:200]}\nAddress: {url}\nLinks: {len(hub.links)}\n\n{hub.opening}"
    task, start = _PAGE_TASK.format(topic=topic), partial(first_tokens, data)
    answer = model.ask_within_context("hub page", task, start, PageVerdict, _PAGE_TOKENS)
    return PageVerdict(kind=answer.kind, comments=first_sentences(clean(answer.comments), 1000))


def ask_about_links(model: LanguageModel, topic: str, links: Sequence[HubLink]) -> list[ScoredLink]:
    size, wanted = (
        (_SMALL_BATCH, _SMALL_BATCH_TOKENS) if model.may_be_small else (_BATCH, _BATCH_TOKENS)
    )
    task = _LINKS_TASK.format(topic=topic, scale=_SCALE)
    batches = _split_batches(links, size, model.token_budget(task, _Verdicts, wanted))
    return [scored for batch in batches for scored in _ask_batch(model, task, batch)]


def _split_batches(links: Sequence[HubLink], size: int, room: int) -> Iterator[list[HubLink]]:
    """Each has at most `size` links, in at most `room` tokens."""
    batch: list[HubLink] = []
    used = 0
    for link in links:
        tokens = estimate_tokens(_format_link(size, link))
        if batch and (len(batch) == size or used + tokens > room):
            yield batch
            batch, used = [], 0
        batch.append(link)
        used += tokens
    if batch:
        yield batch


def _format_link(number: int, link: HubLink) -> str:
    facts = {"url": link.url[:200], "text": link.text[:200], "context": link.context}
    return json.dumps({"number": number} | facts, ensure_ascii=False)


def _ask_batch(model: LanguageModel, task: str, links: Sequence[HubLink]) -> Iterator[ScoredLink]:
    """What the answer leaves out, or has no room for, is asked again in smaller batches."""
    data = "\n".join(_format_link(number, link) for number, link in enumerate(links, 1))
    try:
        scores = model.ask("links", task, data, _Verdicts).links
    except ModelTruncatedError:
        if len(links) == 1:
            raise
        scores = []
    valid = {v.number: v for v in reversed(scores) if 0 <= v.relevancy <= 1}
    missing = []
    for number, link in enumerate(links, 1):
        if answer := valid.get(number):
            context = shorten(clean(answer.context), MAX_CONTEXT) or link.context
            yield ScoredLink(link._replace(context=context), answer.relevancy)
        else:
            missing.append(link)
    if missing and len(links) == 1:
        raise ModelOutputError(f"{model.name} gave no score from 0 to 1 for {links[0].url}.")
    half = (len(links) + 1) // 2
    for start in range(0, len(missing), half):
        yield from _ask_batch(model, task, missing[start : start + half])


class _Answer(BaseModel):
    title: str | None
    authors: list[str] = Field(max_length=100)
    date: str | None
    kind: ArticleKind
    summary: str
    relevance: float
    categories: list[str] = Field(max_length=20)


class JudgedArticle(NamedTuple):
    article: Article
    relevance: float
    categories: list[str]


def ask_about_article(
    model: LanguageModel, topic: str, taxonomy: Sequence[Category], article: Article, url: str
) -> JudgedArticle:
    task = _ARTICLE_TASK.format(topic=topic, scale=_SCALE)
    if taxonomy:
        listed = "\n".join(f"- {': '.join(filter(None, category))}" for category in taxonomy)
        task += _CATEGORIES_TASK.format(most=MOST_CATEGORIES, listed=listed)
    facts = (article.title, ", ".join(article.authors[:20]), article.date or "", article.summary)
    data = "Title: {}\nAuthors: {}\nDate: {}\nDescription: {}".format(*facts)
    start = partial(first_tokens, f"Address: {url[:200]}\n{data}\n\n{article.text}")
    wanted = _SMALL_ARTICLE_TOKENS if model.may_be_small else _ARTICLE_TOKENS
    answer = model.ask_within_context("classify", task, start, _Answer, wanted)
    if not 0 <= answer.relevance <= 1:
        raise ModelOutputError(f"{model.name} gave {answer.relevance} as a score from 0 to 1.")
    known = {fold_key(category.name): category.name for category in taxonomy}
    categories = [known[fold_key(name)] for name in answer.categories if fold_key(name) in known]
    summarised = replace(
        article, summary=first_sentences(clean(answer.summary), MAX_SUMMARY) or article.summary
    )
    grounded = _take_supported(summarised, answer, fold_key(f"{data} {article.text}"))
    return JudgedArticle(grounded, answer.relevance, narrowest(categories))


def _take_supported(article: Article, answer: _Answer, seen: str) -> Article:
    """Take the model's title, authors and date only where the text that it saw has them."""
    title = clean(answer.title or "")
    title = title if fold_key(title) in seen else ""
    names = parse_authors(answer.authors, one_each=True)
    authors = [name for name in names if all(fold_key(word) in seen for word in name.split())]
    date = parse_absolute_date(answer.date or "", Culture())
    date = date if date and date[:4] in seen else None
    if article.is_cited:
        return replace(article, authors=article.authors or authors, date=article.date or date)
    return replace(
        article,
        title=title or article.title,
        authors=max(authors, article.authors, key=len),
        date=date or article.date,
        kind=answer.kind,
    )
