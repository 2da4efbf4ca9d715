"""Minimise a smooth convex function of some dozens of weights.

SciPy's optimisers take ten times as long to import as these fits take to run.
"""

from collections.abc import Callable

import numpy as np

from whomto.engine.kernels.arrays import Array

_MOST_STEPS, _MOST_HALVINGS = 100, 30
_TOLERANCE = 1e-6  # Of the cost. A step that gains less is the last.


def minimise(cost: Callable[[Array], tuple[float, Array]], size: int) -> Array:
    """Return the weights with the least cost, by BFGS from zero. `cost` returns its value and its gradient."""
    weights = np.zeros(size)
    value, gradient = cost(weights)
    inverse_hessian = np.eye(size) / max(float(np.linalg.norm(gradient)), 1)
    for _ in range(_MOST_STEPS):
        step = -inverse_hessian @ gradient
        for _ in range(_MOST_HALVINGS):
            next_value, next_gradient = cost(weights + step)
            if next_value <= value + 0.1 * (step @ gradient):
                break
            step = step / 2
        else:
            break
        weights, change = weights + step, next_gradient - gradient
        if value - next_value <= _TOLERANCE * max(abs(value), 1) or (curvature := step @ change) <= 0:
            break
        across = np.eye(size) - np.outer(step, change) / curvature
        inverse_hessian = across @ inverse_hessian @ across.T + np.outer(step, step) / curvature
        value, gradient = next_value, next_gradient
    return weights
