"""What `gleanery dedupe` says when it is done."""

import heapq
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gleanery.cli import screen
from gleanery.core.text import clean, counted, truncate
from gleanery.deduplication.earlier_run import CLUSTER, CONFLICTS
from gleanery.deduplication.outcome import Outcome
from gleanery.deduplication.output import Output
from gleanery.files.readers.sheet import as_text

_CLUSTERS_SHOWN = 3
_SURE = 0.95
_LONGEST_ROW = 70
_WORDED = re.compile(r"[^\W\d_]{2}")
_ID = re.compile(r"[^\W\d]{0,4}[-_]?\d+|[\da-f-]{16,}")


def summarize(
    outcome: Outcome, output: Output, path: Path | None, pairs_path: Path | None
) -> dict[str, Any]:
    """The facts that --json prints, and that `show_summary` words."""
    work = outcome.work
    rows = len(work.records.rows)
    kept, changed = outcome.count_old_numbers()

    def weakest(members: Sequence[int]) -> int:
        return min(members, key=lambda record: outcome.placements[record].probability)

    def probability(members: Sequence[int]) -> float:
        return outcome.placements[weakest(members)].probability

    def describe(members: Sequence[int]) -> dict[str, Any]:
        link = outcome.placements[weakest(members)].link
        return {
            "cluster": outcome.number_of(members[0]),
            "size": len(members),
            "probability": round(probability(members), 3),
            "reasons": outcome.explain_pair(*link[:2]) if link else "",
            "examples": [_describe_row(outcome, record) for record in (link or members)[:2]],
        }

    joined = [members for members in outcome.clusters if len(members) > 1]
    unsure = [members for members in joined if probability(members) < _SURE]
    return {
        "rows": rows,
        "clusters": len(outcome.clusters),
        "duplicates": rows - len(outcome.clusters),
        "answers": work.answer_count,
        "cluster_column": output.headers[CLUSTER],
        "output": path and str(path),
        "largest": [*map(describe, heapq.nlargest(_CLUSTERS_SHOWN, joined, key=len))],
        "least_sure": [*map(describe, heapq.nsmallest(_CLUSTERS_SHOWN, unsure, key=probability))],
        "alignment": work.linking and work.linking.as_json(),
        "readings": [reading._asdict() for reading in outcome.readings],
        "doubtful_pairs": len(outcome.doubts),
        "doubtful_file": pairs_path and str(pairs_path),
        "units_rows": [work.source.sheet.numbers[place] for place in work.source.units_places],
        "numbers_kept": kept,
        "numbers_changed": changed,
        "rows_with_conflicts": output.conflict_count,
    }


def show_summary(facts: dict[str, Any], outcome: Outcome, output: Output, *, ask: bool) -> None:
    answers = f", after {counted(facts['answers'], 'answer')}" if ask or facts["answers"] else ""
    screen.say(
        f"{counted(facts['rows'], 'row')}, {counted(facts['clusters'], 'cluster')}: "
        f"{counted(facts['duplicates'], 'duplicate')}{answers}."
    )
    source = outcome.work.source
    if units := source.units_places:
        named = ", ".join(map(source.name_row, units[:_CLUSTERS_SHOWN]))
        screen.say(f"Took {named} for units, not for a record. It is written back as it was.")
    if facts["numbers_kept"] or facts["numbers_changed"]:
        moved = facts["numbers_changed"]
        changed = f" {moved:,} moved to another cluster." if moved else ""
        screen.say(f"Kept the cluster numbers of {counted(facts['numbers_kept'], 'row')}.{changed}")
    if linking := outcome.work.linking:
        for line in linking.describe():
            screen.say(f"  {clean(line)}" if line.startswith(" ") else clean(line))
        screen.say("To change that, use --align 'A,B=C' or --no-align A.")
    _show_clusters(facts)
    _show_readings(facts)
    if path := facts["output"]:
        screen.say(
            f"Wrote {counted(output.record_count, 'row')} to {path}, with the column "
            f"{facts['cluster_column']}."
        )
    if count := output.conflict_count:
        screen.say(
            f"Values that conflict are kept under {output.headers[CONFLICTS]}, in "
            f"{counted(count, 'row')}."
        )
    _show_doubts(facts, len(outcome.work.asked))


def _show_clusters(facts: dict[str, Any]) -> None:
    if facts["largest"]:
        screen.say("", lead="Largest clusters")
    for one in facts["largest"]:
        screen.say(
            f"  {one['cluster']}: {counted(one['size'], 'row')}, such as {one['examples'][0]}"
        )
    if facts["least_sure"]:
        screen.say("", lead="Least sure clusters")
    for one in facts["least_sure"]:
        screen.say(
            f"  {one['cluster']}: probability {one['probability']:.2f}; {clean(one['reasons'])}"
        )
        for example in one["examples"]:
            screen.say(f"      {example}")


def _show_readings(facts: dict[str, Any]) -> None:
    for reading in facts["readings"]:
        lead = "Settled by your answers: " if reading["answered"] else "Assumed: "
        change = "change that answer, or run again on the table without its cluster columns"
        if not reading["answered"]:
            change = (
                f"answer {'yes' if reading['separates'] else 'no'} where --ask or --doubtful says "
                "that an answer holds for the whole table"
            )
        screen.say(clean(f"{reading['description']}. If that is wrong, {change}."), lead=lead)


def _show_doubts(facts: dict[str, Any], asked: int) -> None:
    pairs, path = counted(facts["doubtful_pairs"], "doubtful pair"), facts["doubtful_file"]
    if asked and not path:
        screen.say(
            "Your answers are noted in the output, and hold when you dedupe that again. "
            "With --doubtful FILE they are also kept in a file."
        )
    if path and (facts["doubtful_pairs"] or asked):
        answers = f" and your {counted(asked, 'answer')}" if asked else ""
        screen.say(
            f"Wrote {pairs}{answers} to {path}. Put "
            f"yes or no under `answer`, then run this again with --answers {path} in place of "
            "--doubtful."
        )
    elif facts["doubtful_pairs"]:
        screen.say(
            f"Found {pairs}. Add --doubtful pairs.xlsx to see and answer them in a spreadsheet, "
            "or --ask to do so here."
        )
    elif path:
        screen.say(f"No pair is in doubt, so {path} has only its header.")
    else:
        screen.say("No pair is in doubt.")


def _describe_row(outcome: Outcome, record: int) -> str:
    """Its values on one short line, without ids where there are words to know it by."""
    records = outcome.work.records
    cells = zip(records.columns, records.rows[record], strict=True)
    compared = (cell for name, cell in cells if name not in outcome.work.uncompared)
    texts = [text for cell in compared if (text := clean(as_text(cell)))]
    start = next((n for n, t in enumerate(texts) if _WORDED.search(t) and not _ID.fullmatch(t)), 0)
    return truncate(" | ".join(texts[start:]), _LONGEST_ROW)
