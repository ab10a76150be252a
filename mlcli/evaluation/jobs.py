"""A job asks for candidates to be fitted on some rows, and to predict others.

Jobs, problems and trials are plain data: they give the same bits after pickling, in any process.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mlcli.algorithms.findings import Findings
from mlcli.algorithms.model import Prediction
from mlcli.config.plan import Candidate
from mlcli.core.arrays import Floats, Ints
from mlcli.core.notes import Note
from mlcli.pipeline.pipeline import Pipeline

Part = Literal["train", "cv", "test"]


class Outcome(NamedTuple):
    """Predictions for some rows of the data."""

    rows: Ints
    prediction: Prediction
    part: Part
    X: Floats | None = None  # as the model saw them, for scoring a model that has no target
    findings: Findings | None = None  # likewise


@dataclass
class Trial:
    status: str
    notes: Sequence[Note] = ()
    pipeline: Pipeline | None = None
    train: Outcome | None = None
    held: Outcome | None = None


class Job(NamedTuple):
    candidates: Sequence[Candidate]
    fit_rows: Ints
    held_rows: Ints | None
    seed: int
    score_training: bool = False
    held_part: Part = "cv"
    keep: bool = False  # the fitted pipelines, and the rows as the model saw them
