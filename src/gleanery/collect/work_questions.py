"""Asks a model to describe a work. A title, name or year that the work lacks is not taken."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pydantic import BaseModel, Field

from gleanery.ai.model import LanguageModel
from gleanery.collect.hub_questions import SCALE
from gleanery.core.errors import ModelOutputError
from gleanery.core.sentences import first_sentences
from gleanery.core.text import clean, fold_key
from gleanery.core.tokens import first_tokens
from gleanery.core.values.context import Culture
from gleanery.extract.articles.work import SUMMARY_ROOM, Kind, Work, date_in, names_in
from gleanery.matching.relevance.categories import MOST_CATEGORIES, Category, narrowest

_SMALL_TOKENS, _TOKENS = 1_800, 6_000
_TASK = """\
The data is the start of a web page or a PDF. Describe it in JSON for a reader who is surveying \
this topic: {topic}
Copy `title` and `authors` as it has them. `date` is that of its publication, in ISO 8601 and no \
more precise than it says. Use null or an empty list for what is not given. `summary` is two or \
three sentences on what it says. `relevance` is from 0 to 1: {scale}."""
_SORTING = "\n`categories` names up to {most} of these, the best first, or none:\n{listed}"


class _Answer(BaseModel):
    title: str | None
    authors: list[str] = Field(max_length=100)
    date: str | None
    kind: Kind
    summary: str
    relevance: float
    categories: list[str] = Field(max_length=20)


class Described(NamedTuple):
    work: Work
    relevance: float
    categories: list[str]


def ask_about_work(
    model: LanguageModel, topic: str, taxonomy: Sequence[Category], work: Work, url: str
) -> Described:
    task = _TASK.format(topic=topic, scale=SCALE)
    if taxonomy:
        listed = "\n".join(f"- {': '.join(filter(None, category))}" for category in taxonomy)
        task += _SORTING.format(most=MOST_CATEGORIES, listed=listed)
    facts = (work.title, ", ".join(work.authors[:20]), work.date or "", work.summary)
    data = "Title: {}\nAuthors: {}\nDate: {}\nDescription: {}".format(*facts)
    start = partial(first_tokens, f"Address: {url[:200]}\n{data}\n\n{work.text}")
    wanted = _SMALL_TOKENS if model.may_be_small else _TOKENS
    answer = model.ask_fitted("classify", task, start, _Answer, wanted)
    if not 0 <= answer.relevance <= 1:
        raise ModelOutputError(f"{model.name} gave {answer.relevance} as a score from 0 to 1.")
    known = {fold_key(category.name): category.name for category in taxonomy}
    categories = [known[fold_key(name)] for name in answer.categories if fold_key(name) in known]
    told = replace(
        work, summary=first_sentences(clean(answer.summary), SUMMARY_ROOM) or work.summary
    )
    grounded = _grounded(told, answer, fold_key(f"{data} {work.text}"))
    return Described(grounded, answer.relevance, narrowest(categories))


def _grounded(work: Work, answer: _Answer, seen: str) -> Work:
    title = clean(answer.title or "")
    title = title if fold_key(title) in seen else ""
    names = names_in(answer.authors, one_each=True)
    authors = [name for name in names if all(fold_key(word) in seen for word in name.split())]
    date = date_in(answer.date or "", Culture())
    date = date if date and date[:4] in seen else None
    if work.is_cited:
        return replace(work, authors=work.authors or authors, date=work.date or date)
    return replace(
        work,
        title=title or work.title,
        authors=max(authors, work.authors, key=len),
        date=date or work.date,
        kind=answer.kind,
    )
