"""Turns a recipe file into the request and the Structure of a scrape, and stores its recipe."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice, describe_notices
from gleanery.core.options import FetchingOptions
from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.core.urls import canonical_url, is_web, origin, split_login, web_url
from gleanery.core.urls.secrets import with_secrets
from gleanery.core.values.columns import Format
from gleanery.core.values.context import Culture
from gleanery.core.version import VERSION
from gleanery.extract.data.plan import ApiPlan, DataPaging
from gleanery.extract.data.requests import DataRequest
from gleanery.extract.listing.plan import Field, Roles
from gleanery.extract.listing.typed_rows import cell_name
from gleanery.extract.pagination.page_urls import PLACEHOLDER
from gleanery.fetch.options import Access, build_execution
from gleanery.scrape import request as checks
from gleanery.scrape.addresses import list_addresses
from gleanery.scrape.data.repeatable import is_reading
from gleanery.scrape.extraction import ExtractionConfig, FieldRule, fit_to_fields
from gleanery.scrape.logins import add_login, scope_of
from gleanery.scrape.options import LimitOptions, LoginOptions, RowOptions
from gleanery.scrape.recipes import sources, store
from gleanery.scrape.recipes.file_format import FieldSection, ItemsSection, ParsedFile, field_key
from gleanery.scrape.recipes.sources import SourceVersion
from gleanery.scrape.recipes.store import Baseline, RecipeRow
from gleanery.scrape.request import ScrapeRequest
from gleanery.scrape.schemas import RecipeInfo
from gleanery.scrape.structure import (
    BY_ACTION,
    AnalysisNotes,
    ContentStructure,
    Navigation,
    Overrides,
    PagingPlan,
    Structure,
    strategy_of,
)
from gleanery.store.schema import recipes

_FORMATS = {"price": Format("number", money=True), "age": Format("date", relative=True)}


def import_file(context: WorkspaceContext, parsed: ParsedFile, name: str | None) -> RecipeInfo:
    """Make or update the recipe, keeping what is known of it. `name` may move it to another URL."""
    recipe_name = (
        checks.checked_name(name) or parsed.file.name or checks.checked_name(parsed.path.stem)
    )
    named = store.select_own(context.user).where(recipes.c.name == recipe_name)
    with context.database.write() as connection:
        row = connection.execute(named.with_for_update(key_share=True)).first()
        stored = sources.get_pinned_version(connection, row) if row else None
        structure = _make_structure(parsed, stored.structure.fields if stored else [])
        request = _make_request(parsed, structure, context.settings)
        request.name = recipe_name
        source, baseline = None, None
        notices: list[str] = []
        if row and stored:
            if canonical_url(row.base_url) == canonical_url(request.url):
                source, baseline = _reconcile(row, stored, structure, request, parsed.path, notices)
            elif name is None:
                message = f"The recipe {row.name!r} is for {row.base_url}."
                raise UsageError(Notice(message, "recipe_name_taken"))
            saved = Access(**row.access)
            if is_web(request.url) and origin(request.url) in saved.origins:
                request.access = saved  # its headers, cookies and grant hold for the same site
            store.set_columns(connection, row.id, base_url=request.url)
        with parsed.checking("login"):
            # A file is not the local user's word, so its user name earns no stored password.
            given = LoginOptions(login=parsed.file.login, login_url=parsed.file.login_url)
            request.access = add_login(
                replace(context, is_local=False), request.url, request.access, given
            )
        request.source_scope = scope_of(
            context.user, request, is_signed_in=bool(request.access.login)
        )
        source = source or sources.add_version(connection, context.user, request, structure)
        row = store.save_recipe(connection, context.user, request, source)
        store.set_columns(
            connection,
            row.id,
            source_id=source.source_id,
            description=request.description,
            # Rows would be lost if a file that is silent on this undid `recipes set`.
            retention=(row.retention or {}) | parsed.file.datasets.model_dump(exclude_unset=True),
            memory=baseline and baseline.model_dump(mode="json"),
        )
        recipe = store.describe_recipe(connection, store.get_row(connection, context.user, row.id))
    return {**recipe, "warnings": notices, "notices": describe_notices(notices)}


def _reconcile(
    row: RecipeRow,
    stored: SourceVersion,
    new: Structure,
    request: ScrapeRequest,
    path: Path,
    notices: list[str],
) -> tuple[SourceVersion | None, Baseline]:
    """The stored version unless the file's selectors were edited, and the baseline that holds."""
    old, baseline = stored.structure, Baseline(**row.memory or {})
    has_same_selectors = new.selectors_digest() == old.selectors_digest()
    is_outdated = not has_same_selectors and new.selectors_digest() in baseline.superseded
    is_as_strict = stored.overrides.without_model() == request.overrides
    is_unchanged = has_same_selectors and is_as_strict and _key_inputs(old) == _key_inputs(new)
    has_all_fields = {f.name for f in new.fields} <= {f.name for f in old.fields}
    if has_all_fields and is_outdated:
        message = (
            f"The selectors in {path} have since been repaired, and the repaired ones are used."
        )
        notices.append(Notice(message, "recipe_file_outdated"))
    if has_all_fields and (is_outdated or is_unchanged):
        return stored, baseline
    if new.navigation.item_selector != old.navigation.item_selector:
        request.overrides.item_selector = new.navigation.item_selector  # so no repair undoes it
    names = _match_names(old, new)
    if (row.retention or {}).get("append"):
        notices += [
            f"Rows of earlier runs keep the column {before} (now {now})."
            for before, now in names.items()
            if before != now and before not in Roles.of(old.fields)
        ]
    return None, baseline.renamed(names)


