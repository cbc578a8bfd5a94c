"""Turns a recipe file into the request and the Structure that a scrape would have made."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlsplit

from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.core.url_secrets import with_secrets
from gleanery.core.urls import is_web, split_login, web_url
from gleanery.core.values.columns import Format
from gleanery.core.version import VERSION
from gleanery.extract.listing.field_roles import Roles
from gleanery.extract.listing.plan import Field
from gleanery.extract.listing.typed import cell_name
from gleanery.extract.pagination.page_numbers import PLACEHOLDER
from gleanery.fetch.execution import execution
from gleanery.scrape import request as checks
from gleanery.scrape.files.form import Column
from gleanery.scrape.files.reader import Written, field_key
from gleanery.scrape.fitting import fitted
from gleanery.scrape.recipe import Extraction, FieldRule, ScrapeRequest
from gleanery.scrape.structure import (
    BY_ACTION,
    Analysis,
    Content,
    Navigation,
    Overrides,
    Pagination,
    Structure,
)

Way = tuple[object, ...]

_FORMATS = {"price": Format("number", money=True), "age": Format("date", relative=True)}
_PACING = ("delay", "concurrency", "attempts", "backoff", "timeout")


def request_of(written: Written, structure: Structure, settings: Settings) -> ScrapeRequest:
    """A file grants no private address: only a URL that the user gives directly does."""
    file = written.file
    url = _url(written, "url", file.url, may_be_file=True)
    with written.under("url"):
        url, access = checks.located(url, {}, {}, None)
    for name in _PACING:
        with written.under(f"fetching.{name}"):
            settings = settings.overridden(**{name: getattr(file.fetching, name)})
    is_only_engine = file.fetching.strict or file.fetching.engine == "firecrawl"
    return ScrapeRequest(
        url=url,
        base_url=file.base_url and _url(written, "base_url", file.base_url),
        name=name_of(written),
        description=file.description,
        redefine=True,
        overrides=Overrides(
            item_selector=file.items.selector if file.items.strict else None,
            next_selector=file.paging.next_selector if file.paging.strict else None,
            engine=file.fetching.engine if is_only_engine else None,
        ),
        extraction=_extraction(written, list(structure.plan.fields)),
        execution=execution(settings, obey_robots=not file.fetching.ignore_robots),
        access=replace(access, granted=False),
    )


def name_of(written: Written) -> str | None:
    return written.file.name or checks.checked_name(written.path.stem)


def structure_of(written: Written, known_roles: Mapping[Way, str] | None = None) -> Structure:
    """`known_roles` are those of the stored recipe's fields, for a file that states none."""
    file, paging = written.file, written.file.paging
    strategy = paging.strategy
    if strategy in BY_ACTION and file.fetching.engine == "http":
        raise written.mistake("fetching.engine", f"{strategy} needs browser or firecrawl.")
    if paging.scroll and file.fetching.engine != "browser":
        raise written.mistake("paging.scroll", "It needs the browser engine.")
    if strategy == "none" and paging.next_selector:
        strategy = "next_link"
    template = paging.url_template and _template(written, paging.url_template)
    fields = _fields(written, known_roles or {})
    return Structure(
        engine=file.fetching.engine,
        pagination=Pagination(
            strategy=strategy,
            confidence="medium" if paging.confirmed else "low",
            navigation_schema=Navigation(
                item_selector=file.items.selector,
                item_span=file.items.span,
                hidden_selector=file.items.hidden,
                next_selector=paging.next_selector,
                href_template=template,
                start_page=paging.start_page,
                scroll_target="window" if strategy == "infinite_scroll" or paging.scroll else None,
                end_condition="duplicate_items" if strategy in BY_ACTION else "no_next_link",
            ),
            ai_analysis=Analysis(
                description=f"Read from a recipe file with {counted(len(fields), 'field')}.",
                pagination_type_reasoning="The file says so.",
                analyzed_at=None,
                analyzer_version=VERSION,
            ),
        ),
        content_structure=Content(typical_fields=fields, items_per_page=0),
    )


def _template(written: Written, template: str) -> str:
    key = "paging.url_template"
    if template.count(PLACEHOLDER) != 1:
        raise written.mistake(key, f"It must hold {PLACEHOLDER} once, for the page's number.")
    with written.under(key):
        template = with_secrets(template)
    if not is_web(template):
        raise written.mistake(key, "It must start with http:// or https://.")
    _url(written, key, template.replace(PLACEHOLDER, "1"))
    return template


