"""The app, put together from the routers of its modules."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.routing import iter_route_contexts
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

import whomto
from whomto.web.attempts import new_limiter
from whomto.web.batches import Batches
from whomto.web.edge import Edge
from whomto.web.failures import handle_failures
from whomto.web.guard import GuardedRoute
from whomto.web.oidc_pages import add_provider
from whomto.web.routes import BODY_LIMIT, router
from whomto.web.shedding import Shedding
from whomto.workspace import Workspace

_HERE = Path(__file__).parent
_FILES = StaticFiles(directory=_HERE / "static")

basics = router("open")


@basics.get("/healthz")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@basics.get("/static/{name}")
async def static_file(request: Request, name: str) -> Response:
    response = await _FILES.get_response(name, request.scope)
    response.headers["cache-control"] = "no-cache"
    return response


def create_app(workspace: Workspace) -> ASGIApp:
    """The ASGI app. Open the workspace with `serving=True`."""
    return Edge(Shedding(routed_app(workspace)), workspace)


def routed_app(workspace: Workspace) -> FastAPI:
    app = FastAPI(
        title="whomto",
        version=whomto.__version__,
        openapi_url=None,
        redirect_slashes=False,
        max_body_size=BODY_LIMIT,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # They would record the keys of links.
    )
    app.state.workspace = workspace
    app.state.principals = Batches(workspace.access.principals, linger=0.015)
    app.state.lists = Batches(workspace.list_pages)
    app.state.limiter = new_limiter()
    add_provider(app)
    handle_failures(app)
    for routes in (*_routers(), basics):
        app.include_router(routes)
    for route in iter_route_contexts(app.routes):
        if not isinstance(route.original_route, GuardedRoute):
            raise TypeError(f"{route.path} has no audience. Make its router with whomto.web.routes.router.")
    return app


def _routers() -> Iterator[APIRouter]:
    names = [module.name for module in pkgutil.iter_modules([str(_HERE)]) if module.name.endswith(("_pages", "_api"))]
    for name in sorted(names, key=lambda name: name != "list_pages"):  # Routes are tried in turn.
        values = vars(import_module(f"whomto.web.{name}")).values()
        yield from (value for value in values if isinstance(value, APIRouter))