def _key_inputs(structure: Structure) -> tuple[Roles, bool]:
    """What the keys of its rows depend on, besides the selectors."""
    return Roles.of(structure.fields), any(field.unique for field in structure.fields)


def _match_names(stored: Structure, edited: Structure) -> dict[str, str]:
    """By its old name, the name of each field whose selector was not edited."""
    old, new = ([f for f in s.fields if f.type != "currency"] for s in (stored, edited))
    now = {_locator_of(field): field.name for field in new}
    return {field.name: now[_locator_of(field)] for field in old if _locator_of(field) in now}


def _make_request(parsed: ParsedFile, structure: Structure, settings: Settings) -> ScrapeRequest:
    """A file grants no private address: only a URL that the user gives directly does."""
    file = parsed.file
    extraction = _make_extraction(parsed, structure.fields)
    extraction.fill, first = file.fill, file.urls[0]
    if file.each or len(file.urls) > 1:
        with parsed.checking("url"):
            extraction.urls = [checks.checked_address(with_secrets(url)) for url in file.urls]
        with parsed.checking("each"):
            extraction.each = {name: list(map(str, values)) for name, values in file.each.items()}
            first = list_addresses(extraction.urls, extraction.each, extraction.fill)[0].url
    url = _check_url(parsed, "url", first, may_be_file=True)
    with parsed.checking("url"):
        url, access = checks.located(url, {}, {}, None)
    fetching = FetchingOptions(**file.fetching.model_dump(exclude={"engine", "strict"}))
    for name, value in fetching.pace.items():
        with parsed.checking(f"fetching.{name}"):
            settings = settings.overridden(**{name: value})
    is_only_engine = file.fetching.strict or file.fetching.engine == "firecrawl"
    return ScrapeRequest(
        url=url,
        base_url=file.base_url and _check_url(parsed, "base_url", file.base_url),
        description=file.description,
        redefine=True,
        overrides=Overrides(
            item_selector=file.items.selector if file.items and file.items.strict else None,
            next_selector=file.paging.next_selector if file.paging.strict else None,
            engine=file.fetching.engine if is_only_engine else None,
        ),
        extraction=extraction,
        execution=build_execution(settings, obey_robots=not fetching.ignore_robots),
        access=replace(access, granted=False),
    )


