"""Whether a run got everything, and what it doubts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gleanery.core.text import counted
from gleanery.core.values.columns import Evidence
from gleanery.extract.listing.plan import Field
from gleanery.extract.pagination.totals import Stated
from gleanery.scrape.gathering import Tally
from gleanery.scrape.recipe import Extraction
from gleanery.scrape.walk import Ending

_OVERRULE = "If that is no count of this list, pass --ignore-total."
USER_LIMITS = ("page_limit", "item_limit", "date_range")


@dataclass(frozen=True)
class Verdict:
    complete: bool
    stop_reason: str
    problems: list[str]
    """Why the run is incomplete."""
    doubts: list[str]


def judge(ending: Ending, failures: Sequence[str], stated: Stated, tally: Tally) -> Verdict:
    """The verdict on a run that ended so, after these pages failed."""
    notes = [ending.message] if ending.message else []
    # The last page may link to one beyond the end, and a listing may shrink.
    excused = {"page_not_found": 1, "paging_lost": 0}.get(ending.reason)
    if len(failures) == excused and _is_met(stated, tally):
        return Verdict(True, "total_reached", [], [])
    shortfall = None if ending.reason in USER_LIMITS else _shortfall(stated, tally)
    counts = [shortfall] if shortfall else []
    if not ending.complete:
        return Verdict(False, ending.reason, [*notes, *failures, *counts], [])
    if failures:
        return Verdict(False, "page_failed", [*failures, *counts], notes)
    if shortfall:
        return Verdict(False, "shortfall", counts, notes)
    return Verdict(True, ending.reason, [], notes)


def doubts_about(tally: Tally, extraction: Extraction, columns: Sequence[Field]) -> Iterator[str]:
    for field in columns:
        name = field.name
        ambiguous = tally.evidence.get(name, {}).get("ambiguous")
        if field.type == "date" and ambiguous and not (field.date_order or extraction.date_order):
            first = "day" if tally.culture.date_order == "dmy" else "month"
            other = "mdy" if first == "day" else "dmy"
            yield (
                f"In {name}, day and month cannot be told apart: the dates were read {first} "
                f"first. If that is wrong, pass --date-order {other}."
            )
        periods = Evidence(tally.evidence.get(name, {})).periods
        if field.money and len(periods) > 1:
            yield (
                f"In {name}, the amounts are for different periods ({', '.join(sorted(periods))}). "
                "--displayed keeps the page's wording."
            )
        if name in tally.unread:
            count, example = tally.unread[name]
            yield (
                f"In {name}, {counted(count, 'value')} such as {example!r} did not read as one "
                f"{field.type} and became null. --displayed keeps the page's wording."
            )
        if name in tally.blank_pages:
            yield f"{name} was empty on all of page {tally.blank_pages[name]}, and full before it."
    for why, count in tally.left_out.items():
        if why == "undated":
            yield f"Left out {counted(count, 'row')} with no date to hold against the range."
        elif why == "same key":
            key = " and ".join(extraction.key)
            yield f"Left out {counted(count, 'row')} with the same {key} as an earlier one."
        elif why.startswith("required:"):
            name = why.removeprefix("required:")
            yield f"Left out {counted(count, 'row')} with no {name}, which is required."


def _is_met(stated: Stated, tally: Tally) -> bool:
    return bool(stated.items or stated.pages) and not _shortfall(stated, tally)


def _shortfall(stated: Stated, tally: Tally) -> str | None:
    if stated.items:
        if tally.distinct_rows >= stated.items:
            return None
        text = f"The page says {stated.wording!r}, but {tally.distinct_rows:,} items were found."
        if repeats := tally.left_out.get("duplicate"):
            text += (
                f" {counted(repeats, 'repeated row')} went uncounted; --keep-duplicates keeps them."
            )
        return f"{text} {_OVERRULE}"
    if stated.pages and tally.pages < stated.pages:
        said = f"The page states {counted(stated.pages, 'page')}"
        return f"{said}, but {tally.pages:,} were read. {_OVERRULE}"
    return None
