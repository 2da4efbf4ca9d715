"""The command that sends mail."""

from typer import Typer

app = Typer()
