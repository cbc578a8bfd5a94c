"""Fits the weights by which a listing's list, title and link are chosen.

FOLDER is as `benchmarks.saved_pages` describes it. Each page has `records`, which are its items:
each has a `title`, perhaps another wording of it as `title_alt`, and a `link` or null.

Without --leave-out this fits on every page, and overwrites the weights in `extract/listing`.
"""

from argparse import ArgumentParser
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from math import exp
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from benchmarks.fitting import Candidates, Weights, fit_choice, site_folds, write_weights
from benchmarks.saved_pages import SavedPage, read_saved_pages
from gleanery.core.records import utc_now
from gleanery.core.text import fold_key
from gleanery.core.values.context import Context
from gleanery.core.word_lists import load_toml
from gleanery.extract import listing
from gleanery.extract.listing.choices import is_close
from gleanery.extract.listing.column_selection import find_columns
from gleanery.extract.listing.columns import ColumnFinder, ListColumn
from gleanery.extract.listing.extraction import find_listed_records
from gleanery.extract.listing.groups import Group
from gleanery.extract.listing.item_links import describe_links
from gleanery.extract.listing.nesting import find_item_level
from gleanery.extract.listing.ranking import are_apart, describe_groups, rank_groups
from gleanery.extract.listing.titles import are_different, describe_titles
from gleanery.extract.weights import LinearModel
from gleanery.html.document import Document

PRIORS: dict[str, Weights] = load_toml("benchmarks", "listing_priors.toml")
_STRENGTHS = {"list": 4.0, "title": 2.0, "link": 2.0}
_RIGHT_F1 = 0.85
_LABELLED_GROUPS = 40
_SAMPLE_SIZE = 60


@dataclass(frozen=True)
class Judgement(Candidates):
    url: str
    options: Sequence[Any]


def label_page(page: SavedPage) -> Iterator[tuple[str, Judgement]]:
    """The page's candidates for the list, and within the right list those for title and link."""
    document = Document(page.html, page.url, encoding=page.labels.get("encoding"))
    records, tree = page.labels["records"], document.tree
    titles = [{fold_key(r[key]) for key in ("title", "title_alt") if r.get(key)} for r in records]
    known = {record["title"] for record in find_listed_records(document)}
    described = {id(group): (group, own) for group, own in describe_groups(tree, known)}
    ranked = rank_groups(list(described.values()), LinearModel(PRIORS["list"]))
    groups = ranked[:_LABELLED_GROUPS]
    lists = [find_item_level(tree, group, ranked) for group in groups]
    right = [_holds_titles(one, titles) for one in lists]
    features = [described[id(group)][1] for group in groups]
    yield "list", Judgement(page.site, features, right, page.url, lists)
    if not any(right):
        return
    items = dict(enumerate(lists[right.index(True)].items[:_SAMPLE_SIZE]))
    finder = ColumnFinder(document, Context(document.culture, utc_now()))
    columns = find_columns(finder, items)
    texts = describe_titles(document, columns, len(items), known)
    wanted = set().union(*titles)
    right = [_fills(finder.read_whole(one), wanted, len(items)) if one else False for one in texts]
    yield "title", Judgement(page.site, list(texts.values()), right, page.url, list(texts))
    urls = {_key(record["link"]) for record in records if record["link"]}
    title = next((one for one, is_right in zip(texts, right, strict=True) if is_right), None)
    if title and urls:
        links = describe_links(columns, finder.read_whole(title), len(items), page.url)
        right = [_fills(link, urls, len(items)) for link in links]
        yield "link", Judgement(page.site, list(links.values()), right, page.url, list(links))


def _holds_titles(group: Group, titles: list[set[str]]) -> bool:
    texts = [fold_key("".join(part.text for part in item)) for item in group.items]
    items = sum(any(title in text for own in titles for title in own) for text in texts)
    found = sum(any(title in text for text in texts for title in own) for own in titles)
    return 2 * min(items, found) >= _RIGHT_F1 * (len(texts) + len(titles))


def _fills(column: ListColumn, wanted: Collection[str], item_count: int) -> bool:
    key = _key if column.is_url else fold_key
    return sum(key(held[0]) in wanted for held in column.values.values()) >= 0.75 * item_count


def _key(url: str) -> str:
    return unquote(url.partition("#")[0])


def judge(name: str, page: Judgement, weights: Weights) -> tuple[bool, float]:
    """Whether the best candidate is right, and its lead in log-odds over another answer."""
    odds = list(map(LinearModel(weights).log_odds, page.features))
    order = sorted(range(len(odds)), key=lambda at: -odds[at])
    if not order:
        return False, float("inf")
    differ = are_apart if name == "list" else are_different
    best = page.options[order[0]]
    others = (at for at in order if best and page.options[at] and differ(best, page.options[at]))
    return page.right[order[0]], next((odds[order[0]] - odds[at] for at in others), float("inf"))


def report(name: str, pages: list[Judgement], *, verbose: bool) -> None:
    """Print how often the choice is right, and called a guess, on the sites that a fit left out."""
    results = []
    for left_out in site_folds([page.site for page in pages]):
        others = [page for page in pages if page.site not in left_out]
        weights = fit_choice(others, PRIORS[name], _STRENGTHS[name])
        results += [(p, *judge(name, p, weights)) for p in pages if p.site in left_out]
    by_prior = sum(judge(name, page, PRIORS[name])[0] for page in pages)
    right = [
        name != "link" and is_close(name, lead, 0) for _, is_right, lead in results if is_right
    ]
    wrong = [
        name != "link" and is_close(name, lead, 0) for _, is_right, lead in results if not is_right
    ]
    print(f"{name}: {len(right)} of {len(pages)} right when left out, {by_prior} by the prior")
    if name != "link":
        print(
            f"  a guess on {sum(right)} of {len(right)} right, {sum(wrong)} of {len(wrong)} wrong"
        )
    for page, is_right, lead in results if verbose else ():
        if not is_right or (name != "link" and lead < 4):
            verdict = "right" if is_right else "wrong" if any(page.right) else "not offered"
            print(f"  {verdict}, at odds of {exp(min(lead, 9)):.1f}: {page.url[:80]}")


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m benchmarks.listing_weights", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--leave-out", action="store_true", help="score, and write nothing")
    parser.add_argument("-v", "--verbose", action="store_true", help="list misses and close calls")
    options = parser.parse_args(arguments)
    labelled = [pair for page in read_saved_pages(options.folder) for pair in label_page(page)]
    for name, prior in PRIORS.items():
        pages = [page for own, page in labelled if own == name]
        if options.leave_out:
            report(name, pages, verbose=options.verbose)
        else:
            path = Path(listing.__file__).with_name(f"{name}_weights.toml")
            weights = fit_choice(pages, prior, _STRENGTHS[name])
            write_weights(path, weights, "benchmarks.listing_weights")


if __name__ == "__main__":
    main()
