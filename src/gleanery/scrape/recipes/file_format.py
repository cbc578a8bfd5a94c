"""The keys of a recipe file, and reading and writing one. A mistake is reported under its key."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, cast, get_args

import tomlkit
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_COUNT, MAX_TABLE_FIELDS
from gleanery.core.notices import Notice, restate
from gleanery.core.options import Engine, PaceOptions, RobotsOptions, with_option_fields
from gleanery.core.text import storable, suggest
from gleanery.core.toml_files import parse_toml, read_toml
from gleanery.core.urls import is_web
from gleanery.core.urls.secrets import has_placeholder, without_secrets
from gleanery.core.values.columns import FieldType
from gleanery.extract.data.paths import check_path
from gleanery.extract.data.plan import DataFormat, PagingKind
from gleanery.extract.listing.plan import Roles
from gleanery.fetch.options import Execution
from gleanery.html.css import check_selector
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.options import LimitOptions, RowOptions
from gleanery.scrape.recipes.sources import SourceVersion
from gleanery.scrape.recipes.store import RecipeRow
from gleanery.scrape.request import checked_name, options_of, pace_of
from gleanery.scrape.structure import Strategy, Structure

FORMAT = 1
_HEADING = """\
# A Gleanery recipe: `gleanery run THIS_FILE` runs it. See docs/reference/recipe-files.md.
# Passwords, headers, cookies and keys are never written here.
"""
_SECRET_KEYS = (
    "header",
    "headers",
    "cookie",
    "cookies",
    "proxy",
    "access",
    "api_key",
    "token",
    "password",
)
_EXPECTED_TYPES = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "datetime_type": "a date such as 2025-01-31",
    "model_type": "a table",
    "list_type": "a list",
}


def _check_text(text: str) -> str:
    if storable(text) != text:
        raise ValueError("It holds an invisible character.")
    return text


def _check_selector(selector: str) -> str:
    if not selector.strip():
        raise ValueError("It is empty.")
    check_selector(selector)
    return selector


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"It is not a regular expression: {error}.") from error
    return pattern


def _check_field_name(name: str) -> str:
    if not (name.strip() == name != "" and name.isprintable() and len(name) <= 100):
        raise ValueError("A name is 1 to 100 printable characters, with no space at its ends.")
    return name


Text = Annotated[str, AfterValidator(_check_text)]
Selector = Annotated[Text, AfterValidator(_check_selector)]
DataPath = Annotated[Text, AfterValidator(check_path)]
Count = Annotated[int, Field(ge=1, le=MAX_COUNT)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class ItemsSection(_Section):
    selector: Selector
    span: Annotated[int, Field(ge=1, le=100)] = 1
    hidden: Selector | None = None
    strict: bool = False


class PagingSection(_Section):
    strategy: Strategy = "none"
    next_selector: Selector | None = None
    strict: bool = False
    url_template: Text | None = None
    start_page: Annotated[int, Field(ge=0, le=MAX_COUNT)] = 1
    confirmed: bool = True
    scroll: bool = False


class ApiSection(_Section):
    format: DataFormat = "json"
    url: Text | None = None
    body: Text | None = None
    headers: dict[Literal["Accept", "Content-Type", "X-Requested-With"], Text] = {}
    records: DataPath = "@"
    paging: PagingKind = "none"
    parameter: Text | None = None
    start: Annotated[int, Field(ge=0, le=MAX_COUNT)] = 0
    next: DataPath | None = None
    has_more: DataPath | None = None
    total: DataPath | None = None
    total_pages: DataPath | None = None
    page_size: Annotated[int, Field(ge=0, le=MAX_COUNT)] = 0
    language: Text | None = None
    country: Text | None = None
    currencies: list[Text] = []
    ties: list[list[DataPath]] = []


@with_option_fields(LimitOptions, text_type=Text)
class LimitsSection(_Section):
    pass


@with_option_fields(RowOptions, text_type=Text)
class _RowOptionsSection(_Section):
    pass


class RowsSection(_RowOptionsSection):
    detail_fields: Annotated[list[Text], Field(min_length=1)] | None = None


class DatasetsSection(_Section):
    append: bool = False
    keep: Count | None = None


@with_option_fields(PaceOptions, RobotsOptions, text_type=Text)
class FetchingSection(_Section):
    engine: Engine = "http"
    strict: bool = False


class FieldSection(_Section):
    name: Annotated[str, AfterValidator(_check_field_name)]
    role: Literal["title", "link"] | None = None
    selector: Selector | None = None
    attribute: Text | None = None
    pattern: Annotated[Text, AfterValidator(_check_pattern)] | None = None
    type: FieldType | Literal["price", "age"] | None = None
    path: DataPath | None = None
    multiple: bool = False
    optional: bool = False
    shared: bool = False
    required: bool = False
    default: Text | int | Annotated[float, Field(allow_inf_nan=False)] | None = None
    hidden: bool = False


class RecipeFile(_Section):
    format: int = FORMAT
    name: Annotated[str | None, AfterValidator(checked_name)] = None
    description: Text | None = None
    url: Text | Annotated[list[Text], Field(min_length=1)]
    base_url: Text | None = None
    login: Text | None = None
    login_url: Text | None = None
    each: dict[str, list[Text | int]] = {}
    fill: dict[str, Text] = {}
    items: ItemsSection | None = None
    """Only an address that is itself data has none."""
    api: ApiSection | None = None
    paging: PagingSection = PagingSection()
    limits: LimitsSection = LimitsSection()
    rows: RowsSection = RowsSection()
    datasets: DatasetsSection = DatasetsSection()
    fetching: FetchingSection = FetchingSection()
    fields: Annotated[list[FieldSection], Field(min_length=1, max_length=2 * MAX_TABLE_FIELDS)]

    @property
    def urls(self) -> list[str]:
        return [self.url] if isinstance(self.url, str) else self.url


_KEYS_OF_SECTIONS = {
    key: list(section.model_fields)
    for key, member in RecipeFile.model_fields.items()
    for section in (member.annotation, *get_args(member.annotation))
    if isinstance(section, type) and issubclass(section, _Section)
}


@dataclass(frozen=True)
class ParsedFile:
    """A recipe file that has the right keys and types."""

    path: Path
    file: RecipeFile

    def mistake(self, key: str, problem: str) -> UsageError:
        return UsageError(restate(f"{self.path}: {key}: {problem}", problem))

    @contextmanager
    def checking(self, key: str) -> Iterator[None]:
        """Report a `UsageError` that is raised within as a mistake at this key."""
        try:
            yield
        except UsageError as error:
            raise self.mistake(key, error.notice) from error


def read_recipe(path: Path) -> ParsedFile:
    return _validate(path, read_toml(path, "recipe file"))


def parse_uploaded_recipe(text: str) -> ParsedFile:
    """Parse a file that a server was sent. It may name none of the server's files or secrets."""
    path = Path("recipe.toml")
    parsed = _validate(path, parse_toml(text.encode(), path, "recipe file"))
    if not all(map(is_web, parsed.file.urls)):
        raise parsed.mistake("url", "It must start with http:// or https://.")
    if has_placeholder(parsed.file.model_dump_json()):
        raise parsed.mistake("url", "A server fills in no ${...}. Write the value itself.")
    return parsed


