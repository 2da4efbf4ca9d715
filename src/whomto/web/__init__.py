"""The web app and the HTTP API, both thin over `Workspace`."""