def _url(written: Written, key: str, text: str, *, may_be_file: bool = False) -> str:
    if may_be_file and text.startswith("file:") and not urlsplit(text).netloc:
        return text
    with written.under(key):
        url, login = split_login(web_url(with_secrets(text)))
    if login:
        raise written.mistake(key, "A recipe file holds no password. Pass --header to `run`.")
    return url


def _fields(written: Written, known_roles: Mapping[Way, str]) -> list[Field]:
    columns = written.file.fields
    fields: dict[str, Field] = {}
    for column in columns:
        if column.name in fields:
            raise written.mistake(field_key(column.name, "name"), "Two fields have this name.")
        if column.selector is None and column.type != "currency":
            raise written.mistake(field_key(column.name, "selector"), "It is missing.")
        fields[column.name] = _field(column)
    for field in [field for field in fields.values() if field.type == "currency"]:
        price = fields.get(cell_name(field))
        if price is None or price.type == "currency":
            problem = (
                "A currency is read from a price: `currency` from `price`, `X_currency` from `X`."
            )
            raise written.mistake(field_key(field.name, "type"), problem)
        fields[field.name] = replace(price.with_format(field.format), name=field.name)
    if all(column.hidden for column in columns):
        raise written.mistake("fields", "Every field is hidden.")
    return _with_roles(written, list(fields.values()), known_roles)


def _with_roles(written: Written, fields: list[Field], known: Mapping[Way, str]) -> list[Field]:
    columns = written.file.fields
    stated = {column.name: column.role for column in columns if column.role}
    for name, own in stated.items():
        if list(stated.values()).count(own) > 1:
            raise written.mistake(field_key(name, "role"), f"Only one field can be the {own}.")
    taken = {*stated.values()}
    inherited = {way: role for way, role in known.items() if role not in taken}
    roles = Roles.of(
        [replace(f, role=stated.get(f.name) or inherited.get(way_of(f))) for f in fields]
    )
    return [
        replace(
            field,
            role=None if (role := roles.role_of(field.name)) == field.name else role,
            unique=role == "link" and not column.shared,
        )
        for field, column in zip(fields, columns, strict=True)
    ]


def way_of(field: Field) -> Way:
    """How a field is read, which says that it is the same under another name."""
    return field.selector, field.attribute, field.pattern, field.multiple


def _field(column: Column) -> Field:
    is_address = column.attribute in ("href", "src") and not column.pattern
    kind = column.type or ("url" if is_address else "string")
    return Field(
        name=column.name,
        selector=column.selector or "",
        attribute=column.attribute,
        pattern=column.pattern,
        multiple=column.multiple,
        usual=not column.optional,
    ).with_format(_FORMATS[kind] if kind == "price" or kind == "age" else Format(kind))


def _extraction(written: Written, fields: list[Field]) -> Extraction:
    limits, rows = written.file.limits, written.file.rows
    key = checks.joined_key(rows.key)
    if key and rows.keep_duplicates:
        raise written.mistake("rows.key", "It drops duplicates, and keep_duplicates is true.")
    with written.under("limits"):
        span = checks.date_range(limits.since, limits.until, limits.date_field)
    rules = [
        FieldRule(
            name=column.name,
            type=field.type if column.type else None,
            required=column.required,
            default=column.default,
        )
        for column, field in zip(written.file.fields, fields, strict=True)
    ]
    parts = {field_key(rule.name, "default"): Extraction(rules=[rule]) for rule in rules}
    parts["rows.key"] = Extraction(deduplicate_field=key)
    shown = [column.name for column in written.file.fields if not column.hidden]
    parts["rows.details"] = Extraction(details=rows.details, columns=shown)
    parts["limits.date_field"] = Extraction(date_range=span)
    for place, part in parts.items():
        with written.under(place):
            fitted(part, fields)
    extraction = Extraction(
        page_count=limits.pages,
        item_count=limits.items,
        date_range=span,
        columns=shown,
        renames={field.role: field.name for field in fields if field.role},
        rules=rules,
        date_order=rows.date_order,
        include_raw_content=rows.raw,
        check_total=not limits.ignore_total,
        deduplicate=not rows.keep_duplicates,
        deduplicate_field=key,
        details=rows.details,
        detail_columns=rows.detail_fields,
    )
    return fitted(extraction, fields)[0]
