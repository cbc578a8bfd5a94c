"""Fits the weights by which a page's venues are chosen.

    python -m benchmarks.venues FOLDER... [--leave-out] [-v]

A FOLDER is as `saved_pages` describes. A page's `galleries` are the names of its venues, or null,
and `saved_on` is the day on which it was fetched. The made-up pages of `venue_pages.toml` and of
the entity benchmark are fitted on too. With `--leave-out`, each site is scored by weights that were
fitted without it, and nothing is written.
"""

import argparse
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from statistics import mean

from benchmarks.entities.folders import read_labelled_pages
from benchmarks.entities.scoring import name_key
from benchmarks.fitting import Candidates, fit_choice, fit_each, site_folds, write_weights
from benchmarks.saved_pages import SavedPage
from gleanery.extract.entities import venues
from gleanery.extract.entities.drafts import EVENT_KINDS
from gleanery.extract.entities.events.detection import find_text_events
from gleanery.extract.entities.events.marked import merge_events
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.venues.names import is_any_of
from gleanery.extract.entities.venues.selection import (
    VenueCandidate,
    VenueJudgement,
    VenueModels,
    judge_venues,
)
from gleanery.extract.weights import LinearModel
from gleanery.html.document import Document

HERE = Path(__file__).parent
DEFAULT_DAY = "2027-02-20"
BANDS = ((0, 0.2), (0.2, 0.4), (0.4, 0.7), (0.7, 0.9), (0.9, 1.01))

NAME_PRIOR = {
    "bias": 0, "site_name_tag": 2.5, "marked_site": 1, "marked_owner": 1.5, "title_alone": 2,
    "title_end": 2, "title_start": 0.3, "after_name": -0.3, "logo": 2, "copyright": 1.5,
    "address_block": 1.5, "in_text": 0.3, "event_place": 1, "domain_only": -2, "is_domain": 3,
    "within_domain": 2.3, "holds_domain": 2, "akin_to_domain": 1.8, "venue_word": 1,
    "place_word": 0.5, "extra_words": -0.7, "slogan": -1.5, "generic_edge": -1.5,
    "room_or_street": -2, "other_spellings": 0.5, "mentions": 0.4, "signs_page": 0.7,
    "is_event": -2, "only_in_text": -1, "venue_in_title": 3.5, "parent_body": -5,
    "names_the_page": -4,
}  # fmt: skip
OWNER_PRIOR = {
    "bias": -3, "shows_nothing": -2, "no_culture": -1.2, "culture_menu": 1, "doubtful_name": -1.5,
    "venue_word": 3, "place_word": 1, "culture_word": 0.5, "festival_name": -4,
    "other_body_name": -2.5, "person_name": -0.7, "marked_as_venue": 4, "marked_as_performer": -3,
    "described_as_venue": 1.3, "described_as_other": -1.3, "street_address": 0.7,
    "heads_address": 0.4, "visit_menu": 1.2, "hire_menu": 1, "programme_menu": 0.8,
    "nightlife_menu": 1.2, "artist_menu": -2, "festival_menu": -1, "guide_menu": -1.3,
    "other_menu": -1.8, "artists_and_exhibitions": 3.5, "current_and_past": 1.5,
    "speaks_of_festival": -1.5, "states_a_host": -3.5, "has_events": 0.8, "has_times": 0.7,
    "evening_events": 1.5, "events_unplaced": 1.5, "events_perhaps_elsewhere": -1,
    "hosts_an_event": 3, "events_in_rooms": 2.5, "events_at_addresses": -3.5, "own_work_menu": -1.3,
    "events_elsewhere": -3, "other_places": -0.7, "events_in_towns": -1.5,
    "house_with_artists": 2.5, "lists_venues": -1.5, "festival_entry": -3,
}  # fmt: skip
HOST_PRIOR = {
    "bias": -2, "by_markup": 4, "by_label": 3.3, "by_class": 2.8, "by_at": 1.8, "by_address": 1,
    "by_town": 0.5, "by_venue_word": 0.2, "by_title": -2.3, "by_prose": 1.3, "by_slot": 2.3,
    "by_cv": 1.5, "by_headline": 1.8, "venue_word": 1.3, "place_word": 1, "bare_room": -3.5,
    "room": -0.5, "part_of_house": -3.5, "festival_name": -4.5, "other_body_name": -2,
    "person_name": -0.5, "not_a_proper_name": -1.5, "extra_words": -0.4, "has_address": 1.2,
    "has_town": 1, "among_towns": -3, "mentions": 0.4, "others_have_one": 0.8, "own_site": -1.2,
    "own_site_no_address": -3.3, "own_site_same_address": -3, "own_site_room": -1.5,
    "own_site_cv": -2, "title_on_artists_site": 3.3, "not_about_events": -3,
    "no_event_names_it": -0.3, "named_like_owner": 3, "own_site_guess": -1.5,
    "own_site_gallery": -1.5, "by_below": 1.5, "person_below_title": -1.5,
}  # fmt: skip
PRIOR = VenueModels(*(LinearModel(dict(p)) for p in (NAME_PRIOR, OWNER_PRIOR, HOST_PRIOR)))
STRENGTH = 2.0


