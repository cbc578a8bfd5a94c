"""The options of the verbs that search, import and curate, for their commands and REST routes.

Each field is a keyword argument of the verb's method, with the same default.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from gleanery.core.limits import MAX_COUNT, MAX_ITEMS_IN_A_REPLY
from gleanery.core.options import Names, Option

SCORE = (0, 1)
DEFAULT_SERVER = "http://127.0.0.1:8000"

SearchMode = Literal["hybrid", "meaning", "keywords"]
Where = Annotated[Names, Option("Only rows that match, such as 'price < 100'.", "FILTER")]
Note = Annotated[str | None, Option("Your reason, for the audit log.", "TEXT")]


@dataclass(kw_only=True)
class RowQueryOptions:
    where: Where = None
    sort: Annotated[
        str | None, Option("Sort by a field; -FIELD for the highest first.", "FIELD")
    ] = None


@dataclass(kw_only=True)
class PublishOptions(RowQueryOptions):
    golden: Annotated[str | None, Option("Serve the golden records of this type.", "TYPE")] = None
    format: Annotated[str, Option("csv, json, ics or atom.", "FORMAT")] = "csv"
    label: Annotated[str | None, Option("What or whom it is for.", "TEXT")] = None


@dataclass(kw_only=True)
class SearchOptions:
    golden: Annotated[str | None, Option("Search golden records: a type, or all.", "TYPE")] = None
    crawl: Annotated[
        str | None, Option("Search a crawl's pages: its id, its first URL, or latest.", "CRAWL")
    ] = None
    where: Where = None
    mode: Annotated[SearchMode, Option("meaning, keywords, or hybrid for both.", "MODE")] = "hybrid"
    limit: Annotated[int, Option("At most N results.", "N", bounds=(0, MAX_ITEMS_IN_A_REPLY))] = 10
    offset: Annotated[int, Option("Skip the first N.", "N", bounds=(0, MAX_COUNT))] = 0


@dataclass(kw_only=True)
class ChangeOptions:
    before: Annotated[str | None, Option("Compare from this run.", "DATASET")] = None
    after: Annotated[str | None, Option("Compare up to this run.", "DATASET")] = None
    key: Annotated[Names, Option("The fields that identify a row.", "A,B")] = None


@dataclass(kw_only=True)
class SheetOptions:
    """`import` and `dedupe` both read a file by these."""

    HEADING = "Reading the file"

    sheet: Annotated[str | None, Option("A workbook's sheet, or a JSON key.", "NAME")] = None
    separator: Annotated[str | None, Option("A character, tab, space or none.", "CHAR")] = None
    encoding: Annotated[str | None, Option("Such as windows-1250 or mac-roman.", "NAME")] = None
    header_row: Annotated[int | None, Option("The header's row; 0 if there is none.", "N")] = None


@dataclass(kw_only=True)
class MatchOptions:
    """Columns are named as the user typed them. A text in a list may name several, with commas."""

    HEADING = "Matching"

    min_probability: Annotated[
        float | None, Option("Join only rows that are this likely the same.", "P")
    ] = None
    must_match: Annotated[
        Sequence[str], Option("Never join rows that differ in these.", "A,B")
    ] = ()
    columns: Annotated[Sequence[str], Option("Compare by these columns only.", "A,B")] = ()
    id_column: Annotated[str | None, Option("Each row's own id: not compared.", "COLUMN")] = None
    source_column: Annotated[
        str | None, Option("Says which list each row came from.", "COLUMN")
    ] = None
    align: Annotated[
        Sequence[str], Option("These columns of two lists hold the same.", "A,B=C")
    ] = ()
    no_align: Annotated[
        Sequence[str], Option("Align these with no other list's columns.", "A,B")
    ] = ()


@dataclass(kw_only=True)
class ValueFormatOptions:
    HEADING = SheetOptions.HEADING

    date_order: Annotated[str | None, Option("How to read 03/04/2026.", "dmy|mdy")] = None
    decimal: Annotated[str | None, Option("The decimal mark, as in 1,234.", "point|comma")] = None


@dataclass(kw_only=True)
class ImportOptions(ValueFormatOptions):
    mapping: Annotated[
        Mapping[str, str | list[str]] | None,
        Option(
            "Fill a field from a column. Repeat it to join columns; FIELD= leaves it out.",
            "FIELD=COLUMN",
            flag="--map",
        ),
    ] = None
    skip_unfit: Annotated[bool, Option("Leave out values and rows that do not fit.")] = False
    dry_run: Annotated[bool, Option("Show the mapping and any problems; store nothing.")] = False


@dataclass(kw_only=True)
class OriginOptions:
    job: Annotated[
        str | None,
        Option(
            "Only from this crawl or import: an id, a URL or `latest`.",
            "JOB",
            json_key="crawl_job_id",
        ),
    ] = None


@dataclass(kw_only=True)
class EntityFilterOptions(OriginOptions):
    page: Annotated[Names, Option("Only from this page.", "URL", json_key="page_url")] = None
    status: Annotated[
        Literal["pending_review", "approved", "rejected", "changed", "vanished"] | None,
        Option(
            "pending, approved, rejected, changed or vanished.", "STATUS", json_key="review_status"
        ),
    ] = None


@dataclass(kw_only=True)
class RuleOptions:
    min_confidence: Annotated[
        float, Option("The lowest confidence, 0 to 1.", "SCORE", bounds=SCORE)
    ] = 0.9
    methods: Annotated[
        Names, Option("Only those read so, such as json-ld.", "METHOD", flag="--method")
    ] = None
    having: Annotated[Names, Option("Only those that have this field.", "FIELD")] = None


@dataclass(kw_only=True)
class PairOptions(OriginOptions):
    min_similarity: Annotated[
        float | None, Option("The lowest score.", "SCORE", flag="--min", bounds=SCORE)
    ] = None
    max_similarity: Annotated[
        float | None, Option("The highest score.", "SCORE", flag="--max", bounds=SCORE)
    ] = None
    decision: Annotated[
        Literal["pending", "merged", "dismissed"],
        Option("pending, merged or dismissed.", "DECISION", json_key="curator_decision"),
    ] = "pending"
    informative: Annotated[bool, Option("The least certain first, of any score.")] = False


@dataclass(kw_only=True)
class MergeOptions(OriginOptions):
    commit: Annotated[bool, Option("Also publish them as golden records.")] = False
    note: Note = None
