"""What a model is asked about a page. Nothing in its answers is trusted, or sets a limit."""

from collections.abc import Sequence

from pydantic import BaseModel, Field, create_model

from gleanery.ai.model import LanguageModel
from gleanery.core.limits import MAX_FIELDS
from gleanery.core.tokens import estimate_tokens, first_tokens
from gleanery.extract.listing.extraction import Row, elements_of_rows, extract
from gleanery.extract.listing.plan import ListPlan
from gleanery.extract.proposals import ProposedField, ShortText
from gleanery.html.document import Document
from gleanery.html.outline import outline, snippet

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
