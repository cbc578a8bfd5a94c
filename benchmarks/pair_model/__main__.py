"""Fits the matcher's pair model and writes it into the package.

FOLDER has a folder for each labelled table, with `records.csv` and `truth.csv`.
docs/internals/accuracy.md lists those that the shipped model was fitted on. With --leave-out
nothing is written: each table is scored by a model that was fitted without it, and without any
table cut from it.
"""

import json
import os
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from statistics import mean

import gleanery.matching.scoring
from benchmarks.generated_tables import FAMILIES

from .evaluation import ANSWERS, BANDS, Result, leave_out
from .examples import Source, collect_examples
from .fitting import fit_trees


def print_means(results: list[Result]) -> None:
    repeating = [result for result in results if result.f1]
    precisions = [result.precision for result in repeating]
    print(f"Precision: mean {mean(precisions):.3f}, lowest {min(precisions):.3f}")
    for place, answers in enumerate((0, *ANSWERS)):
        print(f"Mean F1, {answers} answers: {mean(r.f1[place] for r in repeating):.3f}")
    if alone := [result.alone for result in results if not result.f1]:
        print(f"Distinct rows left alone: {mean(alone):.3f}")
    for place, (low, high) in enumerate(pairwise(BANDS)):
        if shares := [s for r in results if (s := r.true_shares[place]) is not None]:
            print(f"True from {low} to {min(high, 1)}: {mean(shares):.3f} ({len(shares)} tables)")


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.pair_model", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--leave-out", action="store_true")
    arguments = parser.parse_args()
    folders = sorted(file.parent for file in arguments.folder.glob("*/truth.csv"))
    if not folders:
        parser.error(f"{arguments.folder} has no folder with a truth.csv")
    sources: list[Source] = [*folders, *FAMILIES]
    os.environ["OMP_NUM_THREADS"] = "1"  # each core has a process of its own
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        examples = dict(zip(sources, pool.map(collect_examples, sources), strict=True))
        if not arguments.leave_out:
            trees = fit_trees([some for found in examples.values() for some in found])
            file = Path(gleanery.matching.scoring.__file__).with_name("pair_model.json")
            file.write_text(json.dumps(asdict(trees), separators=(",", ":")) + "\n")
            return
        results = []
        scored = pool.map(partial(leave_out, examples), folders)
        for folder, result in zip(folders, scored, strict=True):
            results.append(result)
            f1 = " ".join(f"{score:.3f}" for score in result.f1)
            said = (
                f"precision {result.precision:.3f}, F1 {f1}" if f1 else f"{result.alone:.3f} alone"
            )
            print(f"{folder.name:20} {said}; above 0.95: {result.true_shares[-1]}", flush=True)
    print_means(results)


if __name__ == "__main__":
    main()
