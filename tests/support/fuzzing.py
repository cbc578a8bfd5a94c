"""Fuzzes one parser, guided by coverage. It needs `pip install atheris`. In `tests`:

    python -m support.fuzzing urls|values|listings|files FOLDER -max_total_time=600

FOLDER keeps what it has tried. It prints each input that fails: add that to `test_any_input.py`.
"""

import sys
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["gleanery"]):
    from support.properties import CHECKS


def main(name, folder, *flags):
    check, pieces = next(pair for pair in CHECKS.items() if pair[0].__name__ == name)
    tried, words = Path(folder, "tried"), Path(folder, "words")
    tried.mkdir(parents=True, exist_ok=True)
    escaped = ("".join(f"\\x{byte:02x}" for byte in piece[:64]) for piece in pieces)
    words.write_text("".join(f'"{piece}"\n' for piece in escaped))
    usual = [f"-dict={words}", f"-artifact_prefix={folder}/", "-timeout=20", "-len_control=20"]
    places = set()

    def attempt(given):
        try:
            check(given)
        except Exception as error:  # noqa: BLE001  each place is told of once, and it goes on
            if (place := str(traceback.extract_tb(error.__traceback__)[-2:])) not in places:
                places.add(place)
                print(f"FAILED {given!r}\n{traceback.format_exc(-4)}", flush=True)

    atheris.Setup([sys.argv[0], *usual, *flags, str(tried)], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
