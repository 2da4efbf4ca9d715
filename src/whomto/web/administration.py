"""What the admin's pages and the admin's JSON routes share: the jobs, and the changes that lead on to a build."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request, UploadFile

from whomto.errors import WorkspaceError
from whomto.web.jobs import Runner
from whomto.web.uploads import delete_leftovers, import_uploads
from whomto.workspace import Workspace
from whomto.workspace.importing import Imported


class Administration:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.build, self.evaluation = Runner("build", workspace.path), Runner("evaluation", workspace.path)

    def has_data(self) -> bool:
        return bool((pointer := self.workspace._store.pointer()) and pointer.tables)

    def is_built(self) -> bool:
        """Whether the lists are made from the latest data."""
        return bool((pointer := self.workspace._store.pointer()) and "build" in pointer.derived)

    def upload(self, files: Sequence[UploadFile], *, dry_run: bool, **options: Any) -> Imported:
        imported = import_uploads(self.workspace, files, dry_run=dry_run, **options)
        return imported if dry_run else self._then_build(imported)

    def remove(self, source: str) -> Imported:
        return self._then_build(self.workspace.remove(source))

    def homepages(self, person: str | None) -> list[dict[str, Any]]:
        """Without a list of people, nothing waits."""
        with suppress(WorkspaceError):
            return self.workspace.profiles.review(person).to_dicts()
        return []

    def _then_build(self, imported: Imported) -> Imported:
        if imported.tables:
            self.build.start(again=True)
        return imported


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    delete_leftovers(app.state.workspace.path)
    yield


async def _administration(request: Request) -> Administration:
    state = request.app.state
    if not hasattr(state, "administration"):
        state.administration = Administration(state.workspace)
    return state.administration


Admin = Annotated[Administration, Depends(_administration)]
