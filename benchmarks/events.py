"""Fits the weights by which an event's title is chosen, and a dated record is taken for an event.

A folder has pages in the form of `saved_pages`, or of `benchmarks/entities`. Their labels are
`events`, each with a `title`, a `start` and perhaps `aliases`; `optional_events`; and `saved_on` or
`fetched_on`. Give it pages without events too: they teach it what news and posts look like.
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from benchmarks.entities.folders import read_labelled_pages
from benchmarks.entities.scoring import Tally, name_key
from benchmarks.fitting import Candidates, Weights, fit_choice, fit_each, site_folds, write_weights
from benchmarks.saved_pages import SavedPage
from gleanery.core.entities.types import preset_types
from gleanery.extract.entities import events as package
from gleanery.extract.entities.drafts import EVENT_KINDS
from gleanery.extract.entities.events.dates import find_anchors
from gleanery.extract.entities.events.detection import find_candidates, make_events
from gleanery.extract.entities.events.evidence import EVENT_MODEL, group_features, record_features
from gleanery.extract.entities.events.records import EventRecord, make_pairers, score_group
from gleanery.extract.entities.events.styles import BlockStyles
from gleanery.extract.entities.events.titles import TITLE_MODEL
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.reader import read_page_entities
from gleanery.html.document import Document

# fmt: off
TITLE_PRIOR: Weights = {
    "bias": 0,
    # Its place in the line
    "beside_date": 0.8, "later_row": -0.7, "later_piece": -0.5, "first_part": 0.2,
    "later_part": -0.6, "part_of_heading": -1.5, "holds_a_date": -0.3, "quoted": 0.4,
    "heading_as_in_title": 0.5, "broken_heading": -0.2, "before_colon": -1.5,
    "one_of_a_bill": -3, "after_time_and_comma": -0.7, "venue_name": -0.6,
    # Its markup
    "heading": 2.6, "heading_rank": -0.9, "main_heading": 1.5, "bold": 1, "italic": 0.4,
    "large_font": 1.5, "minor_tag": -2, "title_class": 2, "prominent_class": 1.2,
    "billing_class": 1, "other_class": -2.5, "title_column": 2, "other_column": -1, "link": 0.7,
    "part_of_link": 0.2, "link_to_home": -3, "in_link_address": 0.8,
    "link_to_venue": -3, "labelled_as_place": -5,
    # What the page calls itself
    "in_markup": 2.5, "opens_page_title": 1.5, "in_page_title": 1, "in_page_address": 1.2,
    "site_name": -2,
    # Its wording
    "genre": -2.5, "heads_a_list": -4, "field_name": -4, "price": -2, "address": -2.5,
    "town": -1, "room": -1.5, "by_line": -1.5, "list_of_names": -0.3, "sentence": -2,
    "round_a_quotation": -1,
    "lower_case": -0.7, "excess_length": -1,
    # Its pairing with dates
    "variety": 1, "distance": -1, "crowded": -1, "several_runs": -2, "site_name_for_many": -2,
    "beside_a_tour_date": -2, "has_a_nearer_date": -2, "after_all_its_dates": -1.5,
    "subject_of_labelled_date": 1.5, "home_heading_for_many": -3,
}
EVENT_PRIOR: Weights = {
    "bias": -2.4,
    # What the page, the section and the markup are about
    "events_in_topic": 1.2, "news_in_topic": -1.2, "events_in_class": 1.3, "news_in_class": -1.3,
    "events_in_link": 0.8, "news_in_link": -0.8, "events_in_section": 1.2, "news_in_section": -1.2,
    "adverts_in_topic": -5, "in_markup": 2,
    # The dates and times
    "ahead": 2, "run": 1.5, "closed_run": 0.5, "weekday": 0.5, "round_time": 1.5, "odd_time": -2.25,
    "doors_or_end": 0.8, "labelled_date": 0.7, "post_date": -2.5, "dated_link": -1,
    "oldest_first": 0.7, "newest_first": -1.2, "all_on_one_day": -1, "day_of_visit": -4,
    # The words
    "ticket_words": 1.2, "event_words": 0.5, "short_price": 0.2, "post_words": -1.5,
    "shop_words": -2, "hours_words": -4, "deadline_words": -3, "weather_readings": -7,
    # The titles
    "subject": 0, "subject_heads_a_list": -5, "few": -0.7, "few_and_weak": -1, "title_score": 0.6,
    "close_rival": -0.4, "repeats_a_day": -2, "subject_is_profile": -2,
    "long_past_in_prose": -1, "period_of_a_list": -2, "site_banner": -4,
}
# fmt: on
# Thresholds depend on the scale of the titles' scores, so those weights are held nearer the prior.
TITLE_STRENGTH, EVENT_STRENGTH = 8.0, 2.0
FIXED = 1000  # a weight so large, of a feature so small, that the fit cannot move their product
STEP = 1e-3
MAX_RECORDS = 5  # from one group, whose records stand or fall together
BANDS = (0, 0.7, 0.9, 1)


@dataclass
class Case:
    site: str
    labels: dict
    document: Document
    today: date

    @classmethod
    def of(cls, saved: SavedPage) -> "Case":
        labels = saved.labels | {"artists": None, "galleries": None}
        day = labels.get("saved_on") or labels.get("fetched_on")
        document = Document(saved.html, saved.url, encoding=labels.get("encoding"))
        return cls(
            saved.site,
            labels,
            document,
            date.fromisoformat(day) if day else datetime.now(UTC).date(),
        )

    def __post_init__(self) -> None:
        self.page = TextPage(self.document, self.today)
        self.styles = BlockStyles(self.page)
        self.marked = PageMarkup(self.page).of_kinds(EVENT_KINDS)
        self.optional = set(map(name_key, self.labels["optional_events"]))
        self.wanted = {
            (name_key(title), event["start"][:10])
            for event in self.labels["events"]
            for title in (event["title"], *event.get("aliases", []))
        }

    def title_choices(self) -> Iterator[Candidates]:
        """For each style of date, the styles of title that it could be paired with."""
        anchors = find_anchors(self.page, self.styles)
        titles, _ = find_candidates(self.page, self.styles, anchors, self.marked)
        for pairer in make_pairers(self.page, [a for a in anchors if not a.is_prose], titles):
            options = [option for option in pairer.options(pairer.anchors) if option]
            gains = [sum(map(self._gain, option)) for option in options]
            if options and 0 < max(gains) > min(gains):
                features = [_linear_terms(one, len(pairer.anchors) ** -0.5) for one in options]
                yield Candidates(self.site, features, [gain == max(gains) for gain in gains])

    def _gain(self, record: EventRecord) -> int:
        """How many labelled events it gives, less the others."""
        read = {(name_key(record.title.text), a.mention.first.iso()) for a in record.anchors}
        return len(read & self.wanted) or -1

    def records(self) -> Candidates:
        """The dated records, and whether each gives a labelled event."""
        anchors = find_anchors(self.page, self.styles)
        titles, groups = (
            find_candidates(self.page, self.styles, anchors, self.marked) if anchors else ([], [])
        )
        features, right = [], []
        for group in groups:
            shared = group_features(self.page, group, groups)
            for record in group[:: len(group) // (MAX_RECORDS + 1) + 1]:
                events = make_events(self.page, [record], [0], titles)
                read = {(name_key(event.name), event.day) for event in events}
                # Without a first day, an event on a page of events counts neither way.
                read = {
                    key
                    for key in read
                    if key[0] not in self.optional and (key[1] or not self.wanted)
                }
                if read:
                    features.append({**shared, **record_features(record)})
                    right.append(bool(read & self.wanted))
        return Candidates(self.site, features, right)

    def read(self) -> list[dict]:
        noon = datetime.combine(self.today, time(12), UTC)
        found = read_page_entities(self.document, [preset_types()["events"]], noon)["events"]
        return [one.values | {"confidence": one.confidence, "method": one.method} for one in found]


def _linear_terms(option: list[EventRecord], scale: float) -> dict[str, float]:
    """By how much each weight moves the score of a pairing, and the part that none moves."""
    score, terms = score_group(option), {}
    each = [{**record.title.features, **record.features} for record in option]
    for name in {name for features in each for name, value in features.items() if value}:
        nudged = [
            replace(r, score=r.score + STEP * f.get(name, 0))
            for r, f in zip(option, each, strict=True)
        ]
        terms[name] = (score_group(nudged) - score) / STEP
    terms["rest"] = (score - TITLE_MODEL.log_odds(terms)) / FIXED
    return {name: scale * value for name, value in terms.items()}


def read_folder(folder: Path) -> list[Case]:
    return list(map(Case.of, read_labelled_pages(folder)))


def fit(cases: list[Case]) -> None:
    """Set the weights of the reader's two models. The second judges what the first has chosen."""
    TITLE_MODEL.weights.update(TITLE_PRIOR)
    choices = [choice for case in cases if case.wanted for choice in case.title_choices()]
    fitted = fit_choice(choices, TITLE_PRIOR | {"rest": FIXED}, TITLE_STRENGTH)
    TITLE_MODEL.weights.update({name: fitted[name] for name in TITLE_PRIOR}, bias=0)
    EVENT_MODEL.weights.update(fit_each([c.records() for c in cases], EVENT_PRIOR, EVENT_STRENGTH))


