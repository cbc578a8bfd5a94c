"""Fuzzes one parser, guided by coverage. It needs `pip install atheris`. In `tests`:

    python -m support.fuzzing urls|values|listings|files FOLDER -max_total_time=600

FOLDER keeps what it has tried, and any input that fails. Add such a one to `test_any_input.py`.
"""

import sys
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
    atheris.Setup([sys.argv[0], *usual, *flags, str(tried)], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
