"""`apt-cache dumpavail | python -m benchmarks.relevance`"""

import sys
from statistics import mean

from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.relevance.debian import cases_in
from gleanery import score_links

THRESHOLD = 0.3


def main() -> None:
    print(f"{'topic':12} {'links':>5}   AUC    F1  kept of: relevant  near   far")
    rows = []
    for case in cases_in(sys.stdin.read()):
        scores, third = score_links(case.links, case.topic), len(case.links) // 3
        kept = [score >= THRESHOLD for score in scores]
        shares = [mean(kept[start : start + third]) for start in (0, third, 2 * third)]
        rows.append([roc_auc_score(case.relevant, scores), f1_score(case.relevant, kept), *shares])
        _show(case.name, len(scores), rows[-1])
    _show("mean", "", [mean(column) for column in zip(*rows, strict=True)])


def _show(name: str, count: int | str, figures: list[float]) -> None:
    print("{:12} {:>5} {:5.3f} {:5.3f} {:18.2f} {:5.2f} {:5.2f}".format(name, count, *figures))


main()