def _make_structure(parsed: ParsedFile, stored_fields: list[Field]) -> Structure:
    file, paging = parsed.file, parsed.file.paging
    api, strategy = _make_api(parsed), paging.strategy
    if file.items is None:
        if api is None:
            raise parsed.mistake("items", "It is missing.")
        strategy = strategy_of(api.paging)
    items = file.items or ItemsSection.model_construct(selector=api and api.records)
    if strategy in BY_ACTION and file.fetching.engine == "http":
        raise parsed.mistake("fetching.engine", f"{strategy} needs browser or firecrawl.")
    if paging.scroll and file.fetching.engine != "browser":
        raise parsed.mistake("paging.scroll", "It needs the browser engine.")
    if strategy == "none" and paging.next_selector:
        strategy = "next_link"
    template = paging.url_template and _check_template(parsed, paging.url_template)
    fields = _assign_roles(parsed, _make_fields(parsed), stored_fields)
    return Structure(
        engine=file.fetching.engine,
        api=api,
        pagination=PagingPlan(
            strategy=strategy,
            confidence="medium" if paging.confirmed else "low",
            navigation_schema=Navigation(
                item_selector=items.selector,
                item_span=items.span,
                hidden_selector=items.hidden,
                next_selector=paging.next_selector,
                href_template=template,
                start_page=paging.start_page,
                scroll_target="window" if strategy == "infinite_scroll" or paging.scroll else None,
                end_condition="duplicate_items" if strategy in BY_ACTION else "no_next_link",
            ),
            ai_analysis=AnalysisNotes(
                description=f"Read from a recipe file with {counted(len(fields), 'field')}.",
                pagination_type_reasoning="The file says so.",
                analyzed_at=None,
                analyzer_version=VERSION,
            ),
        ),
        content_structure=ContentStructure(
            typical_fields=fields, items_per_page=file.api.page_size if file.api else 0
        ),
    )


def _make_api(parsed: ParsedFile) -> ApiPlan | None:
    file, section = parsed.file, parsed.file.api
    if section is None:
        return None
    if section.paging in ("cursor", "offset", "page") and not section.parameter:
        raise parsed.mistake("api.parameter", f"Paging by {section.paging} needs it.")
    if section.paging in ("cursor", "next_url") and not section.next:
        raise parsed.mistake("api.next", f"Paging by {section.paging} needs it.")
    if section.url and file.items is None:
        raise parsed.mistake("api.url", "With no [items], the data is at the recipe's own url.")
    url = section.url and _check_url(parsed, "api.url", section.url)
    if section.body is not None and not is_reading(DataRequest(url or file.urls[0], section.body)):
        raise parsed.mistake("api.body", "It would change something, and a recipe only reads.")
    if not all(map(str.isprintable, section.headers.values())):
        raise parsed.mistake("api.headers", "One holds a character that cannot be sent.")
    culture = Culture(section.language or "en", section.country, tuple(section.currencies))
    steps = section.model_dump(include=set(DataPaging.model_fields))
    return ApiPlan(
        **section.model_dump(include={"format", "body", "headers", "records", "ties"}),
        url=url,
        paging=DataPaging(kind=section.paging, **steps),
        culture=culture if file.items else None,
    )


def _check_template(parsed: ParsedFile, template: str) -> str:
    key = "paging.url_template"
    if template.count(PLACEHOLDER) != 1:
        raise parsed.mistake(key, f"It must hold {PLACEHOLDER} once, for the page's number.")
    with parsed.checking(key):
        template = with_secrets(template)
    if not is_web(template):
        raise parsed.mistake(key, "It must start with http:// or https://.")
    _check_url(parsed, key, template.replace(PLACEHOLDER, "1"))
    return template


def _check_url(parsed: ParsedFile, key: str, text: str, *, may_be_file: bool = False) -> str:
    if may_be_file and text.startswith("file:") and not urlsplit(text).netloc:
        return text
    with parsed.checking(key):
        url, login = split_login(web_url(with_secrets(text)))
    if login:
        raise parsed.mistake(
            key, Notice("A recipe file holds no password.", "secret_in_recipe_file")
        )
    return url


