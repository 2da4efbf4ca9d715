"""What an admin can do, as JSON. Nothing here tells one person's feedback or activity."""

from typing import Annotated, Any, Literal

from fastapi import File, Form, HTTPException, UploadFile
from pydantic import Field, TypeAdapter

from whomto.errors import ConfirmationError, InputError
from whomto.ingest.readers import ColumnRead, FileRead
from whomto.ingest.status import WorkspaceStatus
from whomto.lists.building import Built
from whomto.lists.jobs import Job, State
from whomto.privacy.totals import Totals
from whomto.store.settings import Settings
from whomto.web.administration import Admin, lifespan
from whomto.web.routes import UPLOAD_LIMIT, Space, Strict, router

api = router("admin", "/api/admin", tag="Admin")
api.lifespan_context = lifespan


class Upload(Strict):
    files: Annotated[list[UploadFile], File()]
    """Tables, exports or zips. They are deleted once they are read."""
    source: str | None = None
    """Replace all of this source, and add to the others."""
    encoding: str | None = None
    dates: Literal["day-first", "month-first"] | None = None
    columns: list[str] = Field([])
    """Each like manager_id=Boss: a column, and your heading for it."""
    kind: Literal["people", "attendees", "follows", "messages"] | None = None
    """What a sheet is, if its columns fit two tables."""
    since: str | None = None
    """Leave out earlier messages and posts."""
    private: bool = False
    """Read private channels and direct messages too."""
    dry_run: bool = False
    force: bool = False
    """Import even if most people would go. Without it, that is answered with 409."""


class ImportSummary(Strict):
    files: list[FileRead]
    replaced: dict[str, int]
    """The earlier rows of each table that went."""
    tables: dict[str, int]
    """The rows that each table now has."""
    people: int
    notes: list[str]
    advice: str | None
    columns: list[ColumnRead]
    """What each column of the sheets was taken for."""
    listed: int
    """The people on the list, each counted once."""


class _Progress(Strict):
    state: State
    """idle if none has run since the server started."""
    stage: str
    done: int
    total: int
    """The steps of this stage."""
    error: str | None


class Build(_Progress):
    result: Built | None


class Evaluation(_Progress):
    result: dict[str, Any] | None
    """As `whomto evaluate --json` prints it."""


class Homepage(Strict):
    person: str
    name: str
    affiliation: str | None
    status: Literal["given", "sure", "waiting", "accepted", "rejected"]
    url: str
    title: str | None
    chance: float | None
    doubt: str | None


class Review(Strict):
    person: str
    accept: list[str] = Field([])
    reject: list[str] = Field([])


class _Pair(Strict):
    kind: Literal["person", "entity"]
    left: str
    right: str | None = None
    """None for a chat account that resembles nobody."""


class Duplicate(_Pair):
    left_name: str
    right_name: str | None
    why: str


class Resolution(_Pair):
    same: bool | None
    """None takes an earlier decision back."""


class NewSettings(Strict):
    opt_in: bool
    """Whether people stay out until they agree."""


_HOMEPAGES = TypeAdapter(list[Homepage])


@api.get("/status")
def status(workspace: Space) -> WorkspaceStatus:
    """The sources, what each signal has to work with, and what would help most."""
    return workspace.status()


@api.get("/totals")
def totals(workspace: Space) -> Totals:
    """How many take part, and how much feedback they gave. Answers, pauses and opt-outs are rounded down to fives."""
    return workspace.totals().discreet()


@api.post("/import", max_body_size=UPLOAD_LIMIT)
def import_(admin: Admin, upload: Annotated[Upload, Form(media_type="multipart/form-data")]) -> ImportSummary:
    """Import files, and start a build."""
    if not all("=" in pair for pair in upload.columns):
        raise InputError("Write each of `columns` as the column and then your heading, like manager_id=Boss.")
    columns: dict[str, list[str]] = {}
    for column, heading in (pair.split("=", 1) for pair in upload.columns):
        columns.setdefault(column, []).append(heading)
    try:
        imported = admin.upload(upload.files, columns=columns, **upload.model_dump(exclude={"files", "columns"}))
    except ConfirmationError as error:
        raise HTTPException(409, f"{error.question} Nothing was changed. If that is right, send force=true.") from error
    return ImportSummary.model_validate(imported)


@api.delete("/sources/{source:path}")
def remove(admin: Admin, source: str) -> ImportSummary:
    """Take a source out, and start a build."""
    return ImportSummary.model_validate(admin.remove(source))


@api.post("/build", status_code=202)
def start_build(workspace: Space) -> Build:
    """Start a build, unless one is running. It goes live when it is done."""
    return Build.model_validate(workspace.builds.start())


@api.get("/build")
def build(workspace: Space) -> Build:
    """How the latest build is going."""
    return Build.model_validate(workspace.builds.job)


@api.post("/evaluate", status_code=202)
def start_evaluation(workspace: Space) -> Evaluation:
    """Start testing the methods on the data's own past, unless that is running."""
    return _evaluation(workspace.evaluations.start())


@api.get("/evaluate")
def evaluation(workspace: Space) -> Evaluation:
    """How the latest evaluation is going, and what it found."""
    return _evaluation(workspace.evaluations.job)


@api.get("/homepages")
def homepages(admin: Admin, person: str | None = None, decided: bool = False) -> list[Homepage]:
    """The pages that wait for review, those that were decided on, or all of one person's."""
    return _HOMEPAGES.validate_python(admin.homepages(person, decided=decided))


@api.post("/homepages")
def review(workspace: Space, given: Review) -> list[Homepage]:
    """Accept or reject addresses as one person's. It returns all of theirs."""
    rows = workspace.profiles.review(given.person, accept=given.accept, reject=given.reject)
    return _HOMEPAGES.validate_python(rows.to_dicts())


@api.get("/duplicates")
def duplicates(workspace: Space, decided: bool = False) -> list[Duplicate]:
    """People and entities that may be one, or those that have been decided."""
    return [Duplicate(**row) for row in workspace.duplicates(decided=decided).to_dicts()]


@api.post("/duplicates", status_code=204)
def resolve(admin: Admin, given: Resolution) -> None:
    """Say whether two are one. Lists follow at the next build."""
    admin.resolve(given.kind, given.left, given.right, given.same)


@api.get("/settings")
def settings(workspace: Space) -> Settings:
    """The public address, and whether people must agree first."""
    return workspace.settings()


@api.put("/settings")
def change_settings(workspace: Space, new: NewSettings) -> Settings:
    """Switch opt-in on or off. It holds from the next request on."""
    return workspace.settings(opt_in=new.opt_in)


def _evaluation(job: Job) -> Evaluation:
    return Evaluation(**vars(job) | {"result": job.result and job.result.to_dict()})
