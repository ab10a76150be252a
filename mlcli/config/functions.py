"""The functions that can be plotted with no data."""

import math
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta

from mlcli.config.convert import update
from mlcli.config.experiment import FunctionSpec
from mlcli.config.settings import fault
from mlcli.core.arrays import Floats
from mlcli.core.errors import unknown
from mlcli.core.options import Options, Positive, about


class ActivationOptions(Options, frozen=True):
    amplitude: Annotated[Positive, about("A, the height that the curves approach")] = 1.0
    gain: Annotated[Positive, about("g, their steepness")] = 1.0


class VoterOptions(Options, frozen=True):
    voters: Annotated[
        tuple[Annotated[int, Meta(ge=1, le=1000)], ...], about("Ensemble sizes to draw")
    ] = (1, 3, 4, 10)


def activations(u: Floats, options: ActivationOptions) -> dict[str, Floats]:
    height, steep = options.amplitude, options.gain * u
    return {
        "step": (u >= 0).astype(float),
        "sigmoid": height / (1 + np.exp(-steep)),
        "tanh": height * np.tanh(steep),
    }


def log_loss(z: Floats, options: Options) -> dict[str, Floats]:
    return {"class 1": np.logaddexp(0, -z), "class 0": np.logaddexp(0, z)}


def impurity(p: Floats, options: Options) -> dict[str, Floats]:
    shares = np.array([p, 1 - p])
    return {
        "error rate": shares.min(axis=0),
        "gini": 2 * p * (1 - p),
        "entropy": (shares * np.log2(1 / np.where(shares > 0, shares, 1))).sum(axis=0),
    }


def majority_error(error: Floats, options: VoterOptions) -> dict[str, Floats]:
    """The chance that at least half of n independent voters are wrong."""
    return {
        f"n={n}": np.sum(
            [
                float(math.comb(n, wrong)) * error**wrong * (1 - error) ** (n - wrong)
                for wrong in range(math.ceil(n / 2), n + 1)
            ],
            axis=0,
        )
        for n in options.voters
    }


class Function(NamedTuple):
    curves: Callable[[Floats, Any], dict[str, Floats]]
    options: type[Options]
    domain: tuple[float, float]
    title: str
    x_label: str
    y_label: str
    drawn_against: Callable[[Floats], Floats] = lambda x: x
    diagonal: str = ""  # what the line y = x stands for, if it is to be drawn


FUNCTIONS = {
    "activations": Function(
        activations, ActivationOptions, (-7, 7), "Activation functions", "net input u", "output"
    ),
    "log-loss": Function(
        log_loss,
        Options,
        (-10, 10),
        "Logistic cost of one row, by its true class",
        "predicted probability of class 1, p = sigmoid(z)",
        "cost",
        lambda z: 1 / (1 + np.exp(-z)),
    ),
    "impurity": Function(
        impurity, Options, (0, 1), "Impurity of two classes", "share of one class, p", "impurity"
    ),
    "majority-error": Function(
        majority_error,
        VoterOptions,
        (0, 1),
        "Error of a majority of n independent voters (a tie is wrong)",
        "error of one voter",
        "error of the vote",
        diagonal="no better than one voter",
    ),
}


def function_options(spec: FunctionSpec) -> Options:
    if spec.name not in FUNCTIONS:
        raise fault(spec.name, unknown("function", spec.name, FUNCTIONS))
    return update(FUNCTIONS[spec.name].options(), spec.params)