class Case:
    """A labelled page, read as far as its venues."""

    def __init__(self, group: str, saved: SavedPage) -> None:
        self.group, self.site, self.url = group, saved.site, saved.url
        self.names: list[str] = saved.labels["galleries"]
        self.keys = set(map(name_key, self.names))
        day = saved.labels.get("saved_on") or saved.labels.get("fetched_on") or DEFAULT_DAY
        document = Document(saved.html, saved.url, encoding=saved.labels.get("encoding"))
        self._page = page = TextPage(document, date.fromisoformat(day))
        self._markup = PageMarkup(page)
        marked = self._markup.of_kinds(EVENT_KINDS)
        self._events = merge_events(page, marked, find_text_events(page, marked))

    def judge(self, models: VenueModels) -> VenueJudgement:
        return judge_venues(self._page, self._markup, self._events, models)

    def is_right(self, candidate: VenueCandidate) -> bool:
        """Another spelling of a labelled venue is that venue, though it does not count in F1."""
        return is_any_of(candidate.name, self.names)

    def labelled(self, candidates: Sequence[VenueCandidate]) -> Candidates:
        features = [candidate.features for candidate in candidates]
        return Candidates(self.site, features, list(map(self.is_right, candidates)))


def read_cases(folders: Sequence[Path]) -> Iterator[Case]:
    pages = [(str(folder), page) for folder in folders for page in read_labelled_pages(folder)]
    pages += [("made-up", page) for page in read_labelled_pages(HERE / "entities" / "pages")]
    for labels in tomllib.loads((HERE / "venue_pages.toml").read_text("utf-8"))["page"]:
        pages.append(
            ("made-up", SavedPage(labels["html"].encode(), labels | {"encoding": "utf-8"}))
        )
    return (Case(group, page) for group, page in pages if page.labels["galleries"] is not None)


def fit(cases: Sequence[Case]) -> VenueModels:
    """Each model is fitted on what the ones before it chose."""
    choices = []
    for case in cases:
        names = case.judge(PRIOR).site_names
        right = [name_key(one.name) in case.keys for one in names]
        choices.append(Candidates(case.site, [one.features for one in names], right))
    models = replace(PRIOR, name=LinearModel(fit_choice(choices, PRIOR.name.weights, STRENGTH)))
    owners = [case.labelled([owner]) for case in cases if (owner := case.judge(models).owner)]
    models = replace(models, owner=LinearModel(fit_each(owners, PRIOR.owner.weights, STRENGTH)))
    hosts = [case.labelled(case.judge(models).hosts) for case in cases]
    return replace(models, host=LinearModel(fit_each(hosts, PRIOR.host.weights, STRENGTH)))


@dataclass(frozen=True)
class Result:
    case: Case
    candidates: list[VenueCandidate]

    @classmethod
    def of(cls, case: Case, models: VenueModels) -> "Result":
        return cls(case, case.judge(models).candidates)


def print_scores(results: Sequence[Result], *, verbose: bool) -> None:
    scores = defaultdict(list)
    for result in results:
        case = result.case
        found = {name_key(one.name) for one in result.candidates if one.is_venue}
        if found or case.keys:
            scores[case.group].append(2 * len(found & case.keys) / (len(found) + len(case.keys)))
        if verbose and found != case.keys:
            print(case.url, "lacks", [name for name in case.names if name_key(name) not in found])
            for one in result.candidates:
                if one.is_venue != (name_key(one.name) in case.keys):
                    print(
                        f"    {one.probability:.2f} {one.name}:",
                        *(n for n, x in one.features.items() if x),
                    )
    for group, values in sorted(scores.items()):
        print(f"gallery F1 on {len(values)} pages with any ({group}): {mean(values):.3f}")


def print_calibration(results: Sequence[Result]) -> None:
    print("In the first folder:\nprobability  candidates  mean  a venue  spelled as labelled")
    pairs = [(r.case, one) for r in results for one in r.candidates]
    for low, high in BANDS:
        if band := [(case, one) for case, one in pairs if low <= one.probability < high]:
            stated = mean(one.probability for _, one in band)
            right = mean(case.is_right(one) for case, one in band)
            exact = mean(name_key(one.name) in case.keys for case, one in band)
            print(
                f"{low:.1f} to {high:.1f} {len(band):12} {stated:5.2f} {right:8.2f} {exact:20.2f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--leave-out", action="store_true")
    parser.add_argument("-v", action="store_true", help="list the misses")
    options = parser.parse_args()
    cases = list(read_cases(options.folders))
    results = []
    if options.leave_out:
        for sites in site_folds([case.site for case in cases]):
            models = fit([case for case in cases if case.site not in sites])
            results += [Result.of(case, models) for case in cases if case.site in sites]
    else:
        models = fit(cases)
        for name, model in vars(models).items():
            path = Path(venues.__file__).with_name(f"{name}_weights.toml")
            write_weights(path, model.weights, "benchmarks.venues")
        results = [Result.of(case, models) for case in cases]
    print_scores(results, verbose=options.v)
    print_calibration([one for one in results if one.case.group == str(options.folders[0])])


if __name__ == "__main__":
    main()
