"""What a model is asked about a page, and about a user's prompt.

Nothing in its answers about a page is trusted, or sets a limit. With the prompt it sees only the
user's words, and whatever it reads in them is checked against them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Annotated

from pydantic import BaseModel, Field, create_model

from gleanery.ai.model import LanguageModel
from gleanery.core.limits import MAX_FIELDS
from gleanery.core.notices import Notice
from gleanery.core.text import clean
from gleanery.core.tokens import estimate_tokens, first_tokens
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.listing.extraction import Row, elements_of_rows, extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.proposals import ProposedField, ShortText, to_field_name
from gleanery.html.document import Document
from gleanery.html.outline import outline, snippet
from gleanery.scrape.extraction import DateRange, ExtractionConfig

PAGE_TOKENS = 10_000
"""How much of the page goes into one question."""
SMALL_MODEL_PAGE_TOKENS = 2_200
_MAX_NEW_FIELDS = 5

_LAYOUT = """\
The data is an outline of a web page, and what a scraper has found on it. Answer in JSON.
item_selector: a CSS selector that matches each item of the page's main list. Use null if the \
scraper's list is right, or if the page has no list.
next_selector: a CSS selector of the link or button that brings the next items. Use null if the \
scraper has found it, or if there is none."""

_FIELDS = f"""\
The data shows the columns that a scraper reads from a list, and the HTML of sample items. \
Answer in JSON, with an entry in "fields" only for:
- a column whose name is unclear: give "column", and a better snake_case "name";
- a useful value that no column has, at most {_MAX_NEW_FIELDS} of them: give a "name", a CSS \
"selector" within the item, and an "attribute" such as href unless the value is text.
Use null for the rest of an entry."""

_WANTED = """
The user wants these fields: {names}. Give each an entry under exactly that name, with the column \
that holds it or else a selector. Leave out any that the items do not show."""
_PROMPT = """\
The data is a person's request to scrape a list from a web page. Restate it as JSON. \
Use null or [] for all that it does not state.
subject: the request's own words for the kind of item, such as "upcoming events".
fields: each column that it asks for, in order. "words" is copied exactly from the request, and \
"name" is those words in snake_case.
keep_others: true only if it asks for all the other columns as well.
pages: the most pages to read. items: the most items to get.
since, until: the first and last date wanted, as YYYY-MM-DD. The year now is {year}.
last_days: for a span that ends today, such as "the past week", its length in days.
unsupported: the exact words of any other demand, such as a filter or an order.
For example, "wines: name and grape variety, 3 pages" is:
{{"subject": "wines", "fields": [{{"words": "name", "name": "name"}}, {{"words": "grape variety", \
"name": "grape_variety"}}], "keep_others": false, "pages": 3, "items": null, "since": null, \
"until": null, "last_days": null, "unsupported": []}}"""

_WORDS = load_toml(__package__, "prompt_words.toml")
_NUMBER_WORDS = {word: n for words in _WORDS["numbers"].values() for word, n in words.items()}
_NUMBER = re.compile(
    rf"(\d{{1,3}}(?:[,.]\d{{3}})+|\d+|\b(?:{'|'.join(_NUMBER_WORDS)})\b)"
    r"(?P<pages> pages?\b)?|\b(?:first|this|front) (?P<one>page)\b"
)
_DATE = phrase_pattern(words_in(_WORDS["dates"]))
_RECENT = phrase_pattern(words_in(_WORDS["recent"]))
_PERIOD = phrase_pattern(words_in(_WORDS["periods"]))
_TIME = re.compile(rf"\b(?:19|20)\d\d\b|\b{_DATE}\b|\b{_RECENT} (?:\w+ )?{_PERIOD}")


class Layout(BaseModel):
    item_selector: ShortText | None
    next_selector: ShortText | None


class _Fields(BaseModel):
    fields: list[ProposedField]


def ask_layout(
    model: LanguageModel,
    document: Document,
    plan: ListPlan | None,
    is_paged: bool,
    prompt: str | None,
) -> Layout:
    found = "none"
    if plan is not None:
        found = f"{len(extract(document, plan))} items at {snippet(plan.item_selector, 200)}"
    facts = (
        f"Title: {snippet(document.title, 80)}\nThe scraper's list: {found}\n"
        f"Its way to the next items: {'found' if is_paged else 'none'}\n"
    )

    def write(tokens: int) -> str:
        return facts + outline(document.tree, [document.tree.root], tokens - estimate_tokens(facts))

    request = f"\nThe main list is the one that fits the user's request: {prompt}" if prompt else ""
    return model.ask_within_context("layout", _LAYOUT + request, write, Layout, _page_tokens(model))


def ask_fields(
    model: LanguageModel, document: Document, plan: ListPlan, wanted: Sequence[str]
) -> list[ProposedField]:
    rows = extract(document, plan)
    names = [field.name for field in plan.fields if field.type != "currency"][:MAX_FIELDS]
    # The longest item is the likeliest to show a field that most lack.
    longest = max(rows[1:200], key=lambda row: len(row.html), default=None)
    samples = [*rows[:1], *([longest] if longest else [])]
    items = elements_of_rows(document, samples)

    def write(tokens: int) -> str:
        width = max(8, min(60, tokens // (4 * len(names))))
        lines = (f"{name}: {_sample_values(rows, name, width)}" for name in names)
        facts = "Columns:\n" + first_tokens("\n".join(lines), tokens // 2) + "\nItems:\n"
        return facts + outline(document.tree, items, tokens - estimate_tokens(facts))

    request = _WANTED.format(names=", ".join(wanted)) if wanted else ""
    # A small model repeats itself for as long as the schema lets it.
    most = Field(max_length=len(names) + len(wanted) + _MAX_NEW_FIELDS)
    form = create_model("Fields", __base__=_Fields, fields=(list[ProposedField], most))
    return model.ask_within_context(
        "fields", _FIELDS + request, write, form, _page_tokens(model)
    ).fields


def _page_tokens(model: LanguageModel) -> int:
    return SMALL_MODEL_PAGE_TOKENS if model.may_be_small else PAGE_TOKENS


def _sample_values(rows: list[Row], name: str, width: int) -> str:
    cells = (row.cells[name] for row in rows if name in row.cells)
    texts = dict.fromkeys(cell if isinstance(cell, str) else ", ".join(cell) for cell in cells)
    return " | ".join(snippet(text, width) for text in list(texts)[:3])


class _RestatedField(BaseModel):
    words: str
    name: str


class _Restated(BaseModel):
    subject: str | None
    fields: list[_RestatedField]
    keep_others: bool | None
    pages: int | None
    items: int | None
    since: str | None
    until: str | None
    last_days: int | None
    unsupported: Annotated[list[str], Field(max_length=5)]


@dataclass
class ParsedPrompt:
    subject: str = ""
    fields: list[str] = field(default_factory=list)
    keep_others: bool = False
    pages: int | None = None
    items: int | None = None
    dates: DateRange | None = None
    warnings: list[str] = field(default_factory=list)

    def apply_limits(self, extraction: ExtractionConfig) -> ExtractionConfig:
        """The extraction with these limits, where flags have set none."""
        limits: dict[str, object] = {"date_range": extraction.date_range or self.dates}
        if not (extraction.page_count or extraction.item_count):
            limits |= {"page_count": self.pages, "item_count": self.items}
        return extraction.model_copy(update=limits)


def parse_prompt(model: LanguageModel, prompt: str, today: date) -> ParsedPrompt:
    # A small model repeats itself for as long as the schema lets it.
    most = Field(max_length=len(prompt.encode()) // 4 + 2)
    form = create_model("Request", __base__=_Restated, fields=(list[_RestatedField], most))
    answer = model.ask("prompt", _PROMPT.format(year=today.year), prompt, form)
    text = prompt.lower()

    def find_quote(words: str | None) -> str:
        """The words if the prompt has them, and else nothing."""
        words = clean(words or "").lower()
        return words if words in text else ""

    parsed = ParsedPrompt(subject=find_quote(answer.subject), keep_others=bool(answer.keep_others))
    names = {to_field_name(column.name): column for column in answer.fields}
    is_asked = {
        n: find_quote(c.words) or find_quote(n.replace("_", " ")) for n, c in names.items() if n
    }
    parsed.fields = [name for name in is_asked if is_asked[name]]
    if invented := [name for name in is_asked if not is_asked[name]]:
        parsed.warnings.append(
            f"The model read the fields {', '.join(invented)} into the prompt, which does not "
            "name them. They were not asked for."
        )
    parsed.pages = _check_count(answer.pages, "pages", text, parsed.warnings)
    parsed.items = _check_count(answer.items, "items", text, parsed.warnings)
    parsed.dates = _check_dates(answer, text, today, parsed.warnings)
    for words in dict.fromkeys(filter(None, map(find_quote, answer.unsupported))):
        parsed.warnings.append(f"This part of the prompt was not applied: {words!r}.")
    if not (parsed.subject or parsed.fields or parsed.pages or parsed.items or parsed.dates):
        parsed.warnings.append("The model found no fields or limits in the prompt.")
    return parsed


def _check_count(number: int | None, kind: str, text: str, warnings: list[str]) -> int | None:
    """The limit, if the user wrote that number. One that is wrong would cut the run short."""
    of_pages: set[int] = set()
    others: set[int] = set()
    for found in _NUMBER.finditer(text):
        word = found[1] or "one"
        value = _NUMBER_WORDS.get(word) or int(re.sub(r"\D", "", word))
        if found["pages"] or found["one"]:
            of_pages.add(value)
        else:
            others.add(value)
    written = (of_pages or others) if kind == "pages" else others
    if number is None:
        if kind == "pages" and of_pages:
            message = "The prompt speaks of pages, but the model set no limit."
            warnings.append(Notice(message, "prompt_limit_ignored", limit=kind))
        return None
    if number > 0 and number in written:
        return number
    message = (
        f"The model read a limit of {number} {kind}, which the prompt does not give, so it was "
        "not applied. Write the number in digits."
    )
    warnings.append(Notice(message, "prompt_limit_ignored", limit=kind))
    return None


def _check_dates(
    answer: _Restated, text: str, today: date, warnings: list[str]
) -> DateRange | None:
    if not (answer.since or answer.until or answer.last_days):
        return None
    try:
        start, end = (day and date.fromisoformat(day) for day in (answer.since, answer.until))
        if answer.last_days:
            start = today - timedelta(days=answer.last_days)
    except (ValueError, OverflowError):
        start = end = None
    is_ordered = not (start and end) or str(start) <= str(end)
    if (start or end) and is_ordered and (answer.last_days or 0) >= 0 and _TIME.search(text):
        return DateRange(start=str(start) if start else None, end=str(end) if end else None)
    message = (
        "The model read dates that the prompt does not plainly give, so they were not applied."
    )
    warnings.append(Notice(message, "prompt_dates_ignored"))
    return None
