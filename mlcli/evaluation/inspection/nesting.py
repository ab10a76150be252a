"""F tests between least-squares fits of which one is a special case of the other.

    F = ((RSS of the smaller - RSS of the larger) / extra terms) / (RSS of the larger / its freedom)

A larger fit's residuals are perpendicular to all that it could have fitted. So nesting is told from
the fitted values, and not from the terms' names, which say nothing of how a column was prepared.
"""

from typing import NamedTuple

lazy from scipy import special

from mlcli.core.arrays import Floats
from mlcli.evaluation.problem import Problem
from mlcli.evaluation.scoring import Evaluation
from mlcli.result.result import FTest, ModelResult

PERPENDICULAR = 1e-7  # of the smaller fit's RSS; it allows for rounding


class Fit(NamedTuple):
    model: ModelResult
    target: str
    freedom: int
    residuals: Floats


def add_f_tests(problem: Problem, evaluations: list[Evaluation], models: list[ModelResult]) -> None:
    """Test each least-squares fit against the largest other that it contains."""
    fits = []
    for evaluation, model in zip(evaluations, models, strict=True) if models[1:] else ():
        if model.name == "linear" and (pipeline := model.pipeline):
            (train,) = evaluation.parts["train"]
            actual, fitted = map(pipeline.target, (problem.y[train.rows], train.prediction.values))
            freedom = model.fitted["degrees_of_freedom"]
            fits.append(Fit(model, pipeline.target_name("y"), freedom, actual - fitted))
    fits.sort(key=lambda fit: fit.freedom)
    for larger in fits:
        smaller = next((fit for fit in fits if _contains(larger, fit)), None)
        if smaller and larger.model.fitted["residual_sd"]:  # an exact fit has no noise to judge by
            larger.model.f_test = _f_test(larger, smaller)


def _contains(larger: Fit, smaller: Fit) -> bool:
    gain = smaller.residuals - larger.residuals
    return bool(
        larger.freedom < smaller.freedom
        and larger.target == smaller.target
        and set(larger.model.features) >= set(smaller.model.features)
        and abs(gain @ larger.residuals) <= PERPENDICULAR * (smaller.residuals @ smaller.residuals)
    )


def _f_test(larger: Fit, smaller: Fit) -> FTest:
    gain, extra = smaller.residuals - larger.residuals, smaller.freedom - larger.freedom
    f = float(gain @ gain / extra / (larger.residuals @ larger.residuals / larger.freedom))
    p = float(special.fdtrc(extra, larger.freedom, f))
    return FTest(smaller.model.label, extra, larger.freedom, f, p)
