"""Fits the weights by which a page's main content is told from the rest.

    python -m benchmarks.content FOLDER [--leave-out] [-v]

FOLDER is laid out as `saved_pages` says, and each case has its main content under `text`. With
`--leave-out`, each site is scored by weights that were fitted without it, and nothing is written.
"""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.fitting import Candidates, fit_each, site_folds, write_weights
from benchmarks.saved_pages import SavedPage, read_saved_pages
from gleanery.extract import content
from gleanery.extract.content.blocks import BlockPage
from gleanery.extract.content.features import BlockFeatures, add_context, describe_blocks
from gleanery.extract.content.parts import PageParts
from gleanery.extract.content.preparation import prepare_page
from gleanery.extract.content.rendering import render_blocks
from gleanery.extract.content.selection import ContentModels, select_blocks
from gleanery.extract.weights import LinearModel
from gleanery.html.document import Document

# fmt: off
BLOCK_PRIOR = {
    "bias": 0.3, "length": 0.4, "links": -0.7, "jump_links": -1.0, "is_sentence": 0.3,
    "is_cut_short": -1.0, "is_stock_phrase": -2.0, "is_price": 0.5, "is_hidden": -1.0,
    "is_heading": 0.7, "is_list_item": 0.3, "is_cell": 0.3, "is_paragraph": 0.3, "is_code": 2.0,
    "is_repeated": -0.5, "was_seen": -1.5, "path_prose": 1.5, "is_title": 3.0, "before_title": -1.5,
    "near_links": -0.7, "around_links": -0.7, "region_links": -0.5,
    "near_prose": 0.2, "around_prose": 0.2, "region_prose": 0.2,
    "outside_main": -1.5, "in_sign_up": -1.5, "in_closing_section": -2.0, "in_card": -0.3,
    "in_main_list": 3.0, "beside_main_list": 0.0, "other_product": -1.5, "product_review": -1.5,
    "in_table": 1.5, "is_link_run": -2.0,
    "in_post": 1.0, "beside_posts": -0.5, "is_about_site": -1.5, "named_consent": -4.0,
    "in_nav": -2.5, "in_footer": -2.5, "in_header": -1.0, "in_aside": -1.5,
    "in_form": -1.0, "in_blockquote": 0.0, "in_button": -1.5,
    "named_menu": -1.5, "named_footer": -2.0, "named_header": -0.5, "named_sidebar": -1.2,
    "named_related": -2.0, "named_comments": -3.0, "named_reviews": -1.0, "named_share": -1.5,
    "named_promotion": -1.5, "named_overlay": -2.5, "named_byline": -1.5, "named_contents": -1.0,
    "named_control": -1.2, "named_caption": -0.7, "named_carousel": -0.5, "named_card": -0.2,
    "named_text": 0.7, "named_body": 0.8,
}
CONTEXT_PRIOR = {name: weight * 0.7 for name, weight in BLOCK_PRIOR.items()} | {
    "bias": -1.5, "first_score": 0.5, "best_score": -1.0, "in_core": 1.0, "in_container": 1.0,
    "text_before": 0.5, "text_after": 0.5, "text_on_both_sides": 1.0, "heads_text": 1.5,
    "near_score": 0.7, "around_score": 0.5, "region_score": 0.3,
    "page_is_article": -0.5, "outside_article": -1.0, "card_by_article": -1.0,
}
# fmt: on
_STRENGTH = 25.0
_SHINGLE = 4
_SAMPLES = 300
_PICTURES_AND_ADDRESSES = re.compile(r"!\[[^\]]*\]\([^)]*\)|(?<=\])\([^)]*\)")


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def word_f1(found: str, wanted: str) -> float:
    got, expected = Counter(split_words(found)), Counter(split_words(wanted))
    return 2 * (got & expected).total() / (got.total() + expected.total() or 1)