def _make_fields(parsed: ParsedFile) -> list[Field]:
    columns = parsed.file.fields
    fields: dict[str, Field] = {}
    for column in columns:
        if column.name in fields:
            raise parsed.mistake(field_key(column.name, "name"), "Two fields have this name.")
        for key, is_needed in (("selector", parsed.file.items), ("path", parsed.file.api)):
            if is_needed and getattr(column, key) is None and column.type != "currency":
                raise parsed.mistake(field_key(column.name, key), "It is missing.")
        fields[column.name] = _make_field(column)
    for field in [field for field in fields.values() if field.type == "currency"]:
        price = fields.get(cell_name(field))
        if price is None or price.type == "currency":
            problem = (
                "A currency is read from a price: `currency` from `price`, `X_currency` from `X`."
            )
            raise parsed.mistake(field_key(field.name, "type"), problem)
        fields[field.name] = replace(price.with_format(field.format), name=field.name)
    if all(column.hidden for column in columns):
        raise parsed.mistake("fields", "Every field is hidden.")
    return list(fields.values())


def _assign_roles(parsed: ParsedFile, fields: list[Field], stored: list[Field]) -> list[Field]:
    """A role that the file gives to no field stays with the `stored` field that had it."""
    columns = parsed.file.fields
    stated = {column.name: column.role for column in columns if column.role}
    for name, own in stated.items():
        if list(stated.values()).count(own) > 1:
            raise parsed.mistake(field_key(name, "role"), f"Only one field can be the {own}.")
    had_role = Roles.of(stored)._asdict()
    unstated = {name: role for role, name in had_role.items() if role not in stated.values()}
    inherited = {_locator_of(f): unstated[f.name] for f in stored if f.name in unstated}
    roles = Roles.of(
        [replace(f, role=stated.get(f.name) or inherited.get(_locator_of(f))) for f in fields]
    )
    marked = []
    for field, column in zip(fields, columns, strict=True):
        role = roles.role_of(field.name)
        is_unique = role == "link" and not column.shared
        marked.append(replace(field, role=None if role == field.name else role, unique=is_unique))
    return marked


def _locator_of(field: Field) -> tuple[object, ...]:
    """How a field is read, which says that it is the same under another name."""
    return field.selector or field.path, field.attribute, field.pattern, field.multiple


def _make_field(column: FieldSection) -> Field:
    is_address = column.attribute in ("href", "src") and not column.pattern
    kind = column.type or ("url" if is_address else "string")
    return Field(
        name=column.name,
        selector=column.selector or "",
        attribute=column.attribute,
        pattern=column.pattern,
        path=column.path,
        multiple=column.multiple,
        usual=not column.optional,
    ).with_format(_FORMATS[kind] if kind == "price" or kind == "age" else Format(kind))


def _make_extraction(parsed: ParsedFile, fields: list[Field]) -> ExtractionConfig:
    limits = LimitOptions(**parsed.file.limits.model_dump())
    rows = RowOptions(**parsed.file.rows.model_dump(exclude={"detail_fields"}))
    key = checks.joined_key(rows.key)
    if key and rows.keep_duplicates:
        raise parsed.mistake("rows.key", "It drops duplicates, and keep_duplicates is true.")
    with parsed.checking("limits"):
        span = checks.date_range(limits.since, limits.until, limits.date_field)
    rules = [
        FieldRule(
            name=column.name,
            type=field.type if column.type else None,
            required=column.required,
            default=column.default,
        )
        for column, field in zip(parsed.file.fields, fields, strict=True)
    ]
    # Each part is tried alone, so that a mistake is reported under its own key.
    parts = {field_key(rule.name, "default"): ExtractionConfig(rules=[rule]) for rule in rules}
    parts["rows.key"] = ExtractionConfig(deduplicate_field=key)
    shown = [column.name for column in parsed.file.fields if not column.hidden]
    parts["rows.details"] = ExtractionConfig(details=rows.details, columns=shown)
    parts["limits.date_field"] = ExtractionConfig(date_range=span)
    for place, part in parts.items():
        with parsed.checking(place):
            fit_to_fields(part, fields)
    extraction = checks.extraction_of(
        limits,
        rows,
        columns=shown,
        renames={field.role: field.name for field in fields if field.role},
        rules=rules,
        detail_columns=parsed.file.rows.detail_fields,
    )
    return fit_to_fields(extraction, fields)
