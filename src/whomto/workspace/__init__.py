"""Storage, people's choices, and the API that ties the rest together."""

from whomto.workspace.memory import fit
from whomto.workspace.recommender import Recommender
from whomto.workspace.workspace import Workspace

__all__ = ["Recommender", "Workspace", "fit"]
