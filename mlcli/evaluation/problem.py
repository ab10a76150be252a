"""The data of an experiment, divided into training rows, test rows and folds."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlcli.algorithms.splitter import Fold, Splitter
from mlcli.config.experiment import CrossValidation, Experiment
from mlcli.config.settings import fault
from mlcli.core.arrays import Array, Ints
from mlcli.core.errors import UserError, count, listing, unknown
from mlcli.core.notes import Notes
from mlcli.data.dataset import Dataset
from mlcli.data.names import find_name, match_column, quoted, quoted_list
from mlcli.pipeline.steps.step import Column

DEFAULT_FOLDS = 5
NO_AND_YES = {
    ("0", "1"), ("-1", "1"), ("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t"),
    ("negative", "positive"), ("neg", "pos"), ("absent", "present"),
}  # fmt: skip


@dataclass
class Problem:
    data: Dataset
    train: Ints
    test: Ints | None
    splitter: Splitter  # of all the rows but a test file's
    task: str
    positive: int | None  # with two classes, the one that precision and recall are about
    notes: Notes = field(default_factory=Notes)
    unused: Dataset | None = None  # the same rows' other columns, to describe clusters by

    @property
    def has_rare_class(self) -> bool:
        """Of two."""
        return len(self.data.schema.classes) == 2 and any(
            note.code == "imbalance" for note in self.notes
        )

    @property
    def classifying(self) -> bool:
        return self.task == "classify"

    @property
    def y(self) -> Array:
        assert self.data.y is not None
        return self.data.y

    @property
    def classes(self) -> tuple[str, ...]:
        return self.data.schema.classes

    def folds(self, rows: Ints, cv: CrossValidation, seed: int) -> list[Fold]:
        """Cut `rows` into folds, fewer if there are not enough rows or groups to go round."""
        if not cv.folds:
            return []
        classes = self.y[rows] if self.classifying else None
        splitter, drawn = self.splitter.of_rows(rows), seed if cv.shuffle else None
        folds = splitter.folds(len(rows), cv.folds, drawn, classes)
        return [Fold(rows[fit], rows[held]) for fit, held in folds]

    def sources(self, features: tuple[str, ...]) -> tuple[int, ...]:
        """The places of the features named, or else of all."""
        names = self.data.schema.names
        chosen = dict.fromkeys(match_column(given, names) for given in features)
        return tuple(chosen or range(len(names)))

    def columns(self, features: tuple[str, ...]) -> list[Column]:
        chosen = ((at, self.data.schema.features[at]) for at in self.sources(features))
        return [Column(each.name, each.kind, at, each.levels or ()) for at, each in chosen]

    def count_folds(self, asked: int | None) -> int:
        """The number of folds to use: the one asked for, or as near the default as rows allow."""
        if self.splitter.times is not None:
            return self._count_forward_folds(asked)
        units = self.splitter.of_rows(self.train).most_folds(len(self.train))
        unit = count(units, "row" if self.data.groups is None else "group")
        if asked is not None and asked > units:
            raise UserError(f"{asked} folds cannot be cut from {unit}. Lower --cv.")
        sizes = np.bincount(self.y[self.train]) if self.classifying else np.array([units])
        folds = min(DEFAULT_FOLDS, units, int(sizes.max())) if asked is None else asked
        if asked is None and folds == 2 and units == 3:
            folds = 3  # two would leave a single row to fit
        if asked is None and folds < min(DEFAULT_FOLDS, units):
            unit = f"{count(folds, 'row')} in the largest class"
        if asked is None and (folds < 2 or len(self.train) < 3):
            self.notes.warn("no-folds", f"With only {unit} there is no cross-validation.")
            return 0
        if len(self.train) - math.ceil(len(self.train) / folds) < 2:
            raise UserError(
                f"{folds} folds of {len(self.train)} rows leave a single row to fit. "
                "Add rows, or use --cv 0."
            )
        if asked is None and folds < DEFAULT_FOLDS:
            self.notes.remark(
                "few-folds", f"With only {unit}, cross-validation uses {folds} folds."
            )
        rare = [
            f"'{label}' ({size})"
            for label, size in zip(self.classes, sizes, strict=False)
            if self.classifying and 0 < size < folds < units
        ]
        if rare:
            self.notes.warn(
                "rare-classes",
                f"Too few rows to be in all {folds} folds, so scored roughly: {listing(rare)}.",
            )
        return folds

    def _count_forward_folds(self, asked: int | None) -> int:
        wanted, name = asked or DEFAULT_FOLDS, quoted(str(self.data.time))
        for number in range(wanted, 1, -1)[: 1 if asked else None]:
            folds = self.folds(self.train, CrossValidation(number), 0)
            if len(folds) == number and min(len(fold.fit) for fold in folds) > 1:
                if number < wanted:
                    self.notes.remark(
                        "few-folds", f"There is room for only {number} folds along {name}."
                    )
                return number
        raise UserError(
            f"{name} has too few rows or moments for {asked or 2} folds that go forward"
            f"{' and keep each --group whole' * (self.splitter.groups is not None)}. "
            "Lower --cv or --gap, or use --time none."
        )


def pose_problem(
    data: Dataset, test_data: Dataset | None, experiment: Experiment, test_rows: Ints | None = None
) -> Problem:
    """`test_rows` are the places in the file that --test-rows names."""
    split, rows, classifying = experiment.split, len(data.X), experiment.task == "classify"
    if split.gap and data.times is None:
        raise UserError("--gap is for rows in time order. Name their column with --time.")
    train, test, splitter = np.arange(rows), None, Splitter(data.groups, data.times, split.gap)
    own_classes = len(data.schema.classes)  # a test file may bring more
    if test_data is not None:
        test = np.arange(rows, rows + len(test_data.X))
        data = _joined(data, test_data)
    elif test_rows is not None:
        train, test = _held_out_by_name(data, test_rows, stated_groups=split.group is not None)
    elif split.test_size is not None:
        seed = experiment.seed if split.seed is None else split.seed
        classes = data.y if classifying and split.stratify else None
        train, test = splitter.hold_out(rows, split.test_size, seed, classes)
        if len(train) < 2 or len(test) == 0:
            raise UserError(
                f"a test size of {split.test_size:g} leaves {count(len(train), 'training row')} "
                f"and {count(len(test), 'test row')}. Change "
                f"--test-size{' or --gap' * bool(split.gap)}."
            )
    problem = Problem(data, train, test, splitter, str(experiment.task), None, Notes(data.notes))
    if classifying:
        _check_classes(problem)
        problem.positive = _positive_class(problem, experiment.positive, rows, own_classes)
    elif experiment.positive is not None:
        raise fault(experiment.positive, "only classify has a positive class.")
    return problem


def _held_out_by_name(data: Dataset, test_rows: Ints, *, stated_groups: bool) -> Fold:
    held = np.isin(data.rows, test_rows)
    train, test = np.flatnonzero(~held), np.flatnonzero(held)
    if len(train) < 2 or len(test) == 0:
        sizes = f"{count(len(train), 'training row')} and {count(len(test), 'test row')}"
        raise UserError(f"--test-rows leaves {sizes}.")
    if data.groups is not None and len(
        shared := np.intersect1d(data.groups[train], data.groups[test])
    ):
        text = f"--test-rows puts {count(len(shared), 'subject')} on both sides of the split."
        if stated_groups:
            raise UserError(f"{text} Choose other rows, or drop --group.")
        data.notes.warn("shared-subjects", text)
    return Fold(train, test)


def _joined(training: Dataset, test: Dataset) -> Dataset:
    blank = np.full(len(test.X), "", dtype=object)

    def both(first: Array | None, second: Array | None) -> Any:
        return None if first is None or second is None else np.concatenate([first, second])

    return replace(
        training,
        schema=test.schema,  # it may list more classes
        X=both(training.X, test.X),
        y=both(training.y, test.y),
        times=both(
            training.times, np.full(len(test.X), np.nan) if test.times is None else test.times
        ),
        documents=training.documents + test.documents,
        rows=both(training.rows, test.rows),
        identifiers={
            name: np.concatenate([cells.astype(object), test.identifiers.get(name, blank)])
            for name, cells in training.identifiers.items()
        },
        notes=Notes(dict.fromkeys(training.notes + test.notes)),
    )


def _check_classes(problem: Problem) -> None:
    sizes = np.bincount(problem.y[problem.train], minlength=len(problem.classes))
    if np.count_nonzero(sizes) < 2:
        only = problem.classes[sizes.argmax()]
        raise UserError(f"the training rows hold only class '{only}'. Lower --test-size.")
    if absent := quoted_list(problem.classes[at] for at in np.flatnonzero(sizes == 0)):
        text = f"No training row has class {absent}, so it is never predicted."
        problem.notes.warn("unseen-class", text)


def _positive_class(problem: Problem, given: str | None, rows: int, among: int) -> int | None:
    """By default the affirmative, or else the rarer in the first `rows`: no test file has a say."""
    classes = problem.classes
    if given is None:
        words = tuple(label.casefold().removesuffix(".0").lstrip("+") for label in classes[:among])
        if words in NO_AND_YES or words[::-1] in NO_AND_YES:
            return int(words in NO_AND_YES)
        sizes = np.bincount(problem.y[:rows], minlength=2)
        return int(sizes[1] <= sizes[0]) if among == 2 else None
    if (place := find_name(given, classes)) is None:
        raise fault(given, unknown("class", given, classes))
    return place
