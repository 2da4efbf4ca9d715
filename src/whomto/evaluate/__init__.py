"""How good the lists are on the user's own data: a backtest, and the experiments of both papers."""

from whomto.evaluate.experiments import evaluate
from whomto.evaluate.results import Evaluation

__all__ = ["Evaluation", "evaluate"]
