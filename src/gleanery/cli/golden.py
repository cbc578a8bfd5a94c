"""`gleanery golden`."""

import typer

commands = typer.Typer()
