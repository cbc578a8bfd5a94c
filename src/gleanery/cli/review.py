"""`gleanery review`."""

import typer

commands = typer.Typer()