def leave_out(folders: dict[Path, list[Case]], is_verbose: bool) -> None:
    cases = [case for folder in folders.values() for case in folder]
    found = {}
    for sites in site_folds([case.site for case in cases]):
        fit([case for case in cases if case.site not in sites])
        found |= {id(case): case.read() for case in cases if case.site in sites}
    for folder, own in folders.items():
        tally, outcomes = Tally(), []
        for case in own:
            faults = tally.add(case.labels, {"events": found[id(case)]})
            if is_verbose and faults:
                print(case.labels["url"], *faults[:6], sep="\n  ")
            outcomes += _outcomes(case, found[id(case)])
        print(f"{folder}, {len(own)} pages")
        for name, (figure, basis) in list(tally.figures().items())[:2]:
            print(f"  {name:<18}{'-' if figure is None else f'{figure:.3f}':>5}  ({basis})")
        _print_calibration(outcomes)


def _outcomes(case: Case, events: list[dict]) -> Iterator[tuple[float, bool]]:
    """The confidence of each event that was read from text, and whether it is a labelled one."""
    for event in events:
        key = name_key(event["title"]), str(event.get("start_ts") or "")[:10]
        if key[1] and key[0] not in case.optional and event["method"] in ("list", "page"):
            yield event["confidence"], key in case.wanted


def _print_calibration(outcomes: list[tuple[float, bool]]) -> None:
    for low, high in pairwise(BANDS):
        if band := [outcome for outcome in outcomes if low <= outcome[0] < high]:
            stated, right = map(fmean, zip(*band, strict=True))
            print(f"  confidence {stated:.2f}: {right:.2f} right, of {len(band)}")


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.events", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--leave-out",
        action="store_true",
        help="score each site by weights fitted without it, and write nothing",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses")
    options = parser.parse_args()
    folders = {folder: read_folder(folder) for folder in options.folders}
    if empty := [str(folder) for folder, cases in folders.items() if not cases]:
        parser.error(f"there is no labelled page in {', '.join(empty)}")
    if options.leave_out:
        leave_out(folders, options.verbose)
        return
    fit([case for cases in folders.values() for case in cases])
    for name, model in (("title", TITLE_MODEL), ("event", EVENT_MODEL)):
        path = Path(package.__file__).with_name(f"{name}_weights.toml")
        write_weights(path, model.weights, "benchmarks.events")


if __name__ == "__main__":
    main()
