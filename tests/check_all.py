"""`./run test`: installs what the tests need where it can, then runs every check."""

import os
import subprocess
import sys
from pathlib import Path

from support import programs

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent


def main(pytest_arguments):
    programs.install_missing()
    checks = [
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["mypy"],
        ["lint-imports"],
        ["pytest", *(pytest_arguments or ["-n", str(min(4, (os.cpu_count() or 1) + 1))])],
    ]
    failed = []
    for tool, *arguments in checks:
        print(f"== {tool} {' '.join(arguments)}", flush=True)
        if subprocess.run([BIN / tool, *arguments], cwd=ROOT).returncode:
            failed.append(tool)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
