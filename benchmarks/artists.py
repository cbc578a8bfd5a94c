"""Fits the weights by which a name on a page is judged to be an artist's.

A FOLDER holds saved pages whose `artists` are labelled, with the day that each was `saved_on`. Give
it pages without artists too, such as shops and blogs. The made-up pages in
entities/artist_pages.toml are fitted on as well. Each folder is scored apart.
"""

import tomllib
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import fitting
from benchmarks.entities.folders import read_labelled_pages
from benchmarks.entities.scoring import name_key
from gleanery.extract.entities.artists import selection
from gleanery.extract.entities.artists.setting import NameMention
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.reader import EntityReader
from gleanery.extract.weights import LinearModel
from gleanery.html.document import Document, decode

MADE_UP = Path(__file__).with_name("entities") / "artist_pages.toml"
PRIOR = tomllib.loads(MADE_UP.with_name("artist_prior.toml").read_text("utf-8"))
WEIGHTS = Path(selection.__file__).with_name("weights.toml")
STRENGTH = 0.5
_MADE_UP_ON = "2027-02-20"


class LabelledPage(NamedTuple):
    url: str
    group: str
    artists: set[str]
    mentions: list[NameMention]
    candidates: fitting.Candidates


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.artists", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--leave-out",
        action="store_true",
        help="score each site by a fit without it; write nothing",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses")
    options = parser.parse_args()

    pages = list(read_pages(options.folders))
    sites = [page.candidates.site for page in pages]
    if options.leave_out:
        models = {}
        for fold in fitting.site_folds(sites, 10):
            models |= dict.fromkeys(fold, fit([p for p in pages if p.candidates.site not in fold]))
    else:
        models = dict.fromkeys(sites, model := fit(pages))
        fitting.write_weights(WEIGHTS, model.weights, "benchmarks.artists")
    for group in dict.fromkeys(page.group for page in pages):
        print(group)
        report([page for page in pages if page.group == group], models, options.verbose)


def read_pages(folders: list[Path]) -> Iterator[LabelledPage]:
    pages = [(str(folder), page) for folder in folders for page in read_labelled_pages(folder)]
    for group, saved in pages:
        if (artists := saved.labels.get("artists")) is not None:
            html = decode(saved.html, saved.labels.get("encoding"), saved.url)
            day = saved.labels.get("saved_on") or saved.labels.get("fetched_on") or _MADE_UP_ON
            yield _label(Document(html, saved.url), saved.site, day, artists, group)
    for case in tomllib.loads(MADE_UP.read_text("utf-8"))["page"]:
        document = Document(case["html"], case["url"])
        yield _label(document, case["url"], _MADE_UP_ON, case["artists"], "Made-up pages")


def _label(document: Document, site: str, day: str, artists: list[str], group: str) -> LabelledPage:
    reader = EntityReader(TextPage(document, date.fromisoformat(day)))
    mentions, wanted = reader.find_artist_candidates().mentions, set(map(name_key, artists))
    names = [name_key(mention.name) for mention in mentions]
    features, right = [m.features for m in mentions], [name in wanted for name in names]
    candidates = fitting.Candidates(site, features, right)
    return LabelledPage(document.url, group, wanted, mentions, candidates)


def fit(pages: list[LabelledPage]) -> LinearModel:
    return LinearModel(fitting.fit_each([page.candidates for page in pages], PRIOR, STRENGTH))


def report(pages: list[LabelledPage], models: dict[str, LinearModel], is_verbose: bool) -> None:
    """The mean F1 of the pages, and how often a name of each probability is right."""
    scores, outcomes = [], []
    for page in pages:
        model, best = models[page.candidates.site], defaultdict[str, float](float)
        weighed = selection.weigh_mentions(page.mentions, model)
        for mention, probability in zip(page.mentions, weighed, strict=True):
            name = name_key(mention.name)
            best[name] = max(best[name], probability)
        outcomes += [(probability, name in page.artists) for name, probability in best.items()]
        read = {name for name in best if best[name] >= selection.MIN_PROBABILITY}
        if read or page.artists:
            scores.append(2 * len(read & page.artists) / (len(read) + len(page.artists)))
        if is_verbose and read != page.artists:
            lacks, adds = ([f"{n} {best[n]:.2f}" for n in sorted(names)] for names in
                           (page.artists - read, read - page.artists))  # fmt: skip
            print(f"  {page.url[:70]} {scores[-1]:.2f}\n    lacks {lacks}\n    adds {adds}")
    print(f"  artist F1 {mean(scores or [1]):.3f} on {len(scores)} of {len(pages)} pages")
    for low, high in pairwise((0.05, selection.MIN_PROBABILITY, 0.7, 0.9, 1.01)):
        if found := [outcome for outcome in outcomes if low <= outcome[0] < high]:
            stated, right = map(mean, zip(*found, strict=True))
            print(f"  from {low:.2f}: {len(found):4} names, stated {stated:.2f}, right {right:.2f}")


if __name__ == "__main__":
    main()