class LabelledPage:
    def __init__(self, saved: SavedPage) -> None:
        self.url, self.site, self.text = saved.url, saved.site, saved.labels["text"]
        document = Document(saved.html, saved.url, encoding=saved.labels.get("encoding"))
        self.page = BlockPage(prepare_page(document))
        self.parts = PageParts(self.page)
        self.features = describe_blocks(self.page, self.parts)
        self.right = self._label_blocks()

    def _label_blocks(self) -> list[bool]:
        """A block is content if the label has its runs of words, and as often as it has them."""
        wanted = split_words(self.text)
        runs = set(zip(*(wanted[n:] for n in range(_SHINGLE)), strict=False))
        lines = {tuple(split_words(line)) for line in self.text.splitlines()}
        blocks = [tuple(split_words(block.text)) for block in self.page.blocks]
        words = [word for block in blocks for word in block]
        covered = np.zeros(len(words) + 1)
        for at in range(len(words)):
            if tuple(words[at : at + _SHINGLE]) in runs:
                covered[at : at + _SHINGLE] = 1
        spans, start = [], 0
        for block in blocks:
            spans.append((start, start := start + len(block)))
        nearby = [covered[max(start - 30, 0) : end + 30].mean() for start, end in spans]
        right, used, joined = [False] * len(blocks), Counter[str](), f" {' '.join(wanted)} "
        for at in sorted(range(len(blocks)), key=lambda at: -nearby[at]):
            (start, end), text = spans[at], f" {' '.join(blocks[at])} "
            is_line = blocks[at] in lines and nearby[at] > 0.1
            if end > start and (is_line or covered[start:end].mean() > 0.6):
                used[text] += 1
                right[at] = used[text] == 1 or used[text] <= joined.count(text)
        return right

    def sample(self, features: Sequence[BlockFeatures]) -> Candidates:
        """Evenly spaced through the text, so that a block counts nearly as much as its words."""
        ends = np.cumsum([block.length**0.75 for block in self.page.blocks])
        chosen = np.searchsorted(ends, (np.arange(_SAMPLES) + 0.5) * ends[-1] / _SAMPLES)
        return Candidates(self.site, [features[n] for n in chosen], [self.right[n] for n in chosen])

    def in_context(self, alone: LinearModel) -> list[BlockFeatures]:
        features = [dict(one) for one in self.features]
        add_context(self.page, features, list(map(alone.probability, features)))
        return features

    def score(self, models: ContentModels) -> float:
        blocks = select_blocks(self.page, self.parts, models)
        markdown = render_blocks(self.page, self.parts, blocks)
        return word_f1(_PICTURES_AND_ADDRESSES.sub(" ", markdown), self.text)


def fit(pages: Sequence[LabelledPage]) -> ContentModels:
    pages = [page for page in pages if any(page.right)]
    alone = LinearModel(fit_each([p.sample(p.features) for p in pages], BLOCK_PRIOR, _STRENGTH))
    in_context = [page.sample(page.in_context(alone)) for page in pages]
    return ContentModels(alone, LinearModel(fit_each(in_context, CONTEXT_PRIOR, _STRENGTH)))


def score_left_out(pages: Sequence[LabelledPage]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for sites in site_folds([page.site for page in pages]):
        models = fit([page for page in pages if page.site not in sites])
        scores |= {page.url: page.score(models) for page in pages if page.site in sites}
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--leave-out", action="store_true")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the pages under 0.8")
    arguments = parser.parse_args()
    pages = [LabelledPage(saved) for saved in read_saved_pages(arguments.folder)]
    if arguments.leave_out:
        scores = score_left_out(pages)
    else:
        models = fit(pages)
        for name, model in zip(("block", "context"), models, strict=True):
            path = Path(content.__file__).with_name(f"{name}_weights.toml")
            write_weights(path, model.weights, "benchmarks.content")
        scores = {page.url: page.score(models) for page in pages}
    for url, score in scores.items():
        if arguments.verbose and score < 0.8:
            print(f"{score:.2f} {url}")
    print(f"Word F1 {mean(scores.values()):.3f} on {len(pages)} pages")


if __name__ == "__main__":
    main()
