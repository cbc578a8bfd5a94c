"""`gleanery crawl`, and the commands on crawls."""

import typer

commands = typer.Typer()