def _validate(path: Path, keys: dict[str, Any]) -> ParsedFile:
    stated = keys.get("format", FORMAT)
    if isinstance(stated, int) and stated != FORMAT:
        newer = " Upgrade Gleanery to read it." if stated > FORMAT else ""
        raise UsageError(
            f"{path}: format: It is {stated}, and this Gleanery reads {FORMAT}.{newer}"
        )
    try:
        return ParsedFile(path, RecipeFile.model_validate(keys))
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and is the more useful to report.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        place = _locate(first)
        problem = _explain(first, place)
        message = restate(f"{path}: {_describe_key(place, keys)}: {problem}", problem)
        raise UsageError(message) from error


def field_key(name: str, key: str) -> str:
    return f"{key} of the field {name!r}"


def _locate(problem: ErrorDetails) -> Sequence[str | int]:
    """The keys that lead to the mistake, less the names of the types that were tried."""
    place = problem["loc"]
    if place[0] == "fields":
        return place[:3]  # with the field's number
    return place[:2] if place[0] in _KEYS_OF_SECTIONS else place[:1]


def _describe_key(place: Sequence[str | int], keys: dict[str, Any]) -> str:
    if place[0] != "fields":
        return ".".join(map(str, place))
    if len(place) < 3:
        return "fields"
    name = keys["fields"][place[1]].get("name")
    if isinstance(name, str) and place[2] != "name":
        return field_key(name, str(place[2]))
    return f"{place[2]} of field number {int(place[1]) + 1}"


def _explain(problem: ErrorDetails, place: Sequence[str | int]) -> str:
    kind = problem["type"]
    if kind == "missing":
        return "It is missing."
    if kind == "extra_forbidden":
        return _explain_unknown_key(place)
    if kind == "value_error":
        return str(problem["ctx"]["error"])
    given = repr(problem["input"])[:60]
    if kind == "literal_error" and place[-1] == "type":
        literals = get_args(FieldSection.model_fields["type"].annotation)
        types = (name for literal in literals for name in get_args(literal))
        return f"It is {given}, and must be one of {', '.join(types)}."
    if kind in _EXPECTED_TYPES:
        return f"It is {given}, and must be {_EXPECTED_TYPES[kind]}."
    return f"It is {given}: {problem['msg'].lower()}."


