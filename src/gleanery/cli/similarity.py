"""`gleanery similarity`."""

import typer

commands = typer.Typer()
