"""The healing benchmark. README.md, beside this file, has the method."""

from benchmarks.healing.cases import Result, run_case
from benchmarks.healing.catalog import LISTINGS
from benchmarks.healing.scenario import EXTRAS, REDESIGNS

__all__ = ["EXTRAS", "LISTINGS", "REDESIGNS", "Result", "run_case"]
