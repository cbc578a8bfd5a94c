"""A scrape's request, and the checks that make one of what a user typed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, get_args

from gleanery.core.errors import UsageError
from gleanery.core.limits import check_count
from gleanery.core.notices import Notice, StoredNotice
from gleanery.core.options import PaceOptions
from gleanery.core.paths import expand_path, is_a_file, path_of_file_url
from gleanery.core.settings import Settings
from gleanery.core.text import clean, require_storable
from gleanery.core.urls import origin, split_login, web_url
from gleanery.core.values.columns import Value
from gleanery.fetch.options import Access, Execution, build_execution, parse_user_url
from gleanery.html.css import check_selector
from gleanery.scrape.addresses import PLACEHOLDER, ListingAddress, expand_addresses
from gleanery.scrape.extraction import DateRange, ExtractionConfig, FieldRule, is_earlier
from gleanery.scrape.options import DeclaredType, LearningOptions, LimitOptions, RowOptions
from gleanery.scrape.structure import Overrides, StoredModel

KIND = "scrape"
"""The kind of job that runs a `ScrapeRequest`."""
MAX_PROMPT_LENGTH = 1_000

_LOOKS_LIKE_FILE = re.compile(
    r"[.~/\\]|[A-Za-z]:[\\/]|[^/:]+\.x?html?$|[^/.:]+[/\\]", re.IGNORECASE
)
_LOOKS_LIKE_PATH = re.compile(r'^[@"]|\."|\[-?\d*\]|\[\?|^[a-z_]+\(')
"""A path into data that is no CSS. Analysis checks it, once it knows what the address is."""
_DECLARABLE = get_args(DeclaredType)


class OutputFile(StoredModel):
    path: str
    format: str
    displayed: bool = False


class ScrapeRequest(StoredModel):
    """The arguments of a scrape job."""

    recipe_id: str | None = None
    """The stored recipe to run again. With none, the job makes one."""
    url: str
    """The address that is being read: the first, unless that fails or the walk is past it."""
    base_url: str | None = None
    """For a saved file, the address that it was saved from."""
    name: str | None = None
    description: str | None = None
    overrides: Overrides
    examples: dict[str, str] = {}
    """By field, a value that the user copied from the page."""
    renames: dict[str, str] = {}
    """New names for fields, by their present ones."""
    relearn: bool = False
    redefine: bool = False
    """Whether the recipe takes exactly these options, whatever it had."""
    trial_of: str | None = None
    """The name of the guarded recipe that this scrape is a trial of, and leaves unchanged."""
    extraction: ExtractionConfig
    execution: Execution
    access: Access
    output: OutputFile | None = None
    append: bool | None = None
    """For this run alone. None leaves it to the recipe."""
    pace: Execution | None = None
    """For this run alone, in place of `execution`."""
    source_scope: str | None = None
    """Sets the run's Source apart from the shared one of its URL. The job works it out."""
    notices: list[StoredNotice] = []
    """Warnings from before the job began."""

    @property
    def is_file(self) -> bool:
        return self.url.startswith("file:")

    @property
    def first_address(self) -> ListingAddress:
        """Its URL names the recipe and the Source, even while `url` is that of another address."""
        return next(self.addresses)

    @property
    def addresses(self) -> Iterator[ListingAddress]:
        wanted = self.extraction
        if not (wanted.urls or wanted.each):
            return iter([ListingAddress(self.url, wanted.fill, {})])
        return expand_addresses(wanted.urls or [self.url], wanted.each, wanted.fill)


def located(
    target: str | Path, headers: Mapping[str, str], cookies: Mapping[str, str], proxy: str | None
) -> tuple[str, Access]:
    """The URL of a page or a saved file, and the access that naming it grants."""
    text = str(target).strip()
    if text.startswith("file:"):
        target = path_of_file_url(text)
    is_url = "://" in text or text.startswith("localhost")
    is_path = not is_url and (_LOOKS_LIKE_FILE.match(text) or is_a_file(text))
    if isinstance(target, Path) or is_path:
        path = expand_path(target)
        if not path.is_file():
            raise UsageError(
                f"{path} is a folder." if path.is_dir() else f"There is no file {path}."
            )
        return path.resolve().as_uri(), Access("http://file.invalid")
    return parse_user_url(text, headers, cookies, proxy)


def checked_address(typed: str) -> str:
    """One of several URLs, in full. Its `{NAME}`s stay as they are."""
    text = typed.strip()
    if "://" not in text and _LOOKS_LIKE_FILE.match(text):
        raise UsageError(f"{text} is a file. Only web addresses can be scraped together.")
    url, login = split_login(web_url(PLACEHOLDER.sub("0", text)))
    if login:
        raise UsageError("With several addresses, give a login as an Authorization header.")
    if not PLACEHOLDER.search(text):
        return url
    return text if "://" in text else f"{origin(url).scheme}://{text}"


def checked_name(name: str | None) -> str | None:
    if name is not None and not (name.strip() and name.isprintable() and len(name) <= 200):
        raise UsageError("A recipe's name must be 1 to 200 printable characters.")
    return name and name.strip()


def checked_overrides(options: LearningOptions) -> Overrides:
    item, following = options.item_selector, options.next_selector
    if item is not None and not _LOOKS_LIKE_PATH.search(item):
        check_selector(item)
    if following is not None:
        check_selector(following)
    return Overrides(item_selector=item, next_selector=following, engine=options.engine)


