"""Starts the `gleanery` command."""

import sys

_INTERRUPTED = 130


def start() -> None:
    try:
        from gleanery.cli.main import main
    except KeyboardInterrupt:  # Typer answers Ctrl-C the same way, but only once it is loaded
        sys.exit(_INTERRUPTED)
    main()


if __name__ == "__main__":
    start()
