"""The commands for rounds of introductions."""

from typer import Typer

app = Typer()
