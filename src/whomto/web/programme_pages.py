"""The admin's checklist, programmes and outcomes."""

from dataclasses import asdict
from io import BytesIO
from typing import Annotated, Any

from fastapi import BackgroundTasks, Depends, Form, Request, Response

from whomto.errors import InputError
from whomto.introductions.options import LARGEST_TABLE
from whomto.introductions.outcomes import WHOLE_TIME, discreet
from whomto.introductions.programme import Programme
from whomto.privacy.totals import FEWEST
from whomto.store.output import write_csv
from whomto.web.routes import Space, redirect, render, router
from whomto.workspace import Workspace

pages = router("admin", "/admin")

Text = Annotated[str, Form()]

_FIELDS = asdict(Programme()).keys() - {"id", "on"}
_FLAGS = ("sign_up", "across", "hours", "newcomers")


async def _settings(request: Request) -> dict[str, Any]:
    """Return the programme's form. A box that is not ticked is not sent."""
    form = await request.form()
    settings: dict[str, Any] = {name: str(form[name]) for name in _FIELDS if name in form}
    slots = [line for line in settings.get("slots", "").splitlines() if line.strip()]
    return settings | {name: name in form for name in _FLAGS} | {"slots": slots}


Settings = Annotated[dict[str, Any], Depends(_settings)]


@pages.get("/start")
def checklist(request: Request, workspace: Space, tested: bool = False) -> Response:
    steps = workspace.checklist.steps()
    waiting = workspace.mail.invitations() if steps.has_data and steps.url else None
    return render(request, "start.html", steps=steps, waiting=waiting, example=workspace.mail.example(), tested=tested)


@pages.post("/start/address")
def set_address(workspace: Space, url: Text) -> Response:
    workspace.checklist.set_url(url)
    return redirect("/admin/start")


@pages.post("/start/test")
def test_mail(workspace: Space, address: Text) -> Response:
    workspace.checklist.test_mail(address)
    return redirect("/admin/start?tested=true")


@pages.post("/start/invitations")
def invite(workspace: Space, later: BackgroundTasks) -> Response:
    workspace.scheduler.ask("invitations")
    later.add_task(workspace.scheduler.run)
    return redirect("/admin/start#invitations")


@pages.get("/programmes")
def programmes(request: Request, workspace: Space) -> Response:
    if not workspace.has_data():
        return redirect("/admin/start")
    found = [(each, workspace.programmes.outlook(each.id)) for each in workspace.programmes.all()]
    failed = [task for task in workspace.scheduler.tasks() if task.state == "failed" and task.kind != "make"]
    return render(request, "admin_programmes.html", programmes=found, failed=failed[:3])


@pages.get("/programmes/new")
def new(request: Request, workspace: Space, preset: str = "coffee") -> Response:
    return _form(request, workspace, workspace.programmes.preset(preset), None)


@pages.post("/programmes/new")
def create(request: Request, workspace: Space, settings: Settings) -> Response:
    try:
        programme = workspace.programmes.create(**{"name": ""} | settings)
    except InputError as error:
        return _form(request, workspace, settings, None, error)
    return redirect(f"/admin/programmes/{programme.id}")


@pages.get("/programmes/{number}")
def programme(request: Request, workspace: Space, number: int) -> Response:
    found, tasks = workspace.programmes.get(number), workspace.scheduler.tasks()
    return render(
        request,
        "admin_programme.html",
        programme=found,
        outlook=workspace.programmes.outlook(number),
        rounds=[each.discreet() for each in reversed(workspace.rounds.all(number))],
        failed=next((t for t in tasks if (t.kind, t.subject, t.state) == ("make", str(number), "failed")), None),
        steps=workspace.checklist.steps(),
    )


@pages.get("/programmes/{number}/settings")
def edit(request: Request, workspace: Space, number: int) -> Response:
    return _form(request, workspace, asdict(workspace.programmes.get(number)), number)


@pages.post("/programmes/{number}/settings")
def change(request: Request, workspace: Space, number: int, settings: Settings) -> Response:
    try:
        workspace.programmes.change(number, **settings)
    except InputError as error:
        return _form(request, workspace, settings, number, error)
    return redirect(f"/admin/programmes/{number}")


@pages.post("/programmes/{number}/switch")
def switch(workspace: Space, number: int, on: Annotated[bool, Form()]) -> Response:
    workspace.programmes.change(number, on=on)
    return redirect(f"/admin/programmes/{number}")


@pages.post("/programmes/{number}/draft")
def draft(workspace: Space, number: int) -> Response:
    return redirect(f"/admin/rounds/{workspace.rounds.pair(programme=number, draft=True, fewest=FEWEST).numbers[0]}")


@pages.post("/programmes/{number}/delete")
def delete(workspace: Space, number: int) -> Response:
    workspace.programmes.delete(number)
    return redirect("/admin/programmes")


@pages.get("/outcomes")
def outcomes(request: Request, workspace: Space) -> Response:
    rows = discreet(workspace.outcomes()).to_dicts() if workspace.has_data() else []
    wholes = [row for row in rows if row["month"] == WHOLE_TIME]
    found = [(whole, [r for r in rows if r["programme"] == whole["programme"] and r is not whole]) for whole in wholes]
    return render(request, "outcomes.html", programmes=found)


@pages.get("/outcomes.csv")
def outcomes_file(workspace: Space) -> Response:
    write_csv([discreet(workspace.outcomes())], file := BytesIO())
    disposition = {"content-disposition": 'attachment; filename="outcomes.csv"'}
    return Response(file.getvalue(), headers=disposition, media_type="text/csv")


def _form(
    request: Request, workspace: Workspace, given: dict[str, Any], number: int | None, error: InputError | None = None
) -> Response:
    context = {"given": given, "number": number, "error": error, "names": workspace.programmes.names()}
    return render(request, "programme_form.html", status_code=400 if error else 200, largest=LARGEST_TABLE, **context)
