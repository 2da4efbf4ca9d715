"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

DATA = Path("whomto-data")

Folder = Annotated[
    Path, Option("-w", "--workspace", envvar="WHOMTO_WORKSPACE", metavar="DIR", help="The workspace's folder.")
]
Threads = Annotated[
    int | None, Option(min=1, envvar="WHOMTO_THREADS", metavar="N", help="Cores to use. By default, all allowed.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

Person = Annotated[str, Argument(metavar="A", help="Whose list: an id, an e-mail or a name.")]
Candidate = Annotated[str, Argument(metavar="B", help="The other person.")]

Length = Annotated[int, Option("-k", min=1, metavar="N", help="The length of a list.")]
Goal = Annotated[
    Literal["connect", "discover"],
    Option(help="connect: the links most likely to form. discover: people whom one would not meet anyway."),
]
IncludeKnown = Annotated[bool, Option("--include-known", help="Also list those whom one already knows.")]
Same = Annotated[list[str] | None, Option(metavar="WHAT", help="Only the same department, country or institution.")]
Other = Annotated[list[str] | None, Option(metavar="WHAT", help="Only another department, country or institution.")]
Group = Annotated[str | None, Option(metavar="NAME", help="Only members of this group.")]
