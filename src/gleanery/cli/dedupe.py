"""`gleanery dedupe`."""

import typer

commands = typer.Typer()
