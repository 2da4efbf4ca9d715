"""Made-up but believable data. The same size and seed give the same tables."""

from whomto.demo.firm import company
from whomto.demo.meeting import conference

__all__ = ["company", "conference"]
