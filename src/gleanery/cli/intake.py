"""`gleanery import` and `gleanery types`."""

import typer

commands = typer.Typer()
