"""Numbers clusters so that those of an earlier run keep their numbers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count


def number_clusters(
    clusters: Sequence[Sequence[int]], earlier: Sequence[int | None], highest_used: int = 0
) -> list[int]:
    """A number for each cluster, given the records in each and each record's earlier number.

    Of a cluster that split, the largest part keeps the number. Of clusters that joined, the lowest
    number stays. A new cluster gets a number above every earlier one, so a gap is never filled.
    """
    parts: dict[int, Counter[int]] = defaultdict(Counter)
    for place, members in enumerate(clusters):
        for record in members:
            if (number := earlier[record]) is not None:
                parts[number][place] += 1
    kept: dict[int, int] = {}
    for number in sorted(parts):
        kept.setdefault(parts[number].most_common(1)[0][0], number)
    unused = count(max([highest_used, *parts]) + 1)
    return [kept[place] if place in kept else next(unused) for place in range(len(clusters))]
