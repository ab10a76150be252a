"""Start a large logistic regression from a rough fit to some of its rows."""

import numpy as np

from mlcli.algorithms.linear.solvers.blocks import RowBlocks
from mlcli.algorithms.linear.solvers.log_loss import MOST_FOR_HESSIAN, LogLoss
from mlcli.algorithms.numerics.newton import Descent, minimise
from mlcli.core.arrays import Floats

REHEARSAL_ROWS = 50_000  # with fewer, it starts from zero
REHEARSAL_STRIDE = 17  # a prime, to keep out of step with any period in the rows


def rehearse(loss: LogLoss, ridge: Floats, max_iter: int) -> Descent:
    """Weights that leave few steps to take on all the rows, and the steps that found them."""
    zero = np.zeros((loss.outputs, loss.design.width))
    if loss.design.rows <= REHEARSAL_ROWS or loss.size > MOST_FOR_HESSIAN:
        return Descent(zero, [], "stopped")
    some = slice(None, None, REHEARSAL_STRIDE)
    design = RowBlocks(np.ascontiguousarray(loss.design.features(some)), loss.design.constant)
    shares = loss.shares[some] * REHEARSAL_STRIDE
    # More ridge keeps the weights finite if the sample is separable or misses a class.
    small = LogLoss(design, loss.targets[:, some].copy(), shares, ridge + 0.1 / design.rows)
    return minimise(small, zero, max_iter, tol=1e-2)
