"""`./run test`: installs what the tests need where it can, then runs every check."""

import os
import subprocess
import sys
from pathlib import Path

from support import programs

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
IN_PARALLEL = ["-n", str(min(4, (os.cpu_count() or 1) + 1))]
PURE = [f"tests/{package}" for package in ("core", "html", "extract", "matching", "files")]


def main(arguments):
    checks = [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["lint-imports"]]
    if "--quick" in arguments:
        arguments.remove("--quick")
        checks.append(["pytest", "-m", "not slow", *(arguments or [*IN_PARALLEL, *PURE])])
    else:
        programs.install_missing()
        checks += [["mypy"], ["pytest", *(arguments or IN_PARALLEL)]]
    failed = []
    for tool, *flags in checks:
        print(f"== {tool} {' '.join(flags)}", flush=True)
        if subprocess.run([BIN / tool, *flags], cwd=ROOT).returncode:
            failed.append(tool)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
