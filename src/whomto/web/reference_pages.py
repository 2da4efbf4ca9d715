"""The OpenAPI schema, and a page made from it. The usual viewers need scripts and styles that our policy forbids."""

from collections import defaultdict
from typing import Any

from fastapi import Request, Response

from whomto.web.routes import render, router

pages = router("signed-in")


@pages.get("/api/openapi.json")
def schema(request: Request) -> dict[str, Any]:
    return request.app.openapi()


@pages.get("/api/docs")
def reference(request: Request) -> Response:
    openapi, sections = schema(request), defaultdict(list)
    for path, methods in openapi["paths"].items():
        for method, operation in methods.items():
            sections[operation["tags"][0]].append((method.upper(), path, operation))
    ordered = dict(sorted(sections.items(), key=lambda section: section[1][0][1].startswith("/api/admin")))
    return render(request, "reference.html", sections=ordered, shapes=openapi["components"]["schemas"])
