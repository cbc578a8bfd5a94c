"""Pairs the columns of lists that have the same headers, as two exports of one table do."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from gleanery.matching.linking.likeness import (
    ENOUGH_PAIRS,
    PairedValues,
    overlap,
)
from gleanery.matching.linking.links import Link
from gleanery.matching.linking.shared import Shared
from gleanery.matching.linking.topics import header_likeness


def are_namesakes(a: Shared, b: Shared) -> bool:
    return any(f.columns == g.columns and f.header == g.header for f in a.fields for g in b.fields)


def have_one_layout(left: Sequence[Shared], right: Sequence[Shared], links: Sequence[Link]) -> bool:
    """Whether the lists are exports of one table. Headers such as `col7` cannot show that alone."""
    pairs = [(a, b) for a, b in product(left, right) if are_namesakes(a, b)]
    if len(pairs) < 0.9 * max(min(len(left), len(right)), 2):
        return False
    named = sum(header_likeness(a.fields[0].header, b.fields[0].header) > 0 for a, b in pairs)
    kept = sum(are_namesakes(*link.sides) for link in links)
    is_alike = sum(a.form == b.form for a, b in pairs) >= 0.7 * len(pairs)
    return 2 * named > len(pairs) or (is_alike and 2 * kept >= len(links))


def prefer_namesakes(
    proposed: Sequence[Link], left: Sequence[Shared], right: Sequence[Shared], values: PairedValues
) -> list[Link]:
    """In one layout each column goes with its namesake, unless the values plainly say otherwise."""
    links = {
        (link.sides[0], link.sides[1]): link for link in proposed if are_namesakes(*link.sides)
    }
    for a, b in product(left, right):
        is_free = a.rule is None and b.rule is None and (a, b) not in links
        if is_free and are_namesakes(a, b) and "id" not in (a.form, b.form, *a.topics):
            score = 0.4 + overlap(a.vocabulary, b.vocabulary)
            links[a, b] = Link([a, b], "headers", score, values.agreement(a, b), 1)
    scores = {side: link.score for link in links.values() for side in link.sides}
    namesakes = dict(links.keys()) | {b: a for a, b in links}
    offered = {tuple(link.sides) for link in proposed}

    def is_plain(link: Link) -> bool:
        a, b = link.sides
        if a.rule is not None or b.rule is not None:
            return True
        if scores.keys().isdisjoint(link.sides):
            return link.basis != "kind"
        is_swap = (namesakes.get(b), namesakes.get(a)) in offered
        if not is_swap and link.agreement.agreeing < ENOUGH_PAIRS:
            return False
        is_varied = len(a.vocabulary | b.vocabulary) > 3
        rivals = [scores[side] for side in link.sides if side in scores]
        return is_varied and link.score > max(rivals) + (0.3 if link.basis == "values" else 0)

    others = [link for link in proposed if tuple(link.sides) not in links]
    # Where one half of a swap is plain, the other half is what is left.
    reserves = [
        replace(link, score=-1 / (1 + link.score))
        for link in others
        if not is_plain(link) and all(side in scores for side in link.sides)
    ]
    return [*links.values(), *filter(is_plain, others), *reserves]
