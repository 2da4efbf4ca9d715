"""The commands for settings and for people's own choices."""

from typer import Typer

app = Typer()