def checked_prompt(prompt: str | None) -> str | None:
    if prompt is not None and not 0 < len(clean(prompt)) <= MAX_PROMPT_LENGTH:
        raise UsageError(f"A prompt must be 1 to {MAX_PROMPT_LENGTH:,} characters.")
    return prompt and clean(prompt)


def names_in(names: str | Sequence[str] | None) -> list[str]:
    """Names given as a list, or with commas, or both."""
    parts = [names] if isinstance(names, str) else names or ()
    return list(dict.fromkeys(n.strip() for part in parts for n in part.split(",") if n.strip()))


def checked_texts(name: str, pairs: Mapping[str, str] | None) -> dict[str, str]:
    """An option that gives a text for each of some fields."""
    given = {} if pairs is None else pairs
    if not isinstance(given, Mapping) or not all(
        isinstance(text, str) for pair in given.items() for text in pair
    ):
        raise UsageError(f"{name} must be a dict of names and values, all text.")
    require_storable(dict(given))
    return dict(given)


def checked_each(each: Mapping[str, str | Sequence[str]] | None) -> dict[str, list[str]]:
    """The values of a list are taken whole. Those of a text have commas between them."""
    if not isinstance(each or {}, Mapping):
        raise UsageError("each must be a dict of names and their values.")
    found = {
        name: names_in(values) if isinstance(values, str) else [str(one) for one in values]
        for name, values in (each or {}).items()
    }
    require_storable(found)
    return found


def joined_key(key: str | Sequence[str] | None) -> str | None:
    return ",".join(names_in(key)) or None


def checked_switch(name: str, value: bool | None) -> bool | None:
    if value is not None and not isinstance(value, bool):
        raise UsageError(f"{name} must be True or False.")
    return value


def extraction_of(limits: LimitOptions, rows: RowOptions, **others: Any) -> ExtractionConfig:
    """The stored form of options that come from a scrape or from a recipe file."""
    return ExtractionConfig(
        page_count=check_count("pages", limits.pages),
        item_count=check_count("items", limits.items),
        date_range=date_range(limits.since, limits.until, limits.date_field),
        check_total=not limits.ignore_total,
        deduplicate=not rows.keep_duplicates,
        deduplicate_field=joined_key(rows.key),
        date_order=rows.date_order,
        include_raw_content=rows.raw,
        details=rows.details,
        **others,
    )


def options_of(extraction: ExtractionConfig) -> tuple[LimitOptions, RowOptions]:
    """The reverse of `extraction_of`."""
    dates = extraction.date_range or DateRange()
    limits = LimitOptions(
        pages=extraction.page_count,
        items=extraction.item_count,
        since=dates.start,
        until=dates.end,
        date_field=dates.date_field,
        ignore_total=not extraction.check_total,
    )
    rows = RowOptions(
        key=extraction.key if len(extraction.key) > 1 else extraction.deduplicate_field,
        keep_duplicates=not extraction.deduplicate,
        date_order=extraction.date_order,
        raw=extraction.include_raw_content,
        details=extraction.details,
    )
    return limits, rows


def pace_of(execution: Execution) -> dict[str, int]:
    """Its values, under the names of the options and settings that they came from."""
    return {
        "delay": execution.rate_limit.delay_ms,
        "concurrency": execution.rate_limit.max_concurrent,
        "attempts": execution.retry.max_attempts,
        "backoff": execution.retry.backoff_ms,
        "timeout": execution.timeout_ms,
    }


def override_pace(execution: Execution, settings: Settings, given: PaceOptions) -> Execution:
    """A recipe's pace, changed where an option is given."""
    settings = settings.overridden(**pace_of(execution)).overridden(**given.pace)
    return build_execution(settings, obey_robots=execution.obey_robots)


def field_rules(
    types: Mapping[str, Any], required: Sequence[str], defaults: Mapping[str, Value]
) -> list[FieldRule]:
    for name, kind in types.items():
        if kind not in _DECLARABLE:
            raise UsageError(f"{name} cannot be of type {kind!r}. Use {', '.join(_DECLARABLE)}.")
    for name, default in defaults.items():
        if not isinstance(default, str | int | float):
            raise UsageError(f"The default for {name} must be text or a number.")
    return [
        FieldRule(
            name=name, type=types.get(name), required=name in required, default=defaults.get(name)
        )
        for name in dict.fromkeys([*types, *required, *defaults])
    ]


def date_range(
    since: str | date | None, until: str | date | None, field: str | None
) -> DateRange | None:
    start, end = _bound("since", since), _bound("until", until)
    if start is None and end is None:
        if field:
            raise UsageError(
                Notice("A date field is of use only with a date range.", "date_field_unused")
            )
        return None
    if start and end and is_earlier(end, start):
        raise UsageError(f"The date range is empty: {start} is after {end}.")
    return DateRange(start=start, end=end, date_field=field)


def _bound(name: str, value: str | date | None) -> str | None:
    if value is None or isinstance(value, date):
        return value.isoformat() if value else None
    try:
        parse = datetime.fromisoformat if len(value) > len("2000-01-01") else date.fromisoformat
        return parse(value.strip()).isoformat()
    except ValueError as error:
        raise UsageError(f"{name} is {value!r}: write a date as 2025-01-31.") from error