def _explain_unknown_key(place: Sequence[str | int]) -> str:
    name = str(place[-1])
    if name.lower() in _SECRET_KEYS:
        return Notice("A recipe file holds no secrets.", "secret_in_recipe_file")
    # A key that [api] shares with another table is more likely meant for the other.
    for section, keys in sorted(_KEYS_OF_SECTIONS.items(), key=lambda pair: pair[0] == "api"):
        if name in keys:
            heading = "[[fields]]" if section == "fields" else f"[{section}]"
            return f"It belongs under {heading}."
    known = _KEYS_OF_SECTIONS[str(place[0])] if len(place) > 1 else RecipeFile.model_fields
    return f"There is no such key. {suggest(name, known)}"


def write_recipe(row: RecipeRow, source: SourceVersion) -> str:
    """The recipe as TOML that a person can read, edit and keep in git."""
    structure, overrides = source.structure, source.overrides
    navigation = structure.navigation
    extraction, execution = ExtractionConfig(**row.extraction), Execution(**row.execution)
    limits, rows = options_of(extraction)
    # The order of day and month that was learned is written too: another day's may not show it.
    orders = {field.date_order for field in structure.fields} - {None}
    if rows.date_order is None and len(orders) == 1:
        rows.date_order = orders.pop()
    urls = [without_secrets(url) for url in extraction.urls or [row.base_url]]
    file = RecipeFile(
        name=row.name,
        description=row.description,
        url=urls[0] if len(urls) == 1 else urls,
        base_url=row.saved_from and without_secrets(row.saved_from),
        login=row.access.get("login"),
        login_url=(page := row.access.get("login_url")) and without_secrets(page),
        each={name: list(values) for name, values in extraction.each.items()},
        fill=extraction.fill,
        api=_api_section(structure),
        items=ItemsSection.model_construct(
            selector=navigation.item_selector,
            span=navigation.item_span,
            hidden=navigation.hidden_selector,
            strict=overrides.item_selector is not None,
        ),
        paging=PagingSection(
            strategy=structure.strategy,
            next_selector=navigation.next_selector,
            strict=None not in (overrides.next_selector, navigation.next_selector),
            url_template=navigation.href_template and without_secrets(navigation.href_template),
            start_page=navigation.start_page,
            confirmed=structure.pagination.confidence != "low",
            scroll=bool(navigation.scroll_target) and structure.strategy != "infinite_scroll",
        ),
        limits=LimitsSection(**asdict(limits)),
        rows=RowsSection(**asdict(rows), detail_fields=extraction.detail_columns),
        datasets=DatasetsSection(**row.retention or {}),
        fetching=FetchingSection.model_validate(
            pace_of(execution)
            | {"strict": overrides.engine is not None, "ignore_robots": not execution.obey_robots}
        ),
        fields=_field_sections(extraction, structure),
    )
    keys = file.model_dump(exclude_defaults=True)
    keys["fetching"] = {"engine": structure.engine, **keys["fetching"]}
    if structure.is_data:  # it has no page to select from, or to page through
        keys = {key: held for key, held in keys.items() if key not in ("items", "paging")}
    return _HEADING + tomlkit.dumps(_quote_patterns({"format": FORMAT, **keys}))


def _api_section(structure: Structure) -> ApiSection | None:
    api, page_size = structure.api, structure.content_structure.items_per_page
    if api is None:
        return None
    keys = api.model_dump(exclude={"paging", "culture"}) | api.paging.model_dump(exclude={"kind"})
    if culture := api.culture:
        keys |= {"language": culture.language, "country": culture.territory}
        keys["currencies"] = list(culture.currencies)
    return ApiSection(paging=api.paging.kind, page_size=page_size, **keys)


def _field_sections(extraction: ExtractionConfig, structure: Structure) -> list[FieldSection]:
    fields = {field.name: field for field in structure.fields}
    shown = extraction.columns or list(fields)
    roles, sections = Roles.of(structure.fields), []
    for name in dict.fromkeys([*shown, *fields]):
        field, rule = fields[name], extraction.rule_for(name)
        column = FieldSection(name=name, required=rule.required, default=rule.default)
        column.type, column.hidden = rule.type or field.type, name not in shown
        sections.append(column)
        if column.type == "currency":
            continue
        if column.type == field.type and (field.money or field.relative):
            column.type = "price" if field.money else "age"
        column.selector, column.attribute = field.selector or None, field.attribute
        column.pattern, column.path = field.pattern, field.path if structure.api else None
        column.multiple, column.optional = field.multiple, not field.usual
        column.role = cast(Any, roles.role_of(name))
        column.shared = column.role == "link" and not field.unique
    return sections


def _quote_patterns(value: Any) -> Any:
    """The same, with patterns in single quotes, where a backslash needs no doubling."""
    if isinstance(value, dict):
        return {key: _quote_patterns(held) for key, held in value.items()}
    if isinstance(value, list):
        return [_quote_patterns(held) for held in value]
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return tomlkit.string(value, literal=True)
    return value
